//! The queued work that still uses one resource.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::sync::{AtomicU64, Mutex, lock};
use super::{Extent, Intent, Timeline};
use crate::Result;
use crate::driver::Driver;

/// Past this many uses by other streams, the driver is asked which have ended.
const POLL_ABOVE: usize = 8;

/// How many separate extents one stream has listed, for each intent. One more joins its nearest neighbour,
/// and the gap between them then counts as used.
const MOST_EXTENTS: usize = 8;

/// A read or a write of part of a resource.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) usage: &'a Usage,
    pub(crate) extent: Extent,
    pub(crate) intent: Intent,
}

struct Use {
    timeline: Arc<Timeline>,
    epoch: u64,
    extent: Extent,
    intent: Intent,
    /// The last few timelines that wait for this use. One that is forgotten only waits again.
    followers: [u64; 4],
}

impl Use {
    fn conflicts(&self, claim: &Claim<'_>) -> bool {
        (claim.intent == Intent::Write || self.intent == Intent::Write)
            && self.extent.overlaps(claim.extent)
            && !self.timeline.is_complete(self.epoch)
    }

    fn blocks(&self, timeline: &Timeline, claim: &Claim<'_>) -> bool {
        self.timeline.id != timeline.id
            && self.conflicts(claim)
            && !self.followers.contains(&timeline.id)
    }
}

pub(crate) struct Usage {
    /// For each intent, an epoch in which such a use of the whole is already listed and has nothing to wait for.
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

    /// A claim on all of the resource.
    #[inline]
    pub(crate) fn whole(&self, intent: Intent) -> Claim<'_> {
        Claim {
            usage: self,
            extent: Extent::WHOLE,
            intent,
        }
    }

    /// Queues `work` on `timeline`, behind whatever conflicts with `claims`, and lists them.
    #[inline]
    pub(crate) fn around<'a>(
        timeline: &Arc<Timeline>,
        claims: impl Iterator<Item = Claim<'a>> + Clone,
        work: impl FnOnce(&dyn Driver) -> Result<()>,
    ) -> Result<()> {
        let epoch = timeline.epoch();
        let settled = claims
            .clone()
            .fold(true, |all, claim| all & claim.is_settled(epoch));
        if !settled {
            claims
                .clone()
                .try_for_each(|claim| claim.acquire(timeline))?;
        }
        let note = || claims.clone().for_each(|claim| claim.note(timeline));
        // Part of the work may be queued although the call failed.
        timeline.driver.call(work).inspect_err(|_| note())?;
        // A listed use leaves the list, or is waited for, only once its epoch has ended.
        if !settled || timeline.epoch() != epoch {
            note();
        }
        Ok(())
    }

    /// Whether no queued work uses the resource. It does not wait.
    pub(crate) fn is_idle(&self) -> bool {
        let mut uses = lock(&self.uses);
        uses.retain(|old| !old.timeline.poll(old.epoch));
        uses.is_empty()
    }

    #[cfg(test)]
    pub(super) fn listed(&self) -> usize {
        lock(&self.uses).len()
    }
}

impl Claim<'_> {
    #[inline]
    fn is_settled(&self, epoch: u64) -> bool {
        self.usage.settled[self.intent as usize].load(SeqCst) == epoch
    }

    /// Makes `timeline` wait for the uses that conflict with the claim.
    fn acquire(&self, timeline: &Timeline) -> Result<()> {
        if self.is_settled(timeline.epoch()) {
            return Ok(());
        }
        for other in lock(&self.usage.uses).iter_mut() {
            if !other.blocks(timeline, self) {
                continue;
            }
            if let Some((_, marker)) = other.timeline.marker_after(other.epoch)? {
                timeline.follow(&marker)?;
            }
            other.followers.rotate_right(1);
            other.followers[0] = timeline.id;
        }
        Ok(())
    }

    /// Lists the claim as a use in the current epoch of `timeline`.
    fn note(&self, timeline: &Arc<Timeline>) {
        if self.is_settled(timeline.epoch()) {
            return;
        }
        let mut uses = lock(&self.usage.uses);
        let epoch = timeline.epoch();
        self.prune(&mut uses, timeline);
        // Another thread may have used another part of the resource since `acquire`.
        let is_clear = !uses.iter().any(|other| other.blocks(timeline, self));
        self.insert(&mut uses, timeline, epoch);
        for kind in [Intent::Read, Intent::Write] {
            let settled = &self.usage.settled[kind as usize];
            if is_clear && kind <= self.intent && self.extent == Extent::WHOLE {
                settled.store(epoch, SeqCst);
                continue;
            }
            let old = settled.load(SeqCst);
            if old != 0 && (!is_clear || old != epoch) {
                settled.store(0, SeqCst);
            }
        }
    }

    /// Drops the uses that have ended, and those of `timeline` that this claim covers.
    fn prune(&self, uses: &mut Vec<Use>, timeline: &Timeline) {
        let others = uses.iter().filter(|old| old.timeline.id != timeline.id);
        let is_crowded = others.count() > POLL_ABOVE;
        uses.retain(|old| {
            let is_obsolete = if old.timeline.id == timeline.id {
                old.intent <= self.intent && self.extent.contains(old.extent)
            } else {
                is_crowded && old.timeline.poll(old.epoch)
            };
            !is_obsolete && !old.timeline.is_complete(old.epoch)
        });
    }

    fn insert(&self, uses: &mut Vec<Use>, timeline: &Arc<Timeline>, epoch: u64) {
        let is_alike = |old: &Use| old.timeline.id == timeline.id && old.intent == self.intent;
        let is_full = uses.iter().filter(|old| is_alike(old)).count() >= MOST_EXTENTS;
        let may_join = |old: &Use| is_full || old.epoch == epoch && old.extent.touches(self.extent);
        let nearest = uses
            .iter_mut()
            .filter(|old| is_alike(old) && may_join(old))
            .min_by_key(|old| old.extent.hull(self.extent).len() - old.extent.len());
        match nearest {
            Some(old) => {
                old.extent = old.extent.hull(self.extent);
                old.epoch = epoch;
                old.followers = [0; 4];
            }
            None => uses.push(Use {
                timeline: timeline.clone(),
                epoch,
                extent: self.extent,
                intent: self.intent,
                followers: [0; 4],
            }),
        }
    }

    /// Blocks until the host may do what the claim says.
    pub(crate) fn wait(&self) -> Result<()> {
        let pending: Vec<_> = lock(&self.usage.uses)
            .iter()
            .filter(|other| other.conflicts(self))
            .map(|other| (other.timeline.clone(), other.epoch))
            .collect();
        pending
            .iter()
            .try_for_each(|(timeline, epoch)| timeline.wait(*epoch))
    }
}
