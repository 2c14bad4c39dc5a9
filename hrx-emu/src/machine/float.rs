//! Floating-point formulas for one lane. Most are written as selections, so that they vectorise.

/// The formulas that differ between `f32` and `f64` only in their constants.
macro_rules! precision {
    ($module:ident, $t:ident, $bits:ident, scale: $scale:literal, gap: $gap:literal) => {
        pub(crate) mod $module {
            use crate::machine::{Versions, lanes, versions};

            const FRACTION: u32 = $t::MANTISSA_DIGITS - 1;
            const BIAS: i32 = $t::MAX_EXP - 1;
            const SIGN: $bits = 1 << ($bits::BITS - 1);
            const QUIET: $bits = 1 << (FRACTION - 1);
            /// What division scales its operands by, to keep its steps clear of denormals and overflow.
            const UP: $t = power_of_two($scale);
            const DOWN: $t = power_of_two(-$scale);

            #[inline(always)]
            pub(super) const fn power_of_two(exponent: i32) -> $t {
                $t::from_bits((exponent.wrapping_add(BIAS) as $bits) << FRACTION)
            }

            #[inline(always)]
            fn biased_exponent(a: $t) -> i32 {
                ((a.to_bits() & !SIGN) >> FRACTION) as i32
            }

            /// `ordered`, unless there is a NaN: a signalling one is the result, and a quiet one loses.
            #[inline(always)]
            fn unless_nan(a: $t, b: $t, ordered: $bits) -> $t {
                let x = a.to_bits();
                let y = b.to_bits();
                let quiet = if b.is_nan() { x } else if a.is_nan() { y } else { ordered };
                let second = if b.is_nan() & (y & QUIET == 0) { y | QUIET } else { quiet };
                $t::from_bits(if a.is_nan() & (x & QUIET == 0) { x | QUIET } else { second })
            }

            #[inline(always)]
            pub(crate) fn min(a: $t, b: $t) -> $t {
                let x = a.to_bits();
                let y = b.to_bits();
                unless_nan(a, b, if a == b { x | y } else if a < b { x } else { y })
            }

            #[inline(always)]
            pub(crate) fn max(a: $t, b: $t) -> $t {
                let x = a.to_bits();
                let y = b.to_bits();
                unless_nan(a, b, if a == b { x & y } else if a > b { x } else { y })
            }

            pub(crate) fn fraction(a: $t, limit: $t) -> $t {
                let fraction = a - a.floor();
                if fraction > limit { limit } else { fraction }
            }

            #[inline(always)]
            fn split(a: $t) -> ($t, i32) {
                let tiny = biased_exponent(a) == 0;
                let normal = a * if tiny { UP } else { 1.0 };
                let mantissa = normal.to_bits() & (SIGN | (1 << FRACTION) - 1) | (0.5 as $t).to_bits();
                let exponent = biased_exponent(normal).wrapping_sub(if tiny { BIAS - 1 + $scale } else { BIAS - 1 });
                if (a != 0.0) & a.is_finite() { ($t::from_bits(mantissa), exponent) } else { (a, 0) }
            }

            #[inline(always)]
            pub(crate) fn mantissa(a: $t) -> $t {
                split(a).0
            }

            #[inline(always)]
            pub(crate) fn exponent(a: $t) -> i32 {
                split(a).1
            }

            /// Scales `a`, which is the denominator or the numerator, and says if the quotient is now scaled.
            #[inline(always)]
            pub(crate) fn divide_scale(a: $t, denominator: $t, numerator: $t) -> ($t, bool) {
                let below = biased_exponent(denominator);
                let above = biased_exponent(numerator);
                let huge_quotient = above.wrapping_sub(below) >= $gap;
                let tiny_quotient = below.wrapping_sub(above) >= $gap;
                let tiny_reciprocal = denominator.abs() > 1.0 / $t::MIN_POSITIVE;
                let (factor, scaled) = if huge_quotient {
                    (if a == denominator { UP } else { 1.0 }, true)
                } else if below == 0 {
                    (UP, false)
                } else if tiny_reciprocal {
                    (if !tiny_quotient | (a == denominator) { DOWN } else { 1.0 }, tiny_quotient)
                } else if tiny_quotient {
                    (if a == numerator { UP } else { 1.0 }, true)
                } else {
                    (if above <= FRACTION as i32 + 1 { UP } else { 1.0 }, false)
                };
                let zero = (numerator == 0.0) | (denominator == 0.0);
                (if zero { $t::NAN } else { a * factor }, scaled | zero)
            }

            /// `a * b + c` with the scaling of [`divide_scale`] undone, rounded once.
            fn rescaled_fma(a: $t, b: $t, c: $t) -> $t {
                let sum = a.mul_add(b, c);
                if biased_exponent(c) > BIAS {
                    return sum * UP;
                }
                // A denormal result is rounded again, which goes wrong only if `sum` lies on a tie.
                let half_step = $t::from_bits(1) * UP / 2.0;
                let error = a.mul_add(b, c - sum);
                let on_tie = (sum - sum * DOWN * UP).abs() == half_step;
                if on_tie && error != 0.0 { (sum + half_step.copysign(error)) * DOWN } else { sum * DOWN }
            }

            pub(crate) const DIVIDE_FMA: Versions = versions!(|wave, op, group| {
                const RESCALING: Versions = lanes!(|a: $t, b: $t, c: $t, scaled: bool| -> $t {
                    if scaled { rescaled_fma(a, b, c) } else { a.mul_add(b, c) }
                });
                // A zero numerator is common, and makes NaN whether it is rescaled or not.
                let mut rescale = false;
                let sums = <$t as crate::machine::lane::Input>::source(wave, op.sources[2] as usize);
                crate::machine::lane::active_lanes!(lane in wave.scalars[op.sources[3] as usize % 256] & wave.exec(op) => {
                    rescale |= !<$t as crate::machine::lane::Input>::lane(sums, lane).is_nan();
                });
                if rescale {
                    // SAFETY: a handler made without `fast` runs on any host.
                    return unsafe { RESCALING[0](wave, op, group) };
                }
                lanes!(@ wave, op, LEVEL, each_lane(lane), |a: $t, b: $t, c: $t| -> $t { a.mul_add(b, c) })
            });

            /// Gives a quotient its sign, and replaces it where an operand is zero, infinite or NaN.
            #[inline(always)]
            pub(crate) fn divide_fixup(quotient: $t, denominator: $t, numerator: $t) -> $t {
                const INFINITY: $bits = $t::INFINITY.to_bits();
                let below = denominator.to_bits() & !SIGN;
                let above = numerator.to_bits() & !SIGN;
                let gap = biased_exponent(numerator).wrapping_sub(biased_exponent(denominator));
                let vanishes = (below == INFINITY) | (above == 0) | (gap < -BIAS - FRACTION as i32);
                let plain = if quotient.is_nan() { INFINITY } else { quotient.to_bits() & !SIGN };
                let finite = if vanishes { 0 } else { plain };
                let magnitude = if (below == 0) | (above == INFINITY) { INFINITY } else { finite };
                let signed = magnitude | (denominator.to_bits() ^ numerator.to_bits()) & SIGN;
                let undefined = (above == below) & ((above == 0) | (above == INFINITY));
                let number = if undefined { SIGN | INFINITY | QUIET } else { signed };
                let second = if below > INFINITY { denominator.to_bits() | QUIET } else { number };
                $t::from_bits(if above > INFINITY { numerator.to_bits() | QUIET } else { second })
            }
        }
    };
}

