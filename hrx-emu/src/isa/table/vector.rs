//! Vector arithmetic.
//!
//! Handlers see 16-bit operands widened to 32 bits, so most 16-bit and packed rows share the handler of
//! a 32-bit one.

use super::row;
use crate::isa::Action::{CrossLane, Dot, Lanes, Matrix, Nothing, Saturable};
use crate::isa::CrossLane::{Permute16, Permute64, Read, ReadFirst, Relative, Swap, Write};
use crate::isa::Form::{Accumulate, CarryOut, Literal, Mixed, Packed, ReadsVcc, ScalarResult};
use crate::isa::Type::*;
use crate::isa::{self, Action, Spec};
use crate::machine::float::{self, double, single};
use crate::machine::integer::{self, i24, pack, u24};
use crate::machine::{dot, half, lanes, steps, transcendental};

/// An instruction common enough to be compiled for each set of host vector instructions.
macro_rules! fast {
    ($($closure:tt)*) => { Lanes(lanes!(fast $($closure)*)) };
}

/// An instruction that works through its active lanes one by one.
macro_rules! rare {
    ($($closure:tt)*) => { Lanes(lanes!($($closure)*)) };
}

/// A common integer instruction, and its value under `clamp`.
macro_rules! saturable {
    (|$($name:ident: $t:ty),*| -> $result:ty $wrapped:block else $clamped:block) => {
        Saturable(lanes!(fast |$($name: $t),*| -> $result $wrapped), lanes!(|$($name: $t),*| -> $result $clamped)[0])
    };
}

const MOVE: Action = Lanes(steps::MOVE);
const SELECT: Action = fast!(|a: u32, b: u32, second: bool| -> u32 { if second { b } else { a } });
const AND: Action = Lanes(steps::AND);
const OR: Action = Lanes(steps::OR);
const XOR: Action = Lanes(steps::XOR);
const NOT: Action = fast!(|a: u32| -> u32 { !a });
const SHIFT_LEFT: Action = fast!(|by: u32, a: u32| -> u32 { a << (by & 31) });
const SHIFT_LEFT_16: Action = fast!(|by: u32, a: u32| -> u32 { a << (by & 15) });
const SHIFT_RIGHT_16: Action = fast!(|by: u32, a: i32| -> i32 { a >> (by & 15) });

const ADD_U32: Action =
    saturable!(|a: u32, b: u32| -> u32 { a.wrapping_add(b) } else { a.saturating_add(b) });
const ADD_I32: Action =
    saturable!(|a: i32, b: i32| -> i32 { a.wrapping_add(b) } else { a.saturating_add(b) });
const SUB_U32: Action =
    saturable!(|a: u32, b: u32| -> u32 { a.wrapping_sub(b) } else { a.saturating_sub(b) });
const SUB_I32: Action =
    saturable!(|a: i32, b: i32| -> i32 { a.wrapping_sub(b) } else { a.saturating_sub(b) });
const MUL_LOW: Action = fast!(|a: u32, b: u32| -> u32 { a.wrapping_mul(b) });
const MAD_U24: Action = saturable!(|a: u32, b: u32, c: u32| -> u32 {
    u24(a).wrapping_mul(u24(b)).wrapping_add(c)
} else {
    u24(a).saturating_mul(u24(b)).saturating_add(c)
});
const MAD_I24: Action = saturable!(|a: i32, b: i32, c: i32| -> i32 {
    i24(a).wrapping_mul(i24(b)).wrapping_add(c)
} else {
    integer::saturate(i64::from(i24(a)) * i64::from(i24(b)) + i64::from(c))
});
const MIN_I32: Action = Lanes(steps::MIN_SIGNED);
const MAX_I32: Action = Lanes(steps::MAX_SIGNED);
const MIN_U32: Action = Lanes(steps::MIN_UNSIGNED);
const MAX_U32: Action = fast!(|a: u32, b: u32| -> u32 { if a > b { a } else { b } });
const MIN3_I32: Action = fast!(|a: i32, b: i32, c: i32| -> i32 { a.min(b).min(c) });
const MIN3_U32: Action = fast!(|a: u32, b: u32, c: u32| -> u32 { a.min(b).min(c) });
const MAX3_I32: Action = fast!(|a: i32, b: i32, c: i32| -> i32 { a.max(b).max(c) });
const MAX3_U32: Action = fast!(|a: u32, b: u32, c: u32| -> u32 { a.max(b).max(c) });
const MED3_I32: Action = fast!(|a: i32, b: i32, c: i32| -> i32 { a.min(b).max(a.max(b).min(c)) });
const MED3_U32: Action = rare!(|a: u32, b: u32, c: u32| -> u32 { a.min(b).max(a.max(b).min(c)) });

const ADD: Action = fast!(|a: f32, b: f32| -> f32 { a + b });
const SUB: Action = fast!(|a: f32, b: f32| -> f32 { a - b });
const SUB_REVERSED: Action = fast!(|a: f32, b: f32| -> f32 { b - a });
const MUL: Action = Lanes(steps::MULTIPLY);
const MUL_DX9: Action =
    rare!(|a: f32, b: f32| -> f32 { if a == 0.0 || b == 0.0 { 0.0 } else { a * b } });
const FMA: Action = Lanes(steps::FMA);
const FMA_DX9: Action = rare!(|a: f32, b: f32, c: f32| -> f32 {
    if a == 0.0 || b == 0.0 {
        c
    } else {
        a.mul_add(b, c)
    }
});
const FMA_HALF: Action = fast!(|a: f32, b: f32, c: f32| -> f32 { half::fma(a, b, c) });
const MIN: Action = fast!(|a: f32, b: f32| -> f32 { single::min(a, b) });
const MAX: Action = fast!(|a: f32, b: f32| -> f32 { single::max(a, b) });
const MIN3: Action = fast!(|a: f32, b: f32, c: f32| -> f32 { single::min(single::min(a, b), c) });
const MAX3: Action = fast!(|a: f32, b: f32, c: f32| -> f32 { single::max(single::max(a, b), c) });
const MED3: Action = fast!(|a: f32, b: f32, c: f32| -> f32 { float::median(a, b, c) });
const MAX_MIN: Action =
    fast!(|a: f32, b: f32, c: f32| -> f32 { single::min(single::max(a, b), c) });
