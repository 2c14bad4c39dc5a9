//! Directed roundings, complex numbers, 8-bit floats and raw halves.

use hrx::f16;
use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![compiler("clang")]
    #![header("tests/dialect/rows.h")]
    // AMD's set the wave's rounding mode, which the emulator does not model.
    #![rocm(false)]
    #include <hip/hip_runtime.h>

    ROWS(directed, 256) {
        float a = int(in[threadIdx.x]), b = (in[255 - threadIdx.x] >> 20) + 1;
        unsigned* row = out + 64 * threadIdx.x;
        *row++ = BITS(__fadd_rd(a, b)), *row++ = BITS(__fadd_ru(a, b)), *row++ = BITS(__fadd_rz(a, b));
        *row++ = BITS(__fmul_rd(a, b)), *row++ = BITS(__fmul_ru(a, b)), *row++ = BITS(__fmul_rz(a, b));
        *row++ = BITS(__fdiv_rd(a, b)), *row++ = BITS(__fdiv_ru(a, b)), *row++ = BITS(__fdiv_rz(a, b));
        *row++ = BITS(__fsqrt_rd(b)), *row++ = BITS(__fsqrt_ru(b)), *row++ = BITS(__fsqrt_rz(b));
        int n = in[threadIdx.x];
        *row++ = BITS(__int2float_rd(n)), *row++ = BITS(__int2float_ru(n)), *row++ = BITS(__int2float_rz(n));
    }
}

kernel! {
    #![compiler("clang")]
    #![header("tests/dialect/rows.h")]
    #include <hip/hip_runtime.h>
    #include <hip/hip_complex.h>
    #include <hip/hip_fp16.h>
    #include <hip/hip_fp8.h>

    ROWS(assorted, 32) {
        unsigned word = in[threadIdx.x], *row = out + 64 * threadIdx.x;
        float a = word & 15, b = word >> 28;
        _Complex float built_in = {a, b}, other = {3, -4};
        built_in = built_in * other;
        *row++ = int(__real__ built_in), *row++ = int(__imag__ built_in);
        hipFloatComplex z = hipCdivf(make_hipFloatComplex(a, b), hipConjf(make_hipFloatComplex(0, 2)));
        *row++ = int(2 * hipCrealf(z)), *row++ = int(2 * hipCimagf(z));
        __half_raw raw;
        raw.x = word & 0x7bff;
        *row++ = BITS(__half2float(__half(raw)));
        *row++ = __isnanf(__uint_as_float(word)) != 0;
        *row++ = amd_mixed_dot(make_uchar4(word, word >> 8, 1, 2), make_uchar4(1, 2, 3, 4), 5u, false);
    }

    ROWS(eight_bits, 128) {
        unsigned* row = out + 64 * threadIdx.x;
        __hip_fp8_e4m3_fnuz number;
        number.__x = in[threadIdx.x];
        float value = number;
        *row++ = BITS(value);
        *row++ = __hip_cvt_float_to_fp8(-1.03f * value - 1e-5f, __HIP_SATFINITE, __HIP_E4M3_FNUZ);
        *row++ = __hip_fp8_e4m3_fnuz(value + 1000).__x;
    }
}

/// The bits of `exact` rounded down, up, and toward zero.
fn rounded(exact: f64) -> [u32; 3] {
    let near = exact as f32;
    let down = if f64::from(near) > exact {
        near.next_down()
    } else {
        near
    };
    let up = if f64::from(near) < exact {
        near.next_up()
    } else {
        near
    };
    [down, up, if exact < 0.0 { up } else { down }].map(f32::to_bits)
}

#[test]
fn directed_roundings_lie_on_their_side_of_the_exact_result() {
    // A sum of zero has a sign that depends on the direction.
    let input: Vec<u32> = words(256)
        .iter()
        .map(|word| (word & !0x8000) | 0x1_0000)
        .collect();
    assert_rows(&rows!(device(), Directed, &input), 256, |lane| {
        let n = input[lane] as i32;
        let a = f64::from(n as f32);
        let b = f64::from((input[255 - lane] >> 20) + 1);
        [a + b, a * b, a / b, b.sqrt(), n.into()]
            .into_iter()
            .flat_map(rounded)
            .collect()
    });
}

#[test]
fn complex_numbers_raw_halves_and_dot_products_are_exact() {
    let input = words(32);
    assert_rows(&rows!(device(), Assorted, &input), 32, |lane| {
        let word = input[lane];
        let a = word & 15;
        let b = word >> 28;
        vec![
            3 * a + 4 * b,
            (3 * b).wrapping_sub(4 * a),
            b.wrapping_neg(),
            a,
            f16::from_bits(word as u16 & 0x7bff).to_f32().to_bits(),
            f32::from_bits(word).is_nan().into(),
            (word & 255) + 2 * (word >> 8 & 255) + 16,
        ]
    });
}

#[test]
fn every_eight_bit_float_converts_both_ways() {
    let input: Vec<_> = (0..128).collect();
    assert_rows(&rows!(device(), EightBits, &input), 128, |code| {
        let exponent = code as i32 >> 3;
        let fraction = (code & 7) as f32 / 8.0;
        let value = match exponent {
            0 => fraction / 128.0,
            _ => (1.0 + fraction) * 2f32.powi(exponent - 8),
        };
        // This format has no negative zero.
        vec![
            value.to_bits(),
            if code == 0 { 0 } else { code as u32 | 0x80 },
            0x7f,
        ]
    });
}
