//! Scalar arithmetic and control flow.

use super::row;
use crate::isa::Control::*;
use crate::isa::Form::{Accumulate, Literal};
use crate::isa::Type::{B32, B64, F16, F32, I64, None, Signed16, Unsigned16};
use crate::isa::{Action, EXEC, Fence, SCC, Spec, VCC};
use crate::machine::half::{self, Half};
use crate::machine::scalar::{Scalar, read_relative, write_relative};
use crate::machine::{Flow, float, integer};

/// Reads the sources as the types given, and writes what the body returns. `[scc]` lends it that flag.
macro_rules! scalar {
    ($([$scc:ident])? |$($name:ident: $t:ty),*| $body:expr) => {
        Action::Scalar(|wave, op, _| {
            let [$($name,)* ..] = [0, 1, 2];
            $(let $name = <$t>::source(wave, op, $name);)*
            $(let $scc = &mut wave.scalars[usize::from(SCC)];)?
            Scalar::write($body, wave, op.result);
            Flow::Next
        })
    };
}

/// The body returns the result and SCC.
macro_rules! flagged {
    ($([$carry:ident])? |$($name:ident: $t:ty),*| $body:expr) => {
        scalar!([scc] |$($name: $t),*| {
            $(let $carry = *scc != 0;)?
            let (result, flag) = $body;
            *scc = flag as u32;
            result
        })
    };
}

/// SCC says whether the result is not zero.
macro_rules! nonzero {
    (|$($name:ident: $t:ty),*| $body:expr) => {
        flagged!(|$($name: $t),*| {
            let result = $body;
            (result, result != 0)
        })
    };
}

/// SCC is the only result.
macro_rules! test {
    (|$($name:ident: $t:ty),*| $body:expr) => { flagged!(|$($name: $t),*| (0u32, $body)) };
}

/// Sets EXEC to the body's value, and the result to the old (`0`) or new (`1`) EXEC.
macro_rules! set_exec {
    ($kept:literal, $t:ty, |$a:ident, $exec:ident| $body:expr) => {
        Action::Scalar(|wave, op, _| {
            let ($a, $exec) = (<$t>::source(wave, op, 0), <$t>::read(wave, EXEC.into()));
            let new = $body;
            new.write(wave, EXEC.into());
            [$exec, new][$kept].write(wave, op.result);
            wave.set_scc(new != 0);
            Flow::Next
        })
    };
}

macro_rules! save_exec {
    ($($rest:tt)*) => { set_exec!(0, $($rest)*) };
}

macro_rules! write_exec {
    ($($rest:tt)*) => { set_exec!(1, $($rest)*) };
}

const MOVE: Action = scalar!(|a: u32| a);
const SELECT: Action = scalar!([scc] |a: u32, b: u32| if *scc != 0 { a } else { b });
const SELECT_64: Action = scalar!([scc] |a: u64, b: u64| if *scc != 0 { a } else { b });
const ADD: Action = flagged!(|a: i32, b: i32| a.overflowing_add(b));
const MULTIPLY: Action = scalar!(|a: u32, b: u32| a.wrapping_mul(b));
const FMA: Action = scalar!(|a: f32, b: f32, c: f32| a.mul_add(b, c));
const GT_I32: Action = test!(|a: i32, b: i32| a > b);
const GE_I32: Action = test!(|a: i32, b: i32| a >= b);
const LT_I32: Action = test!(|a: i32, b: i32| a < b);
const LE_I32: Action = test!(|a: i32, b: i32| a <= b);
const EQ_U32: Action = test!(|a: u32, b: u32| a == b);
const LG_U32: Action = test!(|a: u32, b: u32| a != b);
const GT_U32: Action = test!(|a: u32, b: u32| a > b);
const GE_U32: Action = test!(|a: u32, b: u32| a >= b);
const LT_U32: Action = test!(|a: u32, b: u32| a < b);
const LE_U32: Action = test!(|a: u32, b: u32| a <= b);

