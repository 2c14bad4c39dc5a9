//! What a graph is made of.

use std::sync::Arc;

use crate::context::{Loaded, Retained};
use crate::driver::{Geometry, Launch, Span, Transfer};
use crate::order::{Claim, Extent, Intent, Usage};
use crate::region::Region;

/// One call that was recorded.
pub(crate) struct Step {
    pub(crate) action: Action,
    pub(crate) memory: Vec<(Region, Intent)>,
    /// The module that it launches from, or whose variable it sets.
    pub(crate) module: Option<(Arc<Retained>, Intent)>,
    /// Set for a cooperative launch.
    pub(crate) cooperation: Option<Arc<Usage>>,
    /// Neighbours of one group are ordered only by their memory.
    pub(crate) group: Option<usize>,
}

pub(crate) enum Action {
    Launch(RecordedLaunch),
    /// A copy, or the parts of a fill.
    Transfers(Vec<Transfer>),
    /// The host gave the step's one region its contents. Ending the recording turns this into transfers that
    /// restore them, or drops it if the graph leaves them alone.
    Initial {
        is_zero: bool,
    },
}

pub(crate) struct RecordedLaunch {
    pub(crate) function: Arc<Loaded>,
    pub(crate) geometry: Geometry,
    pub(crate) packed: Vec<u8>,
    pub(crate) spans: Vec<Span>,
}

impl RecordedLaunch {
    pub(crate) fn as_launch(&self) -> Launch<'_> {
        Launch {
            function: self.function.symbol.handle,
            geometry: self.geometry,
            packed: &self.packed,
            offsets: &self.function.plan.offsets,
            spans: &self.spans,
        }
    }
}

impl Step {
    pub(crate) fn launch(&self) -> Option<&RecordedLaunch> {
        match &self.action {
            Action::Launch(launch) => Some(launch),
            _ => None,
        }
    }

    /// What an error calls it.
    pub(crate) fn name(&self) -> &str {
        self.launch().map_or("a recorded copy", |launch| {
            &launch.function.plan.contract.name
        })
    }

    pub(crate) fn claims(&self) -> Vec<HeldClaim> {
        let claim = |usage: &Arc<Usage>, extent, intent| HeldClaim {
            usage: usage.clone(),
            extent,
            intent,
        };
        let mut claims = Vec::new();
        for (region, intent) in &self.memory {
            claims.push(claim(region.allocation.usage(), region.extent(), *intent));
        }
        if let Some((module, intent)) = &self.module {
            claims.push(claim(&module.usage, Extent::WHOLE, *intent));
        }
        if let Some(cooperation) = &self.cooperation {
            claims.push(claim(cooperation, Extent::WHOLE, Intent::Write));
        }
        claims
    }

    /// The memory whose contents it may look at.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &(Region, Intent)> {
        self.memory
            .iter()
            .filter(|(_, intent)| self.launch().is_some() || *intent == Intent::Read)
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = &Region> {
        let written = self
            .memory
            .iter()
            .filter(|(_, intent)| *intent == Intent::Write);
        written.map(|(region, _)| region)
    }

    /// Whether the two differ at most in a launch's constants and grid.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let same_action = match (&self.action, &other.action) {
            (Action::Launch(ours), Action::Launch(theirs)) => {
                Arc::ptr_eq(&ours.function, &theirs.function)
            }
            (Action::Transfers(ours), Action::Transfers(theirs)) => ours == theirs,
            _ => false,
        };
        let key = |(region, intent): &(Region, Intent)| {
            (
                usage_key(region.allocation.usage()),
                region.address,
                region.bytes,
                *intent,
            )
        };
        same_action
            && self.group == other.group
            && self.cooperation.is_some() == other.cooperation.is_some()
            && self.memory.iter().map(key).eq(other.memory.iter().map(key))
    }

    pub(crate) fn node_count(&self) -> usize {
        match &self.action {
            Action::Transfers(transfers) => transfers.len(),
            _ => 1,
        }
    }
}

/// Tells resources apart.
pub(crate) type UsageKey = usize;

pub(crate) fn usage_key(usage: &Arc<Usage>) -> UsageKey {
    Arc::as_ptr(usage).addr()
}

/// A claim that keeps its usage.
#[derive(Clone)]
pub(crate) struct HeldClaim {
    pub(crate) usage: Arc<Usage>,
    pub(crate) extent: Extent,
    pub(crate) intent: Intent,
}

impl HeldClaim {
    pub(crate) fn borrowed(&self) -> Claim<'_> {
        Claim {
            usage: &self.usage,
            extent: self.extent,
            intent: self.intent,
        }
    }
}
