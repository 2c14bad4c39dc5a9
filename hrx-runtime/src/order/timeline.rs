//! A driver stream, and how much of its work is known to be done.

use std::sync::Arc;
use std::sync::atomic::{self, Ordering::SeqCst};

use super::sync::{AtomicU64, Mutex, lock};
use crate::Result;
use crate::driver::{GuardedDriver, Handle, Resource};

/// Epochs are unique across streams, so one number also says whose epoch it is. 0 is none.
fn new_epoch() -> u64 {
    static NEXT: atomic::AtomicU64 = atomic::AtomicU64::new(1);
    NEXT.fetch_add(1, SeqCst)
}

pub(crate) struct Timeline {
    pub(crate) driver: Arc<GuardedDriver>,
    pub(crate) handle: Handle,
    /// Its first epoch.
    pub(crate) id: u64,
    owned: bool,
    /// The stream of ours that holds its markers: `handle`, or for a borrowed one a relay that follows it.
    home: Mutex<Option<Arc<OwnedStream>>>,
    epoch: AtomicU64,
    completed: AtomicU64,
    /// The newest marker, and the epoch that it follows.
    latest: Mutex<Option<(u64, Arc<Marker>)>>,
}

impl Timeline {
    pub(crate) fn create(driver: &Arc<GuardedDriver>) -> Result<Self> {
        let stream = OwnedStream::create(driver)?;
        Ok(Self::new(driver, stream.handle, Some(stream)))
    }

    /// # Safety
    /// `handle` is a stream of this device, live until [`Self::seal`] returns.
    pub(crate) unsafe fn borrow(driver: &Arc<GuardedDriver>, handle: Handle) -> Self {
        Self::new(driver, handle, None)
    }

    fn new(driver: &Arc<GuardedDriver>, handle: Handle, stream: Option<Arc<OwnedStream>>) -> Self {
        let id = new_epoch();
        Self {
            driver: driver.clone(),
            handle,
            id,
            owned: stream.is_some(),
            home: Mutex::new(stream),
            epoch: AtomicU64::new(id),
            completed: AtomicU64::new(0),
            latest: Mutex::default(),
        }
    }

    /// Read after work is queued: whoever ends this epoch then sees that work.
    #[inline]
    pub(crate) fn epoch(&self) -> u64 {
        self.epoch.load(SeqCst)
    }

    /// Ends the current epoch, and returns it.
    pub(crate) fn close(&self) -> u64 {
        let _serial = lock(&self.latest);
        self.epoch.swap(new_epoch(), SeqCst)
    }

    pub(crate) fn complete(&self, epoch: u64) {
        self.completed.fetch_max(epoch, SeqCst);
    }

    pub(crate) fn is_complete(&self, epoch: u64) -> bool {
        self.completed.load(SeqCst) >= epoch
    }

    /// A marker behind all work of `epoch`, with the epoch that it follows. `None` if that work is done.
    pub(crate) fn marker_after(&self, epoch: u64) -> Result<Option<(u64, Arc<Marker>)>> {
        let mut latest = lock(&self.latest);
        if self.is_complete(epoch) {
            return Ok(None);
        }
        if latest.as_ref().is_none_or(|(closed, _)| *closed < epoch) {
            let closed = self.epoch.swap(new_epoch(), SeqCst);
            *latest = Some((closed, Arc::new(self.mark(false)?)));
        }
        Ok(latest.clone())
    }

    /// A new marker behind all work queued so far.
    pub(crate) fn mark(&self, timed: bool) -> Result<Marker> {
        let home = match &mut *lock(&self.home) {
            Some(home) => home.clone(),
            none => none.insert(OwnedStream::create(&self.driver)?).clone(),
        };
        // SAFETY: the stream is live: a sealed timeline has a marker for every epoch that was used.
        unsafe {
            if !self.owned {
                // HIP reads an event's stream at each query, and the owner may destroy this one.
                let passing = Marker::record(&home, self.handle, false)?;
                self.driver
                    .call(|driver| driver.follow(home.handle, passing.handle))?;
            }
            Marker::record(&home, home.handle, timed)
        }
    }

