//! What a kernel needs of its caller, as plain data.

pub(crate) mod expression;

use std::borrow::Cow;
use std::fmt;

use crate::Element;

/// The version of the JSON form that this release writes.
const VERSION: u32 = 1;

/// A kernel's parameters and geometry. Every launch is checked against it.
///
/// Expressions are C integer arithmetic over the names of the integer parameters. With the `serde`
/// feature a contract goes to and from JSON, where unknown fields and versions are refused.
///
/// ```
/// # use hrx_runtime as hrx;
/// use hrx::{Access, Contract, Layout, Parameter};
///
/// let contract = Contract::new("scale")
///     .parameter(Parameter::buffer("y", 0, Layout::of::<f32>(), Access::ReadWrite).extent("n"))
///     .parameter(Parameter::constant("n", 8, Layout::of::<u32>()))
///     .workgroup([256, 1, 1])
///     .items(&["n"]);
/// assert_eq!(contract.parameters[1].offset, Some(8));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Contract {
    #[cfg_attr(feature = "serde", serde(deserialize_with = "known_version"))]
    version: u32,
    /// The kernel's name in messages.
    pub name: String,
    /// The kernel's name in its code object.
    pub symbol: String,
    /// The parameters, in the order of the source.
    pub parameters: Vec<Parameter>,
    /// The only workgroup size allowed.
    pub workgroup: Option<[u32; 3]>,
    /// The only workgroup count allowed.
    pub groups: Option<[u32; 3]>,
    /// The least and greatest workgroup size on each axis.
    pub workgroup_range: Option<[[u32; 2]; 3]>,
    /// The least and greatest workgroup count on each axis.
    pub groups_range: Option<[[u32; 2]; 3]>,
    /// Up to three expressions: the work-items that the grid must cover on each axis.
    #[cfg_attr(feature = "serde", serde(default))]
    pub items: Vec<String>,
    /// Whether the grid must also be no larger than `items` needs.
    #[cfg_attr(feature = "serde", serde(default))]
    pub exact_grid: bool,
    /// Conditions that must hold.
    #[cfg_attr(feature = "serde", serde(default))]
    pub requires: Vec<String>,
}

#[cfg(feature = "serde")]
fn known_version<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match serde::Deserialize::deserialize(input)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format!(
            "the contract has version {other}, but this hrx reads version {VERSION}; update hrx"
        ))),
    }
}

impl Contract {
    /// A contract with no parameters and open geometry, whose name is also its symbol.
    pub fn new(name: &str) -> Self {
        Self {
            version: VERSION,
            name: name.to_owned(),
            symbol: name.to_owned(),
            parameters: Vec::new(),
            workgroup: None,
            groups: None,
            workgroup_range: None,
            groups_range: None,
            items: Vec::new(),
            exact_grid: false,
            requires: Vec::new(),
        }
    }

    /// Sets the kernel's name in its code object.
    #[must_use]
    pub fn symbol(self, symbol: &str) -> Self {
        Self {
            symbol: symbol.to_owned(),
            ..self
        }
    }

    /// Adds the next parameter.
    #[must_use]
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Fixes the workgroup size.
    #[must_use]
    pub fn workgroup(self, size: [u32; 3]) -> Self {
        Self {
            workgroup: Some(size),
            ..self
        }
    }

    /// Fixes the workgroup count.
    #[must_use]
    pub fn groups(self, count: [u32; 3]) -> Self {
        Self {
            groups: Some(count),
            ..self
        }
    }

    /// Bounds the workgroup size.
    #[must_use]
    pub fn workgroup_range(self, range: [[u32; 2]; 3]) -> Self {
        Self {
            workgroup_range: Some(range),
            ..self
        }
    }

    /// Bounds the workgroup count.
    #[must_use]
    pub fn groups_range(self, range: [[u32; 2]; 3]) -> Self {
        Self {
            groups_range: Some(range),
            ..self
        }
    }

    /// Sets the work-items that the grid must cover.
    #[must_use]
    pub fn items(self, axes: &[&str]) -> Self {
        Self {
            items: axes.iter().map(|&axis| axis.to_owned()).collect(),
            ..self
        }
    }

