//! Tells when every wave of a launch spins, on all its threads at once.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

#[derive(Default)]
pub(super) struct Watch(Mutex<State>);

#[derive(Default)]
struct State {
    threads: usize,
    /// Grows whenever memory may have changed.
    epoch: u64,
    /// The threads whose waves all spun through a whole round of this epoch.
    stuck: usize,
    /// When the last of them said so.
    since: Option<Instant>,
}

impl State {
    fn advance(&mut self) {
        self.epoch += 1;
        self.stuck = 0;
        self.since = None;
    }
}

/// One thread's part in a [`Watch`].
pub(super) struct Member<'a> {
    watch: &'a Watch,
    /// The epoch in which its current round began, if all its waves spun in the last.
    round: Option<u64>,
    counted_in: Option<u64>,
}

impl<'a> Member<'a> {
    pub(super) fn new(watch: &'a Watch) -> Self {
        lock(&watch.0).threads += 1;
        Self {
            watch,
            round: None,
            counted_in: None,
        }
    }

    /// Notes a round in which some wave of this thread did something.
    pub(super) fn moved(&mut self) {
        if self.round.take().is_some() {
            lock(&self.watch.0).advance();
        }
    }

    /// Notes a round in which none did. Returns for how long that has been so on every thread.
    pub(super) fn spun(&mut self) -> Option<Duration> {
        let mut state = lock(&self.watch.0);
        match self.round {
            None => state.advance(),
            Some(epoch) if epoch == state.epoch && self.counted_in != Some(epoch) => {
                self.counted_in = Some(epoch);
                state.stuck += 1;
            }
            Some(_) => {}
        }
        self.round = Some(state.epoch);
        (state.stuck == state.threads)
            .then(|| state.since.get_or_insert_with(Instant::now).elapsed())
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.watch.0);
        state.threads -= 1;
        state.advance();
    }
}
