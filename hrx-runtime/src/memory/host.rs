//! Memory that both the host and the device can address.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::slice::dereference;
use super::{Buffer, DeviceSlice, wrapped};
use crate::context::Context;
use crate::driver::Placement;
use crate::order::Intent;
use crate::region::Allocation;
use crate::{Element, Recorder, Result};

/// A [pinned](crate::Device::pinned), [mapped](crate::Device::mapped) or [wrapped](crate::Device::wrap_mut) buffer.
///
/// Kernels and copies take it as they take any [`DeviceSlice`], and the host uses it in place. Its
/// element type can hold no `bool` and no padding.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let mut shared = device.mapped::<u32>(3)?;
/// device.default_stream().fill(&mut shared, 7)?;
/// shared.write()?[0] = 1;
/// assert_eq!(shared.read()?, [1, 7, 7]);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct HostBuffer<T> {
    slice: Buffer<T>,
}

dereference!(HostBuffer<T>, DerefMut);

impl<T: Element> HostBuffer<T> {
    pub(crate) fn zeroed(context: &Arc<Context>, len: usize, placement: Placement) -> Result<Self> {
        const {
            assert!(
                T::PLAIN,
                "the elements of a pinned or mapped buffer can hold no bool and no padding"
            )
        };
        let buffer = Self {
            slice: Buffer::unwritten(context, len, placement)?,
        };
        buffer.region().allocation.set_held_by_host(true);
        // SAFETY: the block has room for `len` elements, and its last owner's work is done.
        unsafe { buffer.settle(Intent::Write)?.write_bytes(0, len) };
        Ok(buffer)
    }

    pub(crate) fn wrapping(
        context: &Arc<Context>,
        owner: impl AsMut<[T]> + Send + 'static,
    ) -> Result<Self> {
        let region = wrapped::register(context, owner, Intent::Write, |owner| owner.as_mut())?;
        region.allocation.set_held_by_host(true);
        Ok(Self {
            slice: Buffer::around(region),
        })
    }

    fn settle(&self, intent: Intent) -> Result<*mut T> {
        Recorder::note_host_use(self.region(), intent)?;
        let allocation = &self.region().allocation;
        self.region().claim(intent).wait()?;
        allocation.context.driver.check()?;
        Ok(allocation.block().host as *mut T)
    }

    /// Lends the buffer to [`Graph::replay_with`](crate::Graph::replay_with).
    pub fn lend(&mut self) -> Loan<'_> {
        Loan(&self.region().allocation)
    }

    /// Waits for the work that writes the buffer, and returns its elements.
    pub fn read(&self) -> Result<&[T]> {
        // SAFETY: any bytes are a valid `T`. No queued work writes them, and queuing some takes `&mut`.
        Ok(unsafe { std::slice::from_raw_parts(self.settle(Intent::Read)?, self.len()) })
    }

    /// Waits for the work that uses the buffer, and returns its elements to change.
    pub fn write(&mut self) -> Result<&mut [T]> {
        // SAFETY: any bytes are a valid `T`. No queued work uses them, and queuing some takes a borrow.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.settle(Intent::Write)?, self.len()) })
    }
}

impl<T> Drop for HostBuffer<T> {
    fn drop(&mut self) {
        self.region().allocation.set_held_by_host(false);
    }
}

/// A [`HostBuffer`] into which the host holds no reference.
pub struct Loan<'a>(&'a Allocation);

impl Loan<'_> {
    pub(crate) fn is_of(&self, allocation: &Allocation) -> bool {
        std::ptr::eq(self.0, allocation)
    }
}

impl std::fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loan").finish_non_exhaustive()
    }
}
