//! The one memory that all lanes of an access reach, where there is one.

use super::{Memory, PRIVATE_BASE, SHARED_BASE, Space};
use crate::machine::{Group, LANES, Op, Row, Wave, simd};

pub(super) struct Window<'a> {
    /// Valid for `size` bytes. Private memory has that many for each lane.
    pub host: *mut u8,
    pub size: u64,
    /// The offset in it of the lane that it was found by. It may lie outside.
    pub offset: u64,
    pub memory: Memory<'a>,
}

impl<'a> Window<'a> {
    /// The window of lane `leader`, if the other active lanes differ from it only in their low 32 bits.
    #[inline(always)]
    pub(super) fn find<const LEVEL: u8>(
        wave: &mut Wave,
        op: &Op,
        group: &mut Group<'a>,
        leader: usize,
        write: bool,
    ) -> Option<Self> {
        let row = op.sources[0] as usize;
        let leader = leader % LANES;
        let mut space = op.access.space;
        let mut address = op.constants[0].wrapping_add(wave.rows[row].0[leader] as u64);
        if let Space::Global | Space::Flat = space {
            let high = &wave.rows[row + 1];
            if simd::departures::<LEVEL>(high, [high.0[leader]; 2], &Row::ZERO) & wave.exec(op) != 0
            {
                return None;
            }
            match (space, (high.0[leader] as u64) << 32) {
                (Space::Flat, SHARED_BASE) => space = Space::Shared,
                (Space::Flat, PRIVATE_BASE) => space = Space::Private,
                (_, high) => address = address.wrapping_add(high),
            }
        } else {
            address = address.wrapping_add(wave.pair(op.sources[3] as u8));
        }
        let local = address as u32 as u64;
        let (host, size, offset, memory) = match space {
            Space::Shared => (
                group.shared.as_mut_ptr(),
                group.shared.len() as u64,
                local,
                Memory::Shared,
            ),
            Space::Private => {
                return Some(Self {
                    host: wave.scratch.as_mut_ptr(),
                    size: wave.scratch_per_lane as u64,
                    offset: local,
                    memory: Memory::Private,
                });
            }
            _ => match group.global.near(address) {
                Some(area) if area.writable || !write => {
                    if write {
                        wave.global_writes = wave.global_writes.wrapping_add(1);
                    } else if op.access.coherent {
                        wave.polls = wave.polls.wrapping_add(1);
                    }
                    (
                        area.host,
                        area.bytes,
                        address.wrapping_sub(area.start),
                        Memory::Global(area),
                    )
                }
                _ => return None,
            },
        };
        wave.writes = wave.writes.wrapping_add(write as u32);
        Some(Self {
            host,
            size,
            offset,
            memory,
        })
    }
}
