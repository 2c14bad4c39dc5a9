//! 16-bit floats, held as their bits in the low half of a word or as the `f32` of the same value.

/// A half's value, for scalar handlers.
#[derive(Clone, Copy)]
pub(crate) struct Half(pub f32);

#[inline(always)]
pub(crate) fn widen(bits: u32) -> f32 {
    let magnitude = bits & 0x7fff;
    let wide = match magnitude {
        0..0x400 => (magnitude as i32 as f32 / (1 << 24) as f32).to_bits(),
        0x7c00 => 0x7f80_0000,
        0x7c01.. => 0x7fc0_0000 | magnitude << 13,
        _ => (magnitude << 13).wrapping_add(112 << 23),
    };
    f32::from_bits(wide | (bits & 0x8000) << 16)
}

/// Rounds to nearest, ties to even.
#[inline(always)]
pub(crate) fn narrow(value: f32) -> u32 {
    let magnitude = value.to_bits() & 0x7fff_ffff;
    let narrow = match magnitude {
        // The last place of 0.5 is that of a denormal half, so the addition does the rounding.
        0..0x3880_0000 => (f32::from_bits(magnitude) + 0.5).to_bits() & 0x7ff,
        0x4780_0000..=0x7f80_0000 => 0x7c00,
        0x7f80_0001.. => 0x7e00 | magnitude >> 13 & 0x3ff,
        _ => {
            magnitude
                .wrapping_sub((112 << 23) - 0xfff)
                .wrapping_add(magnitude >> 13 & 1)
                >> 13
        }
    };
    narrow | value.to_bits() >> 16 & 0x8000
}

pub(crate) fn pack_toward_zero(low: f32, high: f32) -> u32 {
    let [low, high] = [low, high].map(|value| {
        let nearest = narrow(value);
        nearest - u32::from(widen(nearest).abs() > value.abs())
    });
    low | high << 16
}

/// `a * b + c` for halves, rounded to odd so that [`narrow`] gives the correctly rounded result.
#[inline(always)]
pub(crate) fn fma(a: f32, b: f32, c: f32) -> f32 {
    let product = a * b;
    let sum = product + c;
    let part = sum - product;
    let error = (product - (sum - part)) + (c - part);
    let toward_zero = sum
        .to_bits()
        .wrapping_sub((error.to_bits() ^ sum.to_bits()) >> 31);
    if error.abs() > 0.0 {
        f32::from_bits(toward_zero | 1)
    } else {
        sum
    }
}

/// Rounds to a bfloat16: to nearest, ties to even.
#[inline(always)]
pub(crate) fn narrow_brain_float(value: f32) -> u32 {
    let bits = value.to_bits();
    if value.is_nan() {
        bits >> 16 | 0x40
    } else {
        bits.wrapping_add(0x7fff + (bits >> 16 & 1)) >> 16
    }
}
