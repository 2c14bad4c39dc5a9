//! The types that a kernel's parameters can have.

use std::fmt;
use std::sync::Arc;

use hrx_contract::IntegerType;

use crate::source::{Place, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    Integer { bytes: u8, signed: bool },
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    /// `None` for a floating-point type.
    pub(crate) fn integer(self) -> Option<IntegerType> {
        match self {
            Self::Bool => Some(IntegerType::BOOL),
            Self::Integer { bytes, signed } => Some(IntegerType::new(8 * u32::from(bytes), signed)),
            _ => None,
        }
    }

    pub(crate) fn of_integer(ty: IntegerType) -> Self {
        match ty {
            IntegerType::BOOL => Self::Bool,
            _ => Self::Integer {
                bytes: ty.size() as u8,
                signed: ty.signed,
            },
        }
    }

    pub(crate) fn size(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Integer { bytes, .. } => bytes.into(),
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

/// Its name in Rust and in contracts.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Integer { signed, .. } => {
                write!(f, "{}{}", if *signed { 'i' } else { 'u' }, 8 * self.size())
            }
            Self::Bf16 => f.write_str("bf16"),
            _ => write!(f, "f{}", 8 * self.size()),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Void,
    Scalar(Scalar),
    /// Three elements may have the size of four.
    Vector {
        element: Scalar,
        count: u64,
        align: u64,
    },
    /// A byte whose meaning Rust has no type for, such as an 8-bit float.
    Byte,
    Array(Box<Type>, u64),
    Record(Arc<Record>),
    Enum(Arc<Enum>),
    /// A [`Parameter`] holds what its own pointer points to.
    Pointer {
        to: Box<Type>,
        constant: bool,
    },
    /// It cannot cross to Rust, or could not be read. That is an error only if a kernel takes it.
    Invalid(Problem),
}

impl Type {
    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Void | Self::Byte | Self::Invalid(_) => 1,
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector {
                element,
                count,
                align,
            } => (element.size() * count).next_multiple_of(*align),
            Self::Array(element, count) => element.size() * count,
            Self::Record(record) => record.size,
            Self::Enum(enumeration) => enumeration.underlying.size(),
            Self::Pointer { .. } => 8,
        }
    }

    pub(crate) fn align(&self) -> u64 {
        match self {
            Self::Vector { align, .. } => *align,
            Self::Array(element, _) => element.align(),
            Self::Record(record) => record.align,
            _ => self.size(),
        }
    }

    /// The type as which a contract reads this one, if that is an integer, a `bool` or an enum.
    pub(crate) fn integer(&self) -> Option<IntegerType> {
        match self {
            Self::Scalar(scalar) => scalar.integer(),
            Self::Enum(enumeration) => enumeration.underlying.integer(),
            _ => None,
        }
    }

    /// The offset and type of the field `name`, which for a vector is `x`, `y`, `z` or `w`.
    pub(crate) fn field(&self, name: &str) -> Option<(u64, Self)> {
        match self {
            Self::Record(record) => {
                let field = record.fields.iter().find(|field| field.name == name)?;
                Some((field.offset, field.ty.clone()))
            }
            Self::Vector { .. } => {
                let index = ["x", "y", "z", "w"].iter().position(|axis| *axis == name)?;
                self.element(index as u64)
            }
            _ => None,
        }
    }

    /// The offset and type of an array's or a vector's element.
    pub(crate) fn element(&self, index: u64) -> Option<(u64, Self)> {
        let (element, count) = match self {
            Self::Array(element, count) => (Self::clone(element), *count),
            Self::Vector { element, count, .. } => (Self::Scalar(*element), *count),
            _ => return None,
        };
        (index < count).then(|| (index * element.size(), element))
    }

    /// Gives a struct or enum with no name that of its alias or field.
    pub(crate) fn named(self, name: &str) -> Self {
        match self {
            Self::Array(element, count) => Self::Array(Box::new(element.named(name)), count),
            Self::Record(_) | Self::Enum(_) if self.to_string().is_empty() => self.renamed(name),
            other => other,
        }
    }

    /// Gives a struct or enum another name.
    pub(crate) fn renamed(mut self, name: &str) -> Self {
        match &mut self {
            Self::Record(record) => Arc::make_mut(record).name = name.into(),
            Self::Enum(enumeration) => Arc::make_mut(enumeration).name = name.into(),
            _ => {}
        }
        self
    }

    /// Whether its Rust is made of borrows, and so is no plain data.
    pub(crate) fn holds_pointer(&self) -> bool {
        match self {
            Self::Pointer { .. } => true,
            Self::Record(record) => record.holds_pointer,
            Self::Array(element, _) => element.holds_pointer(),
            _ => false,
        }
    }

    /// Whether it may have members that are not public.
    pub(crate) fn is_guarded(&self) -> bool {
        match self {
            Self::Record(record) => record.guarded,
            Self::Array(element, _) | Self::Pointer { to: element, .. } => element.is_guarded(),
            _ => false,
        }
    }

    /// Equal for two types just if Rust can use one definition for both.
    pub(crate) fn shape(&self) -> String {
        match self {
            Self::Record(record) => format!("{self}#{:x}", record.fingerprint),
            Self::Enum(enumeration) => {
                format!("{self}:{}{:?}", enumeration.underlying, enumeration.values)
            }
            Self::Array(element, count) => format!("[{}; {count}]", element.shape()),
            Self::Pointer { to, constant } => format!("*{constant} {}", to.shape()),
            _ => format!("{self}/{}", self.align()),
        }
    }
}

