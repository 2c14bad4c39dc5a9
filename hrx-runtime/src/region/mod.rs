//! A range of an `allocation`'s bytes, and the transfers on it. `bools` checks memory that was cast.
//!
//! Callers that write hold the range exclusively, through `&mut DeviceSlice`.

mod allocation;
mod bools;

use std::any::TypeId;
use std::ops::Range;
use std::sync::Arc;

use hrx_contract::element::repair_all;

pub(crate) use self::allocation::Allocation;
use crate::context::Context;
use crate::driver::{Direction, Placement, Transfer};
use crate::order::{Claim, Extent, Intent, Timeline, Usage};
use crate::{Element, Result};

/// An element type that holds bools.
#[derive(Clone, Copy)]
pub(crate) struct BoolLayout {
    element: TypeId,
    element_size: usize,
    repair: fn(&mut [u8]),
}

impl BoolLayout {
    pub(crate) fn of<T: Element>() -> Option<Self> {
        T::HOLDS_BOOL.then(|| Self {
            element: TypeId::of::<T>(),
            element_size: size_of::<T>(),
            repair: repair_all::<T>,
        })
    }
}

#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) address: usize,
    pub(crate) bytes: usize,
    /// Set by the slice that gives the region its type.
    pub(crate) bools: Option<BoolLayout>,
}

impl Region {
    pub(crate) fn whole(allocation: Allocation) -> Self {
        Self {
            address: allocation.block().address,
            bytes: allocation.bytes,
            allocation: Arc::new(allocation),
            bools: None,
        }
    }

    /// New device memory. The caller writes every byte.
    pub(crate) fn unwritten(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        Allocation::new(context, bytes, Placement::Device).map(Self::whole)
    }

    /// The bytes in `range`, which lies within the region.
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        Self {
            address: self.address + range.start,
            bytes: range.len(),
            ..self.clone()
        }
    }

    #[inline]
    pub(crate) fn extent(&self) -> Extent {
        if self.bytes == self.allocation.bytes {
            return Extent::WHOLE;
        }
        Extent {
            start: self.address,
            end: self.address + self.bytes,
        }
    }

    #[inline]
    pub(crate) fn claim(&self, intent: Intent) -> Claim<'_> {
        Claim {
            usage: self.allocation.usage(),
            extent: self.extent(),
            intent,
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

    /// [`Self::transfer`], for a caller that holds graphs back.
    ///
    /// # Safety
    /// As that. No graph that uses the region is replayed during the call.
    pub(crate) unsafe fn transfer_ungated(&self, host: usize, intent: Intent) -> Result<()> {
        let context = &self.allocation.context;
        self.claim(intent).wait()?;
        let direction = match intent {
            Intent::Write => Direction::ToDevice,
            Intent::Read => Direction::ToHost,
        };
        if self.bytes > 0 {
            let stream = context.transfers.handle;
            context.driver.call(|driver| {
                // SAFETY: no queued work conflicts, and both sides stay valid until the wait below.
                unsafe { driver.copy_with_host(stream, self.address, host, self.bytes, direction) }
            })?;
        }
        // The caller's borrow ends on return, so the copy must be over even if this wait is refused.
        context
            .transfers
            .synchronize()
            .inspect_err(|_| context.driver.drain())
    }

    pub(crate) fn copy_transfer(&self, source: &Self) -> Transfer {
        Transfer::Copy {
            to: self.address,
            from: source.address,
            bytes: self.bytes,
        }
    }

    pub(crate) fn fill_transfers(&self, pattern: &[u8]) -> Vec<Transfer> {
        let Self { address, bytes, .. } = *self;
        let fits = |width: usize| (pattern.len() | address).is_multiple_of(width);
        let repeats = |width: usize| {
            pattern
                .chunks(width)
                .all(|chunk| *chunk == pattern[..width])
        };
        let fill = |to: usize, word: &[u8], count: usize| {
            let mut value = [0; 4];
            value[..word.len()].copy_from_slice(word);
            Transfer::Fill {
                to,
                value: u32::from_le_bytes(value),
                width: word.len(),
                count,
            }
        };
        if let Some(width) = [1, 2, 4]
            .into_iter()
            .find(|&width| fits(width) && repeats(width))
        {
            return vec![fill(address, &pattern[..width], bytes / width)];
        }
        // Drivers have no longer patterns: write one element, then keep doubling it.
        let width = if fits(4) { 4 } else { 1 };
        let words = (address..).step_by(width).zip(pattern.chunks(width));
        let mut transfers: Vec<_> = words.map(|(to, word)| fill(to, word, 1)).collect();
        let mut done = pattern.len();
        while done < bytes {
            let step = done.min(bytes - done);
            transfers.push(Transfer::Copy {
                to: address + done,
                from: address,
                bytes: step,
            });
            done += step;
        }
        transfers
    }

    /// Queues `transfers`, which write the region and may read `source`.
    pub(crate) fn queue_transfers(
        &self,
        timeline: &Arc<Timeline>,
        source: Option<&Self>,
        transfers: &[Transfer],
    ) -> Result<()> {
        let regions = self.uses(source);
        let is_recorded = regions
            .clone()
            .any(|(region, _)| region.allocation.is_recorded());
        let _gate = self.allocation.context.hold_replays(is_recorded);
        let claims = regions.map(|(region, intent)| region.claim(intent));
        Usage::around(timeline, claims, |driver| {
            // SAFETY: every range lies within the regions, whose usage now holds them.
            let queue =
                |transfer: &Transfer| unsafe { driver.transfer(timeline.handle, *transfer) };
            transfers.iter().try_for_each(queue)
        })
    }

    /// What a write of the region from `source` does to each.
    pub(crate) fn uses<'a>(
        &'a self,
        source: Option<&'a Self>,
    ) -> impl Iterator<Item = (&'a Self, Intent)> + Clone {
        let read = source.map(|source| (source, Intent::Read));
        read.into_iter().chain([(self, Intent::Write)])
    }
}
