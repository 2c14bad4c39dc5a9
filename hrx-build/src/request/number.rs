//! A constant that crosses between Rust and C++.

use std::fmt;
use std::str::FromStr;

use hrx_contract::IntegerType;

/// The value of a constant, for [`Build::constant`](crate::Build::constant). Any integer, `f32`, `f64`
/// or `bool` converts to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub(crate) Value);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Integer(i128, IntegerType),
    F32(f32),
    F64(f64),
}

/// By type and bits, so that a NaN equals itself.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Integer(a, a_type), Self::Integer(b, b_type)) => a == b && a_type == b_type,
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits(),
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

/// Its type, then its value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value, ty) => write!(f, "{ty} {value}"),
            Self::F32(value) => write!(f, "f32 {value:?}"),
            Self::F64(value) => write!(f, "f64 {value:?}"),
        }
    }
}

impl FromStr for Value {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text.split_once(' ').ok_or(())? {
            ("f32", value) => value.parse().map(Self::F32).map_err(drop),
            ("f64", value) => value.parse().map(Self::F64).map_err(drop),
            (ty, value) => Ok(Self::Integer(
                value.parse().map_err(drop)?,
                IntegerType::from_name(ty).ok_or(())?,
            )),
        }
    }
}

macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl From<$integer> for Number {
            fn from(value: $integer) -> Self {
                Self(Value::Integer(value.into(), IntegerType::new($integer::BITS, $integer::MIN != 0)))
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 u8 u16 u32 u64);

/// As a `size_t`, which has 64 bits in every kernel.
impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Self::from(value as u64)
    }
}

/// As a `ptrdiff_t`, which has 64 bits in every kernel.
impl From<isize> for Number {
    fn from(value: isize) -> Self {
        Self::from(value as i64)
    }
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self(Value::Integer(value.into(), IntegerType::BOOL))
    }
}

impl From<f32> for Number {
    fn from(value: f32) -> Self {
        Self(Value::F32(value))
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self(Value::F64(value))
    }
}

/// `value`, as a number of a type that is known only at run time.
pub fn integer_number(value: i128, ty: IntegerType) -> Number {
    Number(Value::Integer(value, ty))
}

/// The C++ type of this width and sign.
pub fn cpp_integer(ty: IntegerType) -> String {
    let name = match ty.bits {
        1 => return "bool".into(),
        8 => "char",
        16 => "short",
        32 => "int",
        64 => "long",
        _ => "__int128",
    };
    format!("{} {name}", if ty.signed { "signed" } else { "unsigned" })
}

/// A C++ literal of 64 bits. The least value has none of its own.
pub(crate) fn cpp_literal(value: i128) -> String {
    if value < 0 {
        format!("(-{}LL - 1)", -(value + 1))
    } else {
        format!("{value}ULL")
    }
}

impl Value {
    /// The C++ that declares `name` with this type and value.
    pub(crate) fn cpp_declaration(self, name: &str) -> String {
        let (ty, value) = match self {
            Self::Integer(value, ty) => (cpp_integer(ty), cpp_literal(value)),
            Self::F32(value) => ("float".into(), cpp_float(value.into())),
            Self::F64(value) => ("double".into(), cpp_float(value)),
        };
        format!("constexpr {ty} {name} = {value};")
    }
}

/// Rust prints the digits that give the same `double` again, and an `f32` is one exactly.
fn cpp_float(value: f64) -> String {
    match value {
        f64::INFINITY => "__builtin_inf()".into(),
        f64::NEG_INFINITY => "-__builtin_inf()".into(),
        _ if value.is_nan() => "__builtin_nan(\"\")".into(),
        _ => format!("{value:e}"),
    }
}