const MIN_MAX: Action =
    fast!(|a: f32, b: f32, c: f32| -> f32 { single::max(single::min(a, b), c) });
const TRUNC: Action = fast!(|a: f32| -> f32 { a.trunc() });
const CEIL: Action = fast!(|a: f32| -> f32 { a.ceil() });
const FLOOR: Action = fast!(|a: f32| -> f32 { a.floor() });
const ROUND: Action = fast!(|a: f32| -> f32 { a.round_ties_even() });
const LDEXP: Action = fast!(|a: f32, by: i32| -> f32 { float::scale_single(a, by) });
const MANTISSA: Action = fast!(|a: f32| -> f32 { single::mantissa(a) });
const EXPONENT: Action = fast!(|a: f32| -> i32 { single::exponent(a) });
const DIV_FIXUP: Action = fast!(|q: f32, d: f32, n: f32| -> f32 { single::divide_fixup(q, d, n) });
const FROM_I32: Action = fast!(|a: i32| -> f32 { a as f32 });
const FROM_U32: Action = fast!(|a: u32| -> f32 { a as f32 });
const RCP: Action = fast!(|a: f32| -> f32 { float::flush(1.0 / float::flush(a)) });
const RSQ: Action = fast!(|a: f32| -> f32 { (1.0 / (float::flush(a) as f64).sqrt()) as f32 });
const SQRT: Action = fast!(|a: f32| -> f32 { float::flush(a).sqrt() });
const EXP: Action = fast!(|a: f32| -> f32 { transcendental::exp2(a) });
const LOG: Action = fast!(|a: f32| -> f32 { transcendental::log2(a) });
const SIN: Action = rare!(|a: f32| -> f32 { transcendental::sin_turns(a) });
const COS: Action = rare!(|a: f32| -> f32 { transcendental::cos_turns(a) });
const PACK_NORM_I16: Action =
    rare!(|a: f32, b: f32| -> u32 { pack(float::snorm(a), float::snorm(b)) });
const PACK_NORM_U16: Action =
    rare!(|a: f32, b: f32| -> u32 { pack(float::unorm(a), float::unorm(b)) });
const DOT2_F16: Action = Lanes(dot::HALVES);
const DOT2_BF16: Action = Lanes(dot::BRAIN_FLOATS);

/// Adds the third source to the body's value.
macro_rules! summed {
    (|$a:ident, $b:ident| $body:expr) => {
        Saturable(
            lanes!(|$a: u32, $b: u32, c: u32| -> u32 { c.wrapping_add($body) }),
            lanes!(|$a: u32, $b: u32, c: u32| -> u32 { c.saturating_add($body) })[0],
        )
    };
}

/// A sum with its carry, and the value that `clamp` gives it on a carry.
macro_rules! carrying {
    (|$($name:ident: $t:ty),*| $sum:expr, $limit:expr) => {
        saturable!(|$($name: $t),*| -> (u32, bool) { $sum } else {
            let (sum, carry) = $sum;
            (if carry { $limit } else { sum }, carry)
        })
    };
}

