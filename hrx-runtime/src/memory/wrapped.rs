//! The program's own memory, which the device uses in place.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use super::DeviceSlice;
use super::slice::{Owned, dereference};
use crate::context::{Context, Retained};
use crate::driver::{Placement, Resource};
use crate::order::Intent;
use crate::region::{Allocation, Region};
use crate::{Element, Error, Result, lock};

/// Elements of the program's own that the device [reads in place](crate::Device::wrap). It dereferences to a
/// [`DeviceSlice`].
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let weights = device.wrap(vec![0.5f32; 1024])?;
/// assert_eq!(weights.slice(..2).to_vec()?, [0.5, 0.5]);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct Wrapped<T> {
    slice: Owned<T>,
}

dereference!(Wrapped<T>);

impl<T: Element> Wrapped<T> {
    pub(crate) fn new(
        context: &Arc<Context>,
        owner: impl AsRef<[T]> + Send + 'static,
    ) -> Result<Self> {
        let elements = |owner: &mut _| std::ptr::from_ref(AsRef::<[T]>::as_ref(&*owner)).cast_mut();
        let region = register(context, owner, Intent::Read, elements)?;
        Ok(Self {
            slice: Owned::new(region),
        })
    }
}

/// Gives the device the `elements` of `owner`, and keeps that until the region is dropped and its work is done.
pub(super) fn register<Owner: Send + 'static, T: Element>(
    context: &Arc<Context>,
    owner: Owner,
    intent: Intent,
    elements: impl FnOnce(&mut Owner) -> *mut [T],
) -> Result<Region> {
    const {
        assert!(
            T::PLAIN,
            "the elements of a wrapped buffer can hold no bool and no padding"
        )
    };
    let owner = Pinned(NonNull::from(Box::leak(Box::new(owner))));
    // SAFETY: this is the only borrow of the owner that there ever is, so the elements are ours until it is dropped.
    let elements = elements(unsafe { &mut *owner.0.as_ptr() });
    let host = elements.cast::<T>() as usize;
    let bytes = elements.len() * size_of::<T>();
    if bytes == 0 {
        return Allocation::new(context, 0, Placement::Mapped).map(Region::whole);
    }
    context.library.collect_if_grown();
    let reservation = if context.is_emulator() {
        None
    } else {
        // What stands in the way may have been dropped already.
        let retry = |_| {
            context.library.collect();
            Reservation::new(host, bytes)
        };
        Some(Reservation::new(host, bytes).or_else(retry)?)
    };
    // SAFETY: the registration keeps the owner, and is released before it.
    let block = context
        .driver
        .call(|driver| unsafe { driver.register(host, bytes, intent) })?;
    let registration = Retained::new(
        &context.driver,
        Resource::Registration(block),
        (reservation, owner),
    );
    context.library.retire(registration.clone());
    Ok(Region::whole(Allocation::registered(
        context,
        block,
        registration,
    )))
}

/// Owns a value that stays where it is. Moving a `Box` would invalidate pointers into it.
struct Pinned<T>(NonNull<T>);

// SAFETY: it owns the value.
unsafe impl<T: Send> Send for Pinned<T> {}
// SAFETY: a shared reference gives no access to the value.
unsafe impl<T: Send> Sync for Pinned<T> {}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        // SAFETY: it came from a leaked box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// The start and end of all wrapped memory. Drivers know a registration by its address, across all devices, so
/// releasing one of two that overlap could take the other's pages from a running kernel.
static RESERVED: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// An entry of [`RESERVED`].
struct Reservation {
    start: usize,
}

impl Reservation {
    fn new(start: usize, bytes: usize) -> Result<Self> {
        let mut reserved = lock(&RESERVED);
        let nearest = reserved.range(..start + bytes).next_back();
        if nearest.is_some_and(|(_, &end)| end > start) {
            return Err(Error::Unsupported {
                reason: "this memory is already wrapped; use slices of that buffer, or drop it and synchronize its device".into(),
            });
        }
        reserved.insert(start, start + bytes);
        Ok(Self { start })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        lock(&RESERVED).remove(&self.start);
    }
}
