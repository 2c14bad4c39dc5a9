//! Owned device memory.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::DeviceSlice;
use super::slice::{Owned, dereference};
use crate::context::Context;
use crate::driver::{BLOCK_ALIGN, Placement};
use crate::region::{Allocation, Region};
use crate::{Device, Element, Error, Result};

/// Elements on a device. It dereferences to a [`DeviceSlice`].
///
/// It may be dropped while queued work uses it: the drop returns at once, and the memory is kept until
/// that work is done.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let mut buffer = device.zeros::<u32>(3)?;
/// buffer.copy_from(&[1, 2, 3])?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 3]);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct Buffer<T> {
    slice: Owned<T>,
}

dereference!(Buffer<T>, DerefMut);

impl<T: Element> Buffer<T> {
    /// The caller writes every byte before handing the buffer out.
    pub(crate) fn unwritten(
        context: &Arc<Context>,
        len: usize,
        placement: Placement,
    ) -> Result<Self> {
        const {
            assert!(
                align_of::<T>() <= BLOCK_ALIGN,
                "an element cannot be aligned to more than 256 bytes"
            )
        };
        let wanted = len as u128 * size_of::<T>() as u128;
        let bytes =
            isize::try_from(wanted).map_err(|_| Error::OutOfMemory { bytes: wanted })? as usize;
        Ok(Self {
            slice: Owned::new(Region::whole(Allocation::new(context, bytes, placement)?)),
        })
    }

    pub(super) fn around(region: Region) -> Self {
        Self {
            slice: Owned::new(region),
        }
    }

    pub(crate) fn holding(context: &Arc<Context>, values: &[T]) -> Result<Self> {
        let mut buffer = Self::unwritten(context, values.len(), Placement::Device)?;
        buffer.copy_from(values)?;
        Ok(buffer)
    }

    /// The same memory as elements of `U`, as for bytes that were read from a file. It is checked as
    /// [`DeviceSlice::cast`] is.
    pub fn into_cast<U: Element>(self) -> Result<Buffer<U>> {
        Ok(Buffer {
            slice: Owned::new(self.retyped::<U>()?),
        })
    }

    /// Borrows memory that other HIP or CUDA code owns. Dropping the buffer does not free it.
    ///
    /// # Safety
    /// `raw` is aligned, and holds `len` initialised elements on `device`. Until the buffer is dropped
    /// and the work queued on it is done, they stay allocated and nothing else uses them.
    pub unsafe fn from_raw(device: &Device, raw: *mut T, len: usize) -> Self {
        let bytes = len * size_of::<T>();
        // SAFETY: the caller's promise.
        let allocation = unsafe { Allocation::foreign(device.context(), raw as usize, bytes) };
        Self {
            slice: Owned::new(Region::whole(allocation)),
        }
    }
}
