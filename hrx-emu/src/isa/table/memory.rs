//! Loads, stores and atomic operations.

use super::row;
use crate::isa::Form::ByLane;
use crate::isa::Part::{High, Low};
use crate::isa::Type::{B32, B64, None, Words};
use crate::isa::{Action, CrossLane, Direction, Fence, Part, Spec, Transfer, Type};
use crate::machine::memory::Atomic::{self, *};

const fn transfer(
    opcode: u16,
    name: &'static str,
    result: Type,
    sources: &'static [Type],
    what: Transfer,
) -> Spec {
    row(opcode, name, result, sources, Action::Memory(what))
}

const fn load(bytes: u8) -> Transfer {
    Transfer { direction: Direction::Load, bytes, signed: false, part: Part::Whole, pair_stride: 0 }
}

const fn store(bytes: u8) -> Transfer {
    Transfer { direction: Direction::Store, ..load(bytes) }
}

const fn atomic(operation: Atomic, bytes: u8) -> Transfer {
    Transfer { direction: Direction::Atomic(operation), ..load(bytes) }
}

impl Transfer {
    const fn signed(self) -> Self {
        Self { signed: true, ..self }
    }

    const fn part(self, part: Part) -> Self {
        Self { part, ..self }
    }

    const fn pair(self, pair_stride: u8) -> Self {
        Self { pair_stride, ..self }
    }
}

pub(super) const SCALAR: &[Spec] = &[
    transfer(0, "s_load_b32", B32, &[B64], load(4)),
    transfer(1, "s_load_b64", B64, &[B64], load(8)),
    transfer(2, "s_load_b128", Words(4), &[B64], load(16)),
    transfer(3, "s_load_b256", Words(8), &[B64], load(32)),
    transfer(4, "s_load_b512", Words(16), &[B64], load(64)),
    transfer(8, "s_buffer_load_b32", B32, &[Words(4)], load(4)),
    transfer(9, "s_buffer_load_b64", B64, &[Words(4)], load(8)),
    transfer(10, "s_buffer_load_b128", Words(4), &[Words(4)], load(16)),
    transfer(11, "s_buffer_load_b256", Words(8), &[Words(4)], load(32)),
    transfer(12, "s_buffer_load_b512", Words(16), &[Words(4)], load(64)),
    row(32, "s_gl1_inv", None, &[], Action::Nothing),
    row(33, "s_dcache_inv", None, &[], Action::Nothing),
];

