//! Which earlier accesses a wave's next one is ordered after.
//!
//! A wave's own accesses are ordered, since its lanes move in step. Another wave's access must first be over,
//! which is what a release fence waits for. Then a barrier orders it, or a later write of that wave which this
//! one has read, followed by an acquire fence that reaches far enough.

use super::knowledge::{Counter, Knowledge, Progress};
use super::shadow::Record;
use crate::machine::Wave;
use crate::machine::observer::Fence;

/// Stands for all the waves of a workgroup, as of a barrier.
const WHOLE_GROUP: usize = 63;
/// The hardware holds a wave back rather than count more operations than this.
const MOST_UNDER_WAY: usize = 63;

/// The times of a wave's operations on workgroup memory that it has not waited for. They end in order.
struct UnderWay {
    times: [u64; MOST_UNDER_WAY + 1],
    /// How many have begun, and how many of those are known to be over.
    begun: usize,
    over: usize,
}

impl Default for UnderWay {
    fn default() -> Self {
        Self {
            times: [0; MOST_UNDER_WAY + 1],
            begun: 0,
            over: 0,
        }
    }
}

impl UnderWay {
    #[inline(always)]
    fn begin(&mut self, time: u64) {
        if self.times[self.begun % self.times.len()] != time {
            self.begun += 1;
            self.times[self.begun % self.times.len()] = time;
        }
    }

    #[inline(always)]
    fn wait(&mut self, left: usize) {
        self.over = self.over.max(self.begun.saturating_sub(left));
    }

    fn oldest(&self) -> Option<u64> {
        let over = self.over.max(self.begun.saturating_sub(MOST_UNDER_WAY));
        (over < self.begun).then(|| self.times[(over + 1) % self.times.len()])
    }
}

#[derive(Default)]
struct WaveState {
    /// The time of its oldest store to global memory that it has not waited for.
    oldest_store: Option<u64>,
    shared: UnderWay,
    /// It has made a release fence, and no store since.
    releasing: bool,
    /// What was over at the last barrier.
    at_barrier: Progress,
    /// What the writes that it has read could tell it.
    seen: Knowledge,
    /// `seen`, as of its last acquire fence.
    acquired: Knowledge,
}

/// The order of one workgroup's accesses.
pub(super) struct Order {
    pub group: u32,
    /// Counts the instructions that access memory. It goes on from one workgroup to the next.
    pub now: u64,
    pub began: u64,
    /// All accesses to workgroup memory up to this time are ordered before every later one.
    pub settled: u64,
    /// Whether anything but barriers can order waves. If not, no knowledge is kept.
    pub has_fences: bool,
    one_compute_unit: bool,
    wave_bits: u32,
    /// The wave and the step that `now` belongs to.
    current: Option<(u32, u64)>,
    pub barrier_time: u64,
    waves: Vec<WaveState>,
    /// What any of its waves had seen at an acquire fence of the device's scope.
    acquired_from_device: Knowledge,
    /// Nothing has been loaded into its caches since such a fence, so another would change nothing.
    caches_are_empty: bool,
}

fn key(group: u32, wave: usize) -> u64 {
    u64::from(group) << 6 | wave as u64
}

impl Order {
    pub(super) fn new(
        waves: u32,
        wave_size: u32,
        has_fences: bool,
        one_compute_unit: bool,
    ) -> Self {
        Self {
            group: 0,
            now: 0,
            began: 0,
            settled: 0,
            has_fences: has_fences || one_compute_unit,
            one_compute_unit,
            wave_bits: wave_size.ilog2(),
            current: None,
            barrier_time: 0,
            waves: (0..waves).map(|_| WaveState::default()).collect(),
            acquired_from_device: Knowledge::default(),
            caches_are_empty: false,
        }
    }

    pub(super) fn begin(&mut self, group: u64) {
        self.group = group as u32;
        self.began = self.now;
        self.settled = self.now;
        self.current = None;
        self.barrier_time = 0;
        self.acquired_from_device = Knowledge::default();
        self.caches_are_empty = false;
        for wave in &mut self.waves {
            wave.oldest_store = None;
            wave.shared.wait(0);
            wave.releasing = false;
            wave.seen = Knowledge::default();
            wave.acquired = Knowledge::default();
        }
    }

    #[inline(always)]
    pub(super) fn wave_of(&self, thread: u32) -> usize {
        (thread >> self.wave_bits) as usize
    }

