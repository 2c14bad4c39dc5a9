//! The requests of `/dev/kfd`.

use std::ffi::c_void;
use std::io;
use std::time::Duration;

use hrx_emu::{PRIVATE_APERTURE, SHARED_APERTURE};

use super::abi;
use crate::hardware::{Hardware, Outcome, Waited, gpu_ticks, system_nanoseconds};
use crate::queue::{self, QueueMemory};
use crate::report::refuse;
use crate::topology::GPU_ID;

fn error(code: i32) -> io::Error {
    io::Error::from_raw_os_error(code)
}

fn found<T>(result: Option<T>) -> io::Result<T> {
    result.ok_or(error(libc::EINVAL))
}

/// # Safety
/// `arguments` points to the struct of `request`, whose own pointers are valid.
pub(super) unsafe fn handle(
    hardware: &'static Hardware,
    request: u8,
    arguments: *mut c_void,
) -> io::Result<()> {
    let Hardware { memory, events, .. } = hardware;
    // SAFETY: the caller's promise. Where only a struct's first field matters, we name just its type.
    unsafe {
        match request {
            abi::GET_VERSION => *arguments.cast() = abi::VERSION,
            abi::GET_CLOCK_COUNTERS => *arguments.cast() = clock_counters(),
            abi::GET_PROCESS_APERTURES_NEW => get_apertures(&mut *arguments.cast()),
            abi::SET_XNACK_MODE => set_xnack_mode(&mut *arguments.cast())?,

            abi::AVAILABLE_MEMORY => *arguments.cast() = memory.available(),
            abi::ALLOC_MEMORY_OF_GPU => allocate(hardware, &mut *arguments.cast())?,
            abi::FREE_MEMORY_OF_GPU => memory.free(*arguments.cast())?,
            abi::MAP_MEMORY_TO_GPU => memory.map(on_every_gpu(&mut *arguments.cast()))?,
            abi::UNMAP_MEMORY_FROM_GPU => memory.unmap(on_every_gpu(&mut *arguments.cast()))?,

            abi::CREATE_EVENT => create_event(hardware, &mut *arguments.cast())?,
            abi::DESTROY_EVENT => found(events.destroy(*arguments.cast()))?,
            abi::SET_EVENT => found(events.set(*arguments.cast()))?,
            abi::RESET_EVENT => found(events.reset(*arguments.cast()))?,
            abi::WAIT_EVENTS => wait_for_events(hardware, &mut *arguments.cast())?,

            abi::CREATE_QUEUE => create_queue(hardware, &mut *arguments.cast())?,
            abi::DESTROY_QUEUE => found(queue::destroy(*arguments.cast()))?,

            // Cache policies, priorities and masks of compute units change only the speed. ROCr suspends a
            // queue only once it has halted.
            abi::SET_MEMORY_POLICY | abi::UPDATE_QUEUE | abi::SET_CU_MASK => {}
            // There is one address space, and the emulator itself provides private memory and handles traps.
            abi::ACQUIRE_VM | abi::SET_SCRATCH_BACKING_VA | abi::SET_TRAP_HANDLER => {}
            // ROCr asks this of the address of a fault. No address is in such a range.
            abi::SVM if (*arguments.cast::<abi::Svm>()).operation == abi::SVM_GET_ATTRIBUTES => {
                return Err(error(libc::EFAULT));
            }
            _ => {
                refuse(&format!(
                    "{} (KFD's ioctl {request:#x})",
                    abi::purpose(request)
                ));
                return Err(error(libc::ENOTTY));
            }
        }
    }
    Ok(())
}

fn clock_counters() -> abi::ClockCounters {
    let now = system_nanoseconds();
    abi::ClockCounters {
        gpu: gpu_ticks(),
        cpu: now,
        system: now,
        system_frequency: 1_000_000_000,
    }
}

