//! The ways in which a device makes a buffer.

use super::{Buffer, HostBuffer, Wrapped};
use crate::driver::Placement;
use crate::queue::Destination;
use crate::{Device, Element, Recorder, Result};

impl Device {
    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T>> {
        Buffer::holding(self.context(), values)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::unwritten(self.context(), len, Placement::Device)?;
        buffer
            .region()
            .fill(Destination::Stream(&self.stream), &[0])?;
        if let Some(recorder) = Recorder::current(self.context()) {
            recorder.push_initial(buffer.region(), true);
        }
        Ok(buffer)
    }

    /// A buffer of `len` elements with unspecified values, for a kernel to overwrite. It saves the fill of
    /// [`Self::zeros`].
    ///
    /// The emulator sets every byte to `0xff`, so that a float that is read too early is a NaN. Elements that hold a
    /// `bool` are zeroed on every device.
    pub fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::unwritten(self.context(), len, Placement::Device)?;
        if T::HOLDS_BOOL || self.is_emulator() {
            let byte = if T::HOLDS_BOOL { 0 } else { 0xff };
            buffer
                .region()
                .fill(Destination::Stream(&self.stream), &[byte])?;
        }
        Ok(buffer)
    }

    /// Lets kernels and copies read the elements of `owner` in place, such as a mapped file of weights.
    ///
    /// The owner is dropped once the buffer has been and its work is done, by the next [`Self::synchronize`].
    /// A GPU's driver locks the pages, and refuses memory that is already wrapped. The elements can hold no `bool`
    /// and no padding.
    pub fn wrap<T: Element>(&self, owner: impl AsRef<[T]> + Send + 'static) -> Result<Wrapped<T>> {
        Wrapped::new(self.context(), owner)
    }

    /// As [`Self::wrap`], for elements that kernels and the host may also write, as in a [mapped](Self::mapped) buffer.
    pub fn wrap_mut<T: Element>(
        &self,
        owner: impl AsMut<[T]> + Send + 'static,
    ) -> Result<HostBuffer<T>> {
        HostBuffer::wrapping(self.context(), owner)
    }

    /// Zeroed, page-locked host memory: the fastest side for [`Stream::copy`](crate::Stream::copy) to or from the device.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<HostBuffer<T>> {
        HostBuffer::zeroed(self.context(), len, Placement::Pinned)
    }

    /// Zeroed memory that kernels and the host both use in place, with no copy.
    pub fn mapped<T: Element>(&self, len: usize) -> Result<HostBuffer<T>> {
        HostBuffer::zeroed(self.context(), len, Placement::Mapped)
    }
}