/// As a Rust programmer would write it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void | Self::Byte => f.write_str("u8"),
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector { element, count, .. } => write!(f, "[{element}; {count}]"),
            Self::Array(element, count) => write!(f, "[{element}; {count}]"),
            Self::Record(record) => f.write_str(&record.name),
            Self::Enum(enumeration) => f.write_str(&enumeration.name),
            Self::Pointer { to, .. } => write!(f, "*{to}"),
            Self::Invalid(_) => f.write_str("_"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// Unqualified. A template's arguments are part of it: `PairF32`.
    pub(crate) name: String,
    /// The namespaces and structs around it: `::a::B`.
    pub(crate) owner: String,
    pub(crate) at: Place,
    pub(crate) fields: Vec<Field>,
    /// Whether some fields are those of a base, or of an anonymous member.
    pub(crate) flattened: bool,
    /// Whether it, or a struct within it, may have members that are not public.
    pub(crate) guarded: bool,
    pub(crate) holds_pointer: bool,
    pub(crate) size: u64,
    pub(crate) align: u64,
    /// The limit on its fields' alignment.
    pub(crate) packed: Option<u64>,
    /// A hash of the whole layout, to any depth.
    pub(crate) fingerprint: u64,
    /// How many records deep it goes.
    pub(crate) depth: usize,
    /// The parser's table of its members.
    pub(crate) scope: usize,
}

impl Record {
    /// One with no field yet.
    pub(crate) fn new(name: &str, owner: String, at: Place, scope: usize) -> Self {
        Self {
            name: name.into(),
            owner,
            at,
            fields: Vec::new(),
            flattened: false,
            guarded: false,
            holds_pointer: false,
            size: 0,
            align: 1,
            packed: None,
            fingerprint: 0,
            depth: 1,
            scope,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) offset: u64,
    /// Set where only an aligned wrapper puts the field at its offset in Rust.
    pub(crate) wrapper: Option<u64>,
    /// Whether its pointers may be null.
    pub(crate) optional: bool,
    /// If there are any, the field is only the bytes of these, and C++ has no name for it.
    pub(crate) stored: Vec<StoredMember>,
}

impl Field {
    /// The name of the one byte of an empty struct.
    pub(crate) const PADDING: &str = "_padding";
}

/// A member that no Rust field can be: a bit-field, one of a union's, or one that Rust cannot place. Methods
/// reach it.
#[derive(Clone, Debug)]
pub(crate) struct StoredMember {
    pub(crate) name: String,
    pub(crate) ty: Type,
    /// From the start of the field.
    pub(crate) first_bit: u64,
    /// `None` unless it is a bit-field.
    pub(crate) width: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Enum {
    pub(crate) name: String,
    /// As a record's.
    pub(crate) owner: String,
    pub(crate) at: Place,
    pub(crate) underlying: Scalar,
    pub(crate) values: Vec<(String, i128)>,
    pub(crate) scope: usize,
}
