//! The types whose values can cross to a device and back.

use std::ops::{Deref, DerefMut};

#[cfg(feature = "half")]
use half::{bf16, f16};

/// A type that a kernel can take by value or behind a pointer.
///
/// Integers, floats, `bool`, arrays of elements and all generated types have it. For a struct of your
/// own, write `#[derive(hrx::Element)]`.
///
/// # Safety
/// `PLAIN` must be true only if the type has no padding and any bytes are a valid value. `repair` must
/// turn any bytes into a valid value.
pub unsafe trait Element: Copy + Send + Sync + 'static {
    /// The name of the scalar or struct that the type is made of: `"f32"` for `f32` and for `[f32; 4]`.
    const NAME: &'static str;

    /// Whether values can be copied to and from a device as they are.
    const PLAIN: bool;

    /// Whether `repair` can change anything.
    #[doc(hidden)]
    const HOLDS_BOOL: bool = !Self::PLAIN;

    /// The name of the one scalar type that all of the value is made of, or `MIXED`. Empty if unknown.
    #[doc(hidden)]
    const SCALAR: &'static str = "";

    /// Writes the value to `bytes`, which has the type's size, leaving padding untouched.
    fn store(&self, bytes: &mut [u8]);

    /// Makes `bytes`, which a kernel may have written, a valid value: a nonzero `bool` becomes 1.
    fn repair(bytes: &mut [u8]);
}

/// The `SCALAR` of a type that holds scalars of several types.
const MIXED: &str = "mixed";

/// The `SCALAR` of a struct, given those of its fields.
pub const fn common_scalar(mut fields: &[&'static str]) -> &'static str {
    let mut common = "";
    while let [field, rest @ ..] = fields {
        if common.is_empty() {
            common = field;
        } else if !field.is_empty() && !field.as_bytes().eq_ignore_ascii_case(common.as_bytes()) {
            return MIXED;
        }
        fields = rest;
    }
    common
}

/// Whether `T` is made of the scalar `S` alone, as far as is known.
pub const fn is_made_of<T: Element, S: Element>() -> bool {
    !common_scalar(&[T::SCALAR, S::SCALAR])
        .as_bytes()
        .eq_ignore_ascii_case(MIXED.as_bytes())
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        // SAFETY: a number has no padding and no invalid bit pattern.
        unsafe impl Element for $number {
            const NAME: &'static str = stringify!($number);
            const SCALAR: &'static str = Self::NAME;
            const PLAIN: bool = true;

            #[inline]
            fn store(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_ne_bytes());
            }

            fn repair(_: &mut [u8]) {}
        }
    )*};
}

numbers!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64);
#[cfg(feature = "half")]
numbers!(f16 bf16);

// SAFETY: `repair` leaves 0 or 1.
unsafe impl Element for bool {
    const NAME: &'static str = "bool";
    const SCALAR: &'static str = Self::NAME;
    const PLAIN: bool = false;

    #[inline]
    fn store(&self, bytes: &mut [u8]) {
        bytes[0] = u8::from(*self);
    }

    fn repair(bytes: &mut [u8]) {
        bytes[0] = u8::from(bytes[0] != 0);
    }
}

// SAFETY: an array is its elements, with nothing between them.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const NAME: &'static str = T::NAME;
    const SCALAR: &'static str = T::SCALAR;
    const PLAIN: bool = T::PLAIN;
    const HOLDS_BOOL: bool = T::HOLDS_BOOL;

    fn store(&self, bytes: &mut [u8]) {
        store_all(self, bytes);
    }

    fn repair(bytes: &mut [u8]) {
        repair_all::<T>(bytes);
    }
}

/// Stores each of `values` in its part of `bytes`.
pub fn store_all<T: Element>(values: &[T], bytes: &mut [u8]) {
    for (value, bytes) in values
        .iter()
        .zip(bytes.chunks_exact_mut(size_of::<T>().max(1)))
    {
        value.store(bytes);
    }
}

/// Makes each element in `bytes` a valid value.
pub fn repair_all<T: Element>(bytes: &mut [u8]) {
    if !T::PLAIN {
        bytes
            .chunks_exact_mut(size_of::<T>().max(1))
            .for_each(T::repair);
    }
}

macro_rules! aligned {
    ($($name:ident $bytes:literal)*) => {$(
        #[doc = concat!("A `T` aligned to ", $bytes, " bytes, for C++ vectors and `alignas` members.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(C, align($bytes))]
        pub struct $name<T>(pub T);

        // SAFETY: the value lies at offset 0, and what follows it is padding.
        unsafe impl<T: Element> Element for $name<T> {
            const NAME: &'static str = T::NAME;
            const SCALAR: &'static str = T::SCALAR;
            const PLAIN: bool = T::PLAIN && size_of::<T>() == size_of::<Self>();
            const HOLDS_BOOL: bool = T::HOLDS_BOOL;

            fn store(&self, bytes: &mut [u8]) {
                self.0.store(&mut bytes[..size_of::<T>()]);
            }

            fn repair(bytes: &mut [u8]) {
                T::repair(&mut bytes[..size_of::<T>()]);
            }
        }

        impl<T> From<T> for $name<T> {
            fn from(value: T) -> Self {
                Self(value)
            }
        }

        impl<T> Deref for $name<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T> DerefMut for $name<T> {
            fn deref_mut(&mut self) -> &mut T {
                &mut self.0
            }
        }
    )*};
}

aligned!(Align2 2 Align4 4 Align8 8 Align16 16 Align32 32 Align64 64 Align128 128 Align256 256);

/// Implements [`Element`] for a struct, given all of its fields. It takes no other list:
///
/// ```compile_fail
/// #[derive(Clone, Copy)]
/// pub struct Flagged { pub value: u8, pub flag: bool }
/// hrx_contract::__element!(Flagged, "Flagged", value: u8);
/// ```
///
/// ```compile_fail
/// #[derive(Clone, Copy)]
/// pub struct Borrowed { pub value: &'static u64 }
/// hrx_contract::__element!(Borrowed, "Borrowed", value: u64);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __element {
    ($type:ty, $name:expr, $($field:tt: $of:ty),*) => {
        // SAFETY: a struct is valid when each of its fields is, and `store` compiles only if these are they.
        unsafe impl $crate::element::Element for $type {
            const NAME: &'static str = $name;
            const SCALAR: &'static str =
                $crate::element::common_scalar(&[$(<$of as $crate::element::Element>::SCALAR),*]);
            const PLAIN: bool = ::core::mem::size_of::<Self>() == 0 $(+ ::core::mem::size_of::<$of>())*
                $(&& <$of as $crate::element::Element>::PLAIN)*;
            const HOLDS_BOOL: bool = false $(|| <$of as $crate::element::Element>::HOLDS_BOOL)*;

            fn store(&self, __bytes: &mut [u8]) {
                // The list has every field, and with its own type, whatever a later macro did to the struct.
                let Self { $($field: _),* } = self;
                $(<$of as $crate::element::Element>::store(
                    &::core::convert::identity::<$of>(self.$field),
                    &mut __bytes[::core::mem::offset_of!(Self, $field)..][..::core::mem::size_of::<$of>()],
                );)*
            }

            fn repair(__bytes: &mut [u8]) {
                $(<$of as $crate::element::Element>::repair(
                    &mut __bytes[::core::mem::offset_of!(Self, $field)..][..::core::mem::size_of::<$of>()],
                );)*
            }
        }
    };
}
