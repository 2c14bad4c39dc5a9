//! Runs the packets of one queue in order, as the command processor's firmware does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use hrx_emu::{AddressMap, Fault, FaultKind, PacketDispatch, ResidentKernel, Supervisor};

use super::doorbell::{Doorbell, idle_sleep, poll_interval};
use super::packet::{Dispatch, PACKET_BYTES, Packet, TYPE_INVALID, Work};
use super::trace;
use crate::hardware::{Hardware, Span, gpu_ticks};
use crate::report::{demangle, refuse, say};

/// Offsets in `amd_queue_t`.
mod descriptor {
    pub(super) const WRITE_INDEX: u64 = 56;
    pub(super) const READ_INDEX: u64 = 128;
    pub(super) const SCRATCH_RING_SIZE: u64 = 140;
    pub(super) const PROPERTIES: u64 = 180;
    pub(super) const INACTIVE_SIGNAL: u64 = 192;
    pub(super) const BYTES: u64 = 200;
    /// The property by which ROCr asks to have its scratch memory back after one dispatch.
    pub(super) const USE_SCRATCH_ONCE: u32 = 1 << 4;
}

/// Offsets in `amd_signal_t`.
mod signal {
    pub(super) const VALUE: u64 = 8;
    pub(super) const MAILBOX: u64 = 16;
    pub(super) const EVENT: u64 = 24;
    pub(super) const START_TICKS: u64 = 32;
    pub(super) const END_TICKS: u64 = 40;
    pub(super) const BYTES: u64 = 64;
}

/// What the processor asks of ROCr through the queue's inactive signal.
const NEED_SCRATCH_WAVE64: u64 = 1;
const NEED_SCRATCH_WAVE32: u64 = 0x401;
const TAKE_SCRATCH_BACK: u64 = 512;

const PM4_NOP: u32 = 0x10;
const PM4_ACQUIRE_MEM: u32 = 0x58;

/// What it reports through the same signal.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Exception {
    InvalidDimensions = 2,
    InvalidCode = 8,
    UnsupportedPacket = 32,
    ApertureViolation = 1 << 29,
    IllegalInstruction = 1 << 30,
    Trap = 1 << 31,
}

/// Why a queue runs nothing more.
enum Halt {
    Destroyed,
    MemoryFault { address: u64 },
    Exception(Exception),
}

/// Where ROCr keeps a queue, in the device's addresses.
pub(crate) struct QueueMemory {
    pub(crate) ring: u64,
    pub(crate) ring_bytes: u64,
    pub(crate) read_index: u64,
}

/// What other threads tell a queue's processor.
#[derive(Default)]
pub(super) struct Flags {
    pub(super) stopped: Arc<AtomicBool>,
    /// Whether it is a queue of the program's, which is woken at each ring and so need not look.
    pub(super) is_woken: AtomicBool,
}

pub(super) struct Processor {
    hardware: &'static Hardware,
    pub(super) descriptor_address: u64,
    descriptor: Span,
    ring_address: u64,
    ring: Span,
    slots: u64,
    doorbell: Doorbell,
    flags: Arc<Flags>,
}

impl Processor {
    /// `None` unless the GPU can reach all of the queue's memory.
    pub(super) fn new(
        hardware: &'static Hardware,
        queue: &QueueMemory,
        doorbell: Doorbell,
        flags: Arc<Flags>,
    ) -> Option<Self> {
        let memory = &hardware.memory;
        let descriptor_address = queue.read_index.checked_sub(descriptor::READ_INDEX)?;
        Some(Self {
            hardware,
            descriptor_address,
            descriptor: memory.span(descriptor_address, descriptor::BYTES)?,
            ring_address: queue.ring,
            ring: memory.span(queue.ring, queue.ring_bytes)?,
            slots: queue.ring_bytes / PACKET_BYTES,

            doorbell,
            flags,
        })
    }

    pub(super) fn run(self) {
        // A panic has printed its message. Without an exception the host would wait for ever.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.serve()));
        match outcome.unwrap_or(Err(Halt::Exception(Exception::Trap))) {
            Ok(()) | Err(Halt::Destroyed) => {}
            Err(Halt::MemoryFault { address }) => self.hardware.events.raise_memory_fault(address),
            Err(Halt::Exception(exception)) => _ = self.tell_runtime(exception as u64),
        }
    }