    /// Notes an access by the wave's current instruction, and says whether it is that instruction's first.
    #[inline(always)]
    pub(super) fn start(&mut self, wave: &Wave, counter: Counter) -> bool {
        let step = Some((wave.first_thread, wave.steps));
        let is_first = self.current != step;
        self.current = step;
        self.now += u64::from(is_first);
        let index = self.wave_of(wave.first_thread);
        let state = &mut self.waves[index];
        match counter {
            Counter::Loads => {}
            Counter::Stores => _ = state.oldest_store.get_or_insert(self.now),
            Counter::Shared => state.shared.begin(self.now),
        }
        is_first
    }

    #[inline(always)]
    pub(super) fn waited(&mut self, wave: &Wave, left: u8) {
        let index = self.wave_of(wave.first_thread);
        self.waves[index].shared.wait(left.into());
    }

    /// Whether this is the wave's first write since a release fence.
    pub(super) fn take_release(&mut self, wave: usize) -> bool {
        std::mem::take(&mut self.waves[wave].releasing)
    }

    pub(super) fn filled_caches(&mut self) {
        self.caches_are_empty = false;
    }

    pub(super) fn fence(&mut self, wave: usize, fence: Fence) {
        let state = &mut self.waves[wave];
        if fence == Fence::Release {
            state.oldest_store = None;
            state.releasing = true;
            return;
        }
        state.acquired.clone_from(&state.seen);
        if fence == Fence::AcquireDevice {
            self.acquired_from_device.add(&state.seen);
            self.caches_are_empty = true;
        }
    }

    fn progress(&self, wave: usize) -> Progress {
        let state = &self.waves[wave];
        let before = |oldest: Option<u64>| match oldest {
            Some(time) if !self.one_compute_unit => time - 1,
            _ => self.now,
        };
        Progress {
            over: [
                self.now,
                before(state.oldest_store),
                before(state.shared.oldest()),
            ],
            message: 0,
        }
    }

    pub(super) fn barrier(&mut self) {
        self.barrier_time = self.now;
        self.settled = self.now;
        for wave in 0..self.waves.len() {
            let progress = self.progress(wave);
            self.settled = self.settled.min(progress.over[Counter::Shared as usize]);
            self.waves[wave].at_barrier = progress;
            self.waves[wave].releasing = false;
        }
        if !self.has_fences {
            return;
        }
        let mut seen = Knowledge::default();
        let mut acquired = Knowledge::default();
        for wave in &self.waves {
            seen.add(&wave.seen);
            acquired.add(&wave.acquired);
        }
        for wave in &mut self.waves {
            wave.seen.clone_from(&seen);
            wave.acquired.clone_from(&acquired);
        }
    }

    /// What the write that the wave is making tells those that read it.
    pub(super) fn message(&self, wave: usize, to_shared: bool) -> Knowledge {
        let mut progress = Progress {
            message: self.now,
            ..self.progress(wave)
        };
        if to_shared {
            // Workgroup memory serves each wave in order.
            progress.over[Counter::Shared as usize] = self.now;
        }
        let barrier = Progress {
            over: [self.barrier_time; 3],
            message: 0,
        };
        let mut message = Knowledge::of(key(self.group, wave), progress);
        message.add(&Knowledge::of(key(self.group, WHOLE_GROUP), barrier));
        message.add(&self.waves[wave].acquired);
        message
    }

    /// The wave has read a write, and acts on its value.
    pub(super) fn receive(&mut self, wave: usize, message: &Knowledge) {
        let state = &mut self.waves[wave];
        state.seen.add(message);
        if self.caches_are_empty || self.one_compute_unit {
            state.acquired.clone_from(&state.seen);
        }
        if self.caches_are_empty {
            self.acquired_from_device.add(message);
        }
    }

    /// Whether `past` is ordered before what `wave` does now.
    #[inline(always)]
    pub(super) fn is_before(&self, past: &Record, wave: usize) -> bool {
        if past.group == self.group {
            let other = self.wave_of(past.thread.into());
            if other == wave
                || past.time <= self.waves[other].at_barrier.over[past.counter as usize]
            {
                return true;
            }
        }
        self.has_fences && self.was_acquired(past, wave)
    }

    #[inline(never)]
    fn was_acquired(&self, past: &Record, wave: usize) -> bool {
        let knows = |knowledge: &Knowledge, whose: usize| {
            knowledge
                .get(key(past.group, whose))
                .is_some_and(|it| it.covers(past.counter, past.time))
        };
        let own = &self.waves[wave].acquired;
        let other = self.wave_of(past.thread.into());
        if past.group == self.group {
            return knows(own, other);
        }
        [own, &self.acquired_from_device]
            .iter()
            .all(|it| knows(it, other) || knows(it, WHOLE_GROUP))
    }
}
