//! Lets one thread wait until the stores that others have recorded have reached memory.
//!
//! Two writes of one value do not race, and the value of the earlier is read from memory. A store is recorded
//! before it is made, so another thread can see its record too soon.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::lock;

/// The state of a workgroup that is itself waiting. Other states are odd during a store.
const WAITING: u64 = u64::MAX;

/// Each has cache lines of its own, since every store changes it.
#[derive(Default)]
#[repr(align(128))]
struct State(AtomicU64);

#[derive(Default)]
pub(super) struct Stores(Mutex<Vec<Arc<State>>>);

/// One workgroup's entry in [`Stores`].
pub(super) struct Storer<'a> {
    all: &'a Stores,
    state: Arc<State>,
    count: u64,
}

impl<'a> Storer<'a> {
    pub(super) fn new(all: &'a Stores) -> Self {
        let state = Arc::new(State::default());
        lock(&all.0).push(state.clone());
        Self {
            all,
            state,
            count: 0,
        }
    }

    pub(super) fn begin(&mut self) {
        self.count += 2;
        self.state.0.store(self.count + 1, Ordering::Release);
    }

    pub(super) fn end(&self) {
        self.state.0.store(0, Ordering::Release);
    }

    /// Waits for the stores under way. Returns `false` if one of them is held up in the same way.
    pub(super) fn wait_for_others(&mut self) -> bool {
        self.state.0.store(WAITING, Ordering::SeqCst);
        let states = lock(&self.all.0).clone();
        let all_done = states
            .iter()
            .filter(|state| !Arc::ptr_eq(state, &self.state))
            .all(|state| {
                let first = state.0.load(Ordering::Acquire);
                loop {
                    match state.0.load(Ordering::Acquire) {
                        WAITING => return false,
                        now if now != first || now % 2 == 0 => return true,
                        _ => thread::yield_now(),
                    }
                }
            });
        self.state.0.store(self.count + 1, Ordering::Release);
        all_done
    }
}

impl Drop for Storer<'_> {
    fn drop(&mut self) {
        self.end();
    }
}
