//! The adder behind every float dot product and WMMA of RDNA 3: two products of 16-bit floats, and a sum.
//!
//! It does not round as IEEE 754 would. The three terms are cut off at one unit, which is 2^-24 of the larger
//! product's scale or 2^-26 of the sum's, whichever is more. A term whose sign is not the sum's is negated by
//! flipping its bits, so it comes out one unit too large, even if it is zero. Only the total is rounded.

use super::each_lane;
use super::{Row, half, simd};

/// The formats of the factors and of the sum.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub brain_float: bool,
    /// The sum has the factors' format, though it is held as an `f32`.
    pub narrow_sum: bool,
}

const EXPONENT: u64 = 0x7ff << 52;
const SIGN: u64 = 1 << 63;
const SMALLEST_HALF: f64 = 1.0 / (1 << 14) as f64;
const SMALLEST_SINGLE: f64 = f32::MIN_POSITIVE as f64;
/// The NaN of an infinity times zero, and of opposite infinities.
const INVALID: u32 = 0xffc0_0000;

/// The power of two at or below a number's size.
#[inline(always)]
fn scale(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & EXPONENT)
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Denormal `f32` and bfloat16 values count as zeros of their sign.
#[inline(always)]
fn read(bits: u32) -> f64 {
    f32::from_bits(if bits & 0x7f80_0000 == 0 {
        bits & 1 << 31
    } else {
        bits
    }) as f64
}

/// The total before it is rounded, for finite operands.
#[inline(always)]
fn total(a: [f64; 2], b: [f64; 2], sum: f64, format: Format) -> f64 {
    // A denormal half is aligned as the smallest normal one is.
    let least = if format.brain_float {
        0.0
    } else {
        SMALLEST_HALF
    };
    let products = [a[0] * b[0], a[1] * b[1]];
    let product_scale = |at: usize| {
        let aligned = larger(scale(a[at]), least) * larger(scale(b[at]), least);
        if products[at] == 0.0 { 0.0 } else { aligned }
    };
    let sum_scale = larger(scale(sum), if format.narrow_sum { least } else { 0.0 });
    let unit =
        larger(larger(product_scale(0), product_scale(1)), sum_scale * 0.25) / (1 << 24) as f64;
    let per_unit = f64::from_bits((2046u64 << 52).wrapping_sub(unit.to_bits()));
    let frame = sum.to_bits() & SIGN;
    let units = |term: f64| {
        let term = f64::from_bits(term.to_bits() ^ frame);
        (term * per_unit).trunc() - if term.is_sign_negative() { 1.0 } else { 0.0 }
    };
    f64::from_bits(
        ((units(sum) + units(products[0]) + units(products[1])) * unit).to_bits() ^ frame,
    )
}

/// Rounds to nearest. What is too small for a normal `f32` becomes a positive zero.
#[inline(always)]
fn round_single(total: f64) -> u32 {
    const ROUNDS_UP: f64 = SMALLEST_SINGLE * (1.0 - 1.0 / (1 << 25) as f64);
    if total.abs() < ROUNDS_UP {
        0
    } else {
        (total as f32).to_bits()
    }
}

/// Keeps 24 bits, and sets the last if any were lost, so that rounding again to a half is right.
#[inline(always)]
fn round_to_odd(total: f64) -> u32 {
    const LOST: u64 = (1 << 29) - 1;
    let bits = total.to_bits();
    (f64::from_bits(bits & !LOST) as f32).to_bits() | (bits & LOST != 0) as u32
}

/// The result where an operand is infinite or a NaN. A factor's NaN comes first, then an invalid product.
#[cold]
fn not_finite(a: [f64; 2], b: [f64; 2], sum: u32, format: Format) -> u32 {
    let products = a[0] * b[0] + a[1] * b[1];
    if a.iter().chain(&b).any(|factor| factor.is_nan()) {
        return match (format.narrow_sum, format.brain_float) {
            (false, _) => 0xffc0_0a3d,
            (true, false) => half::widen(0xfe3d).to_bits(),
            (true, true) => 0xfffd_0000,
        };
    }
    match products + read(sum) {
        _ if products.is_nan() => INVALID,
        _ if read(sum).is_nan() => sum | 1 << 22,
        total if total.is_nan() => INVALID,
        total => (total as f32).to_bits(),
    }
}

/// `a[0] * b[0] + a[1] * b[1] + sum` in each lane. All are held as `f32`.
#[inline(always)]
pub(super) fn step<const LEVEL: u8>(a: [&Row; 2], b: [&Row; 2], sum: &Row, format: Format) -> Row {
    let factors = |rows: [&Row; 2], lane: usize| [read(rows[0].0[lane]), read(rows[1].0[lane])];
    let is_half = format.narrow_sum && !format.brain_float;
    let mut result = Row::ZERO;
    let mut are_finite = true;
    each_lane!(lane => {
        let a = factors(a, lane);
        let b = factors(b, lane);
        let sum = read(sum.0[lane]);
        are_finite &= (a[0] * b[0] + a[1] * b[1] + sum).is_finite();
        let total = total(a, b, sum, format);
        result.0[lane] = if is_half { round_to_odd(total) } else { round_single(total) };
    });
    if is_half {
        result = simd::widen::<LEVEL>(&simd::narrow::<LEVEL>(&result));
        each_lane!(lane => { result.0[lane] = if result.0[lane] << 1 == 0 { 0 } else { result.0[lane] } });
    } else if format.narrow_sum {
        each_lane!(lane => { result.0[lane] &= 0xffff_0000 });
    }
    if !are_finite {
        each_lane!(lane => {
            let a = factors(a, lane);
            let b = factors(b, lane);
            if !(a[0] * b[0] + a[1] * b[1] + read(sum.0[lane])).is_finite() {
                result.0[lane] = not_finite(a, b, sum.0[lane], format);
            }
        });
    }
    result
}
