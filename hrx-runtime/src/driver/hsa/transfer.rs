//! Copies and fills, as dispatches of the kernels of `transfer.cpp`.

use std::sync::Mutex;

use super::agent::{Agent, Pool};
use super::module::{Dispatch, Kernel, Module};
use super::queue::Queue;
use crate::driver::{Direction, Geometry, Transfer};
use crate::{Result, lock};

const CODE: &[u8] = include_bytes!("transfer.co");
const WORKGROUP: usize = 256;
/// What a work-item takes at a time.
const PIECE_BYTES: usize = 16;
/// Enough to fill any GPU. Beyond it, work-items loop.
const MOST_WORKGROUPS: usize = 1 << 16;
const STAGING_BYTES: usize = 4 << 20;

pub(super) struct Transfers {
    agent: &'static Agent,
    copy: Kernel,
    copy_rows: Kernel,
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
            copy_rows: module.kernel("copy_rows")?,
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
        let pieces = match transfer {
            Transfer::Copy { bytes, .. } => bytes.div_ceil(PIECE_BYTES),
            Transfer::Rows(rows) => rows.row_bytes.div_ceil(PIECE_BYTES) * rows.count,
            Transfer::Fill { width, count, .. } => (width * count).div_ceil(PIECE_BYTES),
        };
        let groups = pieces.div_ceil(WORKGROUP).clamp(1, MOST_WORKGROUPS);
        let items = groups * WORKGROUP;
        let (kernel, arguments): (_, &[usize]) = match transfer {
            Transfer::Copy { to, from, bytes } => {
                (&self.copy, &[to, from, bytes, items * PIECE_BYTES])
            }
            Transfer::Rows(rows) => (
                &self.copy_rows,
                &[
                    rows.to,
                    rows.to_pitch,
                    rows.from,
                    rows.from_pitch,
                    rows.row_bytes,
                    pieces,
                    items,
                ],
            ),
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
                (
                    &self.fill,
                    &[to, pattern as usize, width * count, items * PIECE_BYTES],
                )
            }
        };
        let mut packed = [[0; 8]; 7];
        for (bytes, argument) in packed.iter_mut().zip(arguments) {
            *bytes = argument.to_le_bytes();
        }
        let geometry = Geometry {
            groups: [groups as u32, 1, 1],
            workgroup: [WORKGROUP as u32, 1, 1],
            shared_bytes: 0,
        };
        take(&Dispatch {
            kernel,
            packed: packed.as_flattened(),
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
