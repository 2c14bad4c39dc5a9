//! The integer types of Rust and C++.

use std::fmt;

/// An integer type, or `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerType {
    /// 1 for `bool`, and otherwise 8, 16, 32, 64 or 128.
    pub bits: u32,
    /// Whether it has negative values.
    pub signed: bool,
}

#[allow(missing_docs, reason = "each is the Rust type of its name")]
impl IntegerType {
    pub const BOOL: Self = Self::new(1, false);
    pub const I32: Self = Self::new(32, true);
    pub const U32: Self = Self::new(32, false);
    pub const I64: Self = Self::new(64, true);
    pub const U64: Self = Self::new(64, false);
    pub const I128: Self = Self::new(128, true);
}

impl IntegerType {
    /// The type of this width and sign.
    pub const fn new(bits: u32, signed: bool) -> Self {
        Self { bits, signed }
    }

    /// The type with this Rust name, such as `u32`.
    pub fn from_name(name: &str) -> Option<Self> {
        if name == "bool" {
            return Some(Self::BOOL);
        }
        let (sign, width) = name.split_at_checked(1)?;
        let bits = match width {
            "8" => 8,
            "16" => 16,
            "32" => 32,
            "64" => 64,
            "128" => 128,
            _ => return None,
        };
        matches!(sign, "i" | "u").then_some(Self::new(bits, sign == "i"))
    }

    /// The bytes that a value takes.
    pub fn size(self) -> u32 {
        self.bits.div_ceil(8)
    }

    /// The least value.
    pub fn min(self) -> i128 {
        if self.signed { -self.max() - 1 } else { 0 }
    }

    /// The greatest value. Contracts are worked out in `i128`, so `u128` stops where that does.
    pub fn max(self) -> i128 {
        let magnitude_bits = self.bits - u32::from(self.signed);
        i128::MAX >> 127u32.saturating_sub(magnitude_bits)
    }

    /// Whether `value` is one of the type's.
    pub fn holds(self, value: i128) -> bool {
        (self.min()..=self.max()).contains(&value)
    }

    /// `value` as a cast to this type leaves it. `None` for a `u128` that `i128` cannot hold.
    #[inline]
    pub fn wrap(self, value: i128) -> Option<i128> {
        let unused = 128 - self.bits;
        if self == Self::BOOL {
            Some((value != 0).into())
        } else if self.signed {
            Some(value << unused >> unused)
        } else {
            i128::try_from(value.cast_unsigned() << unused >> unused).ok()
        }
    }

    /// The type in which C++ does this one's arithmetic.
    pub fn promoted(self) -> Self {
        if self.bits < 32 { Self::I32 } else { self }
    }

    /// The type to which C++ converts both operands.
    pub fn common(self, other: Self) -> Self {
        let first = self.promoted();
        let second = other.promoted();
        match first.bits.cmp(&second.bits) {
            std::cmp::Ordering::Greater => first,
            std::cmp::Ordering::Less => second,
            std::cmp::Ordering::Equal => Self::new(first.bits, first.signed && second.signed),
        }
    }
}

/// Its name in Rust.
impl fmt::Display for IntegerType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BOOL => f.write_str("bool"),
            Self { bits, signed: true } => write!(f, "i{bits}"),
            Self {
                bits,
                signed: false,
            } => write!(f, "u{bits}"),
        }
    }
}
