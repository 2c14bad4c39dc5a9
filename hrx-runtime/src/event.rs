//! Points in a stream, to wait for, await or time.

use std::pin::Pin;
use std::sync::{Arc, Mutex, Once, Weak};
use std::task::{self, Poll, Waker};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::context::Context;
use crate::driver::pause;
use crate::order::{Marker, Timeline};
use crate::{Error, Recorder, Result, Stream, lock};

/// A point in a stream. It is a future that needs no particular executor.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let stream = device.stream()?;
/// let mut buffer = device.zeros::<u32>(1024)?;
/// let start = stream.event()?;
/// stream.fill(&mut buffer, 1)?;
/// let end = stream.event()?;
/// println!("the fill took {:?}", end.elapsed_since(&start)?);
/// assert!(end.is_done()?);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct Event(Arc<Point>);

struct Point {
    marker: Marker,
    timeline: Arc<Timeline>,
    epoch: u64,
    waker: Mutex<Option<Waker>>,
    context: Arc<Context>,
}

impl Event {
    pub(crate) fn record(stream: &Stream) -> Result<Self> {
        let timeline = stream.timeline.clone();
        let context = stream.context.clone();
        let epoch = timeline.close();
        Ok(Self(Arc::new(Point {
            marker: timeline.mark(true)?,
            timeline,
            epoch,
            waker: Mutex::default(),
            context,
        })))
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn marker(&self) -> &Marker {
        &self.0.marker
    }

    /// Whether the work before the event is done. It does not wait.
    pub fn is_done(&self) -> Result<bool> {
        let done = self.0.marker.is_reached()?;
        if done {
            self.0.timeline.complete(self.0.epoch);
        }
        Ok(done)
    }

    /// Waits for the work before the event, and returns a kernel's fault.
    pub fn wait(&self) -> Result<()> {
        self.0.marker.wait()?;
        self.0.timeline.complete(self.0.epoch);
        Ok(())
    }

    /// As [`Self::wait`], but returns `false` after `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        let start = Instant::now();
        while !self.is_done()? {
            if start.elapsed() >= timeout {
                self.0.context.note_overdue(&self.0.timeline, self.0.epoch);
                return Ok(false);
            }
            pause(start);
        }
        Ok(true)
    }

    /// Waits for both events, and returns the device's time from `start` to this one: zero if `start`
    /// came later. On the emulator it is the CPU's time, and says nothing of a GPU.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        self.context()
            .owns(start.context(), || "the earlier event".into())?;
        start.wait()?;
        self.wait()?;
        let milliseconds = self.marker().milliseconds_since(start.marker())?;
        Ok(Duration::from_nanos((f64::from(milliseconds) * 1e6) as u64))
    }
}

impl Stream {
    /// An event that is reached when the work queued so far is done.
    pub fn event(&self) -> Result<Event> {
        Recorder::forbid(&self.context, "an event")?;
        Event::record(self)
    }

    /// Makes later work on this stream wait for `event`.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        Recorder::forbid(&self.context, "a wait for an event")?;
        self.context.owns(event.context(), || "the event".into())?;
        self.timeline.follow(event.marker())
    }

    /// As [`Self::synchronize`], but returns `false` after `timeout`. The work goes on, and keeps its
    /// buffers and code.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        self.event()?.wait_timeout(timeout)
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        if self.is_done()? {
            return Poll::Ready(Ok(()));
        }
        let watched = lock(&self.0.waker).replace(task.waker().clone()).is_some();
        if !watched {
            watch(&self.0)?;
        }
        Poll::Pending
    }
}

/// The events that tasks await. `Some` while the thread that polls them runs. Drivers have callbacks,
/// but do not call them once a device is lost, which would leave the task asleep for ever.
static WATCHED: Mutex<Option<Vec<Weak<Point>>>> = Mutex::new(None);

/// Held while that thread calls a driver, and for good once the process exits.
static POLLING: Mutex<()> = Mutex::new(());

/// HIP crashes if it is called while its destructors run. Those were registered earlier, and so run later.
fn stop_polling_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    extern "C" fn stop() {
        std::mem::forget(lock(&POLLING));
    }
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| _ = atexit(stop));
}

fn watch(point: &Arc<Point>) -> Result<()> {
    stop_polling_at_exit();
    let mut watched = lock(&WATCHED);
    if watched.is_none() {
        let started = thread::Builder::new()
            .name("hrx events".into())
            .spawn(wake_tasks);
        started.map_err(|error| Error::Unsupported {
            reason: format!("cannot start a thread to await: {error}"),
        })?;
    }
    watched.get_or_insert_default().push(Arc::downgrade(point));
    Ok(())
}

fn wake_tasks() {
    let start = Instant::now();
    let mut pending = Vec::new();
    loop {
        {
            let mut watched = lock(&WATCHED);
            pending.append(watched.get_or_insert_default());
            if pending.is_empty() {
                *watched = None;
                return;
            }
        }
        let mut wakers = Vec::new();
        let polling = lock(&POLLING);
        pending.retain(|point| {
            let Some(point) = point.upgrade() else {
                return false;
            };
            if point.marker.is_reached() == Ok(false) {
                return true;
            }
            wakers.extend(lock(&point.waker).take());
            false
        });
        drop(polling);
        wakers.into_iter().for_each(Waker::wake);
        pause(start);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