pub(super) const SOP1: &[Spec] = &[
    row(0, "s_mov_b32", B32, &[B32], MOVE),
    row(1, "s_mov_b64", B64, &[B64], scalar!(|a: u64| a)),
    row(2, "s_cmov_b32", B32, &[B32, B32], SELECT).with(Accumulate),
    row(3, "s_cmov_b64", B64, &[B64, B64], SELECT_64).with(Accumulate),
    row(
        4,
        "s_brev_b32",
        B32,
        &[B32],
        scalar!(|a: u32| a.reverse_bits()),
    ),
    row(
        5,
        "s_brev_b64",
        B64,
        &[B64],
        scalar!(|a: u64| a.reverse_bits()),
    ),
    row(
        8,
        "s_ctz_i32_b32",
        B32,
        &[B32],
        scalar!(|a: u32| integer::found(a.trailing_zeros(), 32)),
    ),
    row(
        9,
        "s_ctz_i32_b64",
        B32,
        &[B64],
        scalar!(|a: u64| integer::found(a.trailing_zeros(), 64)),
    ),
    row(
        10,
        "s_clz_i32_u32",
        B32,
        &[B32],
        scalar!(|a: u32| integer::found(a.leading_zeros(), 32)),
    ),
    row(
        11,
        "s_clz_i32_u64",
        B32,
        &[B64],
        scalar!(|a: u64| integer::found(a.leading_zeros(), 64)),
    ),
    row(
        12,
        "s_cls_i32",
        B32,
        &[B32],
        scalar!(|a: i32| integer::found((a ^ (a >> 31)).leading_zeros(), 32)),
    ),
    row(
        13,
        "s_cls_i32_i64",
        B32,
        &[I64],
        scalar!(|a: i64| integer::found((a ^ (a >> 63)).leading_zeros(), 64)),
    ),
    row(
        14,
        "s_sext_i32_i8",
        B32,
        &[B32],
        scalar!(|a: u32| a as i8 as i32),
    ),
    row(
        15,
        "s_sext_i32_i16",
        B32,
        &[B32],
        scalar!(|a: u32| a as i16 as i32),
    ),
    row(
        16,
        "s_bitset0_b32",
        B32,
        &[B32, B32],
        scalar!(|a: u32, d: u32| d & !(1 << (a & 31))),
    )
    .with(Accumulate),
    row(
        17,
        "s_bitset0_b64",
        B64,
        &[B32, B64],
        scalar!(|a: u32, d: u64| d & !(1 << (a & 63))),
    )
    .with(Accumulate),
    row(
        18,
        "s_bitset1_b32",
        B32,
        &[B32, B32],
        scalar!(|a: u32, d: u32| d | 1 << (a & 31)),
    )
    .with(Accumulate),
    row(
        19,
        "s_bitset1_b64",
        B64,
        &[B32, B64],
        scalar!(|a: u32, d: u64| d | 1 << (a & 63)),
    )
    .with(Accumulate),
    row(
        20,
        "s_bitreplicate_b64_b32",
        B64,
        &[B32],
        scalar!(|a: u32| integer::regroup(a.into(), 1, 2)),
    ),
    row(
        21,
        "s_abs_i32",
        B32,
        &[B32],
        nonzero!(|a: i32| a.wrapping_abs()),
    ),
    row(
        22,
        "s_bcnt0_i32_b32",
        B32,
        &[B32],
        nonzero!(|a: u32| a.count_zeros()),
    ),
    row(
        23,
        "s_bcnt0_i32_b64",
        B32,
        &[B64],
        nonzero!(|a: u64| a.count_zeros()),
    ),
    row(
        24,
        "s_bcnt1_i32_b32",
        B32,
        &[B32],
        nonzero!(|a: u32| a.count_ones()),
    ),
    row(
        25,
        "s_bcnt1_i32_b64",
        B32,
        &[B64],
        nonzero!(|a: u64| a.count_ones()),
    ),
    row(
        26,
        "s_quadmask_b32",
        B32,
        &[B32],
        nonzero!(|a: u32| integer::regroup(a.into(), 4, 1) as u32),
    ),
    row(
        27,
        "s_quadmask_b64",
        B64,
        &[B64],
        nonzero!(|a: u64| integer::regroup(a, 4, 1)),
    ),
    row(
        28,
        "s_wqm_b32",
        B32,
        &[B32],
        nonzero!(|a: u32| integer::regroup(a.into(), 4, 4) as u32),
    ),
    row(
        29,
        "s_wqm_b64",
        B64,
        &[B64],
        nonzero!(|a: u64| integer::regroup(a, 4, 4)),
    ),
    row(30, "s_not_b32", B32, &[B32], nonzero!(|a: u32| !a)),
    row(31, "s_not_b64", B64, &[B64], nonzero!(|a: u64| !a)),
    row(
        32,
        "s_and_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| a & exec),
    ),
    row(
        33,
        "s_and_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| a & exec),
    ),
    row(
        34,
        "s_or_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| a | exec),
    ),
    row(
        35,
        "s_or_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| a | exec),
    ),
    row(
        36,
        "s_xor_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| a ^ exec),
    ),
    row(
        37,
        "s_xor_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| a ^ exec),
    ),
    row(
        38,
        "s_nand_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| !(a & exec)),
    ),
    row(
        39,
        "s_nand_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| !(a & exec)),
    ),
    row(
        40,
        "s_nor_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| !(a | exec)),
    ),
    row(
        41,
        "s_nor_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| !(a | exec)),
    ),
    row(
        42,
        "s_xnor_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| !(a ^ exec)),
    ),
    row(
        43,
        "s_xnor_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| !(a ^ exec)),
    ),
    row(
        44,
        "s_and_not0_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| !a & exec),
    ),
    row(
        45,
        "s_and_not0_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| !a & exec),
    ),
    row(
        46,
        "s_or_not0_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| !a | exec),
    ),
    row(
        47,
        "s_or_not0_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| !a | exec),
    ),
    row(
        48,
        "s_and_not1_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| a & !exec),
    ),
    row(
        49,
        "s_and_not1_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| a & !exec),
    ),
    row(
        50,
        "s_or_not1_saveexec_b32",
        B32,
        &[B32],
        save_exec!(u32, |a, exec| a | !exec),
    ),
    row(
        51,
        "s_or_not1_saveexec_b64",
        B64,
        &[B64],
        save_exec!(u64, |a, exec| a | !exec),
    ),
    row(
        52,
        "s_and_not0_wrexec_b32",
        B32,
        &[B32],
        write_exec!(u32, |a, exec| !a & exec),
    ),
    row(
        53,
        "s_and_not0_wrexec_b64",
        B64,
        &[B64],
        write_exec!(u64, |a, exec| !a & exec),
    ),
    row(
        54,
        "s_and_not1_wrexec_b32",
        B32,
        &[B32],
        write_exec!(u32, |a, exec| a & !exec),
    ),
    row(
        55,
        "s_and_not1_wrexec_b64",
        B64,
        &[B64],
        write_exec!(u64, |a, exec| a & !exec),
    ),
    row(
        64,
        "s_movrels_b32",
        B32,
        &[B32],
        Action::Scalar(read_relative::<u32>),
    ),
    row(
        65,
        "s_movrels_b64",
        B64,
        &[B64],
        Action::Scalar(read_relative::<u64>),
    ),
    row(
        66,
        "s_movreld_b32",
        B32,
        &[B32],
        Action::Scalar(write_relative::<u32>),
    ),
    row(
        67,
        "s_movreld_b64",
        B64,
        &[B64],
        Action::Scalar(write_relative::<u64>),
    ),
    row(71, "s_getpc_b64", B64, &[], Action::Control(GetPc)),
    row(72, "s_setpc_b64", None, &[B64], Action::Control(SetPc)),
    row(73, "s_swappc_b64", B64, &[B64], Action::Control(SwapPc)),
    row(
        76,
        "s_sendmsg_rtn_b32",
        B32,
        &[Unsigned16],
        Action::Control(Message),
    ),
    row(
        77,
        "s_sendmsg_rtn_b64",
        B64,
        &[Unsigned16],
        Action::Control(Message),
    ),
    row(96, "s_ceil_f32", F32, &[F32], scalar!(|a: f32| a.ceil())),
    row(97, "s_floor_f32", F32, &[F32], scalar!(|a: f32| a.floor())),
    row(98, "s_trunc_f32", F32, &[F32], scalar!(|a: f32| a.trunc())),
    row(
        99,
        "s_rndne_f32",
        F32,
        &[F32],
        scalar!(|a: f32| a.round_ties_even()),
    ),
    row(
        100,
        "s_cvt_f32_i32",
        F32,
        &[B32],
        scalar!(|a: i32| a as f32),
    ),
    row(
        101,
        "s_cvt_f32_u32",
        F32,
        &[B32],
        scalar!(|a: u32| a as f32),
    ),
    row(
        102,
        "s_cvt_i32_f32",
        B32,
        &[F32],
        scalar!(|a: f32| a as i32),
    ),
    row(
        103,
        "s_cvt_u32_f32",
        B32,
        &[F32],
        scalar!(|a: f32| a as u32),
    ),
    row(104, "s_cvt_f16_f32", F16, &[F32], scalar!(|a: f32| Half(a))),
    row(105, "s_cvt_f32_f16", F32, &[F16], scalar!(|a: Half| a.0)),
    row(
        106,
        "s_cvt_hi_f32_f16",
        F32,
        &[B32],
        scalar!(|a: u32| half::widen(a >> 16)),
    ),
    row(
        107,
        "s_ceil_f16",
        F16,
        &[F16],
        scalar!(|a: Half| Half(a.0.ceil())),
    ),
    row(
        108,
        "s_floor_f16",
        F16,
        &[F16],
        scalar!(|a: Half| Half(a.0.floor())),
    ),
    row(
        109,
        "s_trunc_f16",
        F16,
        &[F16],
        scalar!(|a: Half| Half(a.0.trunc())),
    ),
    row(
        110,
        "s_rndne_f16",
        F16,
        &[F16],
        scalar!(|a: Half| Half(a.0.round_ties_even())),
    ),
];

