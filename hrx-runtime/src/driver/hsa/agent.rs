//! ROCr's agents: finding the GPUs and their memory, and learning of their faults.

use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, OnceLock};

use super::sys::{self, Api, Status, SystemEvent, Visit, call};
use crate::driver::Limits;
use crate::driver::table::{Pointer, text};
use crate::{DeviceInfo, Error, Result, lock};

/// Which of ROCr's pools memory comes from.
#[derive(Clone, Copy)]
pub(super) enum Pool {
    /// The GPU's own, which is coherent with the host only between kernels.
    Device,
    /// The host's, which is always coherent.
    Host,
    Arguments,
}

/// A GPU that is open. It stays so until the process ends.
pub(super) struct Agent {
    pub(super) api: &'static Api,
    pub(super) handle: u64,
    pools: [u64; 3],
    pub(super) ticks_per_second: u64,
    /// The first fault.
    fault: OnceLock<String>,
    /// All its queues, until a fault stops them.
    queues: Mutex<Vec<usize>>,
    pub(super) spare_signals: Mutex<Vec<u64>>,
}

/// The handles that `iterate` visits.
fn collect(iterate: impl FnOnce(Visit, Pointer) -> Result<()>) -> Result<Vec<u64>> {
    unsafe extern "C" fn push(handle: u64, handles: Pointer) -> Status {
        // SAFETY: it is the vector below.
        unsafe { (*handles.cast::<Vec<u64>>()).push(handle) };
        0
    }
    let mut handles = Vec::new();
    iterate(push, (&raw mut handles).cast())?;
    Ok(handles)
}

/// # Safety
/// `agent` is one of ROCr's, and `value` has the type of `attribute`.
unsafe fn agent_info<T>(api: &Api, agent: u64, attribute: c_int, mut value: T) -> Result<T> {
    // SAFETY: the caller's promise.
    unsafe { call!(api, agent_info, agent, attribute, (&raw mut value).cast()) }.map(|()| value)
}

/// The agents of one `HSA_DEVICE_TYPE`.
pub(super) fn agents(api: &Api, kind: c_int) -> Result<Vec<u64>> {
    // SAFETY: `collect` gives a matching callback and data, and a device type is an `int`.
    unsafe {
        let mut agents = collect(|visit, data| call!(api, each_agent, visit, data))?;
        agents.retain(|&agent| agent_info(api, agent, sys::HSA_AGENT_INFO_DEVICE, -1) == Ok(kind));
        Ok(agents)
    }
}

/// The first of the agent's pools of global memory that has just these flags.
fn find_pool(api: &Api, agent: u64, wanted: c_int) -> Result<u64> {
    // SAFETY: `collect` gives a matching callback and data.
    let pools = collect(|visit, data| unsafe { call!(api, each_pool, agent, visit, data) })?;
    let has_flags = |&pool: &u64| {
        let mut flags: c_int = 0;
        let attribute = sys::HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS;
        // SAFETY: the flags take 32 bits.
        let asked = unsafe { call!(api, pool_info, pool, attribute, (&raw mut flags).cast()) };
        asked.is_ok() && flags == wanted
    };
    pools.into_iter().find(has_flags).ok_or_else(|| {
        Error::no_device(format!(
            "ROCr has no memory pool with the flags {wanted:#x}"
        ))
    })
}

/// # Safety
/// `gpu` is one of ROCr's agents.
pub(super) unsafe fn describe(api: &Api, gpu: u64) -> Result<DeviceInfo> {
    let pool = find_pool(
        api,
        gpu,
        sys::HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    )?;
    let mut memory = 0usize;
    // SAFETY: the caller's promise, and each value has the type of its attribute.
    unsafe {
        call!(
            api,
            pool_info,
            pool,
            sys::HSA_AMD_MEMORY_POOL_INFO_SIZE,
            (&raw mut memory).cast()
        )?;
        Ok(DeviceInfo {
            name: text(&agent_info(
                api,
                gpu,
                sys::HSA_AMD_AGENT_INFO_PRODUCT_NAME,
                [0u8; 64],
            )?),
            target: text(&agent_info(api, gpu, sys::HSA_AGENT_INFO_NAME, [0u8; 64])?),
            backend: "hsa",
            memory,
            compute_units: agent_info(api, gpu, sys::HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, 0u32)?,
            shared_bytes: Limits::RDNA3.shared_bytes,
            wave_size: agent_info(api, gpu, sys::HSA_AGENT_INFO_WAVEFRONT_SIZE, 0u32)?,
        })
    }
}

