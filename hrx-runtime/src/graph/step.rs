//! What a graph is made of, and which of its steps must wait for which.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::code::Loaded;
use crate::driver::{Geometry, Launch, Node, Span, Transfer, Work};
use crate::memory::Region;
use crate::order::Intent;

/// One call that was recorded.
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) memory: Vec<(Region, Intent)>,
    /// Neighbours of one group are ordered only by their memory.
    pub(super) group: Option<usize>,
}

pub(super) enum Action {
    Launch(RecordedLaunch),
    /// A copy, or the parts of a fill.
    Transfers(Vec<Transfer>),
    /// The host gave the step's one region its contents. Ending the recording turns this into transfers that
    /// restore them, or drops it if the graph leaves them alone.
    Initial {
        is_zero: bool,
    },
}

pub(super) struct RecordedLaunch {
    pub(super) function: Arc<Loaded>,
    pub(super) geometry: Geometry,
    pub(super) packed: Vec<u8>,
    pub(super) spans: Vec<Span>,
}

impl RecordedLaunch {
    pub(super) fn as_launch(&self) -> Launch<'_> {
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
    pub(super) fn launch(&self) -> Option<&RecordedLaunch> {
        match &self.action {
            Action::Launch(launch) => Some(launch),
            _ => None,
        }
    }

    /// What an error calls it.
    pub(super) fn name(&self) -> &str {
        self.launch().map_or("a recorded copy", |launch| {
            &launch.function.plan.contract.name
        })
    }

    /// The memory whose contents it may look at.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &(Region, Intent)> {
        self.memory
            .iter()
            .filter(|(_, intent)| self.launch().is_some() || *intent == Intent::Read)
    }

    pub(super) fn written(&self) -> impl Iterator<Item = &Region> {
        let written = self
            .memory
            .iter()
            .filter(|(_, intent)| *intent == Intent::Write);
        written.map(|(region, _)| region)
    }

    /// Whether the two differ at most in a launch's constants and grid.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let same_action = match (&self.action, &other.action) {
            (Action::Launch(ours), Action::Launch(theirs)) => {
                Arc::ptr_eq(&ours.function, &theirs.function)
            }
            (Action::Transfers(ours), Action::Transfers(theirs)) => ours == theirs,
            _ => false,
        };
        let key = |(region, intent): &(Region, Intent)| {
            (
                allocation_key(region),
                region.address,
                region.bytes,
                *intent,
            )
        };
        same_action
            && self.group == other.group
            && self.memory.iter().map(key).eq(other.memory.iter().map(key))
    }

    pub(super) fn node_count(&self) -> usize {
        match &self.action {
            Action::Transfers(transfers) => transfers.len(),
            _ => 1,
        }
    }
}

pub(super) type AllocationKey = usize;

pub(super) fn allocation_key(region: &Region) -> AllocationKey {
    Arc::as_ptr(&region.allocation).addr()
}

/// The nodes that last used one allocation.
#[derive(Default)]
struct Users {
    writer: Option<usize>,
    readers: Vec<usize>,
}

/// The driver's nodes for `steps`.
pub(super) fn nodes(steps: &[Step]) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    // The last node of each step of the group before.
    let mut previous = Vec::new();
    for group in
        steps.chunk_by(|first, second| first.group.is_some() && first.group == second.group)
    {
        let mut users = BTreeMap::new();
        let mut ends = Vec::new();
        for step in group {
            let end = nodes.len() + step.node_count() - 1;
            let mut after = conflicting_nodes(&mut users, step, end);
            if after.is_empty() {
                after.clone_from(&previous);
            }
            let works = match &step.action {
                Action::Launch(launch) => vec![Work::Launch(launch.as_launch())],
                Action::Transfers(transfers) => {
                    transfers.iter().copied().map(Work::Transfer).collect()
                }
                Action::Initial { .. } => unreachable!("the recording has ended"),
            };
            for work in works {
                let after = std::mem::replace(&mut after, vec![nodes.len()]);
                nodes.push(Node { work, after });
            }
            ends.push(end);
        }
        previous = ends;
    }
    nodes
}

/// The nodes among `users` that `step` must wait for. It joins them, with `end` for its last node.
fn conflicting_nodes(
    users: &mut BTreeMap<AllocationKey, Users>,
    step: &Step,
    end: usize,
) -> Vec<usize> {
    let mut conflicts = BTreeSet::new();
    for (region, intent) in &step.memory {
        let users = users.entry(allocation_key(region)).or_default();
        conflicts.extend(users.writer);
        if *intent == Intent::Write {
            conflicts.extend(users.readers.drain(..));
            users.writer = Some(end);
        } else {
            users.readers.push(end);
        }
    }
    conflicts.remove(&end);
    conflicts.into_iter().collect()
}
