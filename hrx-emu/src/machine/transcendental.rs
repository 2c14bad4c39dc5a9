//! The functions that the hardware only approximates. Here they are computed in `f64` and rounded.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use super::float::{flush, scale_double};

#[inline(always)]
pub(crate) fn exp2(a: f32) -> f32 {
    /// Adding this leaves the nearest integer in the low bits.
    const SHIFTER: f64 = (3u64 << 51) as f64;
    let x = a.clamp(-127.0, 129.0) as f64;
    let shifted = x + SHIFTER;
    let r = (x - (shifted - SHIFTER)) * LN_2;
    let square = r * r;
    // The Taylor series, its terms paired to shorten the chain of dependent steps.
    let low = (1.0 + r) + square * (1.0 / 2.0 + r * (1.0 / 6.0));
    let middle = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0 + r * (1.0 / 5040.0));
    let high = 1.0 / 40320.0 + r * (1.0 / 362_880.0);
    let series = low + square * square * (middle + square * square * high);
    let result = (series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)) as f32;
    if a < -126.0 { 0.0 } else { result }
}

#[inline(always)]
pub(crate) fn log2(a: f32) -> f32 {
    let a = flush(a);
    let exponent = a.to_bits().wrapping_sub((FRAC_1_SQRT_2 as f32).to_bits()) as i32 >> 23;
    let mantissa = f32::from_bits(a.to_bits().wrapping_sub((exponent as u32) << 23)) as f64;
    // The series of 2 atanh(s), which is the natural logarithm of the mantissa.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let t = s * s;
    let tail = 1.0 / 7.0 + t * (1.0 / 9.0 + t * (1.0 / 11.0 + t * (1.0 / 13.0)));
    let series = 1.0 + t * (1.0 / 3.0 + t * (1.0 / 5.0 + t * tail));
    let finite = (exponent as f64 + 2.0 * LOG2_E * s * series) as f32;
    let special = if a == 0.0 {
        f32::NEG_INFINITY
    } else if a < 0.0 {
        -f32::NAN
    } else {
        a + a
    };
    if (a > 0.0) & (a < f32::INFINITY) {
        finite
    } else {
        special
    }
}

/// The sine of `turns`, which is at most one half in size. Exact at multiples of a quarter.
fn sine(turns: f64) -> f32 {
    let folded = if turns.abs() > 0.25 {
        0.5f64.copysign(turns) - turns
    } else {
        turns
    };
    (folded * TAU).sin() as f32
}

pub(crate) fn sin_turns(a: f32) -> f32 {
    if a == 0.0 {
        a
    } else {
        sine(f64::from(a - a.round_ties_even()))
    }
}

pub(crate) fn cos_turns(a: f32) -> f32 {
    if a.is_infinite() {
        return -f32::NAN;
    }
    sine(0.25 - f64::from(a - a.round_ties_even()).abs())
}

/// The first 1201 bits after the point of 2 / pi.
static TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

/// The `part`th run of 53 bits of 2 / pi that matters when reducing the angle `a`.
pub(crate) fn two_over_pi(a: f64, part: u32) -> f64 {
    let exponent = (a.to_bits() >> 52) as u32 & 0x7ff;
    let skipped = (part & 31) * 53 + exponent.saturating_sub(1077);
    let word = |at: u32| u128::from(TWO_OVER_PI.get(at as usize).copied().unwrap_or(0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> 75;
    scale_double(
        bits as u64 as f64,
        if exponent >= 1968 { 75 } else { -53 } - skipped as i32,
    )
}
