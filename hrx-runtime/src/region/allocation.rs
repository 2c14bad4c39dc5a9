//! One block of memory, shared by a buffer, its views and the graphs that use it.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::context::{Context, Memory, Retained};
use crate::driver::{Block, Placement};
use crate::order::Usage;

enum Owner {
    Pool,
    /// Other HIP or CUDA code.
    Foreign,
    /// The program, which lent it to the driver.
    Program {
        _registration: Arc<Retained>,
    },
}

pub(crate) struct Allocation {
    memory: ManuallyDrop<Memory>,
    /// The bytes that were asked for. The block may have more.
    pub(crate) bytes: usize,
    owner: Owner,
    recorded: AtomicBool,
    retyped: AtomicBool,
    held_by_host: AtomicBool,
    pub(crate) context: Arc<Context>,
}

impl Allocation {
    pub(crate) fn new(context: &Arc<Context>, bytes: usize, placement: Placement) -> Result<Self> {
        Ok(Self::around(
            context,
            context.pool.take(bytes, placement)?,
            bytes,
            Owner::Pool,
        ))
    }

    /// # Safety
    /// The range is memory of this device, for as long as work uses it.
    pub(crate) unsafe fn foreign(context: &Arc<Context>, address: usize, bytes: usize) -> Self {
        let block = Block {
            placement: Placement::Device,
            bytes,
            address,
            host: 0,
        };
        Self::around(
            context,
            Memory {
                block,
                usage: Arc::new(Usage::new()),
            },
            bytes,
            Owner::Foreign,
        )
    }

    /// `registration` keeps `block` valid.
    pub(crate) fn registered(
        context: &Arc<Context>,
        block: Block,
        registration: Arc<Retained>,
    ) -> Self {
        let usage = registration.usage.clone();
        let owner = Owner::Program {
            _registration: registration,
        };
        Self::around(context, Memory { block, usage }, block.bytes, owner)
    }

    fn around(context: &Arc<Context>, memory: Memory, bytes: usize, owner: Owner) -> Self {
        Self {
            memory: ManuallyDrop::new(memory),
            bytes,
            owner,
            recorded: false.into(),
            retyped: false.into(),
            held_by_host: false.into(),
            context: context.clone(),
        }
    }

    pub(crate) fn block(&self) -> &Block {
        &self.memory.block
    }

    #[inline]
    pub(crate) fn usage(&self) -> &Arc<Usage> {
        &self.memory.usage
    }

    /// Whether a `HostBuffer` can hand out references into it.
    pub(crate) fn is_held_by_host(&self) -> bool {
        self.held_by_host.load(Ordering::SeqCst)
    }

    pub(crate) fn set_held_by_host(&self, held: bool) {
        self.held_by_host.store(held, Ordering::SeqCst);
    }

    pub(crate) fn mark_retyped(&self) {
        self.retyped.store(true, Ordering::SeqCst);
    }

    /// Whether bytes of another type may lie where a view of it has bools.
    #[inline]
    pub(crate) fn is_retyped(&self) -> bool {
        self.retyped.load(Ordering::SeqCst)
    }

    pub(crate) fn mark_recorded(&self) {
        self.recorded.store(true, Ordering::SeqCst);
    }

    /// Whether a graph may use it. A use in progress that misses the mark cannot conflict with that
    /// graph, whose recording borrowed the memory at the same time.
    #[inline]
    pub(crate) fn is_recorded(&self) -> bool {
        self.recorded.load(Ordering::SeqCst)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let memory = unsafe { ManuallyDrop::take(&mut self.memory) };
        if matches!(self.owner, Owner::Pool) {
            self.context.pool.give(memory);
        }
    }
}