    fn serve(&self) -> Result<(), Halt> {
        while !self.is_stopped() {
            if !self.doorbell.take_ring() {
                if self.flags.is_woken.load(Relaxed) {
                    thread::park();
                } else {
                    thread::park_timeout(idle_sleep());
                }
                continue;
            }
            let end = self.descriptor.u64(descriptor::WRITE_INDEX).load(Acquire);
            for index in self.read_index().load(Relaxed)..end {
                self.process(index)?;
            }
        }
        Ok(())
    }

    fn is_stopped(&self) -> bool {
        self.flags.stopped.load(Relaxed)
    }

    fn read_index(&self) -> &AtomicU64 {
        self.descriptor.u64(descriptor::READ_INDEX)
    }

    fn process(&self, index: u64) -> Result<(), Halt> {
        let slot = index % self.slots * PACKET_BYTES;
        let header = self.ring.u32(slot);
        // Another producer may have reserved this slot, and still be filling it.
        self.wait_until(|| header.load(Acquire) as u8 != TYPE_INVALID)?;
        let mut bytes = [0; PACKET_BYTES as usize];
        self.ring.read(slot, &mut bytes);
        let Packet { work, completion } = Packet::decode(&bytes);

        let start_ticks = gpu_ticks();
        match work {
            Work::Dispatch(dispatch) => {
                self.dispatch(&dispatch, index, self.ring_address + slot)?
            }
            Work::Barrier { signals, any } => self.barrier(&signals, any)?,
            Work::Pm4 { address, words } => self.pm4(address, words)?,
            Work::Unknown(what) => return Err(unsupported(&what)),
        }
        header.store(TYPE_INVALID.into(), Relaxed);
        self.read_index().store(index + 1, Release);
        if completion != 0 {
            let signal = self.signal(completion)?;
            signal.u64(signal::START_TICKS).store(start_ticks, Relaxed);
            signal.u64(signal::END_TICKS).store(gpu_ticks(), Relaxed);
            self.change(&signal, |value| value.fetch_sub(1, SeqCst));
        }
        Ok(())
    }

    fn wait_until(&self, condition: impl Fn() -> bool) -> Result<(), Halt> {
        let start = Instant::now();
        while !self.is_stopped() {
            if condition() {
                return Ok(());
            }
            thread::park_timeout(poll_interval(start.elapsed(), Duration::from_millis(2)));
        }
        Err(Halt::Destroyed)
    }

    fn reach(&self, what: &str, address: u64, bytes: u64) -> Result<Span, Halt> {
        self.hardware.memory.span(address, bytes).ok_or_else(|| {
            say(format_args!(
                "a packet names {what} at {address:#x}, which the GPU cannot reach"
            ));
            Halt::MemoryFault { address }
        })
    }

    fn signal(&self, handle: u64) -> Result<Span, Halt> {
        self.reach("a signal", handle, signal::BYTES)
    }

    /// Changes a signal's value, and interrupts the host if the signal has an event.
    fn change(&self, signal: &Span, change: impl FnOnce(&AtomicU64) -> u64) {
        // The host may reuse the signal as soon as it sees the value.
        let has_event = signal.u64(signal::MAILBOX).load(Relaxed) != 0;
        let event = signal.u32(signal::EVENT).load(Relaxed);
        change(signal.u64(signal::VALUE));
        if has_event {
            self.interrupt(event);
        }
    }

    fn barrier(&self, handles: &[u64], any: bool) -> Result<(), Halt> {
        let signals = handles.iter().map(|&handle| self.signal(handle));
        let signals = signals.collect::<Result<Vec<_>, _>>()?;
        let is_zero = |signal: &Span| signal.u64(signal::VALUE).load(Acquire) == 0;
        if any && !signals.is_empty() {
            self.wait_until(|| signals.iter().any(is_zero))
        } else {
            signals
                .iter()
                .try_for_each(|signal| self.wait_until(|| is_zero(signal)))
        }
    }

    /// ROCr sends these to invalidate the caches after it has written code.
    fn pm4(&self, address: u64, words: u64) -> Result<(), Halt> {
        let commands = self.reach("commands", address, 4 * words)?;
        let mut next = 0;
        while next < words {
            let header = commands.u32(4 * next).load(Relaxed);
            match header >> 8 & 0xff {
                PM4_NOP => {}
                PM4_ACQUIRE_MEM => self.hardware.code.invalidate(),
                opcode => return Err(unsupported(&format!("the PM4 command {opcode:#x}"))),
            }
            next += u64::from(header >> 16 & 0x3fff) + 2;
        }
        Ok(())
    }

