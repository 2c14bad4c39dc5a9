//! The events of a running workgroup, which the checker and the profiler both watch.

use super::space::Memory;
use super::{Flow, Group, LANES, Op, Row, Wave};
use crate::fault::Violation;

/// An observer's answer to an event. A violation stops the launch.
pub(crate) type Verdict = Result<(), Box<Violation>>;

/// Watches one workgroup at a time.
pub(crate) trait Observer {
    /// The workgroup with this number is about to start.
    fn begin(&mut self, _group: u64) {}

    /// The wave is about to run the code at `address`, which is the kernel's or that of a call.
    /// This is the time to ask for every instruction, through [`Wave::watchers`].
    fn enter(&mut self, wave: &mut Wave, address: u32);

    /// The wave is about to run `op`'s instruction. This comes for every instruction while the wave has
    /// watchers, and always for one whose lanes read each other.
    fn instruction(&mut self, wave: &mut Wave, op: &Op) -> Verdict;

    /// The wave has read memory into its registers.
    fn loaded(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Verdict;

    /// The wave is about to write memory. `shared` is the workgroup's.
    fn storing(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>, shared: &[u8]) -> Verdict;

    /// That write is done.
    fn stored(&mut self) {}

    /// A lane is about to update memory atomically.
    fn updating(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Verdict;

    /// That update is done.
    fn updated(&mut self, _wave: &mut Wave, _op: &Op, _touch: &Touch<'_>) {}

    fn fence(&mut self, _wave: &Wave, _fence: Fence) {}

    /// The wave has waited until at most `left` of its operations on workgroup memory are under way.
    fn waited(&mut self, _wave: &Wave, _left: u8) {}

    /// All waves have come to a barrier, and go on.
    fn barrier(&mut self) {}
}

/// The instructions that fences are compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fence {
    /// Waits for the wave's stores.
    Release,
    /// Invalidates the compute unit's cache.
    AcquireWorkgroup,
    /// Invalidates the cache that several workgroups share.
    AcquireDevice,
}

/// The bytes that some lanes of an op touch. All of them are in bounds.
pub(crate) struct Touch<'a> {
    pub memory: Memory<'a>,
    /// Of the op's 32.
    pub lanes: u32,
    /// For each lane.
    pub bytes: u8,
    pub offsets: Offsets<'a>,
}

/// How far into the memory each lane's bytes start.
#[derive(Clone, Copy)]
pub(crate) enum Offsets<'a> {
    /// The wave loads once, into scalar registers.
    Scalar(u64),
    /// In each run of 16 lanes, each is `step` bytes after its neighbour.
    Runs { starts: [u64; 2], step: u8 },
    /// `start`, plus the lane's offset, less `stride` for each lane before it.
    Each {
        start: u64,
        offsets: &'a Row,
        stride: u32,
    },
}

impl<'a> Touch<'a> {
    pub(crate) fn of_lane(memory: Memory<'a>, lane: usize, offset: u64, bytes: u8) -> Self {
        Self {
            memory,
            lanes: 1 << lane,
            bytes,
            offsets: Offsets::Runs {
                starts: [offset; 2],
                step: 0,
            },
        }
    }

    pub(crate) fn of_scalar(memory: Memory<'a>, offset: u64, bytes: u8) -> Self {
        Self {
            memory,
            lanes: 1,
            bytes,
            offsets: Offsets::Scalar(offset),
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.offsets, Offsets::Scalar(_))
    }

    #[inline(always)]
    pub(crate) fn offset(&self, lane: usize) -> u64 {
        match self.offsets {
            Offsets::Scalar(offset) => offset,
            Offsets::Runs { starts, step } => {
                starts[lane / 16 % 2] + (lane % 16) as u64 * step as u64
            }
            Offsets::Each {
                start,
                offsets,
                stride,
            } => start
                .wrapping_add(offsets.0[lane % LANES] as u64)
                .wrapping_sub(lane as u64 * stride as u64),
        }
    }
}

impl Group<'_> {
    #[inline(always)]
    pub(crate) fn is_observed(&self) -> bool {
        !self.observers.is_empty()
    }

    #[inline(always)]
    fn ask(&mut self, mut event: impl FnMut(&mut dyn Observer, &[u8]) -> Verdict) -> Flow {
        for observer in &mut self.observers {
            if let Err(violation) = event(&mut **observer, &self.shared) {
                return self.fail(*violation);
            }
        }
        Flow::Next
    }

    #[inline(never)]
    pub(super) fn loaded(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Flow {
        self.ask(|observer, _| observer.loaded(wave, op, touch))
    }

    #[inline(never)]
    pub(super) fn storing(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Flow {
        self.ask(|observer, shared| observer.storing(wave, op, touch, shared))
    }

    #[inline(always)]
    pub(super) fn stored(&mut self) {
        if self.is_observed() {
            self.observers
                .iter_mut()
                .for_each(|observer| observer.stored());
        }
    }

    pub(super) fn updating(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Flow {
        self.ask(|observer, _| observer.updating(wave, op, touch))
    }
}

/// Starts each instruction of observed code. The first constant is set if observers always see it.
pub(crate) fn step(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    #[inline(never)]
    fn tell(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
        group.ask(|observer, _| observer.instruction(wave, op))
    }
    wave.steps += 1;
    if wave.watchers as u64 | op.constants[0] == 0 {
        Flow::Next
    } else {
        tell(wave, op, group)
    }
}

/// Waits for all but as many operations on workgroup memory as the first constant says.
pub(crate) fn wait(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    for observer in &mut group.observers {
        observer.waited(wave, op.constants[0] as u8);
    }
    Flow::Next
}
