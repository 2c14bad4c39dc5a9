//! Device memory with an element type.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use crate::driver::Rows;
use crate::order::Intent;
use crate::queue::Destination;
use crate::region::{BoolLayout, Region};
use crate::{Device, Element, Error, Result};
use hrx_contract::element::{repair_all, store_all};

/// Elements in device memory: to a [`Buffer`](crate::Buffer) what `[T]` is to a `Vec`.
///
/// Like `[T]` it is unsized, so that `mem::swap` cannot move a view out of its borrow. That is all that
/// the second parameter is for; never name it.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// fn total(values: &hrx::DeviceSlice<u32>) -> hrx::Result<u32> {
///     Ok(values.to_vec()?.iter().sum())
/// }
///
/// let buffer = device.upload(&[1, 2, 3])?;
/// assert_eq!(total(&buffer)?, 6);
/// assert_eq!(total(&buffer.slice(1..))?, 5);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct DeviceSlice<T, Tail: ?Sized = [()]> {
    region: Region,
    element: PhantomData<T>,
    _tail: Tail,
}

/// The sized form that owners hold.
pub(super) type Owned<T> = DeviceSlice<T, [(); 0]>;

impl<T: Element> Owned<T> {
    pub(super) fn new(region: Region) -> Self {
        const {
            assert!(
                size_of::<T>() > 0,
                "the elements of a device slice cannot be empty"
            )
        };
        Self {
            region: Region {
                bools: BoolLayout::of::<T>(),
                ..region
            },
            element: PhantomData,
            _tail: [],
        }
    }
}

/// Gives the owner of a slice, in its field `slice`, the slice's methods.
macro_rules! dereference {
    ($owner:ty $(, $mutable:ident)?) => {
        impl<T> Deref for $owner {
            type Target = DeviceSlice<T>;

            #[inline]
            fn deref(&self) -> &DeviceSlice<T> {
                &self.slice
            }
        }

        $(impl<T> $mutable for $owner {
            #[inline]
            fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
                &mut self.slice
            }
        })?

        impl<T: Element> std::fmt::Debug for $owner {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}
pub(super) use dereference;

impl<T> DeviceSlice<T> {
    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.region
    }
}

impl<T: Element> DeviceSlice<T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region.bytes / size_of::<T>()
    }

    /// The device that holds the elements.
    pub fn device(&self) -> Device {
        Device::of_context(self.region.allocation.context.clone())
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.region.bytes == 0
    }

    /// Waits for the work that writes the slice, and copies it to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let bytes = self.region.bytes;
        let mut values = Vec::<T>::new();
        values
            .try_reserve_exact(self.len())
            .map_err(|_| Error::OutOfMemory {
                bytes: bytes as u128,
            })?;
        // SAFETY: the vector has room for the region. The transfer writes every byte, and `repair_all`
        // makes them valid elements.
        unsafe {
            self.region
                .transfer(values.as_mut_ptr() as usize, Intent::Read)?;
            repair_all::<T>(std::slice::from_raw_parts_mut(
                values.as_mut_ptr().cast(),
                bytes,
            ));
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// Waits for the work that uses the slice, and overwrites it with `values`, which are as many.
    pub fn copy_from(&mut self, values: &[T]) -> Result<()> {
        self.check_len(values.len())?;
        // Padding must arrive as zeros, since a cast could show it to the host.
        let mut staged = Vec::new();
        if !T::PLAIN {
            staged.resize(self.region.bytes, 0);
            store_all(values, &mut staged);
        }
        let source = if T::PLAIN {
            values.as_ptr() as usize
        } else {
            staged.as_ptr() as usize
        };
        // SAFETY: either source has the region's size, and is initialised throughout.
        unsafe { self.region.transfer(source, Intent::Write) }
    }

    pub(crate) fn queue_copy(&mut self, on: Destination<'_>, source: &Self) -> Result<()> {
        self.check_len(source.len())?;
        on.redirected(|on| self.region.copy(on, &source.region))
    }

    pub(crate) fn queue_copy_2d(
        &mut self,
        on: Destination<'_>,
        pitch: usize,
        source: &Self,
        source_pitch: usize,
        size: [usize; 2],
    ) -> Result<()> {
        let to = self.rectangle("destination", pitch, size)?;
        let from = source.rectangle("source", source_pitch, size)?;
        let [width, height] = size;
        if to.bytes == 0 || height == 1 || pitch == width && source_pitch == width {
            return on.redirected(|on| to.copy(on, &from));
        }
        let rows = Rows {
            to: to.address,
            to_pitch: pitch * size_of::<T>(),
            from: from.address,
            from_pitch: source_pitch * size_of::<T>(),
            row_bytes: width * size_of::<T>(),
            count: height,
        };
        on.redirected(|on| to.copy_by(on, &from, &rows.transfers()))
    }

    /// All from the first element of a rectangle to its last. `side` is what an error calls the slice.
    fn rectangle(&self, side: &str, pitch: usize, [width, height]: [usize; 2]) -> Result<Region> {
        if width > pitch {
            return Err(Error::Unsupported {
                reason: format!(
                    "the {side}'s pitch is {pitch}, which is less than the width of {width}"
                ),
            });
        }
        if width == 0 || height == 0 {
            return self.part(..0);
        }
        let needed = (height - 1).saturating_mul(pitch).saturating_add(width);
        self.part(..needed)
    }

    pub(crate) fn queue_fill(&mut self, on: Destination<'_>, value: T) -> Result<()> {
        let mut pattern = vec![0; size_of::<T>()];
        value.store(&mut pattern);
        on.redirected(|on| self.region.fill(on, &pattern))
    }

    fn check_len(&self, source: usize) -> Result<()> {
        if source == self.len() {
            return Ok(());
        }
        Err(Error::LengthMismatch {
            destination: self.len(),
            source,
        })
    }

    pub(super) fn part(&self, range: impl RangeBounds<usize>) -> Result<Region> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        if start > end || end > self.len() {
            return Err(Error::OutOfRange {
                start,
                end,
                len: self.len(),
            });
        }
        Ok(self
            .region
            .part(start * size_of::<T>()..end * size_of::<T>()))
    }

    pub(super) fn retyped<U: Element>(&self) -> Result<Region> {
        let bytes = self.region.bytes;
        let aligned = self.region.alignment();
        if bytes.is_multiple_of(size_of::<U>()) && aligned >= align_of::<U>() {
            if T::HOLDS_BOOL || U::HOLDS_BOOL {
                self.region.allocation.mark_retyped();
            }
            Ok(self.region.clone())
        } else {
            Err(Error::Cast {
                bytes,
                aligned,
                element_size: size_of::<U>(),
                element_align: align_of::<U>(),
            })
        }
    }

    /// The device's address of the first element, for other HIP or CUDA code. hrx does not see that
    /// code's work: synchronise before and after it.
    pub fn as_raw(&self) -> *mut T {
        self.region.address as _
    }
}

impl<T: Element> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "[{}; {}] on {}",
            T::NAME,
            self.len(),
            self.region.allocation.context.info.name
        )
    }
}