pub(super) const SOP2: &[Spec] = &[
    row(
        0,
        "s_add_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| a.overflowing_add(b)),
    ),
    row(
        1,
        "s_sub_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| a.overflowing_sub(b)),
    ),
    row(2, "s_add_i32", B32, &[B32, B32], ADD),
    row(
        3,
        "s_sub_i32",
        B32,
        &[B32, B32],
        flagged!(|a: i32, b: i32| a.overflowing_sub(b)),
    ),
    row(
        4,
        "s_addc_u32",
        B32,
        &[B32, B32],
        flagged!([c] |a: u32, b: u32| integer::add(a, b, c)),
    ),
    row(
        5,
        "s_subb_u32",
        B32,
        &[B32, B32],
        flagged!([c] |a: u32, b: u32| integer::subtract(a, b, c)),
    ),
    row(
        6,
        "s_absdiff_i32",
        B32,
        &[B32, B32],
        nonzero!(|a: i32, b: i32| a.wrapping_sub(b).wrapping_abs()),
    ),
    row(
        8,
        "s_lshl_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a << (b & 31)),
    ),
    row(
        9,
        "s_lshl_b64",
        B64,
        &[B64, B32],
        nonzero!(|a: u64, b: u32| a << (b & 63)),
    ),
    row(
        10,
        "s_lshr_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a >> (b & 31)),
    ),
    row(
        11,
        "s_lshr_b64",
        B64,
        &[B64, B32],
        nonzero!(|a: u64, b: u32| a >> (b & 63)),
    ),
    row(
        12,
        "s_ashr_i32",
        B32,
        &[B32, B32],
        nonzero!(|a: i32, b: u32| a >> (b & 31)),
    ),
    row(
        13,
        "s_ashr_i64",
        B64,
        &[I64, B32],
        nonzero!(|a: i64, b: u32| a >> (b & 63)),
    ),
    row(
        14,
        "s_lshl1_add_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| integer::shift_add(a, 1, b)),
    ),
    row(
        15,
        "s_lshl2_add_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| integer::shift_add(a, 2, b)),
    ),
    row(
        16,
        "s_lshl3_add_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| integer::shift_add(a, 3, b)),
    ),
    row(
        17,
        "s_lshl4_add_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| integer::shift_add(a, 4, b)),
    ),
    row(
        18,
        "s_min_i32",
        B32,
        &[B32, B32],
        flagged!(|a: i32, b: i32| (a.min(b), a < b)),
    ),
    row(
        19,
        "s_min_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| (a.min(b), a < b)),
    ),
    row(
        20,
        "s_max_i32",
        B32,
        &[B32, B32],
        flagged!(|a: i32, b: i32| (a.max(b), a >= b)),
    ),
    row(
        21,
        "s_max_u32",
        B32,
        &[B32, B32],
        flagged!(|a: u32, b: u32| (a.max(b), a >= b)),
    ),
    row(
        22,
        "s_and_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a & b),
    ),
    row(
        23,
        "s_and_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| a & b),
    ),
    row(
        24,
        "s_or_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a | b),
    ),
    row(
        25,
        "s_or_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| a | b),
    ),
    row(
        26,
        "s_xor_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a ^ b),
    ),
    row(
        27,
        "s_xor_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| a ^ b),
    ),
    row(
        28,
        "s_nand_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| !(a & b)),
    ),
    row(
        29,
        "s_nand_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| !(a & b)),
    ),
    row(
        30,
        "s_nor_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| !(a | b)),
    ),
    row(
        31,
        "s_nor_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| !(a | b)),
    ),
    row(
        32,
        "s_xnor_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| !(a ^ b)),
    ),
    row(
        33,
        "s_xnor_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| !(a ^ b)),
    ),
    row(
        34,
        "s_and_not1_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a & !b),
    ),
    row(
        35,
        "s_and_not1_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| a & !b),
    ),
    row(
        36,
        "s_or_not1_b32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| a | !b),
    ),
    row(
        37,
        "s_or_not1_b64",
        B64,
        &[B64, B64],
        nonzero!(|a: u64, b: u64| a | !b),
    ),
    row(
        38,
        "s_bfe_u32",
        B32,
        &[B32, B32],
        nonzero!(|a: u32, b: u32| integer::field(a.into(), b, 31) as u32),
    ),
    row(
        39,
        "s_bfe_i32",
        B32,
        &[B32, B32],
        nonzero!(|a: i32, b: u32| integer::signed_field(a.into(), b, 31) as i32),
    ),
    row(
        40,
        "s_bfe_u64",
        B64,
        &[B64, B32],
        nonzero!(|a: u64, b: u32| integer::field(a, b, 63)),
    ),
    row(
        41,
        "s_bfe_i64",
        B64,
        &[I64, B32],
        nonzero!(|a: i64, b: u32| integer::signed_field(a, b, 63)),
    ),
    row(
        42,
        "s_bfm_b32",
        B32,
        &[B32, B32],
        scalar!(|a: u32, b: u32| !(u32::MAX << (a & 31)) << (b & 31)),
    ),
    row(
        43,
        "s_bfm_b64",
        B64,
        &[B32, B32],
        scalar!(|a: u32, b: u32| !(u64::MAX << (a & 63)) << (b & 63)),
    ),
    row(44, "s_mul_i32", B32, &[B32, B32], MULTIPLY),
    row(
        45,
        "s_mul_hi_u32",
        B32,
        &[B32, B32],
        scalar!(|a: u32, b: u32| integer::high_product(a, b)),
    ),
    row(
        46,
        "s_mul_hi_i32",
        B32,
        &[B32, B32],
        scalar!(|a: i32, b: i32| integer::signed_high_product(a, b)),
    ),
    row(48, "s_cselect_b32", B32, &[B32, B32], SELECT),
    row(49, "s_cselect_b64", B64, &[B64, B64], SELECT_64),
    row(
        50,
        "s_pack_ll_b32_b16",
        B32,
        &[B32, B32],
        scalar!(|a: u32, b: u32| integer::pack(a, b)),
    ),
    row(
        51,
        "s_pack_lh_b32_b16",
        B32,
        &[B32, B32],
        scalar!(|a: u32, b: u32| integer::pack(a, b >> 16)),
    ),
    row(
        52,
        "s_pack_hh_b32_b16",
        B32,
        &[B32, B32],
        scalar!(|a: u32, b: u32| integer::pack(a >> 16, b >> 16)),
    ),
    row(
        53,
        "s_pack_hl_b32_b16",
        B32,
        &[B32, B32],
        scalar!(|a: u32, b: u32| integer::pack(a >> 16, b)),
    ),
    row(
        64,
        "s_add_f32",
        F32,
        &[F32, F32],
        scalar!(|a: f32, b: f32| a + b),
    ),
    row(
        65,
        "s_sub_f32",
        F32,
        &[F32, F32],
        scalar!(|a: f32, b: f32| a - b),
    ),
    row(
        66,
        "s_min_f32",
        F32,
        &[F32, F32],
        scalar!(|a: f32, b: f32| float::single::min(a, b)),
    ),
    row(
        67,
        "s_max_f32",
        F32,
        &[F32, F32],
        scalar!(|a: f32, b: f32| float::single::max(a, b)),
    ),
    row(
        68,
        "s_mul_f32",
        F32,
        &[F32, F32],
        scalar!(|a: f32, b: f32| a * b),
    ),
    row(69, "s_fmaak_f32", F32, &[F32, F32, F32], FMA).with(Literal(2)),
    row(70, "s_fmamk_f32", F32, &[F32, F32, F32], FMA).with(Literal(1)),
    row(71, "s_fmac_f32", F32, &[F32, F32, F32], FMA).with(Accumulate),
    row(
        72,
        "s_cvt_pk_rtz_f16_f32",
        B32,
        &[F32, F32],
        scalar!(|a: f32, b: f32| half::pack_toward_zero(a, b)),
    ),
    row(
        73,
        "s_add_f16",
        F16,
        &[F16, F16],
        scalar!(|a: Half, b: Half| Half(a.0 + b.0)),
    ),
    row(
        74,
        "s_sub_f16",
        F16,
        &[F16, F16],
        scalar!(|a: Half, b: Half| Half(a.0 - b.0)),
    ),
    row(
        75,
        "s_min_f16",
        F16,
        &[F16, F16],
        scalar!(|a: Half, b: Half| Half(float::single::min(a.0, b.0))),
    ),
    row(
        76,
        "s_max_f16",
        F16,
        &[F16, F16],
        scalar!(|a: Half, b: Half| Half(float::single::max(a.0, b.0))),
    ),
    row(
        77,
        "s_mul_f16",
        F16,
        &[F16, F16],
        scalar!(|a: Half, b: Half| Half(a.0 * b.0)),
    ),
    row(
        78,
        "s_fmac_f16",
        F16,
        &[F16, F16, F16],
        scalar!(|a: Half, b: Half, c: Half| Half(half::fma(a.0, b.0, c.0))),
    )
    .with(Accumulate),
];

