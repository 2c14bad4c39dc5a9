//! Keeps the memory of dropped buffers for new ones.
//!
//! A driver's `free` waits for the whole device, so dropping a buffer never calls it. A block keeps its
//! usage while it is here, and its next owner's work waits for the last owner's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use crate::driver::{BLOCK_ALIGN, Block, GuardedDriver, Placement, Resource};
use crate::order::{Intent, Usage};
use crate::{Error, Result, lock};

/// The pool is cut back to these when it must allocate, and when the device is synchronised.
const KEPT_BYTES: usize = 256 << 20;
const KEPT_BLOCKS: usize = 256;

pub(crate) struct Memory {
    pub(crate) block: Block,
    pub(crate) usage: Arc<Usage>,
}

pub(crate) struct Pool {
    driver: Arc<GuardedDriver>,
    spare: Mutex<Spare>,
}

#[derive(Default)]
struct Spare {
    /// By the order in which they came.
    blocks: BTreeMap<Ticket, Memory>,
    by_class: BTreeSet<(Class, Ticket)>,
    next_ticket: Ticket,
    bytes: usize,
}

type Ticket = u64;

/// Blocks of one class can stand in for each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    placement: Placement,
    bytes: usize,
}

impl Memory {
    fn class(&self) -> Class {
        Class {
            placement: self.block.placement,
            bytes: self.block.bytes,
        }
    }
}

impl Spare {
    fn is_full(&self) -> bool {
        self.bytes > KEPT_BYTES || self.blocks.len() > KEPT_BLOCKS
    }

    fn insert(&mut self, ticket: Ticket, memory: Memory) {
        self.bytes += memory.block.bytes;
        self.by_class.insert((memory.class(), ticket));
        self.blocks.insert(ticket, memory);
    }

    fn remove(&mut self, ticket: Ticket) -> Option<Memory> {
        let memory = self.blocks.remove(&ticket)?;
        self.bytes -= memory.block.bytes;
        self.by_class.remove(&(memory.class(), ticket));
        Some(memory)
    }

    fn oldest_of(&self, class: Class) -> Option<Ticket> {
        let mut candidates = self.by_class.range((class, 0)..=(class, Ticket::MAX));
        candidates.next().map(|&(_, ticket)| ticket)
    }
}

/// Rounds up by at most a sixteenth, so that buffers of similar sizes share blocks.
fn size_class(bytes: usize) -> Option<usize> {
    let step = (1usize << bytes.max(1).ilog2() >> 4).clamp(BLOCK_ALIGN, 2 << 20);
    bytes.max(1).checked_next_multiple_of(step)
}

impl Pool {
    pub(crate) fn new(driver: &Arc<GuardedDriver>) -> Self {
        Self {
            driver: driver.clone(),
            spare: Mutex::default(),
        }
    }

    pub(crate) fn take(&self, wanted: usize, placement: Placement) -> Result<Memory> {
        self.driver.check()?;
        let too_large = || Error::OutOfMemory {
            bytes: wanted as u128,
        };
        let bytes = size_class(wanted).ok_or_else(too_large)?;
        if let Some(memory) = self.reuse(Class { placement, bytes }) {
            return Ok(memory);
        }
        self.shrink();
        let allocate = || self.driver.call(|driver| driver.allocate(bytes, placement));
        let block = match allocate() {
            Err(Error::OutOfMemory { .. }) => self.empty().and_then(|()| allocate()),
            other => other,
        };
        match block {
            Err(Error::OutOfMemory { .. }) => Err(too_large()),
            other => Ok(Memory {
                block: other?,
                usage: Arc::new(Usage::new()),
            }),
        }
    }

    fn reuse(&self, class: Class) -> Option<Memory> {
        let mut spare = lock(&self.spare);
        let is_full = spare.is_full();
        let ticket = spare.oldest_of(class)?;
        let memory = spare.remove(ticket)?;
        // Asking the driver may take a while, and other threads need the pool.
        drop(spare);
        // A busy block would delay its new owner, which is worth it only to bound memory.
        if is_full || memory.usage.is_idle() {
            return Some(memory);
        }
        lock(&self.spare).insert(ticket, memory);
        None
    }

    pub(crate) fn give(&self, memory: Memory) {
        let mut spare = lock(&self.spare);
        let ticket = spare.next_ticket;
        spare.next_ticket += 1;
        spare.insert(ticket, memory);
    }

    pub(crate) fn shrink(&self) {
        // A failure leaves the pool larger, and the next call that waits reports it.
        let _ = self.free_while(Spare::is_full);
    }

    pub(crate) fn empty(&self) -> Result<()> {
        self.free_while(|_| true)
    }

    fn free_while(&self, condition: fn(&Spare) -> bool) -> Result<()> {
        let take_oldest = || {
            let mut spare = lock(&self.spare);
            let ticket = *spare.blocks.keys().next().filter(|_| condition(&spare))?;
            spare.remove(ticket)
        };
        while let Some(memory) = take_oldest() {
            if let Err(error) = memory.usage.whole(Intent::Write).wait() {
                self.give(memory);
                return Err(error);
            }
            // SAFETY: no buffer has the block, and its work is done.
            unsafe { self.driver.release(Resource::Memory(memory.block)) };
        }
        Ok(())
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for memory in lock(&self.spare).blocks.values() {
            // SAFETY: the context has drained the device, and outlived every buffer.
            unsafe { self.driver.release(Resource::Memory(memory.block)) };
        }
    }
}
