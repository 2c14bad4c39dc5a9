//! Arguments with their types erased.

use std::fmt;

use super::table::{Entries, Table};
use crate::region::Region;
use crate::{Access, Contract, DeviceSlice, Element, Error, Layout, Result};

/// One argument for [`Function::launch`](crate::Function::launch).
#[derive(Clone, Copy)]
pub struct Argument<'a>(pub(super) Kind<'a>);

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Value(&'a dyn Value),
    Buffer {
        region: &'a Region,
        len: usize,
        element: &'static Layout,
    },
    Table(&'a dyn Table),
    Null,
}

pub(super) trait Value {
    fn layout(&self) -> Layout;
    fn pack(&self, bytes: &mut [u8]);
}

impl<T: Element> Value for T {
    fn layout(&self) -> Layout {
        Layout::of::<T>()
    }

    fn pack(&self, bytes: &mut [u8]) {
        self.store(&mut bytes[..size_of::<T>()]);
    }
}

impl<'a> Argument<'a> {
    /// A constant.
    #[inline]
    pub fn value<T: Element>(value: &'a T) -> Self {
        Self(Kind::Value(value))
    }

    /// A buffer. The contract says whether the kernel writes it.
    #[inline]
    pub fn buffer<T: Element>(slice: &'a DeviceSlice<T>) -> Self {
        Self(Kind::Buffer {
            region: slice.region(),
            len: slice.len(),
            element: const { &Layout::of::<T>() },
        })
    }

    /// A buffer, or a null pointer for an optional one.
    #[inline]
    pub fn optional<T: Element>(slice: Option<&'a DeviceSlice<T>>) -> Self {
        slice.map_or(Self(Kind::Null), Self::buffer)
    }

    /// A table, which the launch uploads.
    #[doc(hidden)]
    #[inline]
    pub fn table<E: Entries>(entries: &'a Vec<E>) -> Self {
        Self(Kind::Table(entries))
    }

    /// A table, or a null pointer for an optional one.
    #[doc(hidden)]
    #[inline]
    pub fn optional_table<E: Entries>(entries: Option<&'a Vec<E>>) -> Self {
        entries.map_or(Self(Kind::Null), Self::table)
    }

    #[inline]
    pub(super) fn region(&self) -> Option<&'a Region> {
        if let Kind::Buffer { region, .. } = self.0 {
            Some(region)
        } else {
            None
        }
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Value(value) => write!(f, "a constant {}", value.layout()),
            Kind::Buffer { element, .. } => write!(f, "a buffer of {element}"),
            Kind::Table(table) => write!(f, "a table of entries of {} bytes", table.entry_size()),
            Kind::Null => f.write_str("a null pointer"),
        }
    }
}

/// Checks the number, kinds and types of `arguments`, as rustc does for a generated struct.
pub(crate) fn check_types(contract: &Contract, arguments: &[Argument<'_>]) -> Result<()> {
    let kernel = &contract.name;
    let needed = contract.parameters.len();
    if arguments.len() != needed {
        return Err(Error::ArgumentCount {
            kernel: kernel.clone(),
            actual: arguments.len(),
            needed,
        });
    }
    for (parameter, argument) in contract.parameters.iter().zip(arguments) {
        let fits = match (argument.0, &parameter.buffer) {
            (Kind::Value(value), None) => value.layout() == parameter.layout,
            (Kind::Buffer { element, .. }, Some(_)) => {
                !parameter.table && *element == parameter.layout
            }
            (Kind::Table(table), Some(_)) => {
                parameter.table && table.entry_size() == parameter.layout.size as usize
            }
            (Kind::Null, Some(buffer)) => buffer.optional,
            _ => false,
        };
        if !fits {
            let kind = if parameter.table {
                "a table of"
            } else if parameter.buffer.is_some() {
                "a buffer of"
            } else {
                "a constant"
            };
            return Err(Error::ArgumentType {
                kernel: kernel.clone(),
                argument: parameter.name.clone(),
                actual: format!("{argument:?}"),
                needed: format!("{kind} {}", parameter.layout),
            });
        }
    }
    Ok(())
}

/// Checks that no written buffer overlaps another, as the borrow checker does for a generated struct.
pub(crate) fn check_aliasing(contract: &Contract, arguments: &[Argument<'_>]) -> Result<()> {
    let buffers = contract
        .parameters
        .iter()
        .zip(arguments)
        .filter_map(|(parameter, argument)| Some((parameter, argument.region()?)));
    for (written, region) in buffers.clone() {
        if written
            .buffer
            .as_ref()
            .is_none_or(|buffer| buffer.access == Access::Read)
        {
            continue;
        }
        for (other, other_region) in buffers.clone() {
            if !std::ptr::eq(other, written) && other_region.overlaps(region) {
                return Err(Error::Aliased {
                    kernel: contract.name.clone(),
                    written: written.name.clone(),
                    other: other.name.clone(),
                });
            }
        }
    }
    Ok(())
}
