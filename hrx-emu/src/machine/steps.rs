//! The ops that lowering puts around an instruction: fetching sources, modifiers and 16-bit halves.

use super::control::SINGLE_DENORMALS;
use super::each_lane;
use super::{
    Flow, Handler, LANE_BITS, LANES, Op, Row, Versions, Wave, float, half, integer, lanes, simd,
    slot, versions,
};

/// Copies a scalar source to every lane.
pub(crate) const SPLAT: Versions = versions!(|wave, op, _| {
    let value = wave.scalar_source(op, 0);
    wave.rows[op.result as usize] = Row([value; LANES]);
    Flow::Next
});

/// Four times each lane's number, plus the low half of a scalar source.
pub(crate) const LANE_ADDRESSES: Versions = versions!(|wave, op, _| {
    let first = (wave.scalar_source(op, 0) & 0xffff) + 4 * LANES as u32 * op.half as u32;
    each_lane!(lane => { wave.rows[op.result as usize].0[lane] = first + 4 * lane as u32 });
    Flow::Next
});

/// Moves a scalar source to the active lanes.
pub(crate) const MOVE_SCALAR: Versions = versions!(|wave, op, _| {
    wave.write::<LEVEL>(
        op.result as usize,
        wave.exec(op),
        &Row([wave.scalar_source(op, 0); LANES]),
    );
    Flow::Next
});

/// A handler that computes its result a row at a time.
macro_rules! rows {
    (|$($name:ident),*| $body:expr) => {
        versions!(|wave, op, _| {
            let [$($name,)* ..] = op.sources;
            $(let $name = &wave.rows[$name as usize];)*
            let result = $body;
            wave.write::<LEVEL>(op.result as usize, wave.exec(op), &result);
            Flow::Next
        })
    };
}

pub(crate) const MOVE: Versions = rows!(|a| *a);
pub(crate) const FMA: Versions = rows!(|a, b, c| simd::fma::<LEVEL>(a, b, c));
pub(crate) const WIDEN: Versions = rows!(|a| simd::widen::<LEVEL>(a));
pub(crate) const NARROW: Versions = rows!(|a| simd::narrow::<LEVEL>(a));
pub(crate) const NARROW_BRAIN_FLOAT: Versions =
    lanes!(|a: f32| -> u32 { half::narrow_brain_float(a) });

pub(crate) const AND: Versions = lanes!(fast |a: u32, b: u32| -> u32 { a & b });
pub(crate) const OR: Versions = lanes!(fast |a: u32, b: u32| -> u32 { a | b });
pub(crate) const XOR: Versions = lanes!(fast |a: u32, b: u32| -> u32 { a ^ b });
pub(crate) const MIN_SIGNED: Versions =
    lanes!(fast |a: i32, b: i32| -> i32 { if a < b { a } else { b } });
pub(crate) const MAX_SIGNED: Versions =
    lanes!(fast |a: i32, b: i32| -> i32 { if a > b { a } else { b } });
pub(crate) const MIN_UNSIGNED: Versions =
    lanes!(fast |a: u32, b: u32| -> u32 { if a < b { a } else { b } });
pub(crate) const MULTIPLY: Versions = lanes!(fast |a: f32, b: f32| -> f32 { a * b });
pub(crate) const MULTIPLY_DOUBLE: Versions = lanes!(fast |a: f64, b: f64| -> f64 { a * b });
pub(crate) const PACK: Versions =
    lanes!(fast |low: u32, high: u32| -> u32 { integer::pack(low, high) });

pub(crate) const SIGNED_FIELD: Versions = lanes!(fast |a: i32, at: u32, width: u32| -> i32 {
    let unused = width.wrapping_neg() & 31;
    if unused == 0 { 0 } else { a >> (at & 31) << unused >> unused }
});

/// Shifts right, keeps some bits and flips some, all as the constants say.
pub(crate) const EXTRACT: Versions = lanes!(fast [op] |a: u32| -> u32 {
    a >> (op.constants[0] as u32 & 31) & op.constants[1] as u32 ^ op.constants[2] as u32
});

/// Shifts left by the first constant, then right by the second, keeping the sign.
pub(crate) const EXTEND: Versions = lanes!(fast [op] |a: i32| -> i32 {
    a << (op.constants[0] as u32 & 31) >> (op.constants[1] as u32 & 31)
});

/// Puts the low half of the first source into the second, at the bit that the constant names.
pub(crate) const MERGE: Versions = lanes!(fast [op] |half: u32, whole: u32| -> u32 {
    let at = op.constants[0] as u32 & 31;
    whole & !(0xffff << at) | (half & 0xffff) << at
});

pub(crate) const CLAMP: Versions =
    lanes!(fast |a: f32| -> f32 { if a >= 1.0 { 1.0 } else if a > 0.0 { a } else { 0.0 } });
pub(crate) const CLAMP_DOUBLE: Versions = lanes!(|a: f64| -> f64 {
    if a >= 1.0 {
        1.0
    } else if a > 0.0 {
        a
    } else {
        0.0
    }
});

