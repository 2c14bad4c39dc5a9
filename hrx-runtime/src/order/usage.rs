//! The queued work that still uses one resource.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::Timeline;
use super::sync::{AtomicU64, Mutex, lock};
use crate::Result;
use crate::driver::Driver;

/// Past this many uses, the driver is asked which have ended.
const POLL_ABOVE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Intent {
    Read,
    Write,
}

struct Use {
    timeline: Arc<Timeline>,
    epoch: u64,
    intent: Intent,
    /// The last few timelines that wait for this use. One that is forgotten only waits again.
    followers: [u64; 4],
}

impl Use {
    fn conflicts(&self, intent: Intent) -> bool {
        (intent == Intent::Write || self.intent == Intent::Write)
            && !self.timeline.is_complete(self.epoch)
    }

    fn blocks(&self, timeline: &Timeline, intent: Intent) -> bool {
        self.timeline.id != timeline.id
            && self.conflicts(intent)
            && !self.followers.contains(&timeline.id)
    }
}

pub(crate) struct Usage {
    /// For each intent, an epoch in which such a use is already listed and has nothing to wait for.
    settled: [AtomicU64; 2],
    uses: Mutex<Vec<Use>>,
}

impl Usage {
    pub(crate) fn new() -> Self {
        // Room for a read and a write on one stream, so that launching allocates nothing.
        Self {
            settled: [AtomicU64::new(0), AtomicU64::new(0)],
            uses: Mutex::new(Vec::with_capacity(2)),
        }
    }

    /// Queues `work` on `timeline`, behind whatever conflicts with `uses`, and lists them.
    #[inline]
    pub(crate) fn around<'a>(
        timeline: &Arc<Timeline>,
        uses: impl Iterator<Item = (&'a Self, Intent)> + Clone,
        work: impl FnOnce(&dyn Driver) -> Result<()>,
    ) -> Result<()> {
        let epoch = timeline.epoch();
        let settled = uses.clone().fold(true, |all, (usage, intent)| {
            all & usage.is_settled(epoch, intent)
        });
        if !settled {
            uses.clone()
                .try_for_each(|(usage, intent)| usage.acquire(timeline, intent))?;
        }
        let note = || {
            uses.clone()
                .for_each(|(usage, intent)| usage.note(timeline, intent))
        };
        // Part of the work may be queued although the call failed.
        timeline.link.call(work).inspect_err(|_| note())?;
        // A listed use leaves the list, or is waited for, only once its epoch has ended.
        if !settled || timeline.epoch() != epoch {
            note();
        }
        Ok(())
    }

    #[inline]
    fn is_settled(&self, epoch: u64, intent: Intent) -> bool {
        self.settled[intent as usize].load(SeqCst) == epoch
    }

    /// Makes `timeline` wait for the uses that conflict with it.
    #[inline]
    fn acquire(&self, timeline: &Timeline, intent: Intent) -> Result<()> {
        if self.is_settled(timeline.epoch(), intent) {
            Ok(())
        } else {
            self.follow_others(timeline, intent)
        }
    }

    fn follow_others(&self, timeline: &Timeline, intent: Intent) -> Result<()> {
        for other in lock(&self.uses)
            .iter_mut()
            .filter(|other| other.blocks(timeline, intent))
        {
            if let Some((_, marker)) = other.timeline.marker_after(other.epoch)? {
                timeline.follow(&marker)?;
            }
            other.followers.rotate_right(1);
            other.followers[0] = timeline.id;
        }
        Ok(())
    }

    #[inline]
    fn note(&self, timeline: &Arc<Timeline>, intent: Intent) {
        if !self.is_settled(timeline.epoch(), intent) {
            self.list(timeline, intent);
        }
    }

    fn list(&self, timeline: &Arc<Timeline>, intent: Intent) {
        let mut uses = lock(&self.uses);
        let (epoch, crowded) = (timeline.epoch(), uses.len() > POLL_ABOVE);
        uses.retain(|old| {
            let replaced = old.timeline.id == timeline.id && old.intent <= intent;
            !(replaced
                || old.timeline.is_complete(old.epoch)
                || crowded && old.timeline.poll(old.epoch))
        });
        // Another thread may have used another part of the resource since `acquire`.
        let clear = !uses.iter().any(|other| other.blocks(timeline, intent));
        uses.push(Use {
            timeline: timeline.clone(),
            epoch,
            intent,
            followers: [0; 4],
        });
        for kind in [Intent::Read, Intent::Write] {
            let settled = &self.settled[kind as usize];
            if clear && kind <= intent {
                settled.store(epoch, SeqCst);
            } else if !clear || settled.load(SeqCst) != epoch {
                settled.store(0, SeqCst);
            }
        }
    }

    /// Blocks until the host may use the resource with `intent`.
    pub(crate) fn wait(&self, intent: Intent) -> Result<()> {
        let mut pending = Vec::new();
        for other in lock(&self.uses)
            .iter()
            .filter(|other| other.conflicts(intent))
        {
            pending.push((other.timeline.clone(), other.epoch));
        }
        pending
            .iter()
            .try_for_each(|(timeline, epoch)| timeline.wait(*epoch))
    }

    /// Whether no queued work uses the resource. It does not wait.
    pub(crate) fn is_idle(&self) -> bool {
        let mut uses = lock(&self.uses);
        uses.retain(|old| !old.timeline.poll(old.epoch));
        uses.is_empty()
    }
}
