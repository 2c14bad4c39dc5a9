//! One parameter of a kernel, and what the kernel needs of its argument.

use std::borrow::Cow;
use std::fmt;

use crate::element::Element;
use crate::integer::IntegerType;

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
    /// The bytes in which an integer is passed, where they are not its own. Loom takes an `index` or an
    /// `offset` as four or as eight, by what it knows of its range.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Option::is_none")
    )]
    pub passed_as: Option<u32>,
    /// The integers within a constant that the contract's expressions name.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Vec::is_empty")
    )]
    pub fields: Vec<Field>,
    /// Whether it is part of the same kernel argument as the parameter before it. A struct that holds
    /// pointers is described by one parameter for each of its members.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "std::ops::Not::not")
    )]
    pub continues: bool,
    /// Whether the buffer's entries hold pointers, and are uploaded by each launch.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "std::ops::Not::not")
    )]
    pub table: bool,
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
            passed_as: None,
            fields: Vec::new(),
            continues: false,
            table: false,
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

    /// A pointer to entries that hold pointers, such as a `float* const*`. The kernel only reads the entries.
    pub fn table(name: &str, offset: impl Into<Option<u32>>, entry: Layout) -> Self {
        Self {
            table: true,
            ..Self::buffer(name, offset, entry, Access::Read)
        }
    }

    /// Makes it a later member of the struct that the parameter before it belongs to.
    #[must_use]
    pub fn continuing(self) -> Self {
        Self {
            continues: true,
            ..self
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

    /// Passes an integer as four or eight `bytes`. A requirement must keep it within fewer than its own.
    #[must_use]
    pub fn passed_as(self, bytes: u32) -> Self {
        Self {
            passed_as: Some(bytes),
            ..self
        }
    }

    /// Lets expressions use `name`, such as `shape.rows`, for the integer at `offset` in a constant.
    #[must_use]
    pub fn field(mut self, name: &str, offset: u32, layout: Layout) -> Self {
        self.fields.push(Field {
            name: name.to_owned(),
            offset,
            layout,
        });
        self
    }

    /// The bytes that the parameter takes in the argument segment.
    pub fn size(&self) -> u32 {
        match self.layout.size {
            _ if self.buffer.is_some() => 8,
            1 | 2 if self.widened => 4,
            size => self.passed_as.unwrap_or(size),
        }
    }
}

/// An integer within a struct that is passed by value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Field {
    /// What expressions call it: `shape.rows`.
    pub name: String,
    /// In bytes, from the start of the parameter.
    pub offset: u32,
    /// That of an integer type or of `bool`.
    pub layout: Layout,
}

/// The integer that expressions call `name`, if it is `parameter` or lies within it: its offset in the
/// parameter, and its type.
pub fn find_integer(parameter: &Parameter, name: &str) -> Option<(u32, IntegerType)> {
    let (offset, layout) = match parameter.fields.iter().find(|field| field.name == name) {
        Some(field) => (field.offset, &field.layout),
        None if parameter.name == name => (0, &parameter.layout),
        None => return None,
    };
    let ty = IntegerType::from_name(&layout.name)?;
    let is_scalar = ty.size() == layout.size && ty.bits <= 64;
    let is_within = offset.checked_add(layout.size)? <= parameter.layout.size;
    (parameter.buffer.is_none() && is_scalar && is_within).then_some((offset, ty))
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

/// The layout of a type that exists only in C++ so far.
pub fn layout(name: String, size: u32, align: u32) -> Layout {
    Layout {
        name: Cow::Owned(name),
        size,
        align,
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
