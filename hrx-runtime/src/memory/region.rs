//! A range of an allocation's bytes, and the copies and fills on it.
//!
//! Callers that write hold the range exclusively, through `&mut DeviceSlice`.

use std::sync::Arc;

use super::Allocation;
use super::bools::BoolLayout;
use crate::order::{Intent, Usage};
use crate::{Error, Result, Stream};

#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) address: usize,
    pub(crate) bytes: usize,
    /// Set by the slice that gives the region its type.
    pub(super) bools: Option<BoolLayout>,
}

impl Region {
    pub(crate) fn whole(allocation: Allocation, bytes: usize) -> Self {
        Self {
            address: allocation.block().address,
            allocation: Arc::new(allocation),
            bytes,
            bools: None,
        }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.address.max(other.address)
            < (self.address + self.bytes).min(other.address + other.bytes)
    }

    /// The greatest power of two that divides the address.
    pub(crate) fn alignment(&self) -> usize {
        1 << self.address.trailing_zeros().min(30)
    }

    /// Copies between the region and host memory, and waits for it. `intent` is towards the region.
    ///
    /// # Safety
    /// `host` is valid for the region's size, to be read from or written to as the direction needs.
    pub(crate) unsafe fn transfer(&self, host: usize, intent: Intent) -> Result<()> {
        let context = &self.allocation.context;
        let _gate = context.hold_replays(self.allocation.is_recorded());
        // SAFETY: the caller's promise, and the gate.
        unsafe { self.transfer_ungated(host, intent) }
    }

    /// # Safety
    /// As [`Self::transfer`]. No graph that uses the region is replayed during the call.
    pub(super) unsafe fn transfer_ungated(&self, host: usize, intent: Intent) -> Result<()> {
        let context = &self.allocation.context;
        self.allocation.usage().wait(intent)?;
        let (to, from) = if intent == Intent::Write {
            (self.address, host)
        } else {
            (host, self.address)
        };
        if self.bytes > 0 {
            let stream = context.transfers.handle;
            context.link.call(|driver| {
                // SAFETY: no queued work conflicts, and both sides stay valid until the wait below.
                unsafe { driver.copy(stream, to, from, self.bytes) }
            })?;
        }
        // The caller's borrow ends on return, so the copy must be over even if this wait is refused.
        context
            .transfers
            .synchronize()
            .inspect_err(|_| context.link.drain())
    }

    /// Queues a copy from `source`, which has the same size.
    pub(crate) fn copy(&self, stream: &Stream, source: &Self) -> Result<()> {
        let (context, timeline) = (&stream.context, &stream.timeline);
        context.owns(&self.allocation.context, || "the copy's destination".into())?;
        context.owns(&source.allocation.context, || "the copy's source".into())?;
        if self.overlaps(source) {
            return Err(Error::Unsupported {
                reason: "the two sides of a copy overlap".into(),
            });
        } else if self.bytes == 0 {
            return context.link.check();
        }
        if source.doubtful_bools().is_some() {
            self.allocation.mark_retyped();
        }
        let _gate =
            context.hold_replays(self.allocation.is_recorded() || source.allocation.is_recorded());
        let uses = [
            (source.allocation.usage(), Intent::Read),
            (self.allocation.usage(), Intent::Write),
        ];
        // SAFETY: both ranges lie within their allocations, whose usage now holds them.
        Usage::around(timeline, uses.into_iter(), |driver| unsafe {
            driver.copy(timeline.handle, self.address, source.address, self.bytes)
        })
    }

    /// Queues a fill with `pattern`, whose length divides the region's.
    pub(crate) fn fill(&self, stream: &Stream, pattern: &[u8]) -> Result<()> {
        let (context, timeline, &Self { address, bytes, .. }) =
            (&stream.context, &stream.timeline, self);
        context.owns(&self.allocation.context, || "the buffer to fill".into())?;
        if bytes == 0 {
            return context.link.check();
        }
        let fits = |width: usize| (pattern.len() | address).is_multiple_of(width);
        let repeats = |width: usize| {
            pattern
                .chunks(width)
                .all(|chunk| *chunk == pattern[..width])
        };
        let _gate = context.hold_replays(self.allocation.is_recorded());
        // SAFETY: every range lies within the region, whose usage now holds it.
        Usage::around(
            timeline,
            [(self.allocation.usage(), Intent::Write)].into_iter(),
            |driver| unsafe {
                if let Some(width) = [1, 2, 4]
                    .into_iter()
                    .find(|&width| fits(width) && repeats(width))
                {
                    return driver.fill(timeline.handle, address, &pattern[..width], bytes / width);
                }
                // Drivers have no longer patterns: write one element, then keep doubling it.
                let width = if fits(4) { 4 } else { 1 };
                for (index, word) in pattern.chunks(width).enumerate() {
                    driver.fill(timeline.handle, address + index * width, word, 1)?;
                }
                let mut done = pattern.len();
                while done < bytes {
                    let step = done.min(bytes - done);
                    driver.copy(timeline.handle, address + done, address, step)?;
                    done += step;
                }
                Ok(())
            },
        )
    }
}
