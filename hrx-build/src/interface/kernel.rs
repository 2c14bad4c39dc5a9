//! A kernel's signature and contract, before a compiler has placed its arguments.

use std::fmt;

use hrx_contract::expression::Expression;

use super::types::Type;
use crate::source::Place;

#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    /// The function's name, or the one that `instance` gave.
    pub(crate) name: String,
    /// Its name in the code object.
    pub(crate) symbol: String,
    /// The template that it is an instance of.
    pub(crate) template: Option<String>,
    /// C++ that names it from the global scope, or its symbol in IR.
    pub(crate) callee: String,
    /// Its parameters in C++, where other functions may have its name.
    pub(crate) overload: Option<String>,
    pub(crate) at: Place,
    pub(crate) comment: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) geometry: Geometry,
    pub(crate) requires: Vec<Expression>,
    /// Whether it uses an `extern __shared__` array.
    pub(crate) uses_dynamic_memory: bool,
    /// The size of a wave, if its contract was read with one that the object must confirm.
    pub(crate) wave_size: Option<u32>,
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
    pub(crate) passing: Passing,
}

/// How a parameter reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    AsItIs,
    /// An integer that the compiler may take as four bytes or as eight. Four must hold all its values.
    Resized {
        fits_a_word: bool,
    },
    /// It only decides the grid.
    Withheld,
    /// The grid in device memory, which the option `indirect` adds. The source does not see it.
    IndirectGrid,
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

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Geometry {
    pub(crate) workgroup: Option<[u32; 3]>,
    /// A constant workgroup count.
    pub(crate) groups: Option<[u32; 3]>,
    /// One that depends on the arguments, for up to three axes.
    pub(crate) group_counts: Vec<Expression>,
    pub(crate) workgroup_range: Option<[[u32; 2]; 3]>,
    pub(crate) groups_range: Option<[[u32; 2]; 3]>,
    pub(crate) items: Vec<Expression>,
    /// The kernel strides over its items, so any count of workgroups does.
    pub(crate) any_grid: bool,
    pub(crate) shared_bytes: Option<Expression>,
    /// From `__launch_bounds__`. The object's metadata enforces it, so it may differ by target.
    pub(crate) most_items: Option<u32>,
    /// From `amdgpu_waves_per_eu`.
    pub(crate) waves: Vec<u32>,
    /// Why a launch must give the grid, where the source has one that could not be read.
    pub(crate) why_open: Option<String>,
}

impl Geometry {
    /// Whether the source says how many workgroups to run.
    pub(crate) fn has_count(&self) -> bool {
        self.groups.is_some() || !self.group_counts.is_empty() || !self.items.is_empty()
    }

    /// Whether a launch needs no grid.
    pub(crate) fn is_fixed(&self) -> bool {
        self.workgroup.is_some() && self.has_count()
    }
}

impl Kernel {
    /// Every expression of its contract.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let lengths = self
            .parameters
            .iter()
            .filter_map(|parameter| parameter.buffer.as_ref()?.len.as_ref());
        lengths
            .chain(&self.geometry.items)
            .chain(&self.geometry.group_counts)
            .chain(&self.geometry.shared_bytes)
            .chain(&self.requires)
    }

    /// Whether it uses dynamic workgroup memory whose size its contract does not give.
    pub(crate) fn lacks_shared_bytes(&self) -> bool {
        self.uses_dynamic_memory && self.geometry.shared_bytes.is_none()
    }
}

/// As a Rust programmer would write it.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "fn {}({})", self.name, parameters.join(", "))
    }
}

impl Parameter {
    /// The bytes that it takes among the arguments.
    pub(crate) fn size(&self) -> u64 {
        if self.buffer.is_some() {
            8
        } else {
            self.ty.size()
        }
    }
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
