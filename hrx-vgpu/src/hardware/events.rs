//! KFD's events, on which the host sleeps until the GPU interrupts it.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::lock;

/// The page of mailboxes has this many slots. An event's id is its slot.
const SIGNAL_EVENTS: u32 = 4096;
const TYPE_SIGNAL: u32 = 0;
const TYPE_DEBUG: u32 = 5;
const TYPE_MEMORY: u32 = 8;

#[derive(Default)]
pub(crate) struct Events {
    all: Mutex<BTreeMap<u32, Event>>,
    changed: Condvar,
}

struct Event {
    kind: u32,
    auto_reset: bool,
    is_set: bool,
    /// One more than the number of times that it was set.
    age: u64,
    waiters: usize,
    fault_address: Option<u64>,
}

/// One event of a wait.
pub(crate) struct Waited {
    pub(crate) id: u32,
    /// The age that the waiter last saw, or 0. Only signal events have one.
    pub(crate) last_age: u64,
    pub(crate) outcome: Option<Outcome>,
}

/// What a waiter learns of an event that was set.
pub(crate) enum Outcome {
    Signalled { age: u64 },
    MemoryFault { address: u64 },
}

impl Events {
    /// The new event's id, unless there are too many.
    pub(crate) fn create(&self, kind: u32, auto_reset: bool) -> Option<u32> {
        let mut all = lock(&self.all);
        // To ROCr an id of zero means that there is no event.
        let mut ids = match kind {
            TYPE_SIGNAL | TYPE_DEBUG => 1..SIGNAL_EVENTS,
            _ => SIGNAL_EVENTS..2 * SIGNAL_EVENTS,
        };
        let highest = all.range(ids.clone()).next_back().map(|(&id, _)| id);
        let id = match highest {
            Some(id) if id + 1 < ids.end => id + 1,
            _ => ids.find(|id| !all.contains_key(id))?,
        };
        let event = Event {
            kind,
            auto_reset,
            is_set: false,
            age: 1,
            waiters: 0,
            fault_address: None,
        };
        all.insert(id, event);
        Some(id)
    }

    /// This and the next two return `None` if there is no such event.
    pub(crate) fn destroy(&self, id: u32) -> Option<()> {
        lock(&self.all).remove(&id)?;
        self.changed.notify_all();
        Some(())
    }

    pub(crate) fn set(&self, id: u32) -> Option<()> {
        let is_awaited = lock(&self.all).get_mut(&id)?.set();
        if is_awaited {
            self.changed.notify_all();
        }
        Some(())
    }

    pub(crate) fn reset(&self, id: u32) -> Option<()> {
        lock(&self.all).get_mut(&id)?.is_set = false;
        Some(())
    }

    pub(crate) fn raise_memory_fault(&self, address: u64) {
        for event in lock(&self.all).values_mut() {
            if event.kind == TYPE_MEMORY {
                event.fault_address = Some(address);
                event.set();
            }
        }
        self.changed.notify_all();
    }

    /// Waits until one or all of the events are set, and says whether they were. `None` if one is destroyed.
    pub(crate) fn wait(
        &self,
        events: &mut [Waited],
        for_all: bool,
        timeout: Duration,
    ) -> Option<bool> {
        let start = Instant::now();
        let mut all = lock(&self.all);
        if !events.iter().all(|waited| all.contains_key(&waited.id)) {
            return None;
        }
        // An event counts as set once its age is not the one noted here.
        let mut unset_ages = Vec::new();
        for waited in events.iter() {
            unset_ages.push(all.get_mut(&waited.id)?.begin_wait(waited.last_age));
        }
        let result = loop {
            let mut exist = true;
            for (waited, &unset_age) in events.iter_mut().zip(&unset_ages) {
                match all.get(&waited.id) {
                    Some(event) => {
                        waited.outcome = (event.age != unset_age).then(|| event.outcome())
                    }
                    None => exist = false,
                }
            }
            let set = events
                .iter()
                .filter(|waited| waited.outcome.is_some())
                .count();
            let is_done = set == events.len() || set > 0 && !for_all;
            let left = timeout.saturating_sub(start.elapsed());
            if !exist || is_done || left.is_zero() {
                break exist.then_some(is_done);
            }
            (all, _) = self
                .changed
                .wait_timeout(all, left)
                .unwrap_or_else(PoisonError::into_inner);
        };
        for waited in events {
            if let Some(event) = all.get_mut(&waited.id) {
                event.waiters = event.waiters.saturating_sub(1);
            }
        }
        result
    }
}

impl Event {
    /// Says whether a thread waits for it.
    fn set(&mut self) -> bool {
        self.is_set = !self.auto_reset || self.waiters == 0;
        self.age += 1;
        self.waiters > 0
    }

    /// Returns its age if the waiter must wait, and otherwise 0.
    fn begin_wait(&mut self, last_age: u64) -> u64 {
        let has_aged = self.kind == TYPE_SIGNAL && last_age != 0 && last_age != self.age;
        let unset_age = if self.is_set || has_aged { 0 } else { self.age };
        self.is_set &= !self.auto_reset;
        self.waiters += 1;
        unset_age
    }

    fn outcome(&self) -> Outcome {
        match self.fault_address {
            Some(address) => Outcome::MemoryFault { address },
            None => Outcome::Signalled { age: self.age },
        }
    }
}
