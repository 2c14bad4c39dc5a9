//! What atomic operations compute.

use crate::machine::float::{double, single};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    Swap,
    CompareSwap,
    CompareSwapFloat,
    Add,
    AddFloat,
    Subtract,
    SubtractToZero,
    ReverseSubtract,
    Increment,
    Decrement,
    Wrap,
    MinSigned,
    MinUnsigned,
    MinFloat,
    MaxSigned,
    MaxUnsigned,
    MaxFloat,
    And,
    Or,
    Xor,
    MaskOr,
}

impl Atomic {
    /// The value that replaces `old`. Narrow values are zero-extended.
    pub(super) fn apply(self, old: u64, data: u64, second: u64, wide: bool) -> u64 {
        let signed = |bits: u64| {
            if wide {
                bits as i64
            } else {
                (bits as i32).into()
            }
        };
        let float = |bits: u64| {
            if wide {
                f64::from_bits(bits)
            } else {
                f32::from_bits(bits as u32).into()
            }
        };
        let arithmetic = |narrow: fn(f32, f32) -> f32, double: fn(f64, f64) -> f64| match wide {
            true => double(f64::from_bits(old), f64::from_bits(data)).to_bits(),
            false => narrow(f32::from_bits(old as u32), f32::from_bits(data as u32))
                .to_bits()
                .into(),
        };
        let data_if = |condition: bool| if condition { data } else { old };
        match self {
            Self::Swap => data,
            Self::CompareSwap => data_if(old == second),
            Self::CompareSwapFloat => data_if(float(old) == float(second)),
            Self::Add => old.wrapping_add(data),
            Self::AddFloat => arithmetic(|a, b| a + b, |a, b| a + b),
            Self::Subtract => old.wrapping_sub(data),
            Self::SubtractToZero => old.saturating_sub(data),
            Self::ReverseSubtract => data.wrapping_sub(old),
            Self::Increment if old >= data => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > data => data,
            Self::Decrement => old - 1,
            Self::Wrap => old.checked_sub(data).unwrap_or(old.wrapping_add(second)),
            Self::MinSigned => data_if(signed(data) < signed(old)),
            Self::MinUnsigned => old.min(data),
            Self::MinFloat => arithmetic(single::min, double::min),
            Self::MaxSigned => data_if(signed(data) > signed(old)),
            Self::MaxUnsigned => old.max(data),
            Self::MaxFloat => arithmetic(single::max, double::max),
            Self::And => old & data,
            Self::Or => old | data,
            Self::Xor => old ^ data,
            Self::MaskOr => old & !data | second,
        }
    }
}
