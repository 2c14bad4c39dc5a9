//! The order in which workgroups start and waves take turns: the plain one, or one that a seed picks.

/// A seed shuffles workgroups only among this many neighbours, so that one may still wait for earlier ones.
const NEIGHBOURS: u64 = 64;
/// A wave lets the others run after this many instructions.
pub(super) const TURN: u64 = 50_000;

pub(super) struct Schedule {
    seed: u64,
    draws: u64,
}

/// SplitMix64's mix.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Schedule {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    pub(super) fn is_random(&self) -> bool {
        self.seed != 0
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.draws += 1;
        scramble(scramble(self.seed).wrapping_add(self.draws)) % limit
    }

    /// The workgroup that starts as number `place` of `count`.
    pub(super) fn group(&self, place: u64, count: u64) -> u64 {
        if !self.is_random() {
            return place;
        }
        let first = place - place % NEIGHBOURS;
        let size = NEIGHBOURS.min(count - first);
        let turned = (place - first + scramble(scramble(self.seed) ^ first) % size) % size;
        first
            + if self.seed % 2 == 1 {
                size - 1 - turned
            } else {
                turned
            }
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        if self.is_random() {
            for last in 1..items.len() {
                items.swap(last, self.below(last as u64 + 1) as usize);
            }
        }
    }

    /// How many instructions the next turn has.
    pub(super) fn turn(&mut self) -> u64 {
        if self.is_random() {
            1 << self.below(12)
        } else {
            TURN
        }
    }

    /// How many instructions a workgroup runs before the others of its thread do.
    pub(super) fn slice(&mut self) -> u64 {
        if self.is_random() {
            self.turn()
        } else {
            8 * TURN
        }
    }

    /// How many workgroups a thread runs at once, when none of them waits.
    pub(super) fn residents(&self) -> usize {
        if self.is_random() { 3 } else { 1 }
    }
}