    fn dispatch(&self, packet: &Dispatch, index: u64, address: u64) -> Result<(), Halt> {
        let Hardware {
            memory,
            code,
            options,
            ..
        } = self.hardware;
        if packet.dimensions == 0 {
            say("a dispatch packet has no dimensions");
            return Err(Halt::Exception(Exception::InvalidDimensions));
        }
        let kernel = code.kernel(memory, packet.kernel).map_err(|reason| {
            say(reason);
            Halt::Exception(Exception::InvalidCode)
        })?;
        trace::note(memory, kernel.name().unwrap_or_default(), packet);
        self.request_scratch(&kernel, packet.private_bytes)?;
        let mut options = options.clone();
        options.stop = self.flags.stopped.clone();
        if is_runtime_kernel(&kernel) {
            options.check = false;
            options.profiler = None;
        }

        let dispatch = PacketDispatch {
            grid: packet.grid,
            workgroup: packet.workgroup,
            shared_bytes: packet.shared_bytes,
            private_bytes: packet.private_bytes,
            arguments: packet.arguments,
            packet: address,
            queue: self.descriptor_address,
            index,
            memory: &memory.address_map(),
            supervisor: self,
            options,
        };
        // SAFETY: the map keeps our memory mapped, and ROCr's caller vouched for its own.
        unsafe { kernel.run(&dispatch) }.map_err(|fault| report_fault(fault, &kernel))?;
        self.return_scratch(packet.private_bytes)
    }

    /// The emulator has private memory of its own. ROCr is asked all the same, so that its limits apply.
    fn request_scratch(&self, kernel: &ResidentKernel, private_bytes: u32) -> Result<(), Halt> {
        let needed = u64::from(private_bytes) * u64::from(kernel.wave_size());
        let is_enough = || {
            let size = self
                .descriptor
                .u32(descriptor::SCRATCH_RING_SIZE)
                .load(Acquire);
            needed <= u64::from(size >> 12 & 0x7fff) * 256
        };
        if is_enough() {
            Ok(())
        } else if kernel.wave_size() == 32 {
            self.ask_runtime(NEED_SCRATCH_WAVE32)
        } else {
            self.ask_runtime(NEED_SCRATCH_WAVE64)
        }
    }

    fn return_scratch(&self, private_bytes: u32) -> Result<(), Halt> {
        let properties = self.descriptor.u32(descriptor::PROPERTIES);
        let is_lent = || properties.load(Acquire) & descriptor::USE_SCRATCH_ONCE != 0;
        if private_bytes > 0 && is_lent() {
            self.ask_runtime(TAKE_SCRATCH_BACK)?;
            self.wait_until(|| !is_lent())?;
        }
        Ok(())
    }

    /// Returns the signal, which ROCr clears when it has answered.
    fn tell_runtime(&self, message: u64) -> Result<Span, Halt> {
        let signal = self.signal(
            self.descriptor
                .u64(descriptor::INACTIVE_SIGNAL)
                .load(Relaxed),
        )?;
        self.change(&signal, |value| value.swap(message, SeqCst));
        Ok(signal)
    }

    fn ask_runtime(&self, request: u64) -> Result<(), Halt> {
        let signal = self.tell_runtime(request)?;
        self.wait_until(|| signal.u64(signal::VALUE).load(Acquire) == 0)
    }
}

impl Supervisor for Processor {
    fn interrupt(&self, event: u32) {
        // The real driver ignores an interrupt for an event that is gone, too.
        self.hardware.events.set(event);
    }

    fn remap(&self) -> AddressMap {
        self.hardware.memory.address_map()
    }
}

/// HIP's and ROCr's copies and fills. Their accesses are checked, but their races are not the program's.
fn is_runtime_kernel(kernel: &ResidentKernel) -> bool {
    kernel
        .name()
        .is_none_or(|name| name.starts_with("__amd_rocclr_"))
}

fn unsupported(what: &str) -> Halt {
    refuse(what);
    Halt::Exception(Exception::UnsupportedPacket)
}

fn report_fault(fault: Fault, kernel: &ResidentKernel) -> Halt {
    match kernel.name() {
        Some(name) => say(fault.to_string().replacen(name, &demangle(name), 1)),
        None => say(&fault),
    }
    match fault.kind() {
        // Such an address has no place in a page table.
        FaultKind::Memory { address } if address >> 47 != 0 => {
            Halt::Exception(Exception::ApertureViolation)
        }
        FaultKind::Memory { address } => Halt::MemoryFault { address },
        FaultKind::Trap | FaultKind::Endless | FaultKind::Other => Halt::Exception(Exception::Trap),
        FaultKind::Instruction => Halt::Exception(Exception::IllegalInstruction),
        FaultKind::Geometry => Halt::Exception(Exception::InvalidDimensions),
    }
}