pub(super) const SOPC: &[Spec] = &[
    row(0, "s_cmp_eq_i32", None, &[B32, B32], EQ_U32),
    row(1, "s_cmp_lg_i32", None, &[B32, B32], LG_U32),
    row(2, "s_cmp_gt_i32", None, &[B32, B32], GT_I32),
    row(3, "s_cmp_ge_i32", None, &[B32, B32], GE_I32),
    row(4, "s_cmp_lt_i32", None, &[B32, B32], LT_I32),
    row(5, "s_cmp_le_i32", None, &[B32, B32], LE_I32),
    row(6, "s_cmp_eq_u32", None, &[B32, B32], EQ_U32),
    row(7, "s_cmp_lg_u32", None, &[B32, B32], LG_U32),
    row(8, "s_cmp_gt_u32", None, &[B32, B32], GT_U32),
    row(9, "s_cmp_ge_u32", None, &[B32, B32], GE_U32),
    row(10, "s_cmp_lt_u32", None, &[B32, B32], LT_U32),
    row(11, "s_cmp_le_u32", None, &[B32, B32], LE_U32),
    row(
        12,
        "s_bitcmp0_b32",
        None,
        &[B32, B32],
        test!(|a: u32, b: u32| a >> (b & 31) & 1 == 0),
    ),
    row(
        13,
        "s_bitcmp1_b32",
        None,
        &[B32, B32],
        test!(|a: u32, b: u32| a >> (b & 31) & 1 == 1),
    ),
    row(
        14,
        "s_bitcmp0_b64",
        None,
        &[B64, B32],
        test!(|a: u64, b: u32| a >> (b & 63) & 1 == 0),
    ),
    row(
        15,
        "s_bitcmp1_b64",
        None,
        &[B64, B32],
        test!(|a: u64, b: u32| a >> (b & 63) & 1 == 1),
    ),
    row(
        16,
        "s_cmp_eq_u64",
        None,
        &[B64, B64],
        test!(|a: u64, b: u64| a == b),
    ),
    row(
        17,
        "s_cmp_lg_u64",
        None,
        &[B64, B64],
        test!(|a: u64, b: u64| a != b),
    ),
];