#[rustfmt::skip]
pub(super) const VOP3: &[Spec] = &[
    row(257, "v_cndmask_b32", B32, &[B32, B32, Mask], SELECT),
    row(258, "v_dot2acc_f32_f16", F32, &[PairF16, PairF16, F32], DOT2_F16).with(Accumulate),
    row(259, "v_add_f32", F32, &[F32, F32], ADD),
    row(260, "v_sub_f32", F32, &[F32, F32], SUB),
    row(261, "v_subrev_f32", F32, &[F32, F32], SUB_REVERSED),
    row(262, "v_fmac_dx9_zero_f32", F32, &[F32, F32, F32], FMA_DX9).with(Accumulate),
    row(263, "v_mul_dx9_zero_f32", F32, &[F32, F32], MUL_DX9),
    row(264, "v_mul_f32", F32, &[F32, F32], MUL),
    row(265, "v_mul_i32_i24", B32, &[B32, B32],
        saturable!(|a: i32, b: i32| -> i32 { i24(a).wrapping_mul(i24(b)) } else { i24(a).saturating_mul(i24(b)) })),
    row(266, "v_mul_hi_i32_i24", B32, &[B32, B32], rare!(|a: i32, b: i32| -> i32 { integer::signed_high_product(i24(a), i24(b)) })),
    row(267, "v_mul_u32_u24", B32, &[B32, B32],
        saturable!(|a: u32, b: u32| -> u32 { u24(a).wrapping_mul(u24(b)) } else { u24(a).saturating_mul(u24(b)) })),
    row(268, "v_mul_hi_u32_u24", B32, &[B32, B32], rare!(|a: u32, b: u32| -> u32 { integer::high_product(u24(a), u24(b)) })),
    row(271, "v_min_f32", F32, &[F32, F32], MIN),
    row(272, "v_max_f32", F32, &[F32, F32], MAX),
    row(273, "v_min_i32", B32, &[B32, B32], MIN_I32),
    row(274, "v_max_i32", B32, &[B32, B32], MAX_I32),
    row(275, "v_min_u32", B32, &[B32, B32], MIN_U32),
    row(276, "v_max_u32", B32, &[B32, B32], MAX_U32),
    row(280, "v_lshlrev_b32", B32, &[B32, B32], SHIFT_LEFT),
    row(281, "v_lshrrev_b32", B32, &[B32, B32], fast!(|by: u32, a: u32| -> u32 { a >> (by & 31) })),
    row(282, "v_ashrrev_i32", B32, &[B32, B32], fast!(|by: u32, a: i32| -> i32 { a >> (by & 31) })),
    row(283, "v_and_b32", B32, &[B32, B32], AND),
    row(284, "v_or_b32", B32, &[B32, B32], OR),
    row(285, "v_xor_b32", B32, &[B32, B32], XOR),
    row(286, "v_xnor_b32", B32, &[B32, B32], rare!(|a: u32, b: u32| -> u32 { !(a ^ b) })),
    row(288, "v_add_co_ci_u32", B32, &[B32, B32, Mask], carrying!(|a: u32, b: u32, c: bool| integer::add(a, b, c), u32::MAX)).with(CarryOut),
    row(289, "v_sub_co_ci_u32", B32, &[B32, B32, Mask], carrying!(|a: u32, b: u32, c: bool| integer::subtract(a, b, c), 0)).with(CarryOut),
    row(290, "v_subrev_co_ci_u32", B32, &[B32, B32, Mask], carrying!(|a: u32, b: u32, c: bool| integer::subtract(b, a, c), 0)).with(CarryOut),
    row(293, "v_add_nc_u32", B32, &[B32, B32], ADD_U32),
    row(294, "v_sub_nc_u32", B32, &[B32, B32], SUB_U32),
    row(295, "v_subrev_nc_u32", B32, &[B32, B32], saturable!(|a: u32, b: u32| -> u32 { b.wrapping_sub(a) } else { b.saturating_sub(a) })),
    row(299, "v_fmac_f32", F32, &[F32, F32, F32], FMA).with(Accumulate),
    row(300, "v_fmamk_f32", F32, &[F32, F32, F32], FMA).with(Literal(1)),
    row(301, "v_fmaak_f32", F32, &[F32, F32, F32], FMA).with(Literal(2)),
    row(303, "v_cvt_pk_rtz_f16_f32", B32, &[F32, F32], rare!(|a: f32, b: f32| -> u32 { half::pack_toward_zero(a, b) })),
    row(306, "v_add_f16", F16, &[F16, F16], ADD),
    row(307, "v_sub_f16", F16, &[F16, F16], SUB),
    row(308, "v_subrev_f16", F16, &[F16, F16], SUB_REVERSED),
    row(309, "v_mul_f16", F16, &[F16, F16], MUL),
    row(310, "v_fmac_f16", F16, &[F16, F16, F16], FMA_HALF).with(Accumulate),
    row(311, "v_fmamk_f16", F16, &[F16, F16, F16], FMA_HALF).with(Literal(1)),
    row(312, "v_fmaak_f16", F16, &[F16, F16, F16], FMA_HALF).with(Literal(2)),
    row(313, "v_max_f16", F16, &[F16, F16], MAX),
    row(314, "v_min_f16", F16, &[F16, F16], MIN),
    row(315, "v_ldexp_f16", F16, &[F16, I16], LDEXP),
    row(316, "v_pk_fmac_f16", F16, &[F16, F16, F16], FMA_HALF).with(Packed),

    row(384, "v_nop", None, &[], Nothing),
    row(385, "v_mov_b32", B32, &[B32], MOVE),
    row(386, "v_readfirstlane_b32", B32, &[B32], CrossLane(ReadFirst)).with(ScalarResult),
    row(387, "v_cvt_i32_f64", B32, &[F64], rare!(|a: f64| -> i32 { a as i32 })),
    row(388, "v_cvt_f64_i32", F64, &[B32], fast!(|a: i32| -> f64 { a as f64 })),
    row(389, "v_cvt_f32_i32", F32, &[B32], FROM_I32),
    row(390, "v_cvt_f32_u32", F32, &[B32], FROM_U32),
    row(391, "v_cvt_u32_f32", B32, &[F32], fast!(|a: f32| -> u32 { float::to_unsigned(a) })),
    row(392, "v_cvt_i32_f32", B32, &[F32], fast!(|a: f32| -> i32 { float::to_signed(a) })),
    row(394, "v_cvt_f16_f32", F16, &[F32], MOVE),
    row(395, "v_cvt_f32_f16", F32, &[F16], MOVE),
    row(396, "v_cvt_nearest_i32_f32", B32, &[F32], rare!(|a: f32| -> i32 { (f64::from(a) + 0.5).floor() as i32 })),
    row(397, "v_cvt_floor_i32_f32", B32, &[F32], rare!(|a: f32| -> i32 { a.floor() as i32 })),
    row(398, "v_cvt_off_f32_i4", F32, &[B32], rare!(|a: i32| -> f32 { (a << 28 >> 28) as f32 / 16.0 })),
    row(399, "v_cvt_f32_f64", F32, &[F64], fast!(|a: f64| -> f32 { a as f32 })),
    row(400, "v_cvt_f64_f32", F64, &[F32], fast!(|a: f32| -> f64 { a as f64 })),
    row(401, "v_cvt_f32_ubyte0", F32, &[B32], fast!(|a: i32| -> f32 { (a & 255) as f32 })),
    row(402, "v_cvt_f32_ubyte1", F32, &[B32], fast!(|a: i32| -> f32 { (a >> 8 & 255) as f32 })),
    row(403, "v_cvt_f32_ubyte2", F32, &[B32], fast!(|a: i32| -> f32 { (a >> 16 & 255) as f32 })),
    row(404, "v_cvt_f32_ubyte3", F32, &[B32], fast!(|a: i32| -> f32 { (a >> 24 & 255) as f32 })),
    row(405, "v_cvt_u32_f64", B32, &[F64], rare!(|a: f64| -> u32 { a as u32 })),
    row(406, "v_cvt_f64_u32", F64, &[B32], rare!(|a: u32| -> f64 { a as f64 })),
    row(407, "v_trunc_f64", F64, &[F64], rare!(|a: f64| -> f64 { a.trunc() })),
    row(408, "v_ceil_f64", F64, &[F64], rare!(|a: f64| -> f64 { a.ceil() })),
    row(409, "v_rndne_f64", F64, &[F64], fast!(|a: f64| -> f64 { a.round_ties_even() })),
    row(410, "v_floor_f64", F64, &[F64], fast!(|a: f64| -> f64 { a.floor() })),
    row(411, "v_pipeflush", None, &[], Nothing),
    row(412, "v_mov_b16", U16, &[U16], MOVE),
    row(416, "v_fract_f32", F32, &[F32], rare!(|a: f32| -> f32 { single::fraction(a, 1f32.next_down()) })),
    row(417, "v_trunc_f32", F32, &[F32], TRUNC),
    row(418, "v_ceil_f32", F32, &[F32], CEIL),
    row(419, "v_rndne_f32", F32, &[F32], ROUND),
    row(420, "v_floor_f32", F32, &[F32], FLOOR),
    row(421, "v_exp_f32", F32, &[F32], EXP),
    row(423, "v_log_f32", F32, &[F32], LOG),
    row(426, "v_rcp_f32", F32, &[F32], RCP),
    row(427, "v_rcp_iflag_f32", F32, &[F32], RCP),
    row(430, "v_rsq_f32", F32, &[F32], RSQ),
    row(431, "v_rcp_f64", F64, &[F64], fast!(|a: f64| -> f64 { 1.0 / a })),
    row(433, "v_rsq_f64", F64, &[F64], rare!(|a: f64| -> f64 { 1.0 / a.sqrt() })),
    row(435, "v_sqrt_f32", F32, &[F32], SQRT),
    row(436, "v_sqrt_f64", F64, &[F64], rare!(|a: f64| -> f64 { a.sqrt() })),
    row(437, "v_sin_f32", F32, &[F32], SIN),
    row(438, "v_cos_f32", F32, &[F32], COS),
    row(439, "v_not_b32", B32, &[B32], NOT),
    row(440, "v_bfrev_b32", B32, &[B32], rare!(|a: u32| -> u32 { a.reverse_bits() })),
    row(441, "v_clz_i32_u32", B32, &[B32], rare!(|a: u32| -> u32 { integer::found(a.leading_zeros(), 32) })),
    row(442, "v_ctz_i32_b32", B32, &[B32], rare!(|a: u32| -> u32 { integer::found(a.trailing_zeros(), 32) })),
    row(443, "v_cls_i32", B32, &[B32], rare!(|a: i32| -> u32 { integer::found((a ^ (a >> 31)).leading_zeros(), 32) })),
    row(444, "v_frexp_exp_i32_f64", B32, &[F64], rare!(|a: f64| -> i32 { double::exponent(a) })),
    row(445, "v_frexp_mant_f64", F64, &[F64], rare!(|a: f64| -> f64 { double::mantissa(a) })),
    row(446, "v_fract_f64", F64, &[F64], rare!(|a: f64| -> f64 { double::fraction(a, 1f64.next_down()) })),
    row(447, "v_frexp_exp_i32_f32", B32, &[F32], EXPONENT),
    row(448, "v_frexp_mant_f32", F32, &[F32], MANTISSA),
    row(450, "v_movreld_b32", B32, &[B32], CrossLane(Relative(false, true))),
    row(451, "v_movrels_b32", B32, &[B32], CrossLane(Relative(true, false))),
    row(452, "v_movrelsd_b32", B32, &[B32], CrossLane(Relative(true, true))),
    row(464, "v_cvt_f16_u16", F16, &[U16], FROM_I32),
    row(465, "v_cvt_f16_i16", F16, &[I16], FROM_I32),
    row(466, "v_cvt_u16_f16", U16, &[F16], rare!(|a: f32| -> u32 { (a as u16).into() })),
    row(467, "v_cvt_i16_f16", I16, &[F16], rare!(|a: f32| -> i32 { (a as i16).into() })),
    row(468, "v_rcp_f16", F16, &[F16], RCP),
    row(469, "v_sqrt_f16", F16, &[F16], SQRT),
    row(470, "v_rsq_f16", F16, &[F16], RSQ),
    row(471, "v_log_f16", F16, &[F16], LOG),
    row(472, "v_exp_f16", F16, &[F16], EXP),
    row(473, "v_frexp_mant_f16", F16, &[F16], MANTISSA),
    row(474, "v_frexp_exp_i16_f16", I16, &[F16], EXPONENT),
    row(475, "v_floor_f16", F16, &[F16], FLOOR),
    row(476, "v_ceil_f16", F16, &[F16], CEIL),
    row(477, "v_trunc_f16", F16, &[F16], TRUNC),
    row(478, "v_rndne_f16", F16, &[F16], ROUND),
    row(479, "v_fract_f16", F16, &[F16], rare!(|a: f32| -> f32 { single::fraction(a, half::widen(0x3bff)) })),
    row(480, "v_sin_f16", F16, &[F16], SIN),
    row(481, "v_cos_f16", F16, &[F16], COS),
    row(482, "v_sat_pk_u8_i16", U16, &[B32], rare!(|a: i32| -> i32 { (a << 16 >> 16).clamp(0, 255) | (a >> 16).clamp(0, 255) << 8 })),
    row(483, "v_cvt_norm_i16_f16", I16, &[F16], rare!(|a: f32| -> u32 { float::snorm(a) })),
    row(484, "v_cvt_norm_u16_f16", U16, &[F16], rare!(|a: f32| -> u32 { float::unorm(a) })),
    row(485, "v_swap_b32", B32, &[B32], CrossLane(Swap)),
    row(486, "v_swap_b16", U16, &[U16], CrossLane(Swap)),
    row(487, "v_permlane64_b32", B32, &[B32], CrossLane(Permute64)),
    row(489, "v_not_b16", U16, &[U16], NOT),
    row(490, "v_cvt_i32_i16", B32, &[I16], MOVE),
    row(491, "v_cvt_u32_u16", B32, &[U16], MOVE),

    row(521, "v_fma_dx9_zero_f32", F32, &[F32, F32, F32], FMA_DX9),
    row(522, "v_mad_i32_i24", B32, &[B32, B32, B32], MAD_I24),
    row(523, "v_mad_u32_u24", B32, &[B32, B32, B32], MAD_U24),
    row(524, "v_cubeid_f32", F32, &[F32, F32, F32], rare!(|x: f32, y: f32, z: f32| -> f32 { float::cube(x, y, z)[0] })),
    row(525, "v_cubesc_f32", F32, &[F32, F32, F32], rare!(|x: f32, y: f32, z: f32| -> f32 { float::cube(x, y, z)[1] })),
    row(526, "v_cubetc_f32", F32, &[F32, F32, F32], rare!(|x: f32, y: f32, z: f32| -> f32 { float::cube(x, y, z)[2] })),
    row(527, "v_cubema_f32", F32, &[F32, F32, F32], rare!(|x: f32, y: f32, z: f32| -> f32 { float::cube(x, y, z)[3] })),
    row(528, "v_bfe_u32", B32, &[B32, B32, B32], fast!(|a: u32, at: u32, width: u32| -> u32 { a >> (at & 31) & !(u32::MAX << (width & 31)) })),
    row(529, "v_bfe_i32", B32, &[B32, B32, B32], Lanes(steps::SIGNED_FIELD)),
    row(530, "v_bfi_b32", B32, &[B32, B32, B32], fast!(|mask: u32, a: u32, b: u32| -> u32 { mask & a | !mask & b })),
    row(531, "v_fma_f32", F32, &[F32, F32, F32], FMA),
    row(532, "v_fma_f64", F64, &[F64, F64, F64], fast!(|a: f64, b: f64, c: f64| -> f64 { a.mul_add(b, c) })),
    row(533, "v_lerp_u8", B32, &[B32, B32, B32], rare!(|a: u32, b: u32, c: u32| -> u32 { integer::average_bytes(a, b, c) })),
    row(534, "v_alignbit_b32", B32, &[B32, B32, U16], fast!(|a: u32, b: u32, by: u32| -> u32 { integer::funnel(a, b, by) })),
    row(535, "v_alignbyte_b32", B32, &[B32, B32, U16], rare!(|a: u32, b: u32, by: u32| -> u32 { integer::funnel(a, b, by << 3) })),
    row(536, "v_mullit_f32", F32, &[F32, F32, F32],
        rare!(|a: f32, b: f32, c: f32| -> f32 { if b > f32::MIN && c > 0.0 { a * b } else { f32::MIN } })),
    row(537, "v_min3_f32", F32, &[F32, F32, F32], MIN3),
    row(538, "v_min3_i32", B32, &[B32, B32, B32], MIN3_I32),
    row(539, "v_min3_u32", B32, &[B32, B32, B32], MIN3_U32),
    row(540, "v_max3_f32", F32, &[F32, F32, F32], MAX3),
    row(541, "v_max3_i32", B32, &[B32, B32, B32], MAX3_I32),
    row(542, "v_max3_u32", B32, &[B32, B32, B32], MAX3_U32),
    row(543, "v_med3_f32", F32, &[F32, F32, F32], MED3),
    row(544, "v_med3_i32", B32, &[B32, B32, B32], MED3_I32),
    row(545, "v_med3_u32", B32, &[B32, B32, B32], MED3_U32),
    row(546, "v_sad_u8", B32, &[B32, B32, B32], summed!(|a, b| integer::differences(a, b, 8, false))),
    row(547, "v_sad_hi_u8", B32, &[B32, B32, B32], summed!(|a, b| integer::differences(a, b, 8, false) << 16)),
    row(548, "v_sad_u16", B32, &[B32, B32, B32], summed!(|a, b| integer::differences(a, b, 16, false))),
    row(549, "v_sad_u32", B32, &[B32, B32, B32], summed!(|a, b| a.abs_diff(b))),
    row(550, "v_cvt_pk_u8_f32", B32, &[F32, B32, B32],
        rare!(|a: f32, at: u32, c: u32| -> u32 { c & !(255 << (at % 4 * 8)) | u32::from(a as u8) << (at % 4 * 8) })),
    row(551, "v_div_fixup_f32", F32, &[F32, F32, F32], DIV_FIXUP),
    row(552, "v_div_fixup_f64", F64, &[F64, F64, F64], fast!(|q: f64, d: f64, n: f64| -> f64 { double::divide_fixup(q, d, n) })),
    row(567, "v_div_fmas_f32", F32, &[F32, F32, F32, Mask], Lanes(single::DIVIDE_FMA)).with(ReadsVcc),
    row(568, "v_div_fmas_f64", F64, &[F64, F64, F64, Mask], Lanes(double::DIVIDE_FMA)).with(ReadsVcc),
    row(569, "v_msad_u8", B32, &[B32, B32, B32], summed!(|a, b| integer::differences(a, b, 8, true))),
    row(570, "v_qsad_pk_u16_u8", B64, &[B64, B32, B64], rare!(|a: u64, b: u32, c: u64| -> u64 { integer::sliding_differences(a, b, c, false) })),
    row(571, "v_mqsad_pk_u16_u8", B64, &[B64, B32, B64], rare!(|a: u64, b: u32, c: u64| -> u64 { integer::sliding_differences(a, b, c, true) })),
    row(576, "v_xor3_b32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, c: u32| -> u32 { a ^ b ^ c })),
    row(577, "v_mad_u16", U16, &[U16, U16, U16], MAD_U24),
    row(580, "v_perm_b32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, c: u32| -> u32 { integer::permute_bytes(a, b, c) })),
    row(581, "v_xad_u32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, c: u32| -> u32 { (a ^ b).wrapping_add(c) })),
    row(582, "v_lshl_add_u32", B32, &[B32, B32, B32], fast!(|a: u32, by: u32, c: u32| -> u32 { (a << (by & 31)).wrapping_add(c) })),
    row(583, "v_add_lshl_u32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, by: u32| -> u32 { a.wrapping_add(b) << (by & 31) })),
    row(584, "v_fma_f16", F16, &[F16, F16, F16], FMA_HALF),
    row(585, "v_min3_f16", F16, &[F16, F16, F16], MIN3),
    row(586, "v_min3_i16", I16, &[I16, I16, I16], MIN3_I32),
    row(587, "v_min3_u16", U16, &[U16, U16, U16], MIN3_U32),
    row(588, "v_max3_f16", F16, &[F16, F16, F16], MAX3),
    row(589, "v_max3_i16", I16, &[I16, I16, I16], MAX3_I32),
    row(590, "v_max3_u16", U16, &[U16, U16, U16], MAX3_U32),
    row(591, "v_med3_f16", F16, &[F16, F16, F16], MED3),
    row(592, "v_med3_i16", I16, &[I16, I16, I16], MED3_I32),
    row(593, "v_med3_u16", U16, &[U16, U16, U16], MED3_U32),
    row(595, "v_mad_i16", I16, &[I16, I16, I16], MAD_I24),
    row(596, "v_div_fixup_f16", F16, &[F16, F16, F16], DIV_FIXUP),
    row(597, "v_add3_u32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, c: u32| -> u32 { a.wrapping_add(b).wrapping_add(c) })),
    row(598, "v_lshl_or_b32", B32, &[B32, B32, B32], fast!(|a: u32, by: u32, c: u32| -> u32 { a << (by & 31) | c })),
    row(599, "v_and_or_b32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, c: u32| -> u32 { a & b | c })),
    row(600, "v_or3_b32", B32, &[B32, B32, B32], fast!(|a: u32, b: u32, c: u32| -> u32 { a | b | c })),
    row(601, "v_mad_u32_u16", B32, &[U16, U16, B32], MAD_U24),
    row(602, "v_mad_i32_i16", B32, &[I16, I16, B32], MAD_I24),
    row(603, "v_permlane16_b32", B32, &[B32, B32, B32], CrossLane(Permute16(false))),
    row(604, "v_permlanex16_b32", B32, &[B32, B32, B32], CrossLane(Permute16(true))),
    row(605, "v_cndmask_b16", U16, &[U16, U16, Mask], SELECT),
    row(606, "v_maxmin_f32", F32, &[F32, F32, F32], MAX_MIN),
    row(607, "v_minmax_f32", F32, &[F32, F32, F32], MIN_MAX),
    row(608, "v_maxmin_f16", F16, &[F16, F16, F16], MAX_MIN),
    row(609, "v_minmax_f16", F16, &[F16, F16, F16], MIN_MAX),
    row(610, "v_maxmin_u32", B32, &[B32, B32, B32], rare!(|a: u32, b: u32, c: u32| -> u32 { a.max(b).min(c) })),
    row(611, "v_minmax_u32", B32, &[B32, B32, B32], rare!(|a: u32, b: u32, c: u32| -> u32 { a.min(b).max(c) })),
    row(612, "v_maxmin_i32", B32, &[B32, B32, B32], fast!(|a: i32, b: i32, c: i32| -> i32 { a.max(b).min(c) })),
    row(613, "v_minmax_i32", B32, &[B32, B32, B32], fast!(|a: i32, b: i32, c: i32| -> i32 { a.min(b).max(c) })),
    row(614, "v_dot2_f16_f16", F16, &[PairF16, PairF16, F16], Lanes(dot::HALVES_TO_HALF)),
    row(615, "v_dot2_bf16_bf16", Bf16, &[PairBf16, PairBf16, Bf16], Lanes(dot::BRAIN_FLOATS_TO_BRAIN_FLOAT)),
    row(764, "v_div_scale_f32", F32, &[F32, F32, F32], fast!(|a: f32, d: f32, n: f32| -> (f32, bool) { single::divide_scale(a, d, n) })).with(CarryOut),
    row(765, "v_div_scale_f64", F64, &[F64, F64, F64], fast!(|a: f64, d: f64, n: f64| -> (f64, bool) { double::divide_scale(a, d, n) })).with(CarryOut),
    row(766, "v_mad_u64_u32", B64, &[B32, B32, B64], saturable!(|a: u32, b: u32, c: u64| -> (u64, bool) {
        integer::wide_multiply_add(a, b, c)
    } else {
        ((u64::from(a) * u64::from(b)).saturating_add(c), integer::wide_multiply_add(a, b, c).1)
    })).with(CarryOut),
    row(767, "v_mad_i64_i32", I64, &[B32, B32, I64], saturable!(|a: i32, b: i32, c: i64| -> (i64, bool) {
        integer::signed_wide_multiply_add(a, b, c)
    } else {
        ((i64::from(a) * i64::from(b)).saturating_add(c), integer::signed_wide_multiply_add(a, b, c).1)
    })).with(CarryOut),
    row(768, "v_add_co_u32", B32, &[B32, B32], carrying!(|a: u32, b: u32| integer::add(a, b, false), u32::MAX)).with(CarryOut),
    row(769, "v_sub_co_u32", B32, &[B32, B32], carrying!(|a: u32, b: u32| integer::subtract(a, b, false), 0)).with(CarryOut),
    row(770, "v_subrev_co_u32", B32, &[B32, B32], carrying!(|a: u32, b: u32| integer::subtract(b, a, false), 0)).with(CarryOut),
    row(771, "v_add_nc_u16", U16, &[U16, U16], ADD_U32),
    row(772, "v_sub_nc_u16", U16, &[U16, U16], SUB_U32),
    row(773, "v_mul_lo_u16", U16, &[U16, U16], MUL_LOW),
    row(774, "v_cvt_pk_i16_f32", B32, &[F32, F32], rare!(|a: f32, b: f32| -> u32 { pack(a as i16 as u32, b as i16 as u32) })),
    row(775, "v_cvt_pk_u16_f32", B32, &[F32, F32], rare!(|a: f32, b: f32| -> u32 { pack((a as u16).into(), (b as u16).into()) })),
    row(777, "v_max_u16", U16, &[U16, U16], MAX_U32),
    row(778, "v_max_i16", I16, &[I16, I16], MAX_I32),
    row(779, "v_min_u16", U16, &[U16, U16], MIN_U32),
    row(780, "v_min_i16", I16, &[I16, I16], MIN_I32),
    row(781, "v_add_nc_i16", I16, &[I16, I16], ADD_I32),
    row(782, "v_sub_nc_i16", I16, &[I16, I16], SUB_I32),
    row(785, "v_pack_b32_f16", B32, &[RawF16, RawF16], Lanes(steps::PACK)),
    row(786, "v_cvt_pk_norm_i16_f16", B32, &[F16, F16], PACK_NORM_I16),
    row(787, "v_cvt_pk_norm_u16_f16", B32, &[F16, F16], PACK_NORM_U16),
    row(796, "v_ldexp_f32", F32, &[F32, B32], LDEXP),
    row(797, "v_bfm_b32", B32, &[B32, B32], rare!(|a: u32, b: u32| -> u32 { !(u32::MAX << (a & 31)) << (b & 31) })),
    row(798, "v_bcnt_u32_b32", B32, &[B32, B32], fast!(|a: u32, b: u32| -> u32 { a.count_ones().wrapping_add(b) })),
    row(799, "v_mbcnt_lo_u32_b32", B32, &[B32, B32], Lanes(steps::COUNT_LOWER_LANES[0])),
    row(800, "v_mbcnt_hi_u32_b32", B32, &[B32, B32], Lanes(steps::COUNT_LOWER_LANES[1])),
    row(801, "v_cvt_pk_norm_i16_f32", B32, &[F32, F32], PACK_NORM_I16),
    row(802, "v_cvt_pk_norm_u16_f32", B32, &[F32, F32], PACK_NORM_U16),
    row(803, "v_cvt_pk_u16_u32", B32, &[B32, B32], rare!(|a: u32, b: u32| -> u32 { pack(a.min(0xffff), b.min(0xffff)) })),
    row(804, "v_cvt_pk_i16_i32", B32, &[B32, B32],
        rare!(|a: i32, b: i32| -> u32 { pack(a.clamp(-0x8000, 0x7fff) as u32, b.clamp(-0x8000, 0x7fff) as u32) })),
    row(805, "v_sub_nc_i32", B32, &[B32, B32], SUB_I32),
    row(806, "v_add_nc_i32", B32, &[B32, B32], ADD_I32),
    row(807, "v_add_f64", F64, &[F64, F64], fast!(|a: f64, b: f64| -> f64 { a + b })),
    row(808, "v_mul_f64", F64, &[F64, F64], Lanes(steps::MULTIPLY_DOUBLE)),
    row(809, "v_min_f64", F64, &[F64, F64], rare!(|a: f64, b: f64| -> f64 { double::min(a, b) })),
    row(810, "v_max_f64", F64, &[F64, F64], rare!(|a: f64, b: f64| -> f64 { double::max(a, b) })),
    row(811, "v_ldexp_f64", F64, &[F64, B32], rare!(|a: f64, by: i32| -> f64 { float::scale_double(a, by) })),
    row(812, "v_mul_lo_u32", B32, &[B32, B32], MUL_LOW),
    row(813, "v_mul_hi_u32", B32, &[B32, B32], fast!(|a: u32, b: u32| -> u32 { integer::high_product(a, b) })),
    row(814, "v_mul_hi_i32", B32, &[B32, B32], fast!(|a: i32, b: i32| -> i32 { integer::signed_high_product(a, b) })),
    row(815, "v_trig_preop_f64", F64, &[F64, B32], rare!(|a: f64, part: u32| -> f64 { transcendental::two_over_pi(a, part) })),
    row(824, "v_lshlrev_b16", U16, &[U16, U16], SHIFT_LEFT_16),
    row(825, "v_lshrrev_b16", U16, &[U16, U16], SHIFT_RIGHT_16),
    row(826, "v_ashrrev_i16", I16, &[U16, I16], SHIFT_RIGHT_16),
    row(828, "v_lshlrev_b64", B64, &[B32, B64], fast!(|by: u32, a: u64| -> u64 { a << (by & 63) })),
    row(829, "v_lshrrev_b64", B64, &[B32, B64], fast!(|by: u32, a: u64| -> u64 { a >> (by & 63) })),
    row(830, "v_ashrrev_i64", I64, &[B32, I64], fast!(|by: u32, a: i64| -> i64 { a >> (by & 63) })),
    row(864, "v_readlane_b32", B32, &[B32, B32], CrossLane(Read)).with(ScalarResult),
    row(865, "v_writelane_b32", B32, &[B32, B32], CrossLane(Write)),
    row(866, "v_and_b16", U16, &[U16, U16], AND),
    row(867, "v_or_b16", U16, &[U16, U16], OR),
    row(868, "v_xor_b16", U16, &[U16, U16], XOR),
];

#[rustfmt::skip]
pub(super) const PACKED: &[Spec] = &[
    row(0, "v_pk_mad_i16", I16, &[I16, I16, I16], MAD_I24).with(Packed),
    row(1, "v_pk_mul_lo_u16", U16, &[U16, U16], MUL_LOW).with(Packed),
    row(2, "v_pk_add_i16", I16, &[I16, I16], ADD_I32).with(Packed),
    row(3, "v_pk_sub_i16", I16, &[I16, I16], SUB_I32).with(Packed),
    row(4, "v_pk_lshlrev_b16", U16, &[U16, U16], SHIFT_LEFT_16).with(Packed),
    row(5, "v_pk_lshrrev_b16", U16, &[U16, U16], SHIFT_RIGHT_16).with(Packed),
    row(6, "v_pk_ashrrev_i16", I16, &[U16, I16], SHIFT_RIGHT_16).with(Packed),
    row(7, "v_pk_max_i16", I16, &[I16, I16], MAX_I32).with(Packed),
    row(8, "v_pk_min_i16", I16, &[I16, I16], MIN_I32).with(Packed),
    row(9, "v_pk_mad_u16", U16, &[U16, U16, U16], MAD_U24).with(Packed),
    row(10, "v_pk_add_u16", U16, &[U16, U16], ADD_U32).with(Packed),
    row(11, "v_pk_sub_u16", U16, &[U16, U16], SUB_U32).with(Packed),
    row(12, "v_pk_max_u16", U16, &[U16, U16], MAX_U32).with(Packed),
    row(13, "v_pk_min_u16", U16, &[U16, U16], MIN_U32).with(Packed),
    row(14, "v_pk_fma_f16", F16, &[F16, F16, F16], FMA_HALF).with(Packed),
    row(15, "v_pk_add_f16", F16, &[F16, F16], ADD).with(Packed),
    row(16, "v_pk_mul_f16", F16, &[F16, F16], MUL).with(Packed),
    row(17, "v_pk_min_f16", F16, &[F16, F16], MIN).with(Packed),
    row(18, "v_pk_max_f16", F16, &[F16, F16], MAX).with(Packed),
    row(19, "v_dot2_f32_f16", F32, &[PairF16, PairF16, F32], DOT2_F16),
    row(22, "v_dot4_i32_iu8", B32, &[B32, B32, B32], Dot(dot::BYTES)),
    row(23, "v_dot4_u32_u8", B32, &[B32, B32, B32], Dot(dot::UNSIGNED_BYTES)),
    row(24, "v_dot8_i32_iu4", B32, &[B32, B32, B32], Dot(dot::NIBBLES)),
    row(25, "v_dot8_u32_u4", B32, &[B32, B32, B32], Dot(dot::UNSIGNED_NIBBLES)),
    row(26, "v_dot2_f32_bf16", F32, &[PairBf16, PairBf16, F32], DOT2_BF16),
    row(32, "v_fma_mix_f32", F32, &[F32, F32, F32], FMA).with(Mixed),
    row(33, "v_fma_mixlo_f16", F16, &[F32, F32, F32], FMA).with(Mixed),
    row(34, "v_fma_mixhi_f16", F16, &[F32, F32, F32], FMA).with(Mixed),
    row(64, "v_wmma_f32_16x16x16_f16", Words(8), &[Words(8); 3], Matrix(isa::Matrix::F32FromF16)),
    row(65, "v_wmma_f32_16x16x16_bf16", Words(8), &[Words(8); 3], Matrix(isa::Matrix::F32FromBf16)),
    row(66, "v_wmma_f16_16x16x16_f16", Words(8), &[Words(8); 3], Matrix(isa::Matrix::F16)),
    row(67, "v_wmma_bf16_16x16x16_bf16", Words(8), &[Words(8); 3], Matrix(isa::Matrix::Bf16)),
    row(68, "v_wmma_i32_16x16x16_iu8", Words(8), &[Words(4), Words(4), Words(8)], Matrix(isa::Matrix::Int8)),
    row(69, "v_wmma_i32_16x16x16_iu4", Words(8), &[Words(2), Words(2), Words(8)], Matrix(isa::Matrix::Int4)),
];

pub(super) const DUAL: &[Spec] = &[
    row(0, "v_dual_fmac_f32", F32, &[F32, F32, F32], FMA).with(Accumulate),
    row(1, "v_dual_fmaak_f32", F32, &[F32, F32, F32], FMA).with(Literal(2)),
    row(2, "v_dual_fmamk_f32", F32, &[F32, F32, F32], FMA).with(Literal(1)),
    row(3, "v_dual_mul_f32", F32, &[F32, F32], MUL),
    row(4, "v_dual_add_f32", F32, &[F32, F32], ADD),
    row(5, "v_dual_sub_f32", F32, &[F32, F32], SUB),
    row(6, "v_dual_subrev_f32", F32, &[F32, F32], SUB_REVERSED),
    row(7, "v_dual_mul_dx9_zero_f32", F32, &[F32, F32], MUL_DX9),
    row(8, "v_dual_mov_b32", B32, &[B32], MOVE),
    row(9, "v_dual_cndmask_b32", B32, &[B32, B32, Mask], SELECT),
    row(10, "v_dual_max_f32", F32, &[F32, F32], MAX),
    row(11, "v_dual_min_f32", F32, &[F32, F32], MIN),
    row(
        12,
        "v_dual_dot2acc_f32_f16",
        F32,
        &[PairF16, PairF16, F32],
        DOT2_F16,
    )
    .with(Accumulate),
    row(
        13,
        "v_dual_dot2acc_f32_bf16",
        F32,
        &[PairBf16, PairBf16, F32],
        DOT2_BF16,
    )
    .with(Accumulate),
    row(16, "v_dual_add_nc_u32", B32, &[B32, B32], ADD_U32),
    row(17, "v_dual_lshlrev_b32", B32, &[B32, B32], SHIFT_LEFT),
    row(18, "v_dual_and_b32", B32, &[B32, B32], AND),
];
