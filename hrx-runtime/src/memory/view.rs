//! Borrows of part of a slice.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

use super::slice::{DeviceSlice, Owned, dereference};
use crate::region::Region;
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

fn view<'a, T: Element>(region: Region) -> View<'a, T> {
    View {
        slice: Owned::new(region),
        borrow: PhantomData,
    }
}

fn view_mut<'a, T: Element>(region: Region) -> ViewMut<'a, T> {
    ViewMut {
        slice: Owned::new(region),
        borrow: PhantomData,
    }
}

#[track_caller]
fn in_range<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

impl<T: Element> DeviceSlice<T> {
    /// The elements in `range`.
    ///
    /// # Panics
    /// As indexing does, if the range is out of bounds. [`Self::try_slice`] returns an error.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        in_range(self.try_slice(range))
    }

    /// The elements in `range`, to write.
    ///
    /// # Panics
    /// As indexing does, if the range is out of bounds. [`Self::try_slice_mut`] returns an error.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        in_range(self.try_slice_mut(range))
    }

    /// The elements in `range`, if it is within bounds.
    pub fn try_slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.part(range).map(view)
    }

    /// The elements in `range`, to write, if it is within bounds.
    pub fn try_slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.part(range).map(view_mut)
    }

    /// The elements before `mid`, and the rest.
    ///
    /// # Panics
    /// If `mid` is greater than the length.
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (View<'_, T>, View<'_, T>) {
        (self.slice(..mid), self.slice(mid..))
    }

    /// The elements before `mid`, and the rest, to write.
    ///
    /// # Panics
    /// If `mid` is greater than the length.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        (
            view_mut(in_range(self.part(..mid))),
            view_mut(in_range(self.part(mid..))),
        )
    }

    /// The same bytes as elements of `U`, if their number and address suit `U`.
    ///
    /// After a cast to or from a type that holds a `bool`, each launch that takes the buffer as such a
    /// type first waits for it and reads it back. A `bool` other than 0 or 1 becomes 1 in an argument that
    /// the kernel writes, and is an error in one that it only reads.
    pub fn cast<U: Element>(&self) -> Result<View<'_, U>> {
        self.retyped::<U>().map(view)
    }

    /// As [`Self::cast`], to write.
    pub fn cast_mut<U: Element>(&mut self) -> Result<ViewMut<'_, U>> {
        self.retyped::<U>().map(view_mut)
    }

    /// The slice twice, as the input and the output of a kernel that works in place.
    ///
    /// # Safety
    /// The two views go to one launch and nowhere else. That kernel is correct when they overlap, and
    /// marks neither parameter `__restrict__` or `loom::noalias`.
    pub unsafe fn in_place(&mut self) -> (View<'_, T>, ViewMut<'_, T>) {
        (view(self.region().clone()), view_mut(self.region().clone()))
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
