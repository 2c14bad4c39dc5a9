//! Queues of work that run in order.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::context::Context;
use crate::driver::Handle;
use crate::order::Timeline;
use crate::{Device, DeviceSlice, Element, Error, Event, Result};

/// A queue of launches, copies and fills. Calls return once the work is queued.
///
/// Streams run side by side, except that work waits for earlier work on any stream that writes a buffer
/// it uses, or uses a buffer it writes. Clones are handles to the same stream.
#[derive(Clone)]
pub struct Stream {
    // Dropped in this order: the seal needs the timeline, which needs the device.
    _seal: Option<Arc<Seal>>,
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) context: Arc<Context>,
}

/// Lets go of a borrowed stream when its last handle is dropped.
struct Seal(Arc<Timeline>);

impl Drop for Seal {
    fn drop(&mut self) {
        self.0.seal();
    }
}

impl Stream {
    pub(crate) fn main(context: Arc<Context>) -> Self {
        Self {
            _seal: None,
            timeline: context.main.clone(),
            context,
        }
    }

    pub(crate) fn create(context: &Arc<Context>) -> Result<Self> {
        let timeline = context.adopt(Timeline::create(&context.link)?);
        Ok(Self {
            _seal: None,
            timeline,
            context: context.clone(),
        })
    }

    /// Borrows a `hipStream_t` or `CUstream` that other code owns.
    ///
    /// # Safety
    /// `raw` is a stream of `device`, and lives until this handle and its clones are dropped.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Self {
        let context = device.context().clone();
        // SAFETY: the caller's promise, and the seal.
        let timeline =
            context.adopt(unsafe { Timeline::borrow(&context.link, Handle(raw as usize)) });
        Self {
            _seal: Some(Arc::new(Seal(timeline.clone()))),
            timeline,
            context,
        }
    }

    /// The `hipStream_t` or `CUstream`, valid while this handle lives. hrx does not know which buffers
    /// other code uses on it: keep them borrowed until that work is done.
    pub fn as_raw(&self) -> *mut c_void {
        self.timeline.handle.0 as _
    }

    /// Queues a copy. Either side may be a device, pinned or mapped buffer of this device.
    pub fn copy<T: Element>(
        &self,
        destination: &mut DeviceSlice<T>,
        source: &DeviceSlice<T>,
    ) -> Result<()> {
        if destination.len() != source.len() {
            return Err(Error::LengthMismatch {
                destination: destination.len(),
                source: source.len(),
            });
        }
        destination.region().copy(self, source.region())
    }

    /// Queues the setting of every element to `value`.
    pub fn fill<T: Element>(&self, destination: &mut DeviceSlice<T>, value: T) -> Result<()> {
        let mut pattern = vec![0; size_of::<T>()];
        value.store(&mut pattern);
        destination.region().fill(self, &pattern)
    }

    /// An event that is reached when the work queued so far is done.
    pub fn event(&self) -> Result<Event> {
        Event::record(self)
    }

    /// Makes later work on this stream wait for `event`.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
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
