//! What a kernel needs of its caller, as plain data.

use crate::expression::calls_function;
use crate::parameter::Parameter;

/// The newest version of the JSON form. A contract that uses nothing of it keeps version 1, which
/// older releases read.
const VERSION: u32 = 2;

/// A kernel's parameters and geometry. Every launch is checked against it.
///
/// Expressions are exact integer arithmetic, with C's operators, over the names of the integer
/// parameters and fields. They may call `min`, `max`, and a type such as `u32` to wrap into it. With the
/// `serde` feature a contract goes to and from JSON, where unknown fields and versions are refused.
///
/// ```
/// # use hrx_contract as hrx;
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
    pub(crate) version: u32,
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
    /// Up to three expressions: the only workgroup count allowed, where it depends on the arguments.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Vec::is_empty")
    )]
    pub group_counts: Vec<String>,
    /// An expression for the least bytes of dynamic workgroup memory.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub shared_bytes: Option<String>,
    /// Whether the grid may have any number of workgroups on the axes of `items`, as the kernel strides.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "std::ops::Not::not")
    )]
    pub any_grid: bool,
}

#[cfg(feature = "serde")]
fn known_version<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match serde::Deserialize::deserialize(input)? {
        known @ 1..=VERSION => Ok(known),
        other => Err(serde::de::Error::custom(format!(
            "the contract has version {other}, but this hrx reads versions 1 to {VERSION}; update hrx"
        ))),
    }
}

impl Contract {
    /// A contract with no parameters and open geometry, whose name is also its symbol.
    pub fn new(name: &str) -> Self {
        Self {
            version: 1,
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
            group_counts: Vec::new(),
            shared_bytes: None,
            any_grid: false,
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
        if !parameter.fields.is_empty()
            || parameter.passed_as.is_some()
            || parameter.continues
            || parameter.table
        {
            self.version = VERSION;
        }
        if let Some(extent) = parameter
            .buffer
            .as_ref()
            .and_then(|buffer| buffer.extent.as_ref())
        {
            self.admit(extent);
        }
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
    pub fn items(mut self, axes: &[&str]) -> Self {
        for axis in axes {
            self.admit(axis);
        }
        self.items = axes.iter().map(|&axis| axis.to_owned()).collect();
        self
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
        self.admit(condition);
        self.requires.push(condition.to_owned());
        self
    }

    /// Gives the workgroup count as an expression for each axis.
    #[must_use]
    pub fn group_counts(self, axes: &[&str]) -> Self {
        Self {
            version: VERSION,
            group_counts: axes.iter().map(|&axis| axis.to_owned()).collect(),
            ..self
        }
    }

    /// Sets the bytes of dynamic workgroup memory that the kernel needs, and that a launch passes.
    #[must_use]
    pub fn shared_bytes(self, bytes: &str) -> Self {
        Self {
            version: VERSION,
            shared_bytes: Some(bytes.to_owned()),
            ..self
        }
    }

    /// Takes a grid that is smaller or larger than the items need.
    #[must_use]
    pub fn any_grid(self) -> Self {
        Self {
            version: VERSION,
            any_grid: true,
            ..self
        }
    }

    /// Raises the version to one that has all that `expression` uses.
    fn admit(&mut self, expression: &str) {
        if calls_function(expression) {
            self.version = VERSION;
        }
    }
}
