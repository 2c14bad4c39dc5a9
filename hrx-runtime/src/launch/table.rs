//! Arguments whose entries hold pointers. Each launch writes them out, and uploads them.

use std::ops::Range;
use std::sync::Arc;

use crate::context::Context;
use crate::driver::{BLOCK_ALIGN, Span};
use crate::order::Intent;
use crate::region::Region;
use crate::{DeviceSlice, Element, Result};

const POINTER_BYTES: usize = 8;

/// What a table can be made of: a borrow of a slice, or something that holds such borrows.
///
/// # Safety
/// `write` lays the value out as the kernel's type is laid out, within `SIZE` bytes from `at`.
pub unsafe trait Entries {
    /// The size of the kernel's type.
    const SIZE: usize;

    /// Writes the entry at the byte `at` of the table.
    fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>);
}

/// Collects the bytes of one table argument, and the memory that they point to.
pub struct TableWriter<'s> {
    bytes: Vec<u8>,
    /// What messages call the entry that is being written: `rows[2]`.
    name: String,
    slices: Vec<Pointee<&'s Region>>,
    nested: Vec<Pointee<Range<usize>>>,
}

/// What a pointer within a table points to.
struct Pointee<Target> {
    pointer_at: usize,
    target: Target,
    name: String,
    element_size: usize,
    intent: Intent,
}

impl<'s> TableWriter<'s> {
    pub(super) fn new(parameter: &str) -> Self {
        Self {
            bytes: Vec::new(),
            name: parameter.to_owned(),
            slices: Vec::new(),
            nested: Vec::new(),
        }
    }

    /// Writes a member that is no pointer.
    pub fn value<T: Element>(&mut self, at: usize, value: &T) {
        value.store(&mut self.bytes[at..][..size_of::<T>()]);
    }

    /// Writes a member that holds pointers, which messages then call by its `name`: `tensors[2].data`.
    pub fn member<E: Entries>(&mut self, at: usize, name: &str, member: &'s E) {
        self.write_named(at, &format!(".{name}"), member);
    }

    fn write_named<E: Entries>(&mut self, at: usize, suffix: &str, entry: &'s E) {
        let outer = self.name.len();
        self.name += suffix;
        entry.write(at, self);
        self.name.truncate(outer);
    }

    fn write_all<E: Entries>(&mut self, at: usize, entries: &'s [E]) {
        for (index, entry) in entries.iter().enumerate() {
            self.write_named(at + index * E::SIZE, &format!("[{index}]"), entry);
        }
    }

    /// Writes `entries` behind all others, and returns where they lie.
    fn append<E: Entries>(&mut self, entries: &'s [E]) -> Range<usize> {
        let align = 1 << E::SIZE.trailing_zeros().min(BLOCK_ALIGN.ilog2());
        let start = self.bytes.len().next_multiple_of(align);
        let end = start + entries.len() * E::SIZE;
        // A spare entry, so that the emulator sees a read that runs off the end.
        self.bytes.resize(end + E::SIZE, 0);
        self.write_all(start, entries);
        start..end
    }

    fn slice<T: Element>(&mut self, at: usize, slice: &'s DeviceSlice<T>, intent: Intent) {
        self.slices.push(Pointee {
            pointer_at: at,
            target: slice.region(),
            name: self.name.clone(),
            element_size: size_of::<T>(),
            intent,
        });
    }

    /// Uploads the table, adds all that it points to to `reached`, and returns the upload.
    pub(super) fn upload(
        mut self,
        kernel: &str,
        context: &Arc<Context>,
        reached: &mut Vec<Reached>,
    ) -> Result<Region> {
        for slice in &self.slices {
            context.owns(&slice.target.allocation.context, || {
                format!("{kernel}: `{}`", slice.name)
            })?;
        }
        let upload = Region::unwritten(context, self.bytes.len())?;
        for slice in self.slices {
            let region = slice.target.clone();
            reached.push(slice.link(region, &mut self.bytes));
        }
        for table in self.nested {
            let region = upload.part(table.target.clone());
            reached.push(table.link(region, &mut self.bytes));
        }
        // SAFETY: the two have one size, and no graph knows of the region.
        unsafe { upload.transfer_ungated(self.bytes.as_ptr() as usize, Intent::Write)? };
        Ok(upload)
    }
}

impl<Target> Pointee<Target> {
    /// Stores the address of `region` in `table`.
    fn link(self, region: Region, table: &mut [u8]) -> Reached {
        table[self.pointer_at..][..POINTER_BYTES]
            .copy_from_slice(&(region.address as u64).to_ne_bytes());
        Reached {
            region,
            intent: self.intent,
            name: self.name,
            element_size: self.element_size,
        }
    }
}

macro_rules! pointers {
    ($(impl<$parameter:ident: $bound:ident> $pointer:ty;)*) => {$(
        // SAFETY: it is a pointer. The table starts as zeros, which are a null one.
        unsafe impl<$parameter: $bound> Entries for Option<$pointer> {
            const SIZE: usize = POINTER_BYTES;

            fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>) {
                if let Some(pointer) = self {
                    pointer.write(at, table);
                }
            }
        }
    )*};
}

pointers! {
    impl<T: Element> &DeviceSlice<T>;
    impl<T: Element> &mut DeviceSlice<T>;
    impl<E: Entries> Vec<E>;
}

// SAFETY: it is a pointer.
unsafe impl<T: Element> Entries for &DeviceSlice<T> {
    const SIZE: usize = POINTER_BYTES;

    fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>) {
        table.slice(at, self, Intent::Read);
    }
}

// SAFETY: it is a pointer.
unsafe impl<T: Element> Entries for &mut DeviceSlice<T> {
    const SIZE: usize = POINTER_BYTES;

    fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>) {
        table.slice(at, self, Intent::Write);
    }
}

// SAFETY: it is a pointer, to another table.
unsafe impl<E: Entries> Entries for Vec<E> {
    const SIZE: usize = POINTER_BYTES;

    fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>) {
        let target = table.append(self);
        table.nested.push(Pointee {
            pointer_at: at,
            target,
            name: table.name.clone(),
            element_size: E::SIZE,
            intent: Intent::Read,
        });
    }
}

// SAFETY: an array is its elements, with nothing between them.
unsafe impl<E: Entries, const N: usize> Entries for [E; N] {
    const SIZE: usize = N * E::SIZE;

    fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>) {
        table.write_all(at, self);
    }
}

/// A table with the type of its entries erased.
pub(super) trait Table {
    fn entry_size(&self) -> usize;
    fn entry_count(&self) -> usize;
    fn append_to<'s>(&'s self, writer: &mut TableWriter<'s>) -> Range<usize>;
}

impl<E: Entries> Table for Vec<E> {
    fn entry_size(&self) -> usize {
        E::SIZE
    }

    fn entry_count(&self) -> usize {
        self.len()
    }

    fn append_to<'s>(&'s self, writer: &mut TableWriter<'s>) -> Range<usize> {
        writer.append(self)
    }
}

/// Memory that a kernel reaches through a table.
pub(super) struct Reached {
    pub(super) region: Region,
    pub(super) intent: Intent,
    name: String,
    element_size: usize,
}

impl Reached {
    pub(super) fn span(&self) -> Span {
        Span {
            name: self.name.clone(),
            offset: None,
            address: self.region.address,
            bytes: self.region.bytes,
            element_size: self.element_size,
            writable: self.intent == Intent::Write,
            declared_bytes: None,
            write_only: false,
        }
    }
}
