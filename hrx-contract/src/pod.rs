//! `bytemuck::Pod` for generated types and for the `Align` wrappers.

/// Does nothing, as the feature `bytemuck` is off.
#[cfg(not(feature = "bytemuck"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($type:ty $(, $field:ty)* $(,)?) => {};
}

/// Makes an [`Element`](crate::element::Element) `Pod`, if it has no padding and the types of all its fields are `Pod`.
/// Otherwise it does nothing.
#[cfg(feature = "bytemuck")]
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    (@impl $trait:ident, $type:ty $(, $field:ty)*) => {
        // SAFETY: a plain element has no padding, and any bytes are a valid one.
        // With `for<'a>`, a bound that is false leaves the impl out, and is no error.
        unsafe impl $crate::pod::bytemuck::$trait for $type
        where
            for<'a> $crate::pod::Condition<{ <$type as $crate::element::Element>::PLAIN }>: $crate::pod::Holds,
            $(for<'a> $field: $crate::pod::bytemuck::Pod,)*
        {
        }
    };
    ($type:ty $(, $field:ty)* $(,)?) => {
        $crate::__pod!(@impl Zeroable, $type $(, $field)*);
        $crate::__pod!(@impl Pod, $type $(, $field)*);
    };
}

#[cfg(feature = "bytemuck")]
pub use with_feature::{Condition, Holds, bytemuck};

#[cfg(feature = "bytemuck")]
mod with_feature {
    pub use bytemuck;
    use bytemuck::{Pod, Zeroable};

    use crate::element::{Align2, Align4, Align8, Align16, Align32, Align64, Align128, Align256};

    /// A `bool` as a type.
    pub struct Condition<const HOLDS: bool>;

    /// Only the true [`Condition`] has it.
    pub trait Holds {}

    impl Holds for Condition<true> {}

    /// A number whose size is a multiple of `BYTES`.
    pub trait Fills<const BYTES: usize>: Pod {}

    macro_rules! fills {
        ($($number:ty: $($bytes:literal)*;)*) => {$($(impl Fills<$bytes> for $number {})*)*};
    }

    fills! {
        i8: 1; u8: 1;
        i16: 1 2; u16: 1 2;
        i32: 1 2 4; u32: 1 2 4; f32: 1 2 4;
        i64: 1 2 4 8; u64: 1 2 4 8; f64: 1 2 4 8;
        i128: 1 2 4 8 16; u128: 1 2 4 8 16;
    }
    #[cfg(feature = "half")]
    fills! { half::f16: 1 2; half::bf16: 1 2; }

    /// Rust cannot ask for the size of any `T` in a bound, so this covers what C++ vectors are: a power of two of numbers.
    macro_rules! aligned {
        ($($wrapper:ident $align:literal)*) => {$(
            // SAFETY: it holds only the `T`.
            unsafe impl<T: Zeroable> Zeroable for $wrapper<T> {}
            aligned!(@arrays $wrapper $align: 1 2 4 8 16 32 64 128 256);
        )*};
        (@arrays $wrapper:ident $align:literal: $($len:literal)*) => {$(
            // SAFETY: the array's size is a multiple of the alignment, so there is no padding.
            unsafe impl<T: Fills<{ usize::div_ceil($align, $len) }>> Pod for $wrapper<[T; $len]> {}
        )*};
    }

    aligned!(Align2 2 Align4 4 Align8 8 Align16 16 Align32 32 Align64 64 Align128 128 Align256 256);
}
