//! What generated bindings would otherwise each have to repeat.

use std::fmt;
use std::mem::MaybeUninit;

use crate::{Element, Error, Layout};

/// For a glob import, which an import of the user's hides.
pub mod halves {
    pub use half::{bf16, f16};
}

/// `text`, which has `N` bytes.
pub const fn bytes<const N: usize>(text: &'static str) -> &'static [u8; N] {
    text.as_bytes()
        .first_chunk()
        .expect("the build counted the bytes")
}

/// The layout of a table's entry, whose Rust type has another.
pub fn layout(name: &'static str, size: u32, align: u32) -> Layout {
    hrx_contract::parameter::layout(name.into(), size, align)
}

/// The value whose bytes are all zero. `Default` stops at arrays of 32.
pub fn zeroed<T: Element>() -> T {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: every byte is written first, padding too, and `repair` makes any bytes a valid value.
    unsafe {
        value.as_mut_ptr().write_bytes(0, 1);
        T::repair(std::slice::from_raw_parts_mut(
            value.as_mut_ptr().cast(),
            size_of::<T>(),
        ));
        value.assume_init()
    }
}

/// Prints a C++ enum's value by its name, if it has one.
pub fn write_enum<T: fmt::Debug + PartialEq>(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    value: T,
    names: &[(T, &str)],
) -> fmt::Result {
    match names.iter().find(|named| named.0 == value) {
        Some((_, case)) => f.write_str(case),
        None => f.debug_tuple(name).field(&value).finish(),
    }
}

/// [`Error::NoBuild`], which no other crate can write.
pub fn no_build(kernel: &str, values: String, reason: String) -> Error {
    Error::NoBuild {
        kernel: kernel.into(),
        values,
        reason,
    }
}

/// Likewise for [`Error::Unsupported`].
pub fn unsupported(reason: String) -> Error {
    Error::Unsupported { reason }
}
