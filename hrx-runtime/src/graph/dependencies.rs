//! Which steps of a graph wait for which, and what a whole replay waits for.

use std::collections::{BTreeMap, BTreeSet};

use crate::driver::{Node, Work};
use crate::order::{Extent, Intent};
use crate::recording::step::{Action, HeldClaim, Step, UsageKey, usage_key};

/// Beyond this many separate extents of one buffer, a replay claims all from the first to the last.
const MOST_EXTENTS: usize = 8;

/// The driver's nodes for `steps`.
pub(super) fn nodes(steps: &[Step]) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    // The last node of each step of the group before.
    let mut previous = Vec::new();
    for group in
        steps.chunk_by(|first, second| first.group.is_some() && first.group == second.group)
    {
        let mut histories = BTreeMap::new();
        let mut ends = Vec::new();
        for step in group {
            let end = nodes.len() + step.node_count() - 1;
            let mut after = conflicting_nodes(&mut histories, step, end);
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

/// The nodes that last used some bytes.
#[derive(Clone, Default)]
struct Users {
    writer: Option<usize>,
    readers: Vec<usize>,
}

/// The users of each part of one resource. A part runs from its key to the next.
#[derive(Default)]
struct History(BTreeMap<usize, Users>);

impl History {
    /// Notes the use of `extent` by `node`, and returns the nodes that it must wait for.
    fn add(&mut self, node: usize, extent: Extent, intent: Intent) -> BTreeSet<usize> {
        let mut conflicts = BTreeSet::new();
        for users in self.parts(extent) {
            conflicts.extend(users.writer);
            if intent == Intent::Write {
                conflicts.extend(users.readers.drain(..));
                users.writer = Some(node);
            } else {
                users.readers.push(node);
            }
        }
        conflicts
    }

    fn parts(&mut self, extent: Extent) -> impl Iterator<Item = &mut Users> {
        for boundary in [extent.start, extent.end] {
            if !self.0.contains_key(&boundary) {
                let around = self.0.range(..boundary).next_back();
                let users = around.map(|(_, users)| users.clone()).unwrap_or_default();
                self.0.insert(boundary, users);
            }
        }
        self.0
            .range_mut(extent.start..extent.end)
            .map(|(_, users)| users)
    }
}

/// The nodes that `step` must wait for. It joins the histories, with `end` for its last node.
fn conflicting_nodes(
    histories: &mut BTreeMap<UsageKey, History>,
    step: &Step,
    end: usize,
) -> Vec<usize> {
    let mut conflicts = BTreeSet::new();
    for claim in step.claims() {
        let history = histories.entry(usage_key(&claim.usage)).or_default();
        conflicts.extend(history.add(end, claim.extent, claim.intent));
    }
    conflicts.remove(&end);
    conflicts.into_iter().collect()
}

/// A few claims for each resource, which cover those of all `steps`.
pub(super) fn replay_claims(steps: &[Step]) -> Vec<HeldClaim> {
    let kind = |claim: &HeldClaim| (usage_key(&claim.usage), claim.intent);
    let mut claims: Vec<_> = steps.iter().flat_map(Step::claims).collect();
    claims.sort_unstable_by_key(|claim| (kind(claim), claim.extent));
    let mut covering = Vec::new();
    for alike in claims.chunk_by(|first, second| kind(first) == kind(second)) {
        let mut extents: Vec<Extent> = Vec::new();
        for claim in alike {
            match extents.last_mut() {
                Some(last) if last.touches(claim.extent) => *last = last.hull(claim.extent),
                _ => extents.push(claim.extent),
            }
        }
        if extents.len() > MOST_EXTENTS {
            extents = vec![extents[0].hull(extents[extents.len() - 1])];
        }
        covering.extend(extents.into_iter().map(|extent| HeldClaim {
            extent,
            ..alike[0].clone()
        }));
    }
    covering
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_waits_only_for_those_on_the_same_bytes() {
        let mut history = History::default();
        let mut node = 0;
        let mut add = |start, end, intent| {
            node += 1;
            let conflicts = history.add(node, Extent { start, end }, intent);
            conflicts.into_iter().collect::<Vec<_>>()
        };
        assert_eq!(add(0, 4, Intent::Write), []);
        assert_eq!(add(4, 8, Intent::Write), []);
        assert_eq!(add(2, 6, Intent::Read), [1, 2]);
        assert_eq!(add(5, 7, Intent::Read), [2]);
        assert_eq!(add(0, 2, Intent::Write), [1]);
        assert_eq!(add(3, 5, Intent::Write), [1, 2, 3]);
        assert_eq!(add(0, usize::MAX, Intent::Read), [1, 2, 5, 6]);
    }
}