impl Agent {
    /// # Safety
    /// `gpu` is one of ROCr's agents.
    pub(super) unsafe fn open(api: &'static Api, gpu: u64) -> Result<&'static Self> {
        let cpu = agents(api, sys::HSA_DEVICE_TYPE_CPU)?
            .first()
            .copied()
            .unwrap_or_default();
        let coherent = sys::HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
        let pools = [
            find_pool(
                api,
                gpu,
                sys::HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
            )?,
            find_pool(api, cpu, coherent)?,
            find_pool(
                api,
                cpu,
                coherent | sys::HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
            )?,
        ];
        let mut ticks_per_second = 0u64;
        let frequency = sys::HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY;
        // SAFETY: the frequency takes 64 bits.
        unsafe {
            call!(
                api,
                system_info,
                frequency,
                (&raw mut ticks_per_second).cast()
            )?
        };
        let agent: &'static Self = Box::leak(Box::new(Self {
            api,
            handle: gpu,
            pools,
            ticks_per_second,
            fault: OnceLock::new(),
            queues: Mutex::default(),
            spare_signals: Mutex::default(),
        }));
        // SAFETY: the handler's data is never freed.
        unsafe { call!(api, on_system_event, on_system_event, agent.as_data())? };
        Ok(agent)
    }

    fn as_data(&'static self) -> Pointer {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    pub(super) fn free_memory(&self) -> Result<usize> {
        // SAFETY: the attribute takes 64 bits.
        unsafe {
            agent_info(
                self.api,
                self.handle,
                sys::HSA_AMD_AGENT_INFO_MEMORY_AVAIL,
                0usize,
            )
        }
    }

    /// Memory that this GPU can reach. It is aligned to a page.
    pub(super) fn allocate(&self, pool: Pool, bytes: usize) -> Result<usize> {
        let mut address = null_mut();
        // SAFETY: the pointers are to a local and to the agent's handle, and the memory is ours.
        unsafe {
            match call!(
                self.api,
                allocate,
                self.pools[pool as usize],
                bytes,
                0,
                &mut address
            ) {
                Err(Error::Driver {
                    code:
                        sys::HSA_STATUS_ERROR_OUT_OF_RESOURCES
                        | sys::HSA_STATUS_ERROR_INVALID_ALLOCATION,
                    ..
                }) => {
                    return Err(Error::OutOfMemory {
                        bytes: bytes as u128,
                    });
                }
                other => other?,
            }
            if !matches!(pool, Pool::Device) {
                call!(self.api, allow_access, 1, &self.handle, null(), address)
                    .inspect_err(|_| self.free(address as usize))?;
            }
        }
        Ok(address as usize)
    }

    /// # Safety
    /// [`Self::allocate`] gave it, and nothing uses it any more.
    pub(super) unsafe fn free(&self, address: usize) {
        // SAFETY: the caller's promise.
        unsafe { (self.api.free.function)(address as Pointer) };
    }

    /// Lets this GPU reach the program's own memory, as coherently as [`Pool::Host`]. Returns the GPU's address for it.
    ///
    /// # Safety
    /// The memory stays valid until [`Self::unlock`].
    pub(super) unsafe fn lock(&self, host: usize, bytes: usize) -> Result<usize> {
        let pool = self.pools[Pool::Host as usize];
        let mut agent = self.handle;
        let mut address = null_mut();
        // SAFETY: the caller's promise, and the other pointers are to locals.
        unsafe {
            call!(
                self.api,
                lock,
                host as Pointer,
                bytes,
                &mut agent,
                1,
                pool,
                0,
                &mut address
            )?
        };
        Ok(address as usize)
    }

    /// # Safety
    /// [`Self::lock`] took it, and nothing uses it any more.
    pub(super) unsafe fn unlock(&self, host: usize) {
        // SAFETY: the caller's promise.
        unsafe { (self.api.unlock.function)(host as Pointer) };
    }

    /// A new `hsa_queue_t` that keeps the times of its packets.
    pub(super) fn create_queue(&'static self, slots: u32) -> Result<Pointer> {
        let mut queue = null_mut();
        // ROCr finds scratch memory when a kernel first needs it.
        let unknown = u32::MAX;
        // SAFETY: the callback's data is never freed, and the last pointer is to a local.
        unsafe {
            let kind = sys::HSA_QUEUE_TYPE_MULTI;
            call!(
                self.api,
                queue_create,
                self.handle,
                slots,
                kind,
                on_queue_error,
                self.as_data(),
                unknown,
                unknown,
                &mut queue
            )?;
            lock(&self.queues).push(queue as usize);
            call!(self.api, queue_profile, queue, 1)?;
        }
        Ok(queue)
    }

    /// Fails once a kernel has faulted. No queue runs anything after that.
    pub(super) fn health(&self) -> Result<()> {
        let Some(cause) = self.fault.get() else {
            return Ok(());
        };
        for queue in lock(&self.queues).drain(..) {
            // SAFETY: queues are never destroyed.
            unsafe { (self.api.queue_inactivate.function)(queue as Pointer) };
        }
        Err(Error::DeviceLost {
            cause: format!("{cause}; with HRX_DEVICE=emulator, a kernel's fault names its line"),
        })
    }
}

unsafe extern "C" fn on_queue_error(status: Status, _queue: Pointer, agent: Pointer) {
    // SAFETY: it is the data that `create_queue` gave.
    let agent = unsafe { &*agent.cast::<Agent>() };
    let _ = agent.fault.set(format!(
        "a queue failed with {}",
        agent.api.explain(status).trim_end_matches('.')
    ));
}

/// Unless some handler answers with success, ROCr aborts the process.
unsafe extern "C" fn on_system_event(event: *const SystemEvent, agent: Pointer) -> Status {
    // SAFETY: ROCr passes an event, and the data that `open` gave.
    let (event, agent) = unsafe { (&*event, &*agent.cast::<Agent>()) };
    let cause = match event.kind {
        _ if event.agent != agent.handle => return sys::HSA_STATUS_ERROR,
        sys::HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
            format!("a kernel faulted on the address {:#x}", event.address)
        }
        sys::HSA_AMD_GPU_HW_EXCEPTION_EVENT => "the GPU hung or failed, and was reset".into(),
        _ => return sys::HSA_STATUS_ERROR,
    };
    let _ = agent.fault.set(cause);
    0
}
