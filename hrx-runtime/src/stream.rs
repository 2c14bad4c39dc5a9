//! Queues of work that run in order.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::context::Context;
use crate::driver::Handle;
use crate::order::Timeline;
use crate::queue::Destination;
use crate::{Device, DeviceSlice, Element, Event, Recorder, Result};

/// A queue of launches, copies and fills. Calls return once the work is queued.
///
/// Streams run side by side, except that work waits for earlier work on any stream that writes memory
/// it uses, or uses memory it writes. Clones are handles to the same stream.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let (first, second) = (device.stream()?, device.stream()?);
/// let mut source = device.zeros::<u32>(2)?;
/// let mut destination = device.zeros::<u32>(2)?;
/// first.fill(&mut source, 7)?;
/// // This waits for the fill, which writes what it reads.
/// second.copy(&mut destination, &source)?;
/// assert_eq!(destination.to_vec()?, [7, 7]);
/// # Ok::<(), hrx::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) context: Arc<Context>,
    /// `None` for the default stream, which lives as long as the device.
    _retirement: Option<Arc<Retirement>>,
}

/// Gives a stream up when its last handle is dropped.
struct Retirement {
    timeline: Arc<Timeline>,
    context: Arc<Context>,
}

impl Drop for Retirement {
    fn drop(&mut self) {
        self.context.timelines.retire(self.timeline.clone());
    }
}

impl Stream {
    pub(crate) fn main(context: Arc<Context>) -> Self {
        Self {
            timeline: context.main.clone(),
            context,
            _retirement: None,
        }
    }

    pub(crate) fn create(context: &Arc<Context>) -> Result<Self> {
        Ok(Self::around(context, Timeline::create(&context.driver)?))
    }

    fn around(context: &Arc<Context>, timeline: Timeline) -> Self {
        let timeline = context.timelines.add(timeline);
        let retirement = Retirement {
            timeline: timeline.clone(),
            context: context.clone(),
        };
        Self {
            timeline,
            context: context.clone(),
            _retirement: Some(Arc::new(retirement)),
        }
    }

    /// Borrows a `hipStream_t` or `CUstream` that other code owns.
    ///
    /// # Safety
    /// `raw` is a stream of `device`, and lives until this handle and its clones are dropped.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Self {
        let context = device.context();
        // SAFETY: the caller's promise, and its retirement seals the timeline.
        let timeline = unsafe { Timeline::borrow(&context.driver, Handle(raw as usize)) };
        Self::around(context, timeline)
    }

    /// The `hipStream_t` or `CUstream`, valid while this handle lives. hrx does not know which buffers
    /// other code uses on it: keep them borrowed until that work is done.
    ///
    /// On the `hsa` back end and the emulator, it is of use only to [`Self::from_raw`].
    pub fn as_raw(&self) -> *mut c_void {
        self.timeline.handle.0 as _
    }

    /// The device that runs its work.
    pub fn device(&self) -> Device {
        Device::of_context(self.context.clone())
    }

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

    /// An event that is reached when the work queued so far is done.
    pub fn event(&self) -> Result<Event> {
        Recorder::forbid(self, "an event")?;
        Event::record(self)
    }

    /// Makes later work on this stream wait for `event`.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        Recorder::forbid(self, "a wait for an event")?;
        self.context.owns(event.context(), || "the event".into())?;
        self.timeline.follow(event.marker())
    }

    /// Waits for the work queued so far, and returns a kernel's fault.
    pub fn synchronize(&self) -> Result<()> {
        self.timeline.synchronize()
    }

    /// As [`Self::synchronize`], but returns `false` after `timeout`. The work goes on, and keeps its
    /// buffers and code.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        self.event()?.wait_timeout(timeout)
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("device", &self.context.info.name)
            .finish_non_exhaustive()
    }
}
