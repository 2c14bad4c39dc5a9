//! Borrows of part of a slice.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

use super::slice::{Owned, dereference, in_range};
use super::{DeviceSlice, Region};
use crate::{Element, Result};

/// A shared borrow of part of a slice. As with `&[T]`, its parts live as long as the borrow, not the view.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let matrix = device.upload(&[1u32, 2, 3, 4])?;
/// let (_, second_row) = matrix.split_at(2);
/// assert_eq!(second_row.to_vec()?, [3, 4]);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct View<'a, T> {
    slice: Owned<T>,
    borrow: PhantomData<&'a ()>,
}

/// An exclusive borrow of part of a slice.
///
/// `slice_mut` and `split_at_mut` borrow the view. The `into_` methods use it up, and so give parts that can be returned.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let mut buffer = device.upload(&[1u32, 2, 0, 0])?;
/// let (front, mut back) = buffer.split_at_mut(2);
/// device.default_stream().copy(&mut back, &front)?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 1, 2]);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct ViewMut<'a, T> {
    slice: Owned<T>,
    borrow: PhantomData<&'a mut ()>,
}

dereference!(View<'_, T>);
dereference!(ViewMut<'_, T>, DerefMut);

pub(super) fn view<'a, T: Element>(region: Region) -> View<'a, T> {
    View {
        slice: Owned::new(region),
        borrow: PhantomData,
    }
}

pub(super) fn view_mut<'a, T: Element>(region: Region) -> ViewMut<'a, T> {
    ViewMut {
        slice: Owned::new(region),
        borrow: PhantomData,
    }
}

impl<'a, T: Element> View<'a, T> {
    /// As [`DeviceSlice::slice`].
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        in_range(self.try_slice(range))
    }

    /// As [`DeviceSlice::try_slice`].
    pub fn try_slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.part(range).map(view)
    }

    /// As [`DeviceSlice::split_at`].
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (Self, Self) {
        (self.slice(..mid), self.slice(mid..))
    }

    /// As [`DeviceSlice::cast`].
    pub fn cast<U: Element>(&self) -> Result<View<'a, U>> {
        self.retyped::<U>().map(view)
    }
}

impl<T: Element> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        view(self.region().clone())
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// As [`DeviceSlice::slice_mut`].
    #[track_caller]
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Self {
        in_range(self.try_into_slice(range))
    }

    /// As [`DeviceSlice::try_slice_mut`].
    pub fn try_into_slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.part(range).map(view_mut)
    }

    /// As [`DeviceSlice::split_at_mut`].
    #[track_caller]
    pub fn into_split_at(self, mid: usize) -> (Self, Self) {
        (
            view_mut(in_range(self.part(..mid))),
            view_mut(in_range(self.part(mid..))),
        )
    }

    /// As [`DeviceSlice::cast_mut`].
    pub fn into_cast<U: Element>(self) -> Result<ViewMut<'a, U>> {
        self.retyped::<U>().map(view_mut)
    }

    /// The same elements, to read.
    pub fn into_view(self) -> View<'a, T> {
        view(self.region().clone())
    }
}