pub(super) const SOPK: &[Spec] = &[
    row(0, "s_movk_i32", B32, &[Signed16], MOVE),
    row(1, "s_version", None, &[Unsigned16], Action::Nothing),
    row(2, "s_cmovk_i32", B32, &[Signed16, B32], SELECT),
    row(3, "s_cmpk_eq_i32", None, &[B32, Signed16], EQ_U32),
    row(4, "s_cmpk_lg_i32", None, &[B32, Signed16], LG_U32),
    row(5, "s_cmpk_gt_i32", None, &[B32, Signed16], GT_I32),
    row(6, "s_cmpk_ge_i32", None, &[B32, Signed16], GE_I32),
    row(7, "s_cmpk_lt_i32", None, &[B32, Signed16], LT_I32),
    row(8, "s_cmpk_le_i32", None, &[B32, Signed16], LE_I32),
    row(9, "s_cmpk_eq_u32", None, &[B32, Unsigned16], EQ_U32),
    row(10, "s_cmpk_lg_u32", None, &[B32, Unsigned16], LG_U32),
    row(11, "s_cmpk_gt_u32", None, &[B32, Unsigned16], GT_U32),
    row(12, "s_cmpk_ge_u32", None, &[B32, Unsigned16], GE_U32),
    row(13, "s_cmpk_lt_u32", None, &[B32, Unsigned16], LT_U32),
    row(14, "s_cmpk_le_u32", None, &[B32, Unsigned16], LE_U32),
    row(15, "s_addk_i32", B32, &[B32, Signed16], ADD),
    row(16, "s_mulk_i32", B32, &[B32, Signed16], MULTIPLY),
    row(
        17,
        "s_getreg_b32",
        B32,
        &[Unsigned16],
        Action::Control(GetRegister),
    ),
    row(
        18,
        "s_setreg_b32",
        None,
        &[Unsigned16, B32],
        Action::Control(SetRegister),
    ),
    row(
        19,
        "s_setreg_imm32_b32",
        None,
        &[Unsigned16, B32],
        Action::Control(SetRegister),
    )
    .with(Literal(1)),
    row(20, "s_call_b64", B64, &[Signed16], Action::Control(Call)),
    row(
        24,
        "s_waitcnt_vscnt",
        None,
        &[B32, Unsigned16],
        Action::Fence(Fence::Release),
    ),
    row(
        25,
        "s_waitcnt_vmcnt",
        None,
        &[B32, Unsigned16],
        Action::Nothing,
    ),
    row(
        26,
        "s_waitcnt_expcnt",
        None,
        &[B32, Unsigned16],
        Action::Nothing,
    ),
    row(
        27,
        "s_waitcnt_lgkmcnt",
        None,
        &[B32, Unsigned16],
        Action::Nothing,
    ),
];

