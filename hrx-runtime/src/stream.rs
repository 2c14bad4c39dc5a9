//! Queues of work that run in order.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use crate::Result;
use crate::context::Context;
use crate::order::Timeline;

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

    pub(crate) fn around(context: &Arc<Context>, timeline: Timeline) -> Self {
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

    /// The `hipStream_t` or `CUstream`, valid while this handle lives. hrx does not know which buffers
    /// other code uses on it: keep them borrowed until that work is done.
    ///
    /// On the `hsa` back end and the emulator, it is of use only to [`Self::from_raw`].
    pub fn as_raw(&self) -> *mut c_void {
        self.timeline.handle.0 as _
    }

    /// Waits for the work queued so far, and returns a kernel's fault.
    pub fn synchronize(&self) -> Result<()> {
        self.timeline.synchronize()
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("device", &self.context.info.name)
            .finish_non_exhaustive()
    }
}