/// # Safety
/// The request has room for as many entries as it says.
unsafe fn get_apertures(request: &mut abi::GetApertures) {
    let four_gibibytes = |first: u64| [first, first | 0xffff_ffff];
    if request.count > 0 {
        let apertures = abi::Apertures {
            shared: four_gibibytes(SHARED_APERTURE),
            private: four_gibibytes(PRIVATE_APERTURE),
            global: [1 << 16, (1 << 47) - 1],
            gpu_id: GPU_ID,
        };
        // SAFETY: the caller's promise.
        unsafe { request.apertures.write(apertures) };
    }
    request.count = 1;
}

/// A negative mode asks for the current one. Like a real gfx1151, this one cannot retry after a page fault.
fn set_xnack_mode(mode: &mut i32) -> io::Result<()> {
    if *mode > 0 {
        return Err(error(libc::EPERM));
    }
    *mode = 0;
    Ok(())
}

/// # Safety
/// A user pointer is valid for as long as the GPU uses it.
unsafe fn allocate(hardware: &Hardware, request: &mut abi::AllocateMemory) -> io::Result<()> {
    let address = request.address;
    let bytes = request.bytes;
    let writable = request.flags & abi::MEMORY_IS_WRITABLE != 0;
    if request.flags & abi::MEMORY_IS_USER_POINTER != 0 {
        // SAFETY: the caller's promise.
        request.handle = unsafe {
            hardware
                .memory
                .register(address, request.file_offset, bytes, writable)
        };
    } else {
        (request.handle, request.file_offset) =
            hardware.memory.allocate(address, bytes, writable)?;
    }
    Ok(())
}

fn on_every_gpu(request: &mut abi::MapMemory) -> u64 {
    request.gpus_done = request.gpus;
    request.handle
}

fn create_event(hardware: &Hardware, request: &mut abi::CreateEvent) -> io::Result<()> {
    let id = hardware
        .events
        .create(request.kind, request.auto_reset != 0);
    request.id = id.ok_or(error(libc::ENOSPC))?;
    request.trigger_data = request.id;
    request.slot = request.id;
    // ROCr has allocated the page of mailboxes itself, and only looks at whether this is zero.
    request.page_offset = 1;
    Ok(())
}

/// # Safety
/// The request points to as many events as it says.
unsafe fn wait_for_events(hardware: &Hardware, request: &mut abi::WaitEvents) -> io::Result<()> {
    // SAFETY: the caller's promise.
    let events = unsafe { std::slice::from_raw_parts_mut(request.events, request.count as usize) };
    let to_waited = |event: &abi::EventData| Waited {
        id: event.id,
        last_age: event.age_or_cause,
        outcome: None,
    };
    let mut waited: Vec<_> = events.iter().map(to_waited).collect();
    let timeout = match request.milliseconds {
        abi::WAIT_FOR_EVER => Duration::MAX,
        milliseconds => Duration::from_millis(milliseconds.into()),
    };
    let is_done = found(
        hardware
            .events
            .wait(&mut waited, request.for_all != 0, timeout),
    )?;
    request.timed_out = u32::from(!is_done);
    for (event, waited) in events.iter_mut().zip(waited) {
        match waited.outcome {
            Some(Outcome::Signalled { age }) if waited.last_age != 0 => event.age_or_cause = age,
            Some(Outcome::MemoryFault { address }) => {
                event.age_or_cause = 1;
                event.fault_address = address;
                event.fault_gpu_id = GPU_ID;
            }
            _ => {}
        }
    }
    Ok(())
}

fn create_queue(hardware: &'static Hardware, request: &mut abi::CreateQueue) -> io::Result<()> {
    if request.kind != abi::QUEUE_TYPE_AQL {
        refuse("queues for PM4 or for a copy engine (SDMA)");
        return Err(error(libc::ENOTSUP));
    }
    let memory = QueueMemory {
        ring: request.ring,
        ring_bytes: request.ring_bytes.into(),
        read_index: request.read_index,
    };
    (request.id, request.doorbell_offset) = queue::create(hardware, &memory)?;
    Ok(())
}