pub(super) const SOPP: &[Spec] = &[
    row(0, "s_nop", None, &[Unsigned16], Action::Nothing),
    row(2, "s_sethalt", None, &[Unsigned16], Action::Control(Trap)),
    row(3, "s_sleep", None, &[Unsigned16], Action::Control(Sleep)),
    row(
        4,
        "s_set_inst_prefetch_distance",
        None,
        &[Unsigned16],
        Action::Nothing,
    ),
    row(5, "s_clause", None, &[Unsigned16], Action::Nothing),
    row(7, "s_delay_alu", None, &[Unsigned16], Action::Nothing),
    row(8, "s_waitcnt_depctr", None, &[Unsigned16], Action::Nothing),
    row(9, "s_waitcnt", None, &[Unsigned16], Action::Nothing),
    row(10, "s_wait_idle", None, &[], Action::Nothing),
    row(11, "s_wait_event", None, &[Unsigned16], Action::Nothing),
    row(16, "s_trap", None, &[Unsigned16], Action::Control(Trap)),
    row(
        17,
        "s_round_mode",
        None,
        &[Unsigned16],
        Action::Control(SetMode(4, 0)),
    ),
    row(
        18,
        "s_denorm_mode",
        None,
        &[Unsigned16],
        Action::Control(SetMode(4, 4)),
    ),
    row(31, "s_code_end", None, &[], Action::Control(Trap)),
    row(32, "s_branch", None, &[Signed16], Action::Control(Branch)),
    row(
        33,
        "s_cbranch_scc0",
        None,
        &[Signed16],
        Action::Control(BranchOn(SCC, true)),
    ),
    row(
        34,
        "s_cbranch_scc1",
        None,
        &[Signed16],
        Action::Control(BranchOn(SCC, false)),
    ),
    row(
        35,
        "s_cbranch_vccz",
        None,
        &[Signed16],
        Action::Control(BranchOn(VCC, true)),
    ),
    row(
        36,
        "s_cbranch_vccnz",
        None,
        &[Signed16],
        Action::Control(BranchOn(VCC, false)),
    ),
    row(
        37,
        "s_cbranch_execz",
        None,
        &[Signed16],
        Action::Control(BranchOn(EXEC, true)),
    ),
    row(
        38,
        "s_cbranch_execnz",
        None,
        &[Signed16],
        Action::Control(BranchOn(EXEC, false)),
    ),
    row(48, "s_endpgm", None, &[Unsigned16], Action::Control(End)),
    row(52, "s_wakeup", None, &[], Action::Nothing),
    row(53, "s_setprio", None, &[Unsigned16], Action::Nothing),
    row(54, "s_sendmsg", None, &[Unsigned16], Action::Control(Send)),
    row(56, "s_incperflevel", None, &[Unsigned16], Action::Nothing),
    row(57, "s_decperflevel", None, &[Unsigned16], Action::Nothing),
    row(60, "s_icache_inv", None, &[], Action::Nothing),
    row(61, "s_barrier", None, &[], Action::Control(Barrier)),
];
