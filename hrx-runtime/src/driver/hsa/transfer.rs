//! Copies and fills, as dispatches of the two kernels of `transfer.cpp`.

use std::sync::Mutex;

use super::agent::{Agent, Pool};
use super::module::{Dispatch, Kernel, Module};
use super::queue::Queue;
use crate::driver::{Direction, Geometry, Transfer};
use crate::{Result, lock};

const CODE: &[u8] = include_bytes!("transfer.co");
const WORKGROUP: usize = 256;
const BYTES_PER_WORKGROUP: usize = 16 * WORKGROUP;
/// Enough to fill any GPU. Beyond it, work-items loop.
const MOST_WORKGROUPS: usize = 1 << 16;
const STAGING_BYTES: usize = 4 << 20;

pub(super) struct Transfers {
    agent: &'static Agent,
    copy: Kernel,
    fill: Kernel,
    _module: Module,
    staging: Mutex<Option<Staging>>,
}

/// The GPU cannot reach a program's ordinary memory, so copies with that pass through here. They have a queue of
/// their own, and so never wait behind unrelated kernels.
struct Staging {
    queue: Queue,
    buffer: usize,
}

impl Transfers {
    pub(super) fn new(agent: &'static Agent) -> Result<Self> {
        // SAFETY: it is our own code.
        let module = unsafe { Module::load(agent, CODE.to_vec(), 0)? };
        Ok(Self {
            agent,
            copy: module.kernel("copy")?,
            fill: module.kernel("fill")?,
            _module: module,
            staging: Mutex::default(),
        })
    }

    /// Calls `take` with the dispatch that does `transfer`.
    pub(super) fn dispatch<T>(
        &self,
        transfer: Transfer,
        take: impl FnOnce(&Dispatch<'_>) -> T,
    ) -> T {
        let (kernel, to, source, bytes) = match transfer {
            Transfer::Copy { to, from, bytes } => (&self.copy, to, from, bytes),
            Transfer::Fill {
                to,
                value,
                width,
                count,
            } => {
                let pattern = match width {
                    1 => value * 0x0101_0101,
                    2 => value * 0x0001_0001,
                    _ => value,
                };
                (&self.fill, to, pattern as usize, width * count)
            }
        };
        let groups = bytes
            .div_ceil(BYTES_PER_WORKGROUP)
            .clamp(1, MOST_WORKGROUPS);
        let arguments = [to, source, bytes, groups * BYTES_PER_WORKGROUP].map(usize::to_le_bytes);
        let geometry = Geometry {
            groups: [groups as u32, 1, 1],
            workgroup: [WORKGROUP as u32, 1, 1],
            shared_bytes: 0,
        };
        take(&Dispatch {
            kernel,
            packed: arguments.as_flattened(),
            geometry: &geometry,
        })
    }

    /// Copies between the GPU's memory and the program's own, and waits for it.
    ///
    /// # Safety
    /// Both sides are valid for `bytes`, and nothing else uses them in a way that conflicts.
    pub(super) unsafe fn copy_with_host(
        &self,
        device: usize,
        host: usize,
        bytes: usize,
        direction: Direction,
    ) -> Result<()> {
        let mut staging = lock(&self.staging);
        let Staging { queue, buffer } = match &mut *staging {
            Some(staging) => staging,
            none => none.insert(Staging {
                queue: Queue::new(self.agent)?,
                buffer: self.agent.allocate(Pool::Host, STAGING_BYTES)?,
            }),
        };
        for offset in (0..bytes).step_by(STAGING_BYTES) {
            let bytes = STAGING_BYTES.min(bytes - offset);
            let on_gpu = |to, from| {
                // SAFETY: the caller's promise, and the lock on the buffer.
                let queue_it = |dispatch: &Dispatch<'_>| unsafe { queue.dispatch(dispatch) };
                self.dispatch(Transfer::Copy { to, from, bytes }, queue_it)?;
                queue.mark()?.wait()
            };
            // SAFETY: as above.
            let on_host = |to: usize, from: usize| unsafe {
                (to as *mut u8).copy_from_nonoverlapping(from as _, bytes)
            };
            match direction {
                Direction::ToDevice => {
                    on_host(*buffer, host + offset);
                    on_gpu(device + offset, *buffer)?;
                }
                Direction::ToHost => {
                    on_gpu(*buffer, device + offset)?;
                    on_host(host + offset, *buffer);
                }
            }
        }
        Ok(())
    }
}