/// Copies a row of `f32`, flushing denormals if MODE says so.
pub(crate) const FLUSH: Versions = versions!(|wave, op, _| {
    let mut row = wave.rows[op.sources[0] as usize];
    if wave.scalars[slot::MODE as usize] & SINGLE_DENORMALS & op.constants[0] as u32 == 0 {
        each_lane!(lane => { row.0[lane] = float::flush(f32::from_bits(row.0[lane])).to_bits() });
    }
    wave.write::<LEVEL>(op.result as usize, wave.exec(op), &row);
    Flow::Next
});

/// The same for a scalar.
pub(crate) const FLUSH_SCALAR: Handler = |wave, op, _| {
    let value = f32::from_bits(wave.scalar_source(op, 0));
    let keep =
        wave.scalars[usize::from(slot::MODE)] & SINGLE_DENORMALS & op.constants[1] as u32 != 0;
    wave.scalars[usize::from(op.result as u8)] =
        if keep { value } else { float::flush(value) }.to_bits();
    Flow::Next
};

/// Counts the bits of a mask's low (`0`) or high (`1`) word that belong to lanes below each lane.
pub(crate) const COUNT_LOWER_LANES: [Versions; 2] = [
    versions!(|wave, op, _| count_lower_lanes::<LEVEL>(wave, op, 0)),
    versions!(|wave, op, _| count_lower_lanes::<LEVEL>(wave, op, 1)),
];

#[inline(always)]
fn count_lower_lanes<const LEVEL: u8>(wave: &mut Wave, op: &Op, word: u8) -> Flow {
    let mask = &wave.rows[op.sources[0] as usize];
    let start = &wave.rows[op.sources[1] as usize];
    let other_half = if op.half > word { u32::MAX } else { 0 };
    let mut result = Row::ZERO;
    each_lane!(lane => {
        let lower = if op.half == word { LANE_BITS[lane].wrapping_sub(1) } else { other_half };
        result.0[lane] = (mask.0[lane] & lower).count_ones().wrapping_add(start.0[lane]);
    });
    wave.write::<LEVEL>(op.result as usize, wave.exec(op), &result);
    Flow::Next
}

/// Adds a scalar pair to two rows. The mask result is the carry between the words.
pub(crate) const ADD_ADDRESS: Versions = versions!(|wave, op, _| {
    let row = op.sources[0] as usize;
    let base = wave.pair(op.sources[1] as u8);
    let exec = wave.exec(op);
    let mut low = wave.rows[row];
    let mut high = wave.rows[row + 1];
    let mut carries = Row::ZERO;
    each_lane!(lane => {
        low.0[lane] = low.0[lane].wrapping_add(base as u32);
        carries.0[lane] = if low.0[lane] < base as u32 { u32::MAX } else { 0 };
        high.0[lane] = high.0[lane].wrapping_add((base >> 32) as u32).wrapping_sub(carries.0[lane]);
    });
    wave.write::<LEVEL>(op.result as usize, exec, &low);
    wave.write::<LEVEL>(op.result as usize + 1, exec, &high);
    wave.scalars[op.mask_result as usize] = simd::signs::<LEVEL>(&carries) & exec;
    Flow::Next
});

/// Shifts two rows left, as one number, by the first constant, which is from 1 to 31.
pub(crate) const SHIFT_PAIR: Versions = versions!(|wave, op, _| {
    let row = op.sources[0] as usize;
    let by = op.constants[0] as u32 & 31;
    let exec = wave.exec(op);
    let mut low = wave.rows[row];
    let mut high = wave.rows[row + 1];
    each_lane!(lane => {
        high.0[lane] = high.0[lane] << by | low.0[lane] >> (by.wrapping_neg() & 31);
        low.0[lane] <<= by;
    });
    wave.write::<LEVEL>(op.result as usize, exec, &low);
    wave.write::<LEVEL>(op.result as usize + 1, exec, &high);
    Flow::Next
});

/// Whether a scalar source is greater than each lane of the second source, unsigned.
pub(crate) const SCALAR_ABOVE: Versions = versions!(|wave, op, _| {
    let limit = wave.scalar_source(op, 0);
    let row = &wave.rows[op.sources[1] as usize];
    let mut above = Row::ZERO;
    each_lane!(lane => { above.0[lane] = if limit > row.0[lane] { u32::MAX } else { 0 } });
    wave.scalars[op.mask_result as usize] = simd::signs::<LEVEL>(&above) & wave.exec(op);
    Flow::Next
});

/// A scalar source times the second source, plus the third.
pub(crate) const SCALAR_FMA: Versions = versions!(|wave, op, _| {
    let factor = Row([wave.scalar_source(op, 0); LANES]);
    let result = simd::fma::<LEVEL>(
        &factor,
        &wave.rows[op.sources[1] as usize],
        &wave.rows[op.sources[2] as usize],
    );
    wave.write::<LEVEL>(op.result as usize, wave.exec(op), &result);
    Flow::Next
});

/// A scalar source shifted left by the second constant, ORed with the third source.
pub(crate) const SCALAR_SHIFT_OR: Versions = versions!(|wave, op, _| {
    let shifted = wave.scalar_source(op, 0) << (op.constants[1] & 31);
    let mut result = wave.rows[op.sources[2] as usize];
    each_lane!(lane => { result.0[lane] |= shifted });
    wave.write::<LEVEL>(op.result as usize, wave.exec(op), &result);
    Flow::Next
});
