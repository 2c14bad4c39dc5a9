//! Runs one wave, and notices when it only spins.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::code::{Code, Position};
use crate::fault::Violation;
use crate::machine::{Flow, Group, Op, Row, Wave, slot};

/// How many instructions a wave runs before the first look at whether it spins, and after it last spun.
const FIRST_PATIENCE: u64 = 4096;
const LEAST_PATIENCE: u64 = 32;
/// The longest loop that is recognised as spinning.
const LONGEST_SPIN: u64 = 1024;

/// One thread's view of the kernel's code, so that a call takes no lock and counts no reference.
pub(super) struct Routines<'a> {
    code: &'a Code,
    all: Vec<Arc<[Op]>>,
    jumps: BTreeMap<u64, (usize, usize)>,
}

impl<'a> Routines<'a> {
    pub(super) fn new(code: &'a Code) -> Self {
        Self {
            code,
            all: vec![code.entry.ops.clone()],
            jumps: BTreeMap::new(),
        }
    }

    /// The routine and the index that `target` leads to.
    fn jump(&mut self, target: u64) -> Result<(usize, usize), String> {
        if let Some(&known) = self.jumps.get(&target) {
            return Ok(known);
        }
        let Position { ops, index } = self.code.jump(target)?;
        self.all.push(ops);
        self.jumps.insert(target, (self.all.len() - 1, index));
        Ok((self.all.len() - 1, index))
    }
}

/// Why a wave's turn is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// It has run its share.
    Paused,
    /// It sleeps, or has just begun to spin.
    Waiting,
    /// It has done nothing since its last turn, and will do nothing until another wave changes memory.
    Spinning,
    Barrier,
    End,
    Refused,
    Fault,
}

/// A wave, and how far it has come.
pub(super) struct Runner {
    pub wave: Box<Wave>,
    /// The instructions that count against its budget.
    pub spent: u64,
    /// The last instruction of its last turn.
    pub address: u32,
    pub at_barrier: bool,
    routine: usize,
    index: usize,
    /// When to look again at whether it spins, and how long the wait for that is.
    next_look: u64,
    patience: u64,
    /// The length of the loop in which it spins.
    spin: Option<u64>,
}

/// All that decides what a wave does next, but for the memory that it shares.
struct Snapshot {
    position: (usize, usize),
    writes: u32,
    scalars: [u32; 256],
    rows: Box<[Row]>,
    scratch: Option<Box<[u8]>>,
}

impl Runner {
    pub(super) fn new(wave: Box<Wave>) -> Self {
        Self {
            wave,
            spent: 0,
            address: 0,
            at_barrier: false,
            routine: 0,
            index: 0,
            next_look: 0,
            patience: 0,
            spin: None,
        }
    }

    pub(super) fn restart(&mut self, code: &Code) {
        self.routine = 0;
        self.index = code.entry.index;
        self.spent = 0;
        self.at_barrier = false;
        self.next_look = FIRST_PATIENCE;
        self.patience = FIRST_PATIENCE;
        self.spin = None;
    }

    /// Runs until the wave stops or waits, or takes a branch having spent more than `limit`.
    #[inline(always)]
    pub(super) fn turn(
        &mut self,
        routines: &mut Routines<'_>,
        group: &mut Group<'_>,
        limit: u64,
    ) -> Stop {
        if self.spin.is_some()
            && let Some(stop) = self.spin_again(routines, group)
        {
            return stop;
        }
        match self.run(routines, group, limit.min(self.next_look)) {
            stop @ (Stop::Paused | Stop::Waiting) => self.go_on(routines, group, limit, stop),
            stop => stop,
        }
    }

    /// Takes a wave that was spinning round its loop once more. Returns `None` if it has left that, and runs on.
    #[inline(never)]
    fn spin_again(&mut self, routines: &mut Routines<'_>, group: &mut Group<'_>) -> Option<Stop> {
        let before = self.spent;
        let length = self.spin.take()?;
        match self.find_spin(routines, group, before + length) {
            Ok(()) => {
                self.spent = before;
                Some(Stop::Spinning)
            }
            Err(Stop::Paused) => {
                self.patience = LEAST_PATIENCE;
                self.next_look = self.spent + LEAST_PATIENCE;
                None
            }
            Err(stop) => Some(stop),
        }
    }