    /// Refuses a grid larger than the items need.
    #[must_use]
    pub fn exact_grid(self) -> Self {
        Self {
            exact_grid: true,
            ..self
        }
    }

    /// Adds a condition.
    #[must_use]
    pub fn require(mut self, condition: &str) -> Self {
        self.requires.push(condition.to_owned());
        self
    }
}

/// One parameter of a kernel: a constant, or a pointer to a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Parameter {
    /// The name in the source.
    pub name: String,
    /// Where it lies in the argument segment. `None` if the compiler dropped it.
    pub offset: Option<u32>,
    /// The layout of the constant, or of one element of the buffer.
    pub layout: Layout,
    /// What the kernel needs of the buffer. `None` for a constant.
    pub buffer: Option<BufferContract>,
    /// Whether a constant of one or two bytes is passed as four, with its sign extended, as Loom takes it.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "std::ops::Not::not")
    )]
    pub widened: bool,
}

impl Parameter {
    /// A value passed in the argument segment.
    pub fn constant(name: &str, offset: impl Into<Option<u32>>, layout: Layout) -> Self {
        Self {
            name: name.to_owned(),
            offset: offset.into(),
            layout,
            buffer: None,
            widened: false,
        }
    }

    /// A pointer to elements of the layout `element`.
    pub fn buffer(
        name: &str,
        offset: impl Into<Option<u32>>,
        element: Layout,
        access: Access,
    ) -> Self {
        let buffer = BufferContract {
            access,
            extent: None,
            align: element.align,
            optional: false,
        };
        Self {
            buffer: Some(buffer),
            ..Self::constant(name, offset, element)
        }
    }

    /// Sets how many elements a buffer must have. A constant is left as it is.
    #[must_use]
    pub fn extent(self, elements: &str) -> Self {
        let buffer = self.buffer.map(|buffer| BufferContract {
            extent: Some(elements.to_owned()),
            ..buffer
        });
        Self { buffer, ..self }
    }

    /// Sets how a buffer must be aligned. A constant is left as it is.
    #[must_use]
    pub fn align(self, align: u32) -> Self {
        Self {
            buffer: self.buffer.map(|buffer| BufferContract { align, ..buffer }),
            ..self
        }
    }

    /// Lets a buffer be absent. A constant is left as it is.
    #[must_use]
    pub fn optional(self) -> Self {
        Self {
            buffer: self.buffer.map(|buffer| BufferContract {
                optional: true,
                ..buffer
            }),
            ..self
        }
    }

    /// Passes a constant of one or two bytes as four. Any other parameter is left as it is.
    #[must_use]
    pub fn widened(self) -> Self {
        Self {
            widened: true,
            ..self
        }
    }

    /// The bytes that the parameter takes in the argument segment.
    pub fn size(&self) -> u32 {
        match self.layout.size {
            _ if self.buffer.is_some() => 8,
            1 | 2 if self.widened => 4,
            size => size,
        }
    }
}

/// What a kernel needs of one buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct BufferContract {
    /// What the kernel does to it.
    pub access: Access,
    /// An expression for the least number of elements.
    pub extent: Option<String>,
    /// The alignment of its first element, in bytes.
    pub align: u32,
    /// Whether a null pointer is allowed.
    #[cfg_attr(feature = "serde", serde(default))]
    pub optional: bool,
}

/// What a kernel does to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Access {
    /// It only reads: `const T*`.
    Read,
    /// It only writes: `[[hrx::write_only]] T*`.
    Write,
    /// It may do both: `T*`.
    ReadWrite,
}

/// The size and alignment of a type, and the name of what it is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Layout {
    /// As [`Element::NAME`].
    pub name: Cow<'static, str>,
    /// In bytes.
    pub size: u32,
    /// In bytes.
    pub align: u32,
}

impl Layout {
    /// The layout of `T`.
    pub const fn of<T: Element>() -> Self {
        const {
            assert!(
                size_of::<T>() <= u32::MAX as usize,
                "an element must be smaller than 4 GiB"
            )
        };
        Self {
            name: Cow::Borrowed(T::NAME),
            size: size_of::<T>() as u32,
            align: align_of::<T>() as u32,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} ({} bytes, aligned to {})",
            self.name, self.size, self.align
        )
    }
}
