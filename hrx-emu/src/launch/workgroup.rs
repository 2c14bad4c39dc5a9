//! Runs one workgroup: each wave in turn, from barrier to barrier.

use super::plan::{Plan, coordinates};
use super::runner::{Routines, Runner, Stop};
use super::schedule::{Schedule, TURN};
use super::start::Starter;
use super::state::Launch;
use crate::fault::{FaultKind, Violation};
use crate::machine::{EXEC, Group, Wave};

/// What workgroup memory holds before it is written: a NaN in every float format.
const UNWRITTEN: u8 = 0xff;

/// What the workgroups of one thread share.
pub(super) struct Context<'a> {
    pub routines: Routines<'a>,
    pub schedule: Schedule,
    pub instructions: u64,
    /// Set when a wave writes to global memory.
    pub has_written: bool,
}

/// How a wave or a workgroup is doing, from the busiest to the idlest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Done,
    Working,
    /// It may be waiting for another workgroup.
    Waiting,
    /// It does nothing until another changes memory.
    Spinning,
}

type Outcome = Result<Status, Box<Violation>>;

pub(super) struct Workgroup<'a> {
    launch: &'a Launch<'a>,
    plan: &'a Plan<'a>,
    /// Its place in the order of starting, and its number in the grid.
    pub place: u64,
    pub number: u64,
    group: Group<'a>,
    starter: Starter<'a>,
    has_started: bool,
    /// The `live` waves that have not ended, then spare ones.
    waves: Vec<Runner>,
    live: usize,
    /// Whether a wave has polled global memory in the current slice.
    polled: bool,
}

impl<'a> Workgroup<'a> {
    pub(super) fn new(launch: &'a Launch<'a>) -> Self {
        let plan = launch.plan;
        let group = Group {
            global: plan.space,
            supervisor: plan.supervisor,
            later_maps: &launch.later_maps,
            shared: vec![0; plan.shared_bytes as usize],
            observers: launch.observers(),
            violation: None,
        };
        Self {
            launch,
            plan,
            place: 0,
            number: 0,
            group,
            starter: Starter::new(plan),
            has_started: false,
            waves: Vec::new(),
            live: 0,
            polled: false,
        }
    }

    /// Makes this the workgroup `number` of the grid.
    pub(super) fn begin(&mut self, place: u64, number: u64) {
        self.place = place;
        self.number = number;
        self.has_started = false;
        self.live = 0;
        self.starter
            .move_to(coordinates(number, self.launch.groups));
        // Some hosts are slow to fill no bytes at an address that is not mapped.
        if !self.group.shared.is_empty() {
            self.group.shared.fill(UNWRITTEN);
        }
        for observer in &mut self.group.observers {
            observer.begin(number);
        }
    }

    /// Gives it up to `count` slices, for as long as it waits.
    pub(super) fn run_slices(&mut self, context: &mut Context<'_>, count: usize) -> Outcome {
        let mut status = self.run(context)?;
        for _ in 1..count {
            if status != Status::Waiting {
                break;
            }
            // It has run, so even if it spins from now on, this round was not still.
            status = self.run(context)?.min(Status::Waiting);
        }
        Ok(status)
    }

    /// Runs it until it ends, waits, or has had its slice.
    fn run(&mut self, context: &mut Context<'_>) -> Outcome {
        let end = context.instructions + context.schedule.slice();
        self.polled = false;
        if !self.has_started {
            self.start_waves(context)?;
        }
        while self.live > 0 {
            let status = self.round(context)?;
            if status > Status::Working {
                return Ok(status);
            }
            if self.live > 0 && context.instructions >= end {
                return Ok(if self.polled {
                    Status::Waiting
                } else {
                    Status::Working
                });
            }
        }
        Ok(Status::Done)
    }

    fn start_waves(&mut self, context: &mut Context<'_>) -> Result<(), Box<Violation>> {
        let code = self.plan.code;
        let scratch_bytes = self.plan.scratch_bytes.next_multiple_of(4) as u32;
        self.has_started = true;
        let mut first_thread = 0;
        while first_thread < self.starter.lanes {
            if self.live == self.waves.len() {
                let wave = Wave::new(
                    code.shape.first_constant(),
                    &code.constants,
                    code.shape.lanes(),
                    scratch_bytes,
                );
                self.waves.push(Runner::new(wave));
            }
            let runner = &mut self.waves[self.live];
            runner.restart(code);
            self.starter.prepare(&mut runner.wave, first_thread);
            for observer in &mut self.group.observers {
                observer.enter(&mut runner.wave, self.plan.descriptor.entry);
            }
            // A wave that ends in its first turn leaves its registers, warm in the cache, to the next.
            if context.schedule.is_random() || self.turn(self.live, context)? != Status::Done {
                self.live += 1;
            }
            first_thread += code.shape.lanes();
        }
        Ok(())
    }

