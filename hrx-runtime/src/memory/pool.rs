//! Keeps the memory of dropped buffers for new ones.
//!
//! A driver's `free` waits for the whole device, so dropping a buffer never calls it. A block keeps its
//! usage while it is here, and its next owner's work waits for the last owner's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::driver::{BLOCK_ALIGN, Block, Link, Placement, Resource};
use crate::order::{Intent, Usage};
use crate::{Error, Result, lock};

/// The pool is cut back to these when it must allocate, and when the device is synchronised.
const KEPT_BYTES: usize = 256 << 20;
const KEPT_BLOCKS: usize = 256;

pub(crate) struct Memory {
    pub(crate) block: Block,
    pub(crate) usage: Usage,
}

pub(crate) struct Pool {
    link: Arc<Link>,
    spare: Mutex<Spare>,
}

#[derive(Default)]
struct Spare {
    /// Oldest first.
    blocks: VecDeque<Memory>,
    bytes: usize,
}

impl Spare {
    fn is_full(&self) -> bool {
        self.bytes > KEPT_BYTES || self.blocks.len() > KEPT_BLOCKS
    }

    fn remove(&mut self, index: usize) -> Option<Memory> {
        self.blocks
            .remove(index)
            .inspect(|memory| self.bytes -= memory.block.bytes)
    }
}

/// Rounds up by at most a sixteenth, so that buffers of similar sizes share blocks.
fn size_class(bytes: usize) -> Option<usize> {
    let step = (1usize << bytes.max(1).ilog2() >> 4).clamp(BLOCK_ALIGN, 2 << 20);
    bytes.max(1).checked_next_multiple_of(step)
}

impl Pool {
    pub(crate) fn new(link: &Arc<Link>) -> Self {
        Self {
            link: link.clone(),
            spare: Mutex::default(),
        }
    }

    pub(crate) fn take(&self, wanted: usize, placement: Placement) -> Result<Memory> {
        self.link.check()?;
        let too_large = || Error::OutOfMemory {
            bytes: wanted as u128,
        };
        let bytes = size_class(wanted).ok_or_else(too_large)?;
        {
            let mut spare = lock(&self.spare);
            let fits = |memory: &Memory| {
                memory.block.bytes == bytes && memory.block.placement == placement
            };
            // A busy block would delay its new owner, which is worth it only to bound memory.
            let oldest = spare.blocks.iter().position(fits);
            let chosen =
                oldest.filter(|&index| spare.is_full() || spare.blocks[index].usage.is_idle());
            if let Some(memory) = chosen.and_then(|index| spare.remove(index)) {
                return Ok(memory);
            }
        }
        self.shrink();
        let allocate = || self.link.call(|driver| driver.allocate(bytes, placement));
        let block = match allocate() {
            Err(Error::OutOfMemory { .. }) => self.empty().and_then(|()| allocate()),
            other => other,
        };
        match block {
            Err(Error::OutOfMemory { .. }) => Err(too_large()),
            other => Ok(Memory {
                block: other?,
                usage: Usage::new(),
            }),
        }
    }

    pub(crate) fn give(&self, memory: Memory) {
        let mut spare = lock(&self.spare);
        spare.bytes += memory.block.bytes;
        spare.blocks.push_back(memory);
    }

    pub(crate) fn shrink(&self) {
        // A failure leaves the pool larger, and the next call that waits reports it.
        let _ = self.free_while(Spare::is_full);
    }

    pub(crate) fn empty(&self) -> Result<()> {
        self.free_while(|_| true)
    }

    fn free_while(&self, condition: fn(&Spare) -> bool) -> Result<()> {
        loop {
            let oldest = Some(lock(&self.spare))
                .filter(|spare| condition(spare))
                .and_then(|mut spare| spare.remove(0));
            let Some(memory) = oldest else { return Ok(()) };
            if let Err(error) = memory.usage.wait(Intent::Write) {
                self.give(memory);
                return Err(error);
            }
            // SAFETY: no buffer has the block, and its work is done.
            unsafe { self.link.release(Resource::Memory(memory.block)) };
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for memory in &lock(&self.spare).blocks {
            // SAFETY: the context has drained the device, and outlived every buffer.
            unsafe { self.link.release(Resource::Memory(memory.block)) };
        }
    }
}
