//! WMMA: the product of two 16 x 16 matrices, added to a third.
//!
//! Lane `l` holds row `l % 16` of A and column `l % 16` of B. Each run of 16 lanes computes its own rows
//! of the result from its own copy of both, so a kernel that fills only one copy gets a wrong answer.
//! The first constant is how many registers the sums take, and the second holds [`flags`].

use super::dot::{self, element, upper};
use super::dot2::{self, Format};
use super::each_lane;
use super::{LANES, Op, Row, Versions, Wave, half, simd, versions};

/// The element types of a WMMA instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matrix {
    F32FromF16,
    F32FromBf16,
    F16,
    Bf16,
    Int8,
    Int4,
}

/// The bits of the second constant. For integers, "negate" means "signed".
pub(crate) mod flags {
    pub(crate) const NEGATE_LOW: u32 = 0;
    pub(crate) const NEGATE_HIGH: u32 = 3;
    pub(crate) const UPPER_HALF: u32 = 6;
    pub(crate) const CLAMP: u32 = 7;
    pub(super) const BRAIN_FLOAT: u32 = 8;
    pub(super) const NARROW_SUMS: u32 = 9;
    pub(super) const NIBBLES: u32 = 10;
}

const SIZE: usize = 16;
const SIGN: u32 = 1 << 31;

/// The handler for `kind`, and the flags that it needs set.
pub(crate) fn handler(kind: Matrix) -> (Versions, u64) {
    match kind {
        Matrix::F32FromF16 => (FLOATS, 0),
        Matrix::F32FromBf16 => (FLOATS, 1 << flags::BRAIN_FLOAT),
        Matrix::F16 => (FLOATS, 1 << flags::NARROW_SUMS),
        Matrix::Bf16 => (FLOATS, 1 << flags::BRAIN_FLOAT | 1 << flags::NARROW_SUMS),
        Matrix::Int8 => (INTEGERS, 0),
        Matrix::Int4 => (INTEGERS, 1 << flags::NIBBLES),
    }
}

#[inline(always)]
fn flag(op: &Op, bit: u32) -> bool {
    op.constants[1] >> bit & 1 != 0
}

/// For each lane, the element in `column` of the row of A that result register `register` needs.
#[inline(always)]
fn broadcast(column: &Row, op: &Op, register: usize) -> Row {
    let rows_per_register = if op.constants[0] == 8 { 2 } else { 4 };
    let row = (register * rows_per_register + 2 * op.half as usize) & 14;
    simd::halves(column.0[row], column.0[SIZE + row + 1])
}

#[inline(always)]
fn widen<const LEVEL: u8>(packed: &Row, op: &Op, high: bool, negate: bool) -> Row {
    let mut row = dot::widen::<LEVEL>(
        &if high { upper(packed) } else { *packed },
        flag(op, flags::BRAIN_FLOAT),
    );
    if negate {
        each_lane!(lane => { row.0[lane] ^= SIGN });
    }
    row
}

#[inline(always)]
fn float_sum<const LEVEL: u8>(wave: &Wave, op: &Op, register: usize) -> Row {
    let mut sum = wave.rows[op.sources[2] as usize + register];
    if flag(op, flags::NARROW_SUMS) {
        sum = widen::<LEVEL>(&sum, op, flag(op, flags::UPPER_HALF), false);
    }
    let keep = if flag(op, flags::NEGATE_HIGH + 2) {
        !SIGN
    } else {
        u32::MAX
    };
    let flip = if flag(op, flags::NEGATE_LOW + 2) {
        SIGN
    } else {
        0
    };
    each_lane!(lane => { sum.0[lane] = sum.0[lane] & keep ^ flip });
    sum
}

#[inline(always)]
fn write_float_sum<const LEVEL: u8>(wave: &mut Wave, op: &Op, register: usize, sum: &Row) {
    let result = &mut wave.rows[op.result as usize + register];
    if !flag(op, flags::NARROW_SUMS) {
        *result = *sum;
        return;
    }
    let mut narrow = simd::narrow::<LEVEL>(sum);
    if flag(op, flags::BRAIN_FLOAT) {
        each_lane!(lane => { narrow.0[lane] = half::narrow_brain_float(f32::from_bits(sum.0[lane])) });
    }
    let at = if flag(op, flags::UPPER_HALF) { 16 } else { 0 };
    each_lane!(lane => { result.0[lane] = result.0[lane] & !(0xffff << at) | narrow.0[lane] << at });
}

const FLOATS: Versions = versions!(|wave, op, _| {
    let mut factors = [[Row::ZERO; SIZE]; 2];
    for (source, columns) in factors.iter_mut().enumerate() {
        for (k, column) in columns.iter_mut().enumerate() {
            let high = k % 2 == 1;
            let negate = flag(
                op,
                source as u32
                    + if high {
                        flags::NEGATE_HIGH
                    } else {
                        flags::NEGATE_LOW
                    },
            );
            *column = widen::<LEVEL>(
                &wave.rows[op.sources[source] as usize + k / 2],
                op,
                high,
                negate,
            );
        }
    }
    let [a, b] = &factors;
    let format = Format {
        brain_float: flag(op, flags::BRAIN_FLOAT),
        narrow_sum: flag(op, flags::NARROW_SUMS),
    };
    for register in 0..op.constants[0] as usize {
        let mut sum = float_sum::<LEVEL>(wave, op, register);
        for k in (0..SIZE).step_by(2) {
            let row = [
                &broadcast(&a[k], op, register),
                &broadcast(&a[k + 1], op, register),
            ];
            sum = dot2::step::<LEVEL>(row, [&b[k], &b[k + 1]], &sum, format);
        }
        write_float_sum::<LEVEL>(wave, op, register, &sum);
    }
    Flow::Next
});

const INTEGERS: Versions = versions!(|wave, op, _| {
    let width = if flag(op, flags::NIBBLES) { 4 } else { 8 };
    let per_word = LANES / width as usize;
    // As `f32`, in which sums of sixteen such products are exact.
    let mut factors = [[Row::ZERO; SIZE]; 2];
    for (source, columns) in factors.iter_mut().enumerate() {
        let signed = flag(op, flags::NEGATE_LOW + source as u32);
        for (k, column) in columns.iter_mut().enumerate() {
            let packed = &wave.rows[op.sources[source] as usize + k / per_word];
            let at = (k % per_word) as u32;
            each_lane!(lane => { column.0[lane] = (element(packed.0[lane], at, width, signed) as f32).to_bits() });
        }
    }
    let [a, b] = &factors;
    for register in 0..op.constants[0] as usize {
        let mut products = Row::ZERO;
        for k in 0..SIZE {
            products = simd::fma::<LEVEL>(&broadcast(&a[k], op, register), &b[k], &products);
        }
        let mut sums = wave.rows[op.sources[2] as usize + register];
        each_lane!(lane => {
            let sum = sums.0[lane] as i32;
            let product = super::float::to_signed(f32::from_bits(products.0[lane]));
            let clamp = flag(op, flags::CLAMP);
            sums.0[lane] = if clamp { sum.saturating_add(product) } else { sum.wrapping_add(product) } as u32;
        });
        wave.rows[op.result as usize + register] = sums;
    }
    Flow::Next
});