precision!(single, f32, u32, scale: 64, gap: 96);
precision!(double, f64, u64, scale: 128, gap: 768);

/// A denormal becomes zero.
#[inline(always)]
pub(crate) fn flush(a: f32) -> f32 {
    let bits = a.to_bits();
    f32::from_bits(if bits & 0x7f80_0000 == 0 {
        bits & 0x8000_0000
    } else {
        bits
    })
}

#[inline(always)]
pub(crate) fn median(a: f32, b: f32, c: f32) -> f32 {
    let low = single::min(a, b);
    let high = single::max(a, b);
    if a.is_nan() | b.is_nan() | c.is_nan() {
        single::min(low, c)
    } else {
        single::max(low, single::min(high, c))
    }
}

/// As `a as i32`, which does not vectorise.
#[inline(always)]
pub(crate) fn to_signed(a: f32) -> i32 {
    const LIMIT: f32 = (1u32 << 31) as f32;
    // SAFETY: the value is finite and in range.
    let inside = unsafe { if a.abs() < LIMIT { a } else { 0.0 }.to_int_unchecked() };
    if a >= LIMIT {
        i32::MAX
    } else if a <= -LIMIT {
        i32::MIN
    } else {
        inside
    }
}

/// As `a as u32`, which does not vectorise.
#[inline(always)]
pub(crate) fn to_unsigned(a: f32) -> u32 {
    const LIMIT: f32 = (1u64 << 32) as f32;
    // SAFETY: the value is finite and in range.
    let inside = unsafe { if (a > 0.0) & (a < LIMIT) { a } else { 0.0 }.to_int_unchecked() };
    if a >= LIMIT { u32::MAX } else { inside }
}

#[inline(always)]
pub(crate) fn scale_single(a: f32, by: i32) -> f32 {
    (a as f64 * double::power_of_two(by.clamp(-400, 400))) as f32
}

pub(crate) fn scale_double(a: f64, by: i32) -> f64 {
    let exponent = double::exponent(a).saturating_add(by).clamp(-1100, 1100);
    // The first product is exact, so the result is rounded once.
    double::mantissa(a)
        * double::power_of_two(exponent / 2)
        * double::power_of_two(exponent - exponent / 2)
}

/// The bit that `v_cmp_class` tests for a float with fields of these widths.
#[inline(always)]
pub(crate) fn class(bits: u64, exponent_bits: u32, fraction_bits: u32) -> u32 {
    let sign = 1 << (exponent_bits + fraction_bits);
    let magnitude = bits & (sign - 1);
    let normal = 1 << fraction_bits;
    let infinity = sign - normal;
    // Zero, denormal, normal or infinite, counted outward from the middle of the mask.
    let rank = ((magnitude != 0) as u32).wrapping_add((magnitude >= normal) as u32);
    let rank = rank.wrapping_add((magnitude == infinity) as u32) & 3;
    let number = if bits & sign == 0 {
        0x40 << rank
    } else {
        0x20 >> rank
    };
    let nan = if magnitude & normal >> 1 == 0 { 1 } else { 2 };
    if magnitude > infinity { nan } else { number }
}

pub(crate) fn snorm(a: f32) -> u32 {
    (f64::from(a).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i32 as u32
}

pub(crate) fn unorm(a: f32) -> u32 {
    (f64::from(a).clamp(0.0, 1.0) * 65535.0).round_ties_even() as u32
}

/// The face of a cube map that a direction points at, the two coordinates on it, and twice the major axis.
pub(crate) fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 {
            [5.0, -x, -y, 2.0 * z]
        } else {
            [4.0, x, -y, 2.0 * z]
        }
    } else if y.abs() >= x.abs() {
        if y < 0.0 {
            [3.0, x, -z, 2.0 * y]
        } else {
            [2.0, x, z, 2.0 * y]
        }
    } else if x < 0.0 {
        [1.0, z, -y, 2.0 * x]
    } else {
        [0.0, -z, -y, 2.0 * x]
    }
}
