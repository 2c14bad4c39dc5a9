//! What work can be given to.

use std::rc::Rc;
use std::sync::Arc;

use crate::context::Context;
use crate::{Device, Recorder, Result, Stream};

/// What a launch can be given to: a [`Device`], a [`Stream`], a [`Recorder`] or an [`AnyQueue`].
///
/// ```
/// # #[hrx::kernel(workgroup = 64, items = n, unsafe(trusted))]
/// # fn twice(#[len(n)] values: &mut [u32], n: u32) {
/// #     "unsigned i = blockIdx.x * 64 + threadIdx.x; if (i < n) values[i] *= 2;"
/// # }
/// fn quadruple(on: &impl hrx::Queue, values: &mut hrx::DeviceSlice<u32>) -> hrx::Result<()> {
///     let n = values.len() as u32;
///     Twice { values, n }.launch(on)?;
///     Twice { values, n }.launch(on)
/// }
///
/// # fn main() -> hrx::Result<()> {
/// # let device = hrx::Device::emulator()?;
/// let mut values = device.upload(&[1])?;
/// quadruple(&device, &mut values)?;
/// quadruple(&device.stream()?, &mut values)?;
/// assert_eq!(values.to_vec()?, [16]);
/// # Ok(()) }
/// ```
pub trait Queue {
    #[doc(hidden)]
    fn destination(&self) -> Destination<'_>;

    /// The device that runs its work.
    fn device(&self) -> Device {
        Device::of_context(self.destination().context().clone())
    }

    /// The queue as one type, which can also fill and copy.
    fn as_queue(&self) -> AnyQueue<'_> {
        AnyQueue(self.destination())
    }
}

/// A borrowed [`Device`], [`Stream`] or [`Recorder`], for code that works on any of them without being generic.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// fn clear(on: hrx::AnyQueue<'_>, values: &mut hrx::DeviceSlice<f32>) -> hrx::Result<()> {
///     on.fill(values, 0.0)
/// }
///
/// let mut values = device.upload(&[1.0, 2.0])?;
/// clear((&device).into(), &mut values)?;
/// assert_eq!(values.to_vec()?, [0.0, 0.0]);
/// # Ok::<(), hrx::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct AnyQueue<'a>(Destination<'a>);

impl<'a, Q: Queue + ?Sized> From<&'a Q> for AnyQueue<'a> {
    fn from(queue: &'a Q) -> Self {
        queue.as_queue()
    }
}

impl AnyQueue<'_> {
    /// As [`Queue::device`].
    pub fn device(&self) -> Device {
        Queue::device(self)
    }
}

impl Queue for AnyQueue<'_> {
    #[inline]
    fn destination(&self) -> Destination<'_> {
        self.0
    }
}

/// Unnameable outside this crate, which seals [`Queue`].
#[derive(Clone, Copy, Debug)]
pub enum Destination<'a> {
    /// The work is queued.
    Stream(&'a Stream),
    /// The work is kept for a graph.
    Recorder(&'a Recorder),
}

impl<'a> Destination<'a> {
    #[inline]
    pub(crate) fn context(self) -> &'a Arc<Context> {
        match self {
            Self::Stream(stream) => &stream.context,
            Self::Recorder(recorder) => &recorder.context,
        }
    }

    /// The recording that takes a stream's work in its place, if this thread is within one on that device.
    #[inline]
    pub(crate) fn recording(self) -> Option<Rc<Recorder>> {
        match self {
            Self::Stream(stream) => Recorder::current(&stream.context),
            Self::Recorder(_) => None,
        }
    }

    /// Its stream. Within a recording, which `what` cannot be part of, it fails.
    pub(crate) fn unrecorded_stream(self, what: &str) -> Result<&'a Stream> {
        match self {
            Self::Stream(stream) if self.recording().is_none() => Ok(stream),
            _ => Recorder::refuse(what),
        }
    }

    /// Calls `work` with where work really goes.
    pub(crate) fn redirected<T>(self, work: impl FnOnce(Destination<'_>) -> T) -> T {
        work(
            self.recording()
                .as_deref()
                .map_or(self, Destination::Recorder),
        )
    }
}

impl Queue for Device {
    #[inline]
    fn destination(&self) -> Destination<'_> {
        Destination::Stream(&self.stream)
    }
}

impl Queue for Stream {
    #[inline]
    fn destination(&self) -> Destination<'_> {
        Destination::Stream(self)
    }
}

impl Queue for Recorder {
    fn destination(&self) -> Destination<'_> {
        Destination::Recorder(self)
    }
}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<Q: Queue + ?Sized> Queue for $pointer {
            fn destination(&self) -> Destination<'_> {
                (**self).destination()
            }
        }
    )*};
}

through!(&Q, &mut Q, Box<Q>, Rc<Q>, Arc<Q>);
