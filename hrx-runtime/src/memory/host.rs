//! Memory that both the host and the device can address.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::slice::dereference;
use super::{Buffer, DeviceSlice};
use crate::context::Context;
use crate::driver::Placement;
use crate::order::Intent;
use crate::{Element, Result};

/// A [pinned](crate::Device::pinned) or [mapped](crate::Device::mapped) buffer.
///
/// Kernels and copies take it as they take any [`DeviceSlice`], and the host uses it in place. Its
/// element type can hold no `bool` and no padding.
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
        // SAFETY: the block has room for `len` elements, and its last owner's work is done.
        unsafe { buffer.settle(Intent::Write)?.write_bytes(0, len) };
        Ok(buffer)
    }

    fn settle(&self, intent: Intent) -> Result<*mut T> {
        let allocation = &self.region().allocation;
        allocation.usage().wait(intent)?;
        allocation
            .context
            .link
            .check()
            .map(|()| allocation.block().host as *mut T)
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
