//! Integer intrinsics, conversions, vector types and 16-bit floats.

use hrx::prelude::*;
use hrx::{bf16, f16};

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![compiler("clang")]
    #![header("tests/dialect/rows.h")]
    #include <hip/hip_bf16.h>
    #include <hip/hip_fp16.h>
    #include <hip/hip_runtime.h>

    ROWS(integers, 256) {
        unsigned a = in[threadIdx.x], b = in[255 - threadIdx.x], *row = out + 64 * threadIdx.x;
        unsigned long long wide = (unsigned long long)b << 32 | a;
        *row++ = __popc(a) | __clz(a) << 8 | __ffs(a) << 16;
        *row++ = __popcll(wide) | __clzll(wide) << 8 | __ffsll(wide) << 16;
        *row++ = __brev(a);
        *row++ = __brevll(wide);
        *row++ = __funnelshift_l(a, b, a);
        *row++ = __funnelshift_rc(a, b, a % 64);
        *row++ = __byte_perm(a, b, 0x6053);
        *row++ = __mul24(a, b);
        *row++ = __umul24(a, b);
        *row++ = __mulhi(a, b);
        *row++ = __umulhi(a, b);
        *row++ = __umul64hi(wide, wide);
        *row++ = OURS(__hadd(int(a), int(b)));
        *row++ = OURS(__urhadd(a, b));
        *row++ = OURS(__sad(a, b, 1));
        *row++ = OURS(__dp4a(int(a), int(b), 1));
        *row++ = OURS(__dp4a(a, b, 1));
        *row++ = min(int(a), int(b));
        *row++ = max(a, b);
        *row++ = abs(short(a));
        *row++ = __bitinsert_u32(a, __bitextract_u32(b, 4, 8), 16, 12);
    }

    ROWS(conversions, 256) {
        unsigned a = in[threadIdx.x], *row = out + 64 * threadIdx.x;
        float any = __uint_as_float(a), near = short(a) / 4.0f;
        *row++ = __float2int_rz(any);
        *row++ = __float2uint_ru(any);
        *row++ = OURS(__float2ll_rd(any) >> 32);
        *row++ = __double2int_rn(near);
        *row++ = lroundf(near);
        *row++ = BITS(__saturatef(near / 4096));
        *row++ = BITS(__fadd_rn(__fmul_rn(near, 0.1f), 0.3f));
        *row++ = __double2hiint(__hiloint2double(a, 0));
        *row++ = isnan(any) | isinf(any) << 1 | std::isnormal(any) << 2 | signbit(any) << 3;
        int exponent, quotient;
        float whole, sin, cos;
        *row++ = BITS(ldexpf(frexpf(near, &exponent), 3));
        *row++ = exponent;
        *row++ = BITS(modff(near, &whole));
        *row++ = BITS(whole);
        *row++ = BITS(remquof(near, 2, &quotient) + 0.0f);
        *row++ = quotient & 7;
        sincosf(near, &sin, &cos);
        *row++ = sin == sinf(near) && cos == cosf(near);
        *row++ = BITS(nextafterf(near, 1e9f));
    }

    ROWS(vectors, 32) {
        unsigned a = in[threadIdx.x], *row = out + 64 * threadIdx.x;
        uint4 v = make_uint4(a, 1, 2, 3) * 2u + reinterpret_cast<const uint4*>(in)[1];
        v.w ^= 5;
        *reinterpret_cast<uint4*>(row) = v;
        float3 f = -make_float3(1, 2, a % 8) / 2.0f;
        using Native = float __attribute__((ext_vector_type(3)));
        row[4] = OURS(BITS(Native(f).z));
        row[5] = OURS((float3(Native(f)) == f) + 2 * (make_int2(1, 2) != int2{1, 2}));
    }

    ROWS(narrow, 256) {
        unsigned a = in[threadIdx.x], *row = out + 64 * threadIdx.x;
        float x = int(a) / 1e8f, y = short(a) / 1e3f;
        __half h = __float2half(x), g = y;
        __half2 pair = __hfma2(__floats2half2_rn(x, y), __half2half2(g), make_half2(1, 2));
        __hip_bfloat16 b = __float2bfloat16(x), c = __float2bfloat16(y);
        *row++ = __half_as_ushort(__hadd(h, g));
        *row++ = __half_as_ushort(h * g);
        *row++ = __half_as_ushort(__hmax(h, __hneg(g)));
        *row++ = __half_as_ushort(hsqrt(__habs(h)));
        *row++ = BITS(__low2float(pair));
        *row++ = BITS(__half22float2(pair).y);
        *row++ = __hlt(h, g) + 2 * __hge(b, c);
        *row++ = OURS(__half2int_rn(h));
        *row++ = OURS(__bfloat16_as_ushort(__hmul(b, c)));
        *row++ = OURS(BITS(__bfloat162float(__hadd2(make_bfloat162(b, c), make_bfloat162(c, b)).y)));
        *row++ = OURS(__half_as_ushort(std::floor(h)));
    }
}

