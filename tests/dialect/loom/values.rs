//! Scalar functions, and narrow floats with their vectors.

use std::f64::consts::TAU;

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![rocm(false)]
    #![header("tests/dialect/rows.h")]
    #include <hip/hip_runtime.h>
    #include <loomcxx/math.h>
    #include <loomcxx/numeric.h>
    #include <stdfloat>

    using loom::kernel::workitem::id;
    using E4 = loom::type::float8_e4m3fn_t;
    using E5 = loom::type::float8_e5m2_t;
    namespace scalar = loom::scalar;
    using Floats = float __attribute__((ext_vector_type(4)));
    using Halves = std::bfloat16_t __attribute__((ext_vector_type(4)));

    ROWS(scalars, 128) {
        float x = int(in[id.x]) / 1e8f;
        unsigned* row = out + 64 * id.x;
        row[0] = BITS(scalar::logisticf(x));
        row[1] = BITS(scalar::siluf(x));
        row[2] = BITS(scalar::softplusf(x));
        row[3] = BITS(scalar::sinturnsf(x));
        row[4] = BITS(scalar::costurnsf(x));
        row[5] = BITS(scalar::signf(x));
        row[6] = BITS(scalar::approximate::expf(x));
        row[7] = BITS(scalar::approximate::tanhf(x));
        row[8] = BITS(scalar::remf(x, 3.0f));
        row[9] = BITS(loom::reciprocal(x + 30));
        row[10] = BITS(scalar::floorf(std::float16_t(int(x) * 0.5f)));
        row[11] = BITS(-1.001bf16);
        row[12] = BITS(__ocml_exp_f32(x));
    }

    using E4s = E4 __attribute__((ext_vector_type(4)));
    typedef __float8_e5m2 E5s __attribute__((vector_size(4)));
    using Narrow = std::float16_t __attribute__((ext_vector_type(4)));

    ROWS(packed, 128) {
        unsigned* row = out + 64 * id.x;
        auto codes = __builtin_bit_cast(E4s, in[id.x] & 0x77777777u);
        auto wide = __builtin_convertvector(codes, Floats);
        auto brain = __builtin_convertvector(__builtin_convertvector(wide, Narrow), Halves);
        row[0] = BITS(wide[1]), row[1] = BITS(brain[2]), row[2] = BITS(loom::convert<Narrow>(brain)[3]);
        row[3] = __builtin_bit_cast(unsigned, __builtin_convertvector(wide * 1.5f, E5s));
        row[4] = __builtin_bit_cast(unsigned, codes + E4s{codes[1]});
    }

    [[loom::kernel, loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    void quantise(const float* in, E4* e4, E5* e5, float* back, unsigned n) {
        unsigned i = loom::kernel::workgroup::id.x * 64u + id.x;
        if (i >= n) return;
        e4[i] = in[i], e5[i] = double(in[i]);
        back[3 * i] = e4[i], back[3 * i + 1] = e5[i], back[3 * i + 2] = e4[i] * e4[i];
    }
}

#[test]
fn scalar_functions_agree_with_rust() {
    let input = words(128);
    for (row, &word) in rows!(device(), Scalars, &input).chunks(64).zip(&input) {
        let x = f64::from(word as i32 as f32 / 1e8);
        let logistic = 1.0 / (1.0 + (-x).exp());
        let sign = if x == 0.0 { 0.0 } else { x.signum() };
        let (sin, cos) = (TAU * x).sin_cos();
        let expected = [
            logistic,
            x * logistic,
            x.exp().ln_1p(),
            sin,
            cos,
            sign,
            x.exp(),
            x.tanh(),
            x % 3.0,
            1.0 / (x + 30.0),
            (x.trunc() / 2.0).floor(),
            -1.0,
            x.exp(),
        ];
        for (column, expected) in expected.into_iter().enumerate() {
            let found = f64::from(f32::from_bits(row[column]));
            assert!(
                (found - expected).abs() <= 4e-6 * expected.abs() + 1e-13,
                "column {column} of {x}: {found}, not {expected}"
            );
        }
    }
}

/// The value of each code that is not negative. After E5M2's greatest comes the next power, where infinity is.
fn codes(fraction_bits: i32, count: i32) -> Vec<f64> {
    let steps = 1 << fraction_bits;
    let bias = (64 >> fraction_bits) - 1;
    let significand = |code: i32| {
        f64::from(code % steps + if code < steps { 0 } else { steps }) / f64::from(steps)
    };
    (0..count)
        .map(|code| significand(code) * 2f64.powi((code / steps).max(1) - bias))
        .collect()
}

fn nearest(codes: &[f64], x: f32) -> (u8, f32) {
    let distance = |code: usize| ((codes[code] - f64::from(x.abs().min(1e6))).abs(), code % 2);
    let code = (0..codes.len())
        .min_by(|&a, &b| distance(a).partial_cmp(&distance(b)).unwrap())
        .unwrap();
    let value = if codes[code] > 6e4 {
        f32::INFINITY
    } else {
        codes[code] as f32
    };
    (
        code as u8 | u8::from(x.is_sign_negative()) << 7,
        value.copysign(x),
    )
}

#[test]
fn eight_bit_floats_round_to_nearest_even_at_every_boundary() {
    let device = device();
    let e4_codes = codes(3, 127);
    let e5_codes = codes(2, 125);
    let middles = e4_codes
        .windows(2)
        .chain(e5_codes.windows(2))
        .map(|pair| (pair[0] + pair[1]) as f32 / 2.0);
    let near = middles.flat_map(|x| [x.next_down(), x, x.next_up(), -x]);
    let input: Vec<_> = near
        .chain([
            0.0,
            -0.0,
            1e-45,
            1e-20,
            464.0,
            1e30,
            f32::NEG_INFINITY,
            f32::NAN,
        ])
        .collect();
    let (r#in, n) = (device.upload(&input).unwrap(), input.len());
    let ([mut e4, mut e5], mut back) = (
        [n; 2].map(|n| device.zeros::<u8>(n).unwrap()),
        device.zeros::<f32>(3 * n).unwrap(),
    );
    // SAFETY: the buffers have room for `n` values.
    unsafe {
        Quantise {
            r#in: &r#in,
            e4: &mut e4,
            e5: &mut e5,
            back: &mut back,
            n: n as u32,
        }
        .launch(&device)
        .unwrap()
    };
    let e4 = e4.to_vec().unwrap();
    let e5 = e5.to_vec().unwrap();
    let back = back.to_vec().unwrap();
    for (i, &x) in input[..n - 1].iter().enumerate() {
        let short = nearest(&e4_codes, x);
        let long = nearest(&e5_codes, x);
        assert_eq!(
            ((e4[i], back[3 * i]), (e5[i], back[3 * i + 1])),
            (short, long),
            "{x}"
        );
        assert_eq!(
            back[3 * i + 2],
            nearest(&e4_codes, short.1 * short.1).1,
            "{x} squared"
        );
    }
    assert!(back[3 * (n - 1)..].iter().all(|value| value.is_nan()));
}

#[test]
fn vectors_of_narrow_floats_convert_by_value() {
    let input = words(128);
    let e4_codes = codes(3, 127);
    let e5_codes = codes(2, 125);
    assert_rows(&rows!(device(), Packed, &input), 128, |i| {
        let mut bytes = (input[i] & 0x7777_7777).to_le_bytes();
        let values = bytes.map(|code| e4_codes[usize::from(code)] as f32);
        let scaled = values.map(|value| nearest(&e5_codes, 1.5 * value).0);
        bytes[0] = nearest(&e4_codes, values[0] + values[1]).0;
        [
            &values.map(f32::to_bits)[1..],
            &[scaled, bytes].map(u32::from_le_bytes),
        ]
        .concat()
    });
}