    /// Gives a turn to each wave that is not at a barrier, and returns the status of the busiest.
    fn round(&mut self, context: &mut Context<'_>) -> Outcome {
        if self.waves[..self.live]
            .iter()
            .all(|runner| runner.at_barrier)
        {
            self.pass_barrier()?;
        }
        context.schedule.shuffle(&mut self.waves[..self.live]);
        let mut busiest = Status::Spinning;
        let mut kept = 0;
        for index in 0..self.live {
            let status = if self.waves[index].at_barrier {
                Status::Spinning
            } else {
                self.turn(index, context)?
            };
            busiest = busiest.min(status);
            if status != Status::Done {
                self.waves.swap(kept, index);
                kept += 1;
            }
        }
        self.live = kept;
        Ok(busiest)
    }

    #[inline(always)]
    fn turn(&mut self, index: usize, context: &mut Context<'_>) -> Outcome {
        let runner = &mut self.waves[index];
        let budget = self.plan.options.budget;
        let spent = runner.spent;
        let polls = runner.wave.polls;
        let writes = runner.wave.global_writes;
        // Once the kernel looks endless, one wave runs ahead, so that the rest need not use up their budgets.
        let turn = if index == 0 && spent > budget / 8 {
            32 * TURN
        } else {
            context.schedule.turn()
        };
        let stop = runner.turn(
            &mut context.routines,
            &mut self.group,
            budget.min(spent.saturating_add(turn)),
        );
        context.instructions += runner.spent - spent;
        if stop == Stop::End && runner.spent <= budget {
            return Ok(Status::Done);
        }
        let polled = runner.wave.polls != polls;
        self.polled |= polled;
        context.has_written |= runner.wave.global_writes != writes;
        runner.at_barrier = stop == Stop::Barrier;
        match stop {
            Stop::Fault | Stop::Refused => Err(self.violation(index, stop)),
            _ if runner.spent > budget => Err(self.violation(index, stop)),
            Stop::End => Ok(Status::Done),
            Stop::Spinning => Ok(Status::Spinning),
            Stop::Waiting if polled => Ok(Status::Waiting),
            Stop::Waiting | Stop::Paused | Stop::Barrier => Ok(Status::Working),
        }
    }

    #[cold]
    fn violation(&mut self, index: usize, stop: Stop) -> Box<Violation> {
        let runner = &self.waves[index];
        let violation = match self.group.violation.take() {
            Some(violation) => violation,
            None if stop == Stop::Refused => {
                let instruction = self.plan.code.describe(runner.address);
                Violation::new(format!(
                    "the emulator cannot run this instruction: {instruction}"
                ))
                .of_kind(FaultKind::Instruction)
            }
            None => Violation::new(format!(
                "a wave has run more than {} instructions; if it does end, raise HRX_EMULATOR_BUDGET",
                self.plan.options.budget )).of_kind(FaultKind::Endless),
        };
        let thread = violation.thread.unwrap_or(runner.wave.first_active());
        Box::new(violation.on_thread(thread).at(runner.address))
    }

    pub(super) fn has_polled(&self) -> bool {
        self.polled
    }

    /// The report of a deadlock, at the first wave that spins.
    pub(super) fn deadlock(&self, message: String) -> Violation {
        let spinning = self.waves[..self.live]
            .iter()
            .filter(|runner| !runner.at_barrier);
        let violation = Violation::new(message).of_kind(FaultKind::Endless);
        match spinning.min_by_key(|runner| runner.wave.first_thread) {
            Some(runner) => violation
                .on_thread(runner.wave.first_active())
                .at(runner.address),
            None => violation,
        }
    }

    fn pass_barrier(&mut self) -> Result<(), Box<Violation>> {
        if self.plan.options.check {
            self.waves[..self.live].sort_unstable_by_key(|runner| runner.wave.first_thread);
            self.check_barrier()?;
        }
        for observer in &mut self.group.observers {
            observer.barrier();
        }
        for runner in &mut self.waves[..self.live] {
            runner.at_barrier = false;
        }
        Ok(())
    }

    /// Checks that every lane of the workgroup is at the same barrier.
    fn check_barrier(&self) -> Result<(), Violation> {
        let mut waiting = self.waves[..self.live].iter();
        let leader = &self.waves[0];
        let absent = |thread| {
            Violation::new("other lanes wait at this barrier, but this lane does not reach it")
                .on_thread(thread)
        };
        for first_thread in (0..self.starter.lanes).step_by(self.plan.code.shape.lanes() as usize) {
            let Some(runner) = waiting
                .next()
                .filter(|runner| runner.wave.first_thread == first_thread)
            else {
                return Err(absent(first_thread).at(leader.address));
            };
            let missing = self.starter.lanes_of(first_thread) & !runner.wave.pair(EXEC);
            if missing != 0 {
                return Err(absent(first_thread + missing.trailing_zeros()).at(runner.address));
            }
            if runner.address != leader.address {
                let violation =
                    Violation::new("the lanes of a workgroup wait at different barriers");
                return Err(violation
                    .on_thread(first_thread)
                    .at(runner.address)
                    .with_other(self.number, 0, leader.address));
            }
        }
        Ok(())
    }
}