pub(super) const SHARED: &[Spec] = &[
    transfer(0, "ds_add_u32", None, &[B32, B32], atomic(Add, 4)),
    transfer(1, "ds_sub_u32", None, &[B32, B32], atomic(Subtract, 4)),
    transfer(2, "ds_rsub_u32", None, &[B32, B32], atomic(ReverseSubtract, 4)),
    transfer(3, "ds_inc_u32", None, &[B32, B32], atomic(Increment, 4)),
    transfer(4, "ds_dec_u32", None, &[B32, B32], atomic(Decrement, 4)),
    transfer(5, "ds_min_i32", None, &[B32, B32], atomic(MinSigned, 4)),
    transfer(6, "ds_max_i32", None, &[B32, B32], atomic(MaxSigned, 4)),
    transfer(7, "ds_min_u32", None, &[B32, B32], atomic(MinUnsigned, 4)),
    transfer(8, "ds_max_u32", None, &[B32, B32], atomic(MaxUnsigned, 4)),
    transfer(9, "ds_and_b32", None, &[B32, B32], atomic(And, 4)),
    transfer(10, "ds_or_b32", None, &[B32, B32], atomic(Or, 4)),
    transfer(11, "ds_xor_b32", None, &[B32, B32], atomic(Xor, 4)),
    transfer(12, "ds_mskor_b32", None, &[B32, B32, B32], atomic(MaskOr, 4)),
    transfer(13, "ds_store_b32", None, &[B32, B32], store(4)),
    transfer(14, "ds_store_2addr_b32", None, &[B32, B32, B32], store(4).pair(1)),
    transfer(15, "ds_store_2addr_stride64_b32", None, &[B32, B32, B32], store(4).pair(64)),
    transfer(16, "ds_cmpstore_b32", None, &[B32, B32, B32], atomic(CompareSwap, 4)),
    transfer(17, "ds_cmpstore_f32", None, &[B32, B32, B32], atomic(CompareSwapFloat, 4)),
    transfer(18, "ds_min_f32", None, &[B32, B32], atomic(MinFloat, 4)),
    transfer(19, "ds_max_f32", None, &[B32, B32], atomic(MaxFloat, 4)),
    transfer(21, "ds_add_f32", None, &[B32, B32], atomic(AddFloat, 4)),
    transfer(30, "ds_store_b8", None, &[B32, B32], store(1)),
    transfer(31, "ds_store_b16", None, &[B32, B32], store(2)),
    transfer(32, "ds_add_rtn_u32", B32, &[B32, B32], atomic(Add, 4)),
    transfer(33, "ds_sub_rtn_u32", B32, &[B32, B32], atomic(Subtract, 4)),
    transfer(34, "ds_rsub_rtn_u32", B32, &[B32, B32], atomic(ReverseSubtract, 4)),
    transfer(35, "ds_inc_rtn_u32", B32, &[B32, B32], atomic(Increment, 4)),
    transfer(36, "ds_dec_rtn_u32", B32, &[B32, B32], atomic(Decrement, 4)),
    transfer(37, "ds_min_rtn_i32", B32, &[B32, B32], atomic(MinSigned, 4)),
    transfer(38, "ds_max_rtn_i32", B32, &[B32, B32], atomic(MaxSigned, 4)),
    transfer(39, "ds_min_rtn_u32", B32, &[B32, B32], atomic(MinUnsigned, 4)),
    transfer(40, "ds_max_rtn_u32", B32, &[B32, B32], atomic(MaxUnsigned, 4)),
    transfer(41, "ds_and_rtn_b32", B32, &[B32, B32], atomic(And, 4)),
    transfer(42, "ds_or_rtn_b32", B32, &[B32, B32], atomic(Or, 4)),
    transfer(43, "ds_xor_rtn_b32", B32, &[B32, B32], atomic(Xor, 4)),
    transfer(44, "ds_mskor_rtn_b32", B32, &[B32, B32, B32], atomic(MaskOr, 4)),
    transfer(45, "ds_storexchg_rtn_b32", B32, &[B32, B32], atomic(Swap, 4)),
    transfer(46, "ds_storexchg_2addr_rtn_b32", B64, &[B32, B32, B32], atomic(Swap, 4).pair(1)),
    transfer(47, "ds_storexchg_2addr_stride64_rtn_b32", B64, &[B32, B32, B32], atomic(Swap, 4).pair(64)),
    transfer(48, "ds_cmpstore_rtn_b32", B32, &[B32, B32, B32], atomic(CompareSwap, 4)),
    transfer(49, "ds_cmpstore_rtn_f32", B32, &[B32, B32, B32], atomic(CompareSwapFloat, 4)),
    transfer(50, "ds_min_rtn_f32", B32, &[B32, B32], atomic(MinFloat, 4)),
    transfer(51, "ds_max_rtn_f32", B32, &[B32, B32], atomic(MaxFloat, 4)),
    transfer(52, "ds_wrap_rtn_b32", B32, &[B32, B32, B32], atomic(Wrap, 4)),
    transfer(54, "ds_load_b32", B32, &[B32], load(4)),
    transfer(55, "ds_load_2addr_b32", B64, &[B32], load(4).pair(1)),
    transfer(56, "ds_load_2addr_stride64_b32", B64, &[B32], load(4).pair(64)),
    transfer(57, "ds_load_i8", B32, &[B32], load(1).signed()),
    transfer(58, "ds_load_u8", B32, &[B32], load(1)),
    transfer(59, "ds_load_i16", B32, &[B32], load(2).signed()),
    transfer(60, "ds_load_u16", B32, &[B32], load(2)),
    transfer(64, "ds_add_u64", None, &[B32, B64], atomic(Add, 8)),
    transfer(65, "ds_sub_u64", None, &[B32, B64], atomic(Subtract, 8)),
    transfer(66, "ds_rsub_u64", None, &[B32, B64], atomic(ReverseSubtract, 8)),
    transfer(67, "ds_inc_u64", None, &[B32, B64], atomic(Increment, 8)),
    transfer(68, "ds_dec_u64", None, &[B32, B64], atomic(Decrement, 8)),
    transfer(69, "ds_min_i64", None, &[B32, B64], atomic(MinSigned, 8)),
    transfer(70, "ds_max_i64", None, &[B32, B64], atomic(MaxSigned, 8)),
    transfer(71, "ds_min_u64", None, &[B32, B64], atomic(MinUnsigned, 8)),
    transfer(72, "ds_max_u64", None, &[B32, B64], atomic(MaxUnsigned, 8)),
    transfer(73, "ds_and_b64", None, &[B32, B64], atomic(And, 8)),
    transfer(74, "ds_or_b64", None, &[B32, B64], atomic(Or, 8)),
    transfer(75, "ds_xor_b64", None, &[B32, B64], atomic(Xor, 8)),
    transfer(76, "ds_mskor_b64", None, &[B32, B64, B64], atomic(MaskOr, 8)),
    transfer(77, "ds_store_b64", None, &[B32, B64], store(8)),
    transfer(78, "ds_store_2addr_b64", None, &[B32, B64, B64], store(8).pair(1)),
    transfer(79, "ds_store_2addr_stride64_b64", None, &[B32, B64, B64], store(8).pair(64)),
    transfer(80, "ds_cmpstore_b64", None, &[B32, B64, B64], atomic(CompareSwap, 8)),
    transfer(81, "ds_cmpstore_f64", None, &[B32, B64, B64], atomic(CompareSwapFloat, 8)),
    transfer(82, "ds_min_f64", None, &[B32, B64], atomic(MinFloat, 8)),
    transfer(83, "ds_max_f64", None, &[B32, B64], atomic(MaxFloat, 8)),
    transfer(96, "ds_add_rtn_u64", B64, &[B32, B64], atomic(Add, 8)),
    transfer(97, "ds_sub_rtn_u64", B64, &[B32, B64], atomic(Subtract, 8)),
    transfer(98, "ds_rsub_rtn_u64", B64, &[B32, B64], atomic(ReverseSubtract, 8)),
    transfer(99, "ds_inc_rtn_u64", B64, &[B32, B64], atomic(Increment, 8)),
    transfer(100, "ds_dec_rtn_u64", B64, &[B32, B64], atomic(Decrement, 8)),
    transfer(101, "ds_min_rtn_i64", B64, &[B32, B64], atomic(MinSigned, 8)),
    transfer(102, "ds_max_rtn_i64", B64, &[B32, B64], atomic(MaxSigned, 8)),
    transfer(103, "ds_min_rtn_u64", B64, &[B32, B64], atomic(MinUnsigned, 8)),
    transfer(104, "ds_max_rtn_u64", B64, &[B32, B64], atomic(MaxUnsigned, 8)),
    transfer(105, "ds_and_rtn_b64", B64, &[B32, B64], atomic(And, 8)),
    transfer(106, "ds_or_rtn_b64", B64, &[B32, B64], atomic(Or, 8)),
    transfer(107, "ds_xor_rtn_b64", B64, &[B32, B64], atomic(Xor, 8)),
    transfer(108, "ds_mskor_rtn_b64", B64, &[B32, B64, B64], atomic(MaskOr, 8)),
    transfer(109, "ds_storexchg_rtn_b64", B64, &[B32, B64], atomic(Swap, 8)),
    transfer(110, "ds_storexchg_2addr_rtn_b64", Words(4), &[B32, B64, B64], atomic(Swap, 8).pair(1)),
    transfer(
        111,
        "ds_storexchg_2addr_stride64_rtn_b64",
        Words(4),
        &[B32, B64, B64],
        atomic(Swap, 8).pair(64),
    ),
    transfer(112, "ds_cmpstore_rtn_b64", B64, &[B32, B64, B64], atomic(CompareSwap, 8)),
    transfer(113, "ds_cmpstore_rtn_f64", B64, &[B32, B64, B64], atomic(CompareSwapFloat, 8)),
    transfer(114, "ds_min_rtn_f64", B64, &[B32, B64], atomic(MinFloat, 8)),
    transfer(115, "ds_max_rtn_f64", B64, &[B32, B64], atomic(MaxFloat, 8)),
    transfer(118, "ds_load_b64", B64, &[B32], load(8)),
    transfer(119, "ds_load_2addr_b64", Words(4), &[B32], load(8).pair(1)),
    transfer(120, "ds_load_2addr_stride64_b64", Words(4), &[B32], load(8).pair(64)),
    transfer(121, "ds_add_rtn_f32", B32, &[B32, B32], atomic(AddFloat, 4)),
    transfer(160, "ds_store_b8_d16_hi", None, &[B32, B32], store(1).part(High)),
    transfer(161, "ds_store_b16_d16_hi", None, &[B32, B32], store(2).part(High)),
    transfer(162, "ds_load_u8_d16", B32, &[B32], load(1).part(Low)),
    transfer(163, "ds_load_u8_d16_hi", B32, &[B32], load(1).part(High)),
    transfer(164, "ds_load_i8_d16", B32, &[B32], load(1).signed().part(Low)),
    transfer(165, "ds_load_i8_d16_hi", B32, &[B32], load(1).signed().part(High)),
    transfer(166, "ds_load_u16_d16", B32, &[B32], load(2).part(Low)),
    transfer(167, "ds_load_u16_d16_hi", B32, &[B32], load(2).part(High)),
    transfer(176, "ds_store_addtid_b32", None, &[None, B32], store(4)).with(ByLane),
    transfer(177, "ds_load_addtid_b32", B32, &[], load(4)).with(ByLane),
    transfer(222, "ds_store_b96", None, &[B32, Words(3)], store(12)),
    transfer(223, "ds_store_b128", None, &[B32, Words(4)], store(16)),
    transfer(254, "ds_load_b96", Words(3), &[B32], load(12)),
    transfer(255, "ds_load_b128", Words(4), &[B32], load(16)),
    row(20, "ds_nop", None, &[], Action::Nothing),
    row(53, "ds_swizzle_b32", B32, &[B32], Action::CrossLane(CrossLane::Swizzle)),
    row(178, "ds_permute_b32", B32, &[B32, B32], Action::CrossLane(CrossLane::Push)),
    row(179, "ds_bpermute_b32", B32, &[B32, B32], Action::CrossLane(CrossLane::Pull)),
];

