//! Buffer descriptors.

use crate::machine::each_lane;
use crate::machine::{Row, Versions, Wave, simd, slot, versions};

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
        let low = wave.pair(first);
        let high = wave.pair(first.wrapping_add(2));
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
pub(crate) const BUFFER_ADDRESSES: Versions = versions!(|wave, op, _| {
    let buffer = Descriptor::read(wave, op.sources[3] as u8);
    if buffer.exotic {
        return Flow::Refuse;
    }
    let indices = &wave.rows[usize::from(op.sources[1])];
    let offsets = &wave.rows[usize::from(op.sources[2])];
    let start = u64::from(wave.scalar_source(op, 0));
    let bytes = u64::from(op.access.bytes);
    // What the index and the end of the access must stay below.
    let (index_limit, end_limit) = match buffer.range_check {
        0 => (buffer.records, buffer.stride + 1),
        1 => (buffer.records, u64::MAX),
        2 => (if buffer.records == 0 { 0 } else { u64::MAX }, u64::MAX),
        _ => (u64::MAX, (buffer.records + 1).saturating_sub(start)),
    };
    let mut low = Row::ZERO;
    let mut high = Row::ZERO;
    let mut inside = Row::ZERO;
    each_lane!(lane => {
        let index = indices.0[lane] as u64;
        let offset = offsets.0[lane].wrapping_add(op.constants[1] as u32) as u64;
        inside.0[lane] = if (index < index_limit) & (offset.wrapping_add(bytes) < end_limit) { u32::MAX } else { 0 };
        let address = (buffer.base + start).wrapping_add(index.wrapping_mul(buffer.stride)).wrapping_add(offset);
        (low.0[lane], high.0[lane]) = (address as u32, (address >> 32) as u32);
    });
    wave.scalars[usize::from(slot::NARROWED)] = wave.exec(op) & simd::signs::<LEVEL>(&inside);
    (
        wave.rows[usize::from(op.result)],
        wave.rows[usize::from(op.result) + 1],
    ) = (low, high);
    Flow::Next
});
