//! Comparisons. The low bits of an opcode name the outcomes that count as true.

use super::row;
use crate::isa::Type::{B32, B64, F16, F32, F64, I16, I64, Mask, RawF16, U16};
use crate::isa::{Action, Form, Spec, Type};
use crate::machine::{Flow, Handler, Versions, float, half, lanes};

macro_rules! ordered {
    ($t:ty) => {
        lanes!(fast [op] |a: $t, b: $t| -> bool {
            let wanted = op.constants[0] as u32;
            ((a < b) & (wanted & 1 != 0)) | ((a == b) & (wanted & 2 != 0)) | ((a > b) & (wanted & 4 != 0))
        })
    };
}

macro_rules! partially_ordered {
    ($t:ty) => {
        lanes!(fast [op] |a: $t, b: $t| -> bool {
            // With "unordered" wanted, it is the opposite of the outcomes that are not.
            let opposite = op.constants[0] & 8 != 0;
            let wanted = op.constants[0] as u32 ^ if opposite { 7 } else { 0 };
            let found = ((a < b) & (wanted & 1 != 0)) | ((a == b) & (wanted & 2 != 0));
            (found | ((a > b) & (wanted & 4 != 0))) != opposite
        })
    };
}

const SINGLE: Versions = partially_ordered!(f32);
const DOUBLE: Versions = partially_ordered!(f64);
const SIGNED: Versions = ordered!(i32);
const UNSIGNED: Versions = ordered!(u32);
const SIGNED_64: Versions = ordered!(i64);
const UNSIGNED_64: Versions = ordered!(u64);

const CLASS_16: Action = Action::Lanes(lanes!(|a: u32, classes: u32| -> bool {
    classes & float::class(a.into(), 5, 10) != 0
}));
const CLASS_32: Action = Action::Lanes(
    lanes!(fast |a: u32, classes: u32| -> bool { classes & float::class(a.into(), 8, 23) != 0 }),
);
const CLASS_64: Action = Action::Lanes(
    lanes!(fast |a: u64, classes: u32| -> bool { classes & float::class(a, 11, 52) != 0 }),
);

/// The rows for one type, each as `v_cmp` and as `v_cmpx`.
macro_rules! vector {
    (floats $($rest:tt)*) => {
        vector!([0 f 1 lt 2 eq 3 le 4 gt 5 lg 6 ge 7 o 8 u 9 nge 10 nlg 11 ngt 12 nle 13 neq 14 nlt 15 t] $($rest)*)
    };
    (integers $($rest:tt)*) => { vector!([0 f 1 lt 2 eq 3 le 4 gt 5 ne 6 ge 7 t] $($rest)*) };
    (shorts $($rest:tt)*) => { vector!([1 lt 2 eq 3 le 4 gt 5 ne 6 ge] $($rest)*) };
    ([$($bits:literal $test:ident)*] $first:literal, $suffix:literal, $ty:ident, $versions:ident) => {
        &[$(
            row($first + $bits, concat!("v_cmp_", stringify!($test), $suffix), Mask, &[$ty, $ty], Action::Compare($versions, $bits)),
            row($first + $bits + 128, concat!("v_cmpx_", stringify!($test), $suffix), Mask, &[$ty, $ty], Action::Compare($versions, $bits))
                .with(Form::WritesExec),
        )*]
    };
}

pub(super) const VECTOR: &[&[Spec]] = &[
    vector!(floats 0, "_f16", F16, SINGLE),
    vector!(floats 16, "_f32", F32, SINGLE),
    vector!(floats 32, "_f64", F64, DOUBLE),
    vector!(shorts 48, "_i16", I16, SIGNED),
    vector!(shorts 56, "_u16", U16, UNSIGNED),
    vector!(integers 64, "_i32", B32, SIGNED),
    vector!(integers 72, "_u32", B32, UNSIGNED),
    vector!(integers 80, "_i64", I64, SIGNED_64),
    vector!(integers 88, "_u64", B64, UNSIGNED_64),
    &[
        row(125, "v_cmp_class_f16", Mask, &[RawF16, RawF16], CLASS_16),
        row(126, "v_cmp_class_f32", Mask, &[F32, B32], CLASS_32),
        row(127, "v_cmp_class_f64", Mask, &[F64, B32], CLASS_64),
        row(253, "v_cmpx_class_f16", Mask, &[RawF16, RawF16], CLASS_16).with(Form::WritesExec),
        row(254, "v_cmpx_class_f32", Mask, &[F32, B32], CLASS_32).with(Form::WritesExec),
        row(255, "v_cmpx_class_f64", Mask, &[F64, B32], CLASS_64).with(Form::WritesExec),
    ],
];

fn outcome(a: f32, b: f32) -> u64 {
    a.partial_cmp(&b).map_or(8, |order| 1 << (order as i8 + 1))
}

const SCALAR_SINGLE: Handler = |wave, op, _| {
    let [a, b] = [0, 1].map(|at| f32::from_bits(wave.scalar_source(op, at)));
    wave.set_scc(outcome(a, b) & op.constants[2] != 0);
    Flow::Next
};

const SCALAR_HALF: Handler = |wave, op, _| {
    let [a, b] = [0, 1].map(|at| half::widen(wave.scalar_source(op, at)));
    wave.set_scc(outcome(a, b) & op.constants[2] != 0);
    Flow::Next
};

macro_rules! scalar {
    ([$($bits:literal $test:ident)*] $first:literal, $suffix:literal, $ty:ident, $handler:ident) => {
        &[$(row($first + $bits, concat!("s_cmp_", stringify!($test), $suffix), Type::None, &[$ty, $ty], Action::ScalarCompare($handler, $bits)),)*]
    };
    ($($rest:tt)*) => {
        scalar!([1 lt 2 eq 3 le 4 gt 5 lg 6 ge 7 o 8 u 9 nge 10 nlg 11 ngt 12 nle 13 neq 14 nlt] $($rest)*)
    };
}

pub(super) const SCALAR: [&[Spec]; 2] = [
    scalar!(64, "_f32", F32, SCALAR_SINGLE),
    scalar!(80, "_f16", F16, SCALAR_HALF),
];
