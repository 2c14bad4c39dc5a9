//! Copies and fills of a region, which go to a stream or to a recording.

use crate::driver::Transfer;
use crate::order::Intent;
use crate::queue::Destination;
use crate::region::Region;
use crate::{Error, Recorder, Result};

impl Region {
    /// Copies between the region and host memory, and waits for it. `intent` is towards the region.
    ///
    /// # Safety
    /// `host` is valid for the region's size, to be read from or written to as the direction needs.
    pub(crate) unsafe fn transfer(&self, host: usize, intent: Intent) -> Result<()> {
        Recorder::note_host_use(self, intent)?;
        let context = &self.allocation.context;
        let _gate = context.hold_replays(self.allocation.is_recorded());
        // SAFETY: the caller's promise, and the gate.
        unsafe { self.transfer_ungated(host, intent) }
    }

    /// Queues a copy from `source`, which has the same size.
    pub(crate) fn copy(&self, on: Destination<'_>, source: &Self) -> Result<()> {
        self.copy_by(on, source, &[self.copy_transfer(source)])
    }

    /// Queues `transfers`, which read within `source` and write within the region.
    pub(crate) fn copy_by(
        &self,
        on: Destination<'_>,
        source: &Self,
        transfers: &[Transfer],
    ) -> Result<()> {
        on.context()
            .owns(&self.allocation.context, || "the copy's destination".into())?;
        on.context()
            .owns(&source.allocation.context, || "the copy's source".into())?;
        if self.overlaps(source) {
            return Err(Error::Unsupported {
                reason: "the two sides of a copy overlap".into(),
            });
        }
        if source.doubtful_bools().is_some() {
            self.allocation.mark_retyped();
        }
        self.write(on, Some(source), transfers)
    }

    /// Queues a fill with `pattern`, whose length divides the region's.
    pub(crate) fn fill(&self, on: Destination<'_>, pattern: &[u8]) -> Result<()> {
        on.context()
            .owns(&self.allocation.context, || "the buffer to fill".into())?;
        self.write(on, None, &self.fill_transfers(pattern))
    }

    /// Queues or records `transfers`, which write the region and may read `source`.
    fn write(
        &self,
        on: Destination<'_>,
        source: Option<&Self>,
        transfers: &[Transfer],
    ) -> Result<()> {
        match on {
            _ if self.bytes == 0 => on.context().driver.check(),
            Destination::Stream(stream) => {
                self.queue_transfers(&stream.timeline, source, transfers)
            }
            Destination::Recorder(recorder) => {
                let memory = self
                    .uses(source)
                    .map(|(region, intent)| (region.clone(), intent));
                recorder.push_transfers(transfers.to_vec(), memory.collect())
            }
        }
    }
}
