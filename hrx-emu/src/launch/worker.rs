//! One thread of a launch. It runs a workgroup to its end, and starts more beside it only if that one waits.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use super::deadlock::Member;
use super::runner::Routines;
use super::schedule::Schedule;
use super::state::Launch;
use super::workgroup::{Context, Status, Workgroup};

/// The most workgroups, and waves, that one thread holds at once. A gfx1151 holds 1,280 waves.
const RESIDENT_GROUPS: u32 = 1024;
const RESIDENT_WAVES: u32 = 16_384;
/// After this many rounds in which nothing seems to happen, the launch looks endless.
const IDLE_ROUNDS: u32 = 16;
/// How long all waves may spin on global memory, in case a kernel of another stream or the host ends the wait.
const WAIT_FOR_STREAMS: Duration = Duration::from_millis(500);
const WAIT_FOR_HOST: Duration = Duration::from_secs(10);

pub(super) struct Worker<'a> {
    launch: &'a Launch<'a>,
    context: Context<'a>,
    /// The workgroups that have started and not ended, oldest first, and then spare ones.
    groups: Vec<Workgroup<'a>>,
    resident: usize,
    /// The places in the launch's order that this thread has taken and not yet started.
    claimed: Range<u64>,
    batch: u64,
    threads: u64,
    watch: Member<'a>,
    /// For how many rounds in a row all workgroups have waited, and none has written to global memory.
    idle_rounds: u32,
}

impl<'a> Worker<'a> {
    pub(super) fn new(launch: &'a Launch<'a>, threads: u64) -> Self {
        let context = Context {
            routines: Routines::new(launch.plan.code),
            schedule: Schedule::new(launch.plan.options.seed),
            instructions: 0,
            has_written: false,
        };
        Self {
            launch,
            context,
            groups: Vec::new(),
            resident: 0,
            claimed: 0..0,
            batch: 1,
            threads,
            watch: Member::new(&launch.watch),
            idle_rounds: 0,
        }
    }

    /// Runs workgroups until none is left, telling `progress` now and then how many instructions it has run.
    pub(super) fn work(&mut self, progress: &mut dyn FnMut(u64)) {
        loop {
            while self.resident < self.context.schedule.residents() && self.start_group() {}
            if self.resident == 0 {
                return;
            }
            let status = self.round();
            progress(self.context.instructions);
            let is_idle =
                status != Status::Working && !std::mem::take(&mut self.context.has_written);
            self.idle_rounds = if is_idle {
                self.idle_rounds.saturating_add(1)
            } else {
                0
            };
            let has_started_more = status != Status::Working && self.double_residents();
            if status != Status::Spinning || has_started_more {
                self.watch.moved();
            } else if let Some(duration) = self.watch.spun() {
                self.stall(duration);
            } else {
                thread::yield_now();
            }
        }
    }

    /// Gives each workgroup a slice, and returns the status of the busiest.
    fn round(&mut self) -> Status {
        let mut busiest = Status::Spinning;
        let mut kept = 0;
        for index in 0..self.resident {
            // Waits that count their rounds never repeat, so only the budget ends them. One runs ahead to use up its own.
            let slices = if index == 0 && self.idle_rounds > IDLE_ROUNDS {
                self.resident
            } else {
                1
            };
            let group = &mut self.groups[index];
            let status = if self.launch.should_run(group.place) {
                group
                    .run_slices(&mut self.context, slices)
                    .unwrap_or_else(|violation| {
                        self.launch.fail(group.place, group.number, *violation);
                        Status::Done
                    })
            } else {
                Status::Done
            };
            busiest = busiest.min(status.max(Status::Working));
            // After a fault, what a workgroup waits for may never come.
            if status == Status::Working || status != Status::Done && !self.launch.has_failed() {
                self.groups.swap(kept, index);
                kept += 1;
            }
        }
        self.resident = kept;
        busiest
    }

    fn double_residents(&mut self) -> bool {
        let before = self.resident;
        let limit = RESIDENT_GROUPS.min(RESIDENT_WAVES / self.launch.plan.waves());
        while self.resident < (2 * before).min(limit as usize) && self.start_group() {}
        self.resident > before
    }

    fn start_group(&mut self) -> bool {
        let launch = self.launch;
        if self.claimed.is_empty() {
            let first = launch.next_place.fetch_add(self.batch, Relaxed);
            self.claimed = first..first + self.batch;
            let left = launch.count.saturating_sub(first);
            self.batch = (left / (8 * self.threads)).clamp(1, 2 * self.batch).min(64);
        }
        let place = self.claimed.start;
        if !launch.should_run(place) {
            return false;
        }
        self.claimed.start += 1;
        if self.resident == self.groups.len() {
            self.groups.push(Workgroup::new(launch));
        }
        self.groups[self.resident].begin(place, self.context.schedule.group(place, launch.count));
        self.resident += 1;
        true
    }

    /// Every wave of the launch has spun for this long.
    #[cold]
    fn stall(&mut self, duration: Duration) {
        let Some(oldest) = self.groups[..self.resident].first() else {
            return;
        };
        let patience = match self.launch.plan.supervisor {
            _ if !oldest.has_polled() => Duration::ZERO,
            None => WAIT_FOR_STREAMS,
            Some(_) => WAIT_FOR_HOST,
        };
        if duration < patience {
            return thread::sleep(Duration::from_micros(50));
        }
        let mut message = String::from(
            "deadlock: every wave that has not ended spins, or waits at a barrier for one that does",
        );
        if self.launch.should_run(self.claimed.start) && !self.claimed.is_empty() {
            message += "; the launch has more workgroups than a GPU runs at once, so they cannot all wait for each other";
        }
        self.launch
            .fail(oldest.place, oldest.number, oldest.deadlock(message));
    }
}
