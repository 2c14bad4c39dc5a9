//! Vector clocks: which accesses of other waves are known to be over.
//!
//! A launch can have millions of waves, and each release passes a clock on. So a clock is an immutable
//! binary trie. A copy costs nothing, and a join skips all that two clocks share.

use std::sync::Arc;

/// The hardware counter that tells when an access is over.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Counter {
    /// Reads of global memory, and atomic operations that return a value.
    #[default]
    Loads,
    Stores,
    Shared,
}

/// How far one wave had come, in its workgroup's time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Progress {
    /// For each [`Counter`], the time up to which its accesses were over.
    pub over: [u64; 3],
    /// The time of the write that told of this, which is over once it has been read.
    pub message: u64,
}

impl Progress {
    pub(super) fn covers(&self, counter: Counter, time: u64) -> bool {
        time <= self.over[counter as usize] || time == self.message
    }

    fn join(self, other: Self) -> Self {
        Self {
            over: [0, 1, 2].map(|at| self.over[at].max(other.over[at])),
            message: self.message.max(other.message),
        }
    }
}

/// The [`Progress`] of some waves, each under a number of its own.
#[derive(Clone, Default)]
pub(super) struct Knowledge(Option<Arc<Node>>);

/// All the keys whose bits above `bit` are those of `prefix`.
struct Node {
    prefix: u64,
    /// The bit in which the children differ, or zero for a leaf.
    bit: u64,
    content: Content,
}

enum Content {
    Leaf(Progress),
    Children([Arc<Node>; 2]),
}

impl Node {
    fn holds(&self, key: u64) -> bool {
        (key ^ self.prefix) < (self.bit << 1).max(1)
    }

    fn side(&self, key: u64) -> usize {
        usize::from(key & self.bit != 0)
    }
}

fn branch(prefix: u64, bit: u64, children: [Arc<Node>; 2]) -> Arc<Node> {
    Arc::new(Node {
        prefix,
        bit,
        content: Content::Children(children),
    })
}

/// Returns one of the two itself where that has it all.
fn join(a: &Arc<Node>, b: &Arc<Node>) -> Arc<Node> {
    if Arc::ptr_eq(a, b) {
        return a.clone();
    }
    if a.bit < b.bit {
        return join(b, a);
    }
    if !a.holds(b.prefix) {
        let bit = 1 << (a.prefix ^ b.prefix).ilog2();
        let children = if a.prefix & bit == 0 { [a, b] } else { [b, a] };
        return branch(a.prefix, bit, children.map(Arc::clone));
    }
    let same = |one: &[Arc<Node>; 2], other: &[Arc<Node>; 2]| {
        one.iter().zip(other).all(|(x, y)| Arc::ptr_eq(x, y))
    };
    match (&a.content, &b.content) {
        (Content::Leaf(first), Content::Leaf(second)) => match first.join(*second) {
            both if both == *first => a.clone(),
            both if both == *second => b.clone(),
            both => Arc::new(Node {
                content: Content::Leaf(both),
                ..**a
            }),
        },
        (Content::Children(first), Content::Children(second)) if a.bit == b.bit => {
            match [0, 1].map(|side| join(&first[side], &second[side])) {
                both if same(&both, first) => a.clone(),
                both if same(&both, second) => b.clone(),
                both => branch(a.prefix, a.bit, both),
            }
        }
        (Content::Children(first), _) => {
            let mut both = first.clone();
            let side = a.side(b.prefix);
            both[side] = join(&first[side], b);
            if same(&both, first) {
                a.clone()
            } else {
                branch(a.prefix, a.bit, both)
            }
        }
        (Content::Leaf(_), Content::Children(_)) => unreachable!("a leaf has the lowest bit"),
    }
}

impl Knowledge {
    /// `key` is below 2^63.
    pub(super) fn of(key: u64, progress: Progress) -> Self {
        Self(Some(Arc::new(Node {
            prefix: key,
            bit: 0,
            content: Content::Leaf(progress),
        })))
    }

    pub(super) fn add(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => self.0 = Some(join(own, other)),
            (None, _) => self.clone_from(other),
            (_, None) => {}
        }
    }

    pub(super) fn get(&self, key: u64) -> Option<&Progress> {
        let mut node = self.0.as_ref()?;
        loop {
            match &node.content {
                Content::Leaf(progress) => return (node.prefix == key).then_some(progress),
                Content::Children(children) => node = &children[node.side(key)],
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use hrx_test_support::Random;

    use super::{Knowledge, Progress};

    #[test]
    fn joins_agree_with_a_map() {
        let mut random = Random::new(1);
        let mut clocks = vec![(Knowledge::default(), BTreeMap::new()); 8];
        for _ in 0..2000 {
            let key = (random.below(40) as u64).pow(5);
            let time = random.below(1000) as u64;
            let (other, mut entries) = clocks[random.below(8)].clone();
            let (clock, map) = &mut clocks[random.below(8)];
            clock.add(&Knowledge::of(
                key,
                Progress {
                    over: [time; 3],
                    message: 0,
                },
            ));
            clock.add(&other);
            entries
                .entry(key)
                .and_modify(|known| *known = time.max(*known))
                .or_insert(time);
            for (key, time) in entries {
                map.entry(key)
                    .and_modify(|known| *known = time.max(*known))
                    .or_insert(time);
            }
            for key in (0..40u64).map(|key| key.pow(5)) {
                assert_eq!(clock.get(key).map(|it| it.over[0]), map.get(&key).copied());
            }
        }
    }
}
