//! Loads and stores whose lanes all fall inside one memory, with one bounds check for the lot.

use super::{PRIVATE_BASE, SHARED_BASE, Space, by_lane};
use crate::machine::lane::{active_lanes, each_lane};
use crate::machine::{Group, LANE_BITS, LANES, Op, Row, Versions, Wave, simd, versions};

/// Where each lane goes. The op's bytes are in bounds at every offset, which is below 2 GiB; an inactive
/// lane has the offset of an active one.
struct Plan {
    base: *mut u8,
    offsets: Row,
}

#[inline(always)]
fn plan(wave: &mut Wave, op: &Op, group: &mut Group<'_>, exec: u32, write: bool) -> Option<Plan> {
    let (row, first) = (op.sources[0] as usize, exec.trailing_zeros() as usize % LANES);
    let mut offsets = wave.rows[row];
    let leader = offsets.0[first];
    if exec != u32::MAX {
        each_lane!(lane => { offsets.0[lane] = if exec & LANE_BITS[lane] != 0 { offsets.0[lane] } else { leader } });
    }
    // A lane's address is `origin` plus its 32 bits.
    let (mut origin, mut space) = (op.constants[0], op.access.space);
    if let Space::Global | Space::Flat = space {
        let high = &wave.rows[row + 1];
        let mut differ = 0;
        each_lane!(lane => { differ |= if exec & LANE_BITS[lane] != 0 { high.0[lane] ^ high.0[first] } else { 0 } });
        if differ != 0 {
            return None;
        }
        match (space, (high.0[first] as u64) << 32) {
            (Space::Flat, SHARED_BASE) => space = Space::Shared,
            (Space::Flat, PRIVATE_BASE) => space = Space::Private,
            (_, high) => origin = origin.wrapping_add(high),
        }
    } else {
        origin = origin.wrapping_add(wave.pair(op.sources[3] as u8));
    }
    let address = origin.wrapping_add(leader as u64);
    // The memory, its size, and the leader's offset in it.
    let (host, size, offset) = match space {
        Space::Shared => (group.shared.as_mut_ptr(), group.shared.len() as u64, address as u32 as u64),
        Space::Private => (wave.scratch.as_mut_ptr(), wave.scratch_per_lane as u64, address as u32 as u64),
        _ => match group.global.near(address) {
            Some(area) if area.writable || !write => {
                (area.host, area.bytes, address.wrapping_sub(area.start))
            }
            _ => return None,
        },
    };
    let bytes = op.access.bytes as u64;
    if size < bytes || offset > size - bytes {
        return None;
    }
    // How far a lane may lie below and above the leader. Global offsets must not wrap around.
    let wraps = matches!(space, Space::Shared | Space::Private);
    let (floor, ceiling) = if wraps { (u32::MAX, u32::MAX) } else { (leader, !leader) };
    let below = smaller(offset, floor);
    let span = below + smaller(size - bytes - offset, ceiling);
    let (lowest, mut highest) = (leader.wrapping_sub(below), 0);
    each_lane!(lane => {
        offsets.0[lane] = offsets.0[lane].wrapping_sub(lowest);
        highest = if offsets.0[lane] > highest { offsets.0[lane] } else { highest };
    });
    if highest > span {
        return None;
    }
    if let Space::Private = space {
        let first_lane = op.half as u32 * LANES as u32;
        each_lane!(lane => {
            let start = first_lane.wrapping_add(lane as u32).wrapping_mul(size as u32);
            offsets.0[lane] = offsets.0[lane].wrapping_add(start);
        });
    }
    Some(Plan { base: host.wrapping_add((offset - below as u64) as usize), offsets })
}

/// The smaller of the two, and less than 1 GiB.
#[inline(always)]
fn smaller(a: u64, b: u32) -> u32 {
    let b = if b < 1 << 30 { b } else { (1 << 30) - 1 };
    if a < b as u64 { a as u32 } else { b }
}

/// Whether each lane's offset is `step` more than the one before.
#[inline(always)]
fn has_stride(offsets: &Row, step: u32) -> bool {
    let mut differ = 0;
    each_lane!(lane => { differ |= offsets.0[lane] ^ offsets.0[0].wrapping_add((lane as u32).wrapping_mul(step)) });
    differ == 0
}

pub(crate) const LOAD: Versions = versions!(|wave, op, group| {
    let exec = wave.exec(op);
    if exec == 0 {
        return Flow::Next;
    }
    let planned = if group.checker.is_none() { plan(wave, op, group, exec, false) } else { None };
    let Some(Plan { base, offsets }) = planned else { return by_lane::load(wave, op, group) };
    let (result, bytes) = (op.result as usize, op.access.bytes as usize);
    // SAFETY: every read is of the op's bytes at an offset of the plan. With a stride of four, the lanes'
    // words make up the whole row that is read.
    unsafe {
        let start = base.add(offsets.0[0] as usize);
        if bytes == 4 && has_stride(&offsets, 4) {
            wave.write(result, exec, &Row(start.cast::<[u32; LANES]>().read_unaligned()));
        } else if bytes >= 4 {
            let (uniform, mut word) = (has_stride(&offsets, 0), 0);
            while word < bytes / 4 {
                let values = match uniform {
                    true => Row([start.add(4 * word).cast::<u32>().read_unaligned(); LANES]),
                    false => simd::gather::<LEVEL>(base.add(4 * word), &offsets),
                };
                wave.write(result + word, exec, &values);
                word += 1;
            }
        } else {
            let mut values = Row::ZERO;
            if bytes == 2 {
                each_lane!(lane => { values.0[lane] = base.add(offsets.0[lane] as usize).cast::<u16>().read_unaligned() as u32 });
            } else {
                each_lane!(lane => { values.0[lane] = *base.add(offsets.0[lane] as usize) as u32 });
            }
            wave.write(result, exec, &values);
        }
    }
    Flow::Next
});

pub(crate) const STORE: Versions = versions!(|wave, op, group| {
    let exec = wave.exec(op);
    if exec == 0 {
        return Flow::Next;
    }
    let planned = if group.checker.is_none() { plan(wave, op, group, exec, true) } else { None };
    let Some(Plan { base, offsets }) = planned else { return by_lane::store(wave, op, group) };
    let (data, bytes) = (op.sources[1] as usize, op.access.bytes as usize);
    let values = &wave.rows[data];
    // SAFETY: as for loads, and the plan is for writable memory.
    unsafe {
        match bytes {
            1 => {
                active_lanes!(lane in exec => { *base.add(offsets.0[lane] as usize) = values.0[lane] as u8 });
            }
            2 => {
                active_lanes!(lane in exec => {
                    base.add(offsets.0[lane] as usize).cast::<u16>().write_unaligned(values.0[lane] as u16);
                });
            }
            4 if exec == u32::MAX && has_stride(&offsets, 4) => {
                base.add(offsets.0[0] as usize).cast::<[u32; LANES]>().write_unaligned(values.0);
            }
            _ => {
                let mut word = 0;
                while word < bytes / 4 {
                    let (base, values) = (base.add(4 * word), &wave.rows[data + word]);
                    active_lanes!(lane in exec => {
                        base.add(offsets.0[lane] as usize).cast::<u32>().write_unaligned(values.0[lane]);
                    });
                    word += 1;
                }
            }
        }
    }
    Flow::Next
});