    /// The rest of a turn that has come to `stop`, with a look now and then at whether the wave spins.
    #[inline(never)]
    fn go_on(
        &mut self,
        routines: &mut Routines<'_>,
        group: &mut Group<'_>,
        limit: u64,
        mut stop: Stop,
    ) -> Stop {
        while stop == Stop::Waiting || stop == Stop::Paused && self.spent > self.next_look {
            self.patience = self.patience.saturating_mul(2).min(1 << 20);
            self.next_look = self.spent + self.patience;
            match self.find_spin(routines, group, self.spent + LONGEST_SPIN) {
                Ok(()) => return Stop::Waiting,
                Err(Stop::Paused) if stop == Stop::Waiting || self.spent > limit => break,
                Err(Stop::Paused) => stop = self.run(routines, group, limit.min(self.next_look)),
                Err(stop) => return stop,
            }
        }
        stop
    }

    /// Runs on, and succeeds if the wave comes back to the state that it is in now.
    #[inline(never)]
    fn find_spin(
        &mut self,
        routines: &mut Routines<'_>,
        group: &mut Group<'_>,
        limit: u64,
    ) -> Result<(), Stop> {
        let start = self.spent;
        self.find_repeat(routines, group, limit, false)?;
        let length = self.spent - start;
        // Private memory can be large, so it is copied only once all else repeats.
        if !self.wave.scratch.is_empty() {
            self.find_repeat(routines, group, self.spent + length, true)?;
        }
        self.spin = Some(length);
        Ok(())
    }

    fn find_repeat(
        &mut self,
        routines: &mut Routines<'_>,
        group: &mut Group<'_>,
        limit: u64,
        with_scratch: bool,
    ) -> Result<(), Stop> {
        let before = Snapshot {
            position: (self.routine, self.index),
            writes: self.wave.writes,
            scalars: self.wave.scalars,
            rows: self.wave.rows.clone(),
            scratch: with_scratch.then(|| self.wave.scratch.clone()),
        };
        while self.spent < limit && self.wave.writes == before.writes {
            match self.run(routines, group, 0) {
                Stop::Paused | Stop::Waiting => {}
                stop => return Err(stop),
            }
            let wave = &self.wave;
            if (self.routine, self.index) == before.position
                && wave.writes == before.writes
                && wave.scalars == before.scalars
                && wave.rows == before.rows
                && before
                    .scratch
                    .as_ref()
                    .is_none_or(|scratch| *scratch == wave.scratch)
            {
                return Ok(());
            }
        }
        Err(Stop::Paused)
    }

    /// Runs until the wave stops, or takes a branch having spent more than `limit`.
    #[inline(never)]
    fn run(&mut self, routines: &mut Routines<'_>, group: &mut Group<'_>, limit: u64) -> Stop {
        let wave = &mut *self.wave;
        let mut ops = &*routines.all[self.routine];
        let mut index = self.index;
        let stop = loop {
            let first = ops[index].ordinal;
            let (op, flow) = loop {
                let op = &ops[index];
                index += 1;
                // SAFETY: lowering chose the handler with a `Level` that this host has.
                let flow = unsafe { (op.run)(wave, op, group) };
                if !matches!(flow, Flow::Next) {
                    break (op, flow);
                }
            };
            self.spent += (op.ordinal - first) as u64 + 1;
            self.address = op.address;
            match flow {
                Flow::Next => {}
                Flow::Branch => index = op.constants[0] as usize,
                Flow::Jump => {
                    match routines.jump(wave.pair(slot::TARGET)) {
                        Ok(target) => (self.routine, index) = target,
                        Err(message) => {
                            group.fail(Violation::new(message));
                            break Stop::Fault;
                        }
                    }
                    ops = &routines.all[self.routine];
                    for observer in &mut group.observers {
                        observer.enter(wave, ops[index].address);
                    }
                }
                Flow::Barrier => break Stop::Barrier,
                Flow::Sleep => break Stop::Waiting,
                Flow::End => break Stop::End,
                Flow::Refuse => break Stop::Refused,
                Flow::Fault => break Stop::Fault,
            }
            if self.spent > limit {
                break Stop::Paused;
            }
        };
        self.index = index;
        stop
    }
}
