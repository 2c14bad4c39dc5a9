//! Dot products within a lane.

use super::dot2::{self, Format};
use super::each_lane;
use super::{Flow, Op, Row, Versions, Wave, lanes, simd, versions};

pub(crate) const HALVES: Versions =
    versions!(|wave, op, _| floats::<LEVEL>(wave, op, false, false));
pub(crate) const HALVES_TO_HALF: Versions =
    versions!(|wave, op, _| floats::<LEVEL>(wave, op, false, true));
pub(crate) const BRAIN_FLOATS: Versions =
    versions!(|wave, op, _| floats::<LEVEL>(wave, op, true, false));
pub(crate) const BRAIN_FLOATS_TO_BRAIN_FLOAT: Versions =
    versions!(|wave, op, _| floats::<LEVEL>(wave, op, true, true));

#[inline(always)]
fn floats<const LEVEL: u8>(wave: &mut Wave, op: &Op, brain_float: bool, narrow_sum: bool) -> Flow {
    let a = &wave.rows[op.sources[0] as usize];
    let b = &wave.rows[op.sources[1] as usize];
    let sum = dot2::step::<LEVEL>(
        [
            &widen::<LEVEL>(a, brain_float),
            &widen::<LEVEL>(&upper(a), brain_float),
        ],
        [
            &widen::<LEVEL>(b, brain_float),
            &widen::<LEVEL>(&upper(b), brain_float),
        ],
        &wave.rows[op.sources[2] as usize],
        Format {
            brain_float,
            narrow_sum,
        },
    );
    wave.write::<LEVEL>(op.result as usize, wave.exec(op), &sum);
    Flow::Next
}

/// The 16-bit float in the low half of each lane, as an `f32`.
#[inline(always)]
pub(super) fn widen<const LEVEL: u8>(row: &Row, brain_float: bool) -> Row {
    if !brain_float {
        return simd::widen::<LEVEL>(row);
    }
    let mut result = *row;
    each_lane!(lane => { result.0[lane] <<= 16 });
    result
}

/// The upper half of each lane.
#[inline(always)]
pub(super) fn upper(row: &Row) -> Row {
    let mut result = Row::ZERO;
    each_lane!(lane => { result.0[lane] = row.0[lane] >> 16 });
    result
}

/// Field `at` of a word of `width`-bit integers.
#[inline(always)]
pub(super) fn element(word: u32, at: u32, width: u32, signed: bool) -> i32 {
    let sign = (signed as u32) << (width - 1);
    ((word >> (at * width) & !(u32::MAX << width)) ^ sign).wrapping_sub(sign) as i32
}

/// Bits 0 and 1 of the first constant say which sources are signed, and the second constant is `clamp`.
macro_rules! integers {
    ($width:literal [$($at:literal)*] |$sum:ident: $t:ident, $products:ident| $clamped:expr) => {
        lanes!(fast [op] |a: u32, b: u32, $sum: $t| -> $t {
            let first = op.constants[0] & 1 != 0;
            let second = op.constants[0] & 2 != 0;
            let $products = 0i32
                $(.wrapping_add(element(a, $at, $width, first).wrapping_mul(element(b, $at, $width, second))))*;
            if op.constants[1] != 0 { $clamped } else { $sum.wrapping_add($products as $t) }
        })
    };
}

pub(crate) const BYTES: Versions =
    integers!(8 [0 1 2 3] |sum: i32, products| sum.saturating_add(products));
pub(crate) const UNSIGNED_BYTES: Versions =
    integers!(8 [0 1 2 3] |sum: u32, products| sum.saturating_add(products as u32));
pub(crate) const NIBBLES: Versions =
    integers!(4 [0 1 2 3 4 5 6 7] |sum: i32, products| sum.saturating_add(products));
pub(crate) const UNSIGNED_NIBBLES: Versions =
    integers!(4 [0 1 2 3 4 5 6 7] |sum: u32, products| sum.saturating_add(products as u32));
