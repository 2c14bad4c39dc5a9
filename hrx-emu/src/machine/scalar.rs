//! Scalar operands.

use super::half::{self, Half};
use super::{Flow, Group, Op, Wave};
use super::{M0, VCC};

/// A type that scalar handlers read and write.
pub(crate) trait Scalar: Sized {
    const WIDE: bool;
    fn from_bits(bits: u64) -> Self;
    fn to_bits(self) -> u64;

    #[inline(always)]
    fn read(wave: &Wave, slot: u16) -> Self {
        Self::from_bits(if Self::WIDE {
            wave.pair(slot as u8)
        } else {
            wave.scalars[slot as u8 as usize] as u64
        })
    }

    #[inline(always)]
    fn source(wave: &Wave, op: &Op, position: usize) -> Self {
        Self::from_bits(match Self::WIDE {
            true => wave.pair(op.sources[position] as u8) | op.constants[position],
            false => wave.scalar_source(op, position) as u64,
        })
    }

    #[inline(always)]
    fn write(self, wave: &mut Wave, slot: u16) {
        let bits = self.to_bits();
        wave.scalars[slot as u8 as usize] = bits as u32;
        if Self::WIDE {
            wave.scalars[(slot as u8).wrapping_add(1) as usize] = (bits >> 32) as u32;
        }
    }
}

macro_rules! scalars {
    ($($t:ty: |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Scalar for $t {
            const WIDE: bool = size_of::<$t>() == 8;

            #[inline(always)]
            fn from_bits($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_bits(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

scalars! {
    u32: |bits| bits as u32, |value| value as u64;
    i32: |bits| bits as i32, |value| value as u64;
    u64: |bits| bits, |value| value;
    i64: |bits| bits as i64, |value| value as u64;
    f32: |bits| f32::from_bits(bits as u32), |value| f32::to_bits(value) as u64;
    Half: |bits| Half(half::widen(bits as u32)), |value| half::narrow(value.0) as u64;
}

/// `slot` plus M0, if that is a general register.
fn relative(wave: &Wave, slot: u16) -> Option<u16> {
    let number = wave.scalars[usize::from(M0)].checked_add(slot.into())?;
    (number < VCC.into()).then_some(number as u16)
}

pub(crate) fn read_relative<T: Scalar>(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    T::read(wave, relative(wave, op.sources[0]).unwrap_or(0)).write(wave, op.result);
    Flow::Next
}

pub(crate) fn write_relative<T: Scalar>(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    if let Some(slot) = relative(wave, op.result) {
        T::source(wave, op, 0).write(wave, slot);
    }
    Flow::Next
}

pub(crate) fn copy<T: Scalar>(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    T::source(wave, op, 0).write(wave, op.result);
    Flow::Next
}
