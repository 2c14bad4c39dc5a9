//! Loads and stores whose lanes all fall inside one memory, with one bounds check for the lot.

use super::window::Window;
use super::{Memory, by_lane, racy};
use crate::machine::each_lane;
use crate::machine::lane::active_lanes;
use crate::machine::observer::{Offsets, Touch};
use crate::machine::{Flow, Group, LANES, Op, Row, Versions, Wave, simd, versions};

/// Where each lane goes. The op's bytes are in bounds at every offset, which is below 2 GiB; an inactive
/// lane has the offset of an active one.
struct Plan<'a> {
    base: *mut u8,
    offsets: Row,
    memory: Memory<'a>,
    /// How far `base` lies into the memory.
    start: u64,
}

impl Plan<'_> {
    #[inline(always)]
    fn touch(&self, wave: &Wave, op: &Op) -> Touch<'_> {
        let is_private = matches!(self.memory, Memory::Private);
        let stride = if is_private { wave.scratch_per_lane } else { 0 };
        Touch {
            memory: self.memory,
            lanes: wave.exec(op),
            bytes: op.access.bytes,
            offsets: Offsets::Each {
                start: self
                    .start
                    .wrapping_sub(op.half as u64 * LANES as u64 * stride as u64),
                offsets: &self.offsets,
                stride,
            },
        }
    }
}

#[inline(always)]
fn plan<'a, const LEVEL: u8>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'a>,
    write: bool,
) -> Option<Plan<'a>> {
    let row = &wave.rows[op.sources[0] as usize];
    let exec = wave.exec(op);
    let first = exec.trailing_zeros() as usize % LANES;
    let leader = row.0[first];
    let mut offsets = simd::blend::<LEVEL>(exec, row, &Row([leader; LANES]));
    let Window {
        host,
        size,
        offset,
        memory,
    } = Window::find::<LEVEL>(wave, op, group, first, write)?;
    let bytes = op.access.bytes as u64;
    if size < bytes || offset > size - bytes {
        return None;
    }
    // How far a lane may lie below and above the leader. Global offsets must not wrap around.
    let wraps = matches!(memory, Memory::Shared | Memory::Private);
    let (floor, ceiling) = if wraps {
        (u32::MAX, u32::MAX)
    } else {
        (leader, !leader)
    };
    let below = smaller(offset, floor);
    let span = below + smaller(size - bytes - offset, ceiling);
    let lowest = leader.wrapping_sub(below);
    let mut highest = 0;
    each_lane!(lane => {
        offsets.0[lane] = offsets.0[lane].wrapping_sub(lowest);
        highest = if offsets.0[lane] > highest { offsets.0[lane] } else { highest };
    });
    if highest > span {
        return None;
    }
    if let Memory::Private = memory {
        let first_lane = op.half as u32 * LANES as u32;
        each_lane!(lane => {
            let start = first_lane.wrapping_add(lane as u32).wrapping_mul(size as u32);
            offsets.0[lane] = offsets.0[lane].wrapping_add(start);
        });
    }
    let start = offset - below as u64;
    Some(Plan {
        base: host.wrapping_add(start as usize),
        memory,
        start,
        offsets,
    })
}

/// The smaller of the two, and less than 1 GiB.
#[inline(always)]
fn smaller(a: u64, b: u32) -> u32 {
    let b = if b < 1 << 30 { b } else { (1 << 30) - 1 };
    if a < b as u64 { a as u32 } else { b }
}

/// Puts each lane's words in its registers.
#[inline(always)]
pub(super) fn distribute<const LEVEL: u8, T: Copy + Into<u32>, const WORDS: usize>(
    wave: &mut Wave,
    op: &Op,
    elements: &[[T; WORDS]],
) {
    let mut rows = [Row::ZERO; WORDS];
    let mut word = 0;
    each_lane!(lane => {
        let mut word = 0;
        while word < WORDS {
            rows[word].0[lane] = elements[lane][word].into();
            word += 1;
        }
    });
    while word < WORDS {
        wave.write::<LEVEL>(op.result as usize + word, wave.exec(op), &rows[word]);
        word += 1;
    }
}

/// `T` is an unsigned integer, and `WORDS` of them make up the op's bytes.
#[inline(always)]
pub(super) fn load<const LEVEL: u8, T: Copy + Default + Into<u32>, const WORDS: usize>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'_>,
) -> Flow {
    if wave.exec(op) == 0 {
        return Flow::Next;
    }
    let planned = if op.access.bytes as usize == size_of::<[T; WORDS]>() {
        plan::<LEVEL>(wave, op, group, false)
    } else {
        None
    };
    let Some(plan) = &planned else {
        return by_lane::load(wave, op, group);
    };
    let mut elements = [[T::default(); WORDS]; LANES];
    each_lane!(lane => {
        // SAFETY: the op's bytes are in bounds at each offset of the plan.
        elements[lane] = unsafe { racy::read::<LEVEL, _>(plan.base.add(plan.offsets.0[lane] as usize)) };
    });
    distribute::<LEVEL, T, WORDS>(wave, op, &elements);
    if group.is_observed() {
        return group.loaded(wave, op, &plan.touch(wave, op));
    }
    Flow::Next
}

pub(super) const STORE: Versions = versions!(|wave, op, group| {
    let exec = wave.exec(op);
    if exec == 0 {
        return Flow::Next;
    }
    let Some(plan) = &plan::<LEVEL>(wave, op, group, true) else {
        return by_lane::store(wave, op, group);
    };
    if group.is_observed() && group.storing(wave, op, &plan.touch(wave, op)) == Flow::Fault {
        return Flow::Fault;
    }
    let base = plan.base;
    let offsets = &plan.offsets;
    let rows = &wave.rows[op.sources[1] as usize..];
    macro_rules! store_each {
        (|$lane:ident| $value:expr) => {{
            active_lanes!($lane in exec => {
                // SAFETY: the op's bytes are in bounds and writable at each offset of the plan.
                unsafe { racy::write::<LEVEL, _>(base.add(offsets.0[$lane] as usize), $value) };
            });
        }};
    }
    // A lane's words go out together, since an atomic store of 64 bits is an ordinary one.
    match (op.access.bytes, rows) {
        (1, [a, ..]) => store_each!(|lane| a.0[lane] as u8),
        (2, [a, ..]) => store_each!(|lane| a.0[lane] as u16),
        (4, [a, ..]) => store_each!(|lane| a.0[lane]),
        (8, [a, b, ..]) => store_each!(|lane| [a.0[lane], b.0[lane]]),
        (12, [a, b, c, ..]) => store_each!(|lane| [a.0[lane], b.0[lane], c.0[lane]]),
        (16, [a, b, c, d, ..]) => store_each!(|lane| [a.0[lane], b.0[lane], c.0[lane], d.0[lane]]),
        _ => return Flow::Refuse,
    }
    group.stored();
    Flow::Next
});
