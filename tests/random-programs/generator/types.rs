//! The types that programs compute with, under their names in `arithmetic.h`.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

use Type::*;

pub(super) const U32: Type = Unsigned(32);
pub(super) const U64: Type = Unsigned(64);

pub(super) const ALL: [Type; 11] = [
    Signed(8),
    Unsigned(8),
    Signed(16),
    Unsigned(16),
    Signed(32),
    U32,
    Signed(64),
    U64,
    Float(16),
    Float(32),
    Float(64),
];

impl Type {
    pub(super) fn bits(self) -> u32 {
        let (Signed(bits) | Unsigned(bits) | Float(bits)) = self;
        bits
    }

    /// The type in which its arithmetic wraps, with no promotion to `int`.
    pub(super) fn wrapping(self) -> Self {
        Unsigned(self.bits().max(32))
    }

    /// `value`, which is of this type, as a `u64` that is the same on every target.
    pub(super) fn observe(self, value: &str) -> String {
        match self {
            Float(bits) => format!("u64(bits_of<u{bits}>({value}))"),
            _ => format!("u64({value})"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Signed(bits) => write!(f, "i{bits}"),
            Unsigned(bits) => write!(f, "u{bits}"),
            Float(bits) => write!(f, "f{bits}"),
        }
    }
}
