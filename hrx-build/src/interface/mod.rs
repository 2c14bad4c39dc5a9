//! What a front end finds in a source: each `kernel`, with its `types`, and the `inquiry` that a
//! compiler is to answer. The later stages read this, and know nothing of how it was found.

pub(crate) mod contract;
pub(crate) mod inquiry;
mod kernel;
pub(crate) mod leaves;
pub(crate) mod names;
mod types;

pub(crate) use kernel::{Buffer, Geometry, Kernel, Parameter, Passing};
pub(crate) use types::{Enum, Field, Record, Scalar, StoredMember, Type};

use crate::request::number::Value;
use crate::source::Place;

#[derive(Clone, Debug, Default)]
pub(crate) struct Interface {
    pub(crate) kernels: Vec<Kernel>,
    /// For a compiler that answers no inquiry.
    pub(crate) constants: Vec<Constant>,
    pub(crate) exports: Vec<Export>,
    pub(crate) variables: Vec<Variable>,
    /// The types that the option `bind` names, as far as the source declares them.
    pub(crate) named_types: Vec<NamedType>,
}

/// A named constant, macro or condition that a signature depends on, for the compiler to assert.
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

/// A constant of the source that becomes one of Rust.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Export {
    pub(crate) name: String,
    /// `None` if only a compiler could tell, and none ran.
    pub(crate) value: Option<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct NamedType {
    /// As `bind` spells it.
    pub(crate) name: String,
    pub(crate) ty: Type,
}

/// A `__constant__` or `__device__` variable that Rust can set and read.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    /// C++ that names it from the global scope.
    pub(crate) path: String,
    pub(crate) symbol: String,
    pub(crate) ty: Type,
    pub(crate) at: Place,
}