/// The sources list the data alone: the address depends on the encoding.
pub(super) const VECTOR: &[Spec] = &[
    transfer(16, "load_u8", B32, &[], load(1)),
    transfer(17, "load_i8", B32, &[], load(1).signed()),
    transfer(18, "load_u16", B32, &[], load(2)),
    transfer(19, "load_i16", B32, &[], load(2).signed()),
    transfer(20, "load_b32", B32, &[], load(4)),
    transfer(21, "load_b64", B64, &[], load(8)),
    transfer(22, "load_b96", Words(3), &[], load(12)),
    transfer(23, "load_b128", Words(4), &[], load(16)),
    transfer(24, "store_b8", None, &[B32], store(1)),
    transfer(25, "store_b16", None, &[B32], store(2)),
    transfer(26, "store_b32", None, &[B32], store(4)),
    transfer(27, "store_b64", None, &[B64], store(8)),
    transfer(28, "store_b96", None, &[Words(3)], store(12)),
    transfer(29, "store_b128", None, &[Words(4)], store(16)),
    transfer(30, "load_d16_u8", B32, &[], load(1).part(Low)),
    transfer(31, "load_d16_i8", B32, &[], load(1).signed().part(Low)),
    transfer(32, "load_d16_b16", B32, &[], load(2).part(Low)),
    transfer(33, "load_d16_hi_u8", B32, &[], load(1).part(High)),
    transfer(34, "load_d16_hi_i8", B32, &[], load(1).signed().part(High)),
    transfer(35, "load_d16_hi_b16", B32, &[], load(2).part(High)),
    transfer(36, "store_d16_hi_b8", None, &[B32], store(1).part(High)),
    transfer(37, "store_d16_hi_b16", None, &[B32], store(2).part(High)),
    transfer(40, "load_addtid_b32", B32, &[], load(4)).with(ByLane),
    transfer(41, "store_addtid_b32", None, &[B32], store(4)).with(ByLane),
    transfer(51, "atomic_swap_b32", B32, &[B32], atomic(Swap, 4)),
    transfer(52, "atomic_cmpswap_b32", B32, &[B64], atomic(CompareSwap, 4)),
    transfer(53, "atomic_add_u32", B32, &[B32], atomic(Add, 4)),
    transfer(54, "atomic_sub_u32", B32, &[B32], atomic(Subtract, 4)),
    transfer(55, "atomic_csub_u32", B32, &[B32], atomic(SubtractToZero, 4)),
    transfer(56, "atomic_min_i32", B32, &[B32], atomic(MinSigned, 4)),
    transfer(57, "atomic_min_u32", B32, &[B32], atomic(MinUnsigned, 4)),
    transfer(58, "atomic_max_i32", B32, &[B32], atomic(MaxSigned, 4)),
    transfer(59, "atomic_max_u32", B32, &[B32], atomic(MaxUnsigned, 4)),
    transfer(60, "atomic_and_b32", B32, &[B32], atomic(And, 4)),
    transfer(61, "atomic_or_b32", B32, &[B32], atomic(Or, 4)),
    transfer(62, "atomic_xor_b32", B32, &[B32], atomic(Xor, 4)),
    transfer(63, "atomic_inc_u32", B32, &[B32], atomic(Increment, 4)),
    transfer(64, "atomic_dec_u32", B32, &[B32], atomic(Decrement, 4)),
    transfer(65, "atomic_swap_b64", B64, &[B64], atomic(Swap, 8)),
    transfer(66, "atomic_cmpswap_b64", B64, &[Words(4)], atomic(CompareSwap, 8)),
    transfer(67, "atomic_add_u64", B64, &[B64], atomic(Add, 8)),
    transfer(68, "atomic_sub_u64", B64, &[B64], atomic(Subtract, 8)),
    transfer(69, "atomic_min_i64", B64, &[B64], atomic(MinSigned, 8)),
    transfer(70, "atomic_min_u64", B64, &[B64], atomic(MinUnsigned, 8)),
    transfer(71, "atomic_max_i64", B64, &[B64], atomic(MaxSigned, 8)),
    transfer(72, "atomic_max_u64", B64, &[B64], atomic(MaxUnsigned, 8)),
    transfer(73, "atomic_and_b64", B64, &[B64], atomic(And, 8)),
    transfer(74, "atomic_or_b64", B64, &[B64], atomic(Or, 8)),
    transfer(75, "atomic_xor_b64", B64, &[B64], atomic(Xor, 8)),
    transfer(76, "atomic_inc_u64", B64, &[B64], atomic(Increment, 8)),
    transfer(77, "atomic_dec_u64", B64, &[B64], atomic(Decrement, 8)),
    transfer(80, "atomic_cmpswap_f32", B32, &[B64], atomic(CompareSwapFloat, 4)),
    transfer(81, "atomic_min_f32", B32, &[B32], atomic(MinFloat, 4)),
    transfer(82, "atomic_max_f32", B32, &[B32], atomic(MaxFloat, 4)),
    transfer(86, "atomic_add_f32", B32, &[B32], atomic(AddFloat, 4)),
    row(43, "gl0_inv", None, &[], Action::Fence(Fence::AcquireWorkgroup)),
    row(44, "gl1_inv", None, &[], Action::Fence(Fence::AcquireDevice)),
];
