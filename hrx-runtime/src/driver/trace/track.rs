//! The times of one stream's work, from an event before and after each piece.

use std::collections::VecDeque;

use super::file::{Label, Row, TraceFile};
use crate::Result;
use crate::driver::{Driver, Handle, Resource};

/// An event that was reached, and its time in the trace.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub(super) event: Handle,
    pub(super) time: f64,
}

struct Pending {
    label: Label,
    start: Handle,
    end: Handle,
}

pub(super) struct Track {
    pub(super) row: Row,
    pending: VecDeque<Pending>,
    /// The end of the last work that was written. A driver gives time as an `f32`, which is exact only between
    /// events that lie close together.
    last: Option<Anchor>,
}

/// A new timed event, behind the work on `stream`.
///
/// # Safety
/// `stream` is a live one of `driver`.
pub(super) unsafe fn stamp(driver: &dyn Driver, stream: Handle) -> Result<Handle> {
    let event = driver.create_event(true)?;
    // SAFETY: the caller's promise, and the event is ours.
    unsafe {
        driver
            .record(stream, event)
            .inspect_err(|_| driver.release(Resource::Event(event)))?
    };
    Ok(event)
}

impl Track {
    pub(super) fn new(row: Row) -> Self {
        Self {
            row,
            pending: VecDeque::new(),
            last: None,
        }
    }

    /// Calls `queue`, which gives `stream` the work to time.
    ///
    /// # Safety
    /// `stream` is this track's, and a live one of `driver`.
    pub(super) unsafe fn time(
        &mut self,
        driver: &dyn Driver,
        stream: Handle,
        label: Label,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the events are ours.
        unsafe {
            let start = stamp(driver, stream)?;
            let end = queue().and_then(|()| stamp(driver, stream));
            let end = end.inspect_err(|_| driver.release(Resource::Event(start)))?;
            self.pending.push_back(Pending { label, start, end });
        }
        Ok(())
    }

    /// Writes the work that has ended.
    ///
    /// # Safety
    /// `driver` is the one that timed it, and `origin` is an event of its device.
    pub(super) unsafe fn write_finished(
        &mut self,
        driver: &dyn Driver,
        origin: Anchor,
        file: &TraceFile,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the other events are ours.
        unsafe {
            while let Some(&Pending { start, end, .. }) = self.pending.front()
                && driver.is_reached(end)?
            {
                let microseconds = |from, to| {
                    driver
                        .milliseconds(from, to)
                        .map(|time| f64::from(time.max(0.0)) * 1e3)
                };
                let anchor = self.last.unwrap_or(origin);
                let started = anchor.time + microseconds(anchor.event, start)?;
                let ended = started + microseconds(start, end)?;
                if let Some(work) = self.pending.pop_front() {
                    file.span(self.row, work.label, started, ended);
                }
                driver.release(Resource::Event(start));
                if let Some(old) = self.last.replace(Anchor {
                    event: end,
                    time: ended,
                }) {
                    driver.release(Resource::Event(old.event));
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// `driver` is the one that made its events.
    pub(super) unsafe fn release(&mut self, driver: &dyn Driver) {
        let unwritten = self
            .pending
            .drain(..)
            .flat_map(|work| [work.start, work.end]);
        for event in unwritten.chain(self.last.take().map(|last| last.event)) {
            // SAFETY: the caller's promise.
            unsafe { driver.release(Resource::Event(event)) };
        }
    }
}
