//! The plain model of what kernels take. `cpp` builds it; `compiler` and `bindings` read it.

pub(crate) mod names;

use std::fmt;
use std::sync::Arc;

use crate::frontend::cpp::expression::Expression;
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
    /// Only while parsing. A [`Parameter`] holds what its pointer points to.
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

    pub(crate) fn is_guarded(&self) -> bool {
        match self {
            Self::Record(record) => record.guarded,
            Self::Array(element, _) => element.is_guarded(),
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

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) offset: u64,
    /// Set where only an aligned wrapper puts the field at its offset in Rust.
    pub(crate) wrapper: Option<u64>,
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

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// False if the source gave no name.
    pub(crate) named: bool,
    pub(crate) at: Place,
    /// Of the value, or of a buffer's elements.
    pub(crate) ty: Type,
    pub(crate) buffer: Option<Buffer>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Buffer {
    pub(crate) constant: bool,
    pub(crate) write_only: bool,
    pub(crate) optional: bool,
    /// `__restrict__` or `loom::noalias`.
    pub(crate) unaliased: bool,
    pub(crate) len: Option<Expression>,
    pub(crate) align: Option<u32>,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, ty, .. } = self;
        let Some(buffer) = &self.buffer else {
            return write!(f, "{name}: {ty}");
        };
        let slice = format!("&{}[{ty}]", if buffer.constant { "" } else { "mut " });
        if buffer.optional {
            write!(f, "{name}: Option<{slice}>")
        } else {
            write!(f, "{name}: {slice}")
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Geometry {
    pub(crate) workgroup: Option<[u32; 3]>,
    pub(crate) groups: Option<[u32; 3]>,
    pub(crate) workgroup_range: Option<[[u32; 2]; 3]>,
    pub(crate) groups_range: Option<[[u32; 2]; 3]>,
    pub(crate) items: Vec<Expression>,
    /// From `__launch_bounds__`.
    pub(crate) most_items: Option<u32>,
    /// From `amdgpu_waves_per_eu`.
    pub(crate) waves: Vec<u32>,
}

impl Geometry {
    /// Whether a launch needs no grid.
    pub(crate) fn is_fixed(&self) -> bool {
        self.workgroup.is_some() && (self.groups.is_some() || !self.items.is_empty())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    /// The function's name, or the one that `instance` gave.
    pub(crate) name: String,
    /// Its name in the code object.
    pub(crate) symbol: String,
    /// The template that it is an instance of.
    pub(crate) template: Option<String>,
    /// C++ that names it from the global scope.
    pub(crate) callee: String,
    /// Its parameters in C++, where other functions may have its name.
    pub(crate) overload: Option<String>,
    pub(crate) at: Place,
    pub(crate) comment: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) geometry: Geometry,
    pub(crate) requires: Vec<Expression>,
}

impl Kernel {
    /// All that a caller depends on, for comparing two builds of one kernel.
    pub(crate) fn shape(&self) -> String {
        let parameters = self
            .parameters
            .iter()
            .map(|it| format!("{} {} {:?};", it.name, it.ty.shape(), it.buffer));
        format!(
            "{} {} {:?} {:?}",
            self.symbol,
            String::from_iter(parameters),
            self.geometry,
            self.requires
        )
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "fn {}({})",
            self.name,
            Vec::from_iter(self.parameters.iter().map(Parameter::to_string)).join(", ")
        )
    }
}

/// A named constant, macro or condition that a signature depends on, for the compiler to confirm.
#[derive(Clone, Debug)]
pub(crate) struct Constant {
    /// C++ that gives its value in the global scope.
    pub(crate) path: String,
    /// What a message calls it.
    pub(crate) label: String,
    pub(crate) value: i128,
    pub(crate) at: Place,
}

impl Constant {
    /// The `path` of Loom's subgroup size. Only clang's headers have it.
    pub(crate) const WAVE_SIZE: &str = "::__hrx::wave_size";
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Interface {
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) constants: Vec<Constant>,
}
