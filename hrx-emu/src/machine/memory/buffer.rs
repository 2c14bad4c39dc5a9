//! Buffer descriptors.

use crate::machine::lane::each_lane;
use crate::machine::{Flow, Group, LANE_BITS, Op, Row, Wave, slot};

/// The four scalar registers that describe a buffer.
pub(super) struct Descriptor {
    pub base: u64,
    pub stride: u64,
    pub records: u64,
    /// Swizzled addressing, or the lane added to the index, which compute kernels do not use.
    exotic: bool,
    range_check: u32,
}

impl Descriptor {
    pub(super) fn read(wave: &Wave, first: u8) -> Self {
        let (low, high) = (wave.pair(first), wave.pair(first.wrapping_add(2)));
        Self {
            base: low & 0xffff_ffff_ffff,
            stride: low >> 48 & 0x3fff,
            records: high & 0xffff_ffff,
            exotic: low >> 62 != 0 || high >> 55 & 1 != 0,
            range_check: (high >> 60) as u32 & 3,
        }
    }
}

/// Turns a scalar offset, an index row, an offset row and a descriptor into two rows of addresses, and
/// leaves the lanes that are in range in [`slot::NARROWED`]. The second constant is added to the offset.
pub(crate) fn buffer_addresses(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let buffer = Descriptor::read(wave, op.sources[3] as u8);
    if buffer.exotic {
        return Flow::Refuse;
    }
    let (indices, offsets) = (&wave.rows[usize::from(op.sources[1])], &wave.rows[usize::from(op.sources[2])]);
    let (start, bytes) = (u64::from(wave.scalar_source(op, 0)), u64::from(op.access.bytes));
    let (mut low, mut high, mut in_range) = (Row::ZERO, Row::ZERO, 0);
    each_lane!(lane => {
        let index = u64::from(indices.0[lane]);
        let offset = u64::from(offsets.0[lane].wrapping_add(op.constants[1] as u32));
        let inside = match buffer.range_check {
            0 => index < buffer.records && offset + bytes <= buffer.stride,
            1 => index < buffer.records,
            2 => buffer.records != 0,
            _ => start + offset + bytes <= buffer.records,
        };
        in_range |= if inside { LANE_BITS[lane] } else { 0 };
        let address = buffer.base + start + index * buffer.stride + offset;
        (low.0[lane], high.0[lane]) = (address as u32, (address >> 32) as u32);
    });
    wave.scalars[usize::from(slot::NARROWED)] = wave.exec(op) & in_range;
    (wave.rows[usize::from(op.result)], wave.rows[usize::from(op.result) + 1]) = (low, high);
    Flow::Next
}
