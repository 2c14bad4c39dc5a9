//! The copies and fills that each kind of queue takes.

use super::DeviceSlice;
use crate::queue::Destination;
use crate::{AnyQueue, Element, Queue, Recorder, Result, Stream};

impl Stream {
    /// Queues a copy. Either side may be a device, pinned or mapped buffer of this device.
    pub fn copy<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        source: &DeviceSlice<T>,
    ) -> Result<()> {
        destination.queue_copy(Destination::Stream(self), source)
    }

    /// Queues a copy of a rectangle, whose `size` is `[width, height]`, between the starts of two slices. A pitch is
    /// the distance from one row to the next. All are in elements.
    pub fn copy_2d<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        destination_pitch: usize,
        source: &DeviceSlice<T>,
        source_pitch: usize,
        size: [usize; 2],
    ) -> Result<()> {
        destination.queue_copy_2d(
            Destination::Stream(self),
            destination_pitch,
            source,
            source_pitch,
            size,
        )
    }

    /// Queues the setting of every element to `value`.
    pub fn fill<T: Element>(&self, destination: &mut DeviceSlice<T>, value: T) -> Result<()> {
        destination.queue_fill(Destination::Stream(self), value)
    }
}

impl Recorder {
    /// Records a copy, as [`Stream::copy`] queues one.
    pub fn copy<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        source: &DeviceSlice<T>,
    ) -> Result<()> {
        destination.queue_copy(Destination::Recorder(self), source)
    }

    /// Records a copy of a rectangle, as [`Stream::copy_2d`] queues one.
    pub fn copy_2d<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        destination_pitch: usize,
        source: &DeviceSlice<T>,
        source_pitch: usize,
        size: [usize; 2],
    ) -> Result<()> {
        destination.queue_copy_2d(
            Destination::Recorder(self),
            destination_pitch,
            source,
            source_pitch,
            size,
        )
    }

    /// Records a fill, as [`Stream::fill`] queues one.
    pub fn fill<T: Element>(&self, destination: &mut DeviceSlice<T>, value: T) -> Result<()> {
        destination.queue_fill(Destination::Recorder(self), value)
    }
}

impl AnyQueue<'_> {
    /// As [`Stream::copy`].
    pub fn copy<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        source: &DeviceSlice<T>,
    ) -> Result<()> {
        destination.queue_copy(self.destination(), source)
    }

    /// As [`Stream::copy_2d`].
    pub fn copy_2d<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        destination_pitch: usize,
        source: &DeviceSlice<T>,
        source_pitch: usize,
        size: [usize; 2],
    ) -> Result<()> {
        destination.queue_copy_2d(
            self.destination(),
            destination_pitch,
            source,
            source_pitch,
            size,
        )
    }

    /// As [`Stream::fill`].
    pub fn fill<T: Element>(&self, destination: &mut DeviceSlice<T>, value: T) -> Result<()> {
        destination.queue_fill(self.destination(), value)
    }
}