    /// Makes later work wait for `marker`, which is of this device.
    pub(crate) fn follow(&self, marker: &Marker) -> Result<()> {
        // SAFETY: both handles are live.
        self.driver
            .call(|driver| unsafe { driver.follow(self.handle, marker.handle) })
    }

    /// Whether `epoch` is done, asking the driver without waiting.
    pub(crate) fn poll(&self, epoch: u64) -> bool {
        if !self.is_complete(epoch)
            && let Ok(Some((closed, marker))) = self.marker_after(epoch)
            && marker.is_reached() == Ok(true)
        {
            self.complete(closed);
        }
        self.is_complete(epoch)
    }

    pub(crate) fn wait(&self, epoch: u64) -> Result<()> {
        if !self.is_complete(epoch)
            && let Some((closed, marker)) = self.marker_after(epoch)?
        {
            marker.wait()?;
            self.complete(closed);
        }
        Ok(())
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        let closed = self.close();
        self.driver.call(|driver| {
            // SAFETY: only a `Stream` or the device calls this, and they keep the handle live.
            unsafe { driver.wait_for_stream(self.handle) }
        })?;
        self.complete(closed);
        Ok(())
    }

    /// Called when no more work will come, so that no later question needs a new marker. Returns the last epoch.
    pub(crate) fn seal(&self) -> u64 {
        let last = self.epoch();
        if self.marker_after(last).is_err() {
            self.driver.drain();
            self.complete(last);
        }
        last
    }

    /// Called once the last epoch of a sealed timeline is complete.
    pub(crate) fn release(&self) {
        let marker = lock(&self.latest).take();
        let home = lock(&self.home).take();
        drop((marker, home));
    }
}

struct OwnedStream {
    driver: Arc<GuardedDriver>,
    handle: Handle,
}

impl OwnedStream {
    fn create(driver: &Arc<GuardedDriver>) -> Result<Arc<Self>> {
        let handle = driver.call(|driver| driver.create_stream())?;
        Ok(Arc::new(Self {
            driver: driver.clone(),
            handle,
        }))
    }
}

impl Drop for OwnedStream {
    fn drop(&mut self) {
        // SAFETY: the stream is ours, and drivers finish a stream's work before they destroy it.
        unsafe { self.driver.release(Resource::Stream(self.handle)) }
    }
}

/// A driver event, recorded once. It keeps its stream alive.
pub(crate) struct Marker {
    home: Arc<OwnedStream>,
    handle: Handle,
}

impl Marker {
    /// # Safety
    /// `stream` is live, and stays so for as long as the marker is used.
    unsafe fn record(home: &Arc<OwnedStream>, stream: Handle, timed: bool) -> Result<Self> {
        let driver = &home.driver;
        let marker = Self {
            home: home.clone(),
            handle: driver.call(|driver| driver.create_event(timed))?,
        };
        // SAFETY: both handles are live.
        driver.call(|driver| unsafe { driver.record(stream, marker.handle) })?;
        Ok(marker)
    }

    pub(crate) fn is_reached(&self) -> Result<bool> {
        let driver = &self.home.driver;
        // SAFETY: the handle is live.
        driver.call(|driver| unsafe { driver.is_reached(self.handle) })
    }

    pub(crate) fn wait(&self) -> Result<()> {
        let driver = &self.home.driver;
        // SAFETY: the handle is live.
        driver.call(|driver| unsafe { driver.wait_for_event(self.handle) })
    }

    /// Both are timed markers of one device.
    pub(crate) fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        let driver = &self.home.driver;
        // SAFETY: both handles are live.
        driver.call(|driver| unsafe { driver.milliseconds(start.handle, self.handle) })
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and drivers keep one that is still queued until it is reached.
        unsafe { self.home.driver.release(Resource::Event(self.handle)) }
    }
}