#[test]
fn integer_intrinsics_agree_with_rust() {
    let input = words(256);
    assert_rows(&rows!(device(), Integers, &input), 256, |i| {
        let a = input[i];
        let b = input[255 - i];
        let wide = u64::from(b) << 32 | u64::from(a);
        let signed = |v: u32| i64::from(v as i32);
        let bytes = wide.to_le_bytes();
        let dot = |widen: fn(u8) -> i32| {
            (0..4)
                .map(|k| widen(bytes[k]) * widen(bytes[k + 4]))
                .sum::<i32>()
                + 1
        };
        vec![
            a.count_ones() | a.leading_zeros() << 8 | ((a.trailing_zeros() + 1) % 33) << 16,
            wide.count_ones()
                | wide.leading_zeros() << 8
                | ((wide.trailing_zeros() + 1) % 65) << 16,
            a.reverse_bits(),
            b.reverse_bits(),
            (wide << (a % 32) >> 32) as u32,
            (wide >> (a % 64).min(32)) as u32,
            u32::from_le_bytes([3, 5, 0, 6].map(|k| bytes[k])),
            ((signed(a << 8) >> 8) * (signed(b << 8) >> 8)) as u32,
            (a & 0xff_ffff).wrapping_mul(b & 0xff_ffff),
            ((signed(a) * signed(b)) >> 32) as u32,
            ((u64::from(a) * u64::from(b)) >> 32) as u32,
            (u128::from(wide).pow(2) >> 64) as u32,
            ((signed(a) + signed(b)) >> 1) as u32,
            (u64::from(a) + u64::from(b)).div_ceil(2) as u32,
            (signed(a).abs_diff(signed(b)) + 1) as u32,
            dot(|byte| (byte as i8).into()) as u32,
            dot(i32::from) as u32,
            signed(a).min(signed(b)) as u32,
            a.max(b),
            (a as i16).unsigned_abs().into(),
            a & 0xf000_ffff | (b & 0xff0) << 12,
        ]
    });
}

#[test]
fn conversions_round_as_named_and_saturate() {
    let mut input = words(256);
    input[..4].copy_from_slice(
        &[f32::INFINITY, -2147483648.0, 2147483648.0, 4294967296.0].map(f32::to_bits),
    );
    assert_rows(&rows!(device(), Conversions, &input), 256, |i| {
        let any = f32::from_bits(input[i]);
        let near = f32::from(input[i] as i16) / 4.0;
        let exponent = if near == 0.0 {
            0
        } else {
            (near.abs().to_bits() >> 23) as i32 - 126
        };
        let quotient = (near / 2.0).round_ties_even();
        let tests = [
            any.is_nan(),
            any.is_infinite(),
            any.is_normal(),
            any.is_sign_negative(),
        ];
        vec![
            any as i32 as u32,
            any.ceil() as u32,
            (any.floor() as i64 >> 32) as u32,
            near.round_ties_even() as i32 as u32,
            near.round() as i32 as u32,
            (near / 4096.0).clamp(0.0, 1.0).to_bits(),
            (near * 0.1 + 0.3).to_bits(),
            input[i],
            (0..4).map(|bit| u32::from(tests[bit]) << bit).sum(),
            (near * 2f32.powi(3 - exponent)).to_bits(),
            exponent as u32,
            near.fract().copysign(near).to_bits(),
            near.trunc().to_bits(),
            (near - 2.0 * quotient).to_bits(),
            quotient as i32 as u32 & 7,
            1,
            near.next_up().to_bits(),
        ]
    });
}

#[test]
fn vector_types_work_by_element() {
    let input = words(32);
    assert_rows(&rows!(device(), Vectors, &input), 32, |i| {
        let v = [0, 1, 2, 3].map(|k| {
            [input[i], 1, 2, 3][k]
                .wrapping_mul(2)
                .wrapping_add(input[4 + k])
        });
        vec![
            v[0],
            v[1],
            v[2],
            v[3] ^ 5,
            (-((input[i] % 8) as f32) / 2.0).to_bits(),
            1,
        ]
    });
}

#[test]
fn half_and_bfloat16_round_each_step() {
    let input = words(256);
    assert_rows(&rows!(device(), Narrow, &input), 256, |i| {
        let x = input[i] as i32 as f32 / 1e8;
        let y = f32::from(input[i] as i16) / 1e3;
        let ([h, g], [b, c]) = ([x, y].map(f16::from_f32), [x, y].map(bf16::from_f32));
        let bits = |value: f32| u32::from(f16::from_f32(value).to_bits());
        let fused = |a: f16, sum| {
            f16::from_f64(a.to_f64() * g.to_f64() + sum)
                .to_f32()
                .to_bits()
        };
        vec![
            (h + g).to_bits().into(),
            (h * g).to_bits().into(),
            if h == -g {
                h.to_bits() & (-g).to_bits()
            } else {
                h.max(-g).to_bits()
            }
            .into(),
            bits(h.to_f32().abs().sqrt()),
            fused(h, 1.0),
            fused(g, 2.0),
            u32::from(h < g) + 2 * u32::from(b >= c),
            h.to_f32().round_ties_even() as i32 as u32,
            (b * c).to_bits().into(),
            (b + c).to_f32().to_bits(),
            bits(h.to_f32().floor()),
        ]
    });
}
