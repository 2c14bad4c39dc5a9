//! Runs workgroups on one thread: each wave in turn, from barrier to barrier.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Launch, Plan, coordinates};
use crate::check::Checker;
use crate::code::Position;
use crate::fault::{FaultKind, Trouble};
use crate::isa::EXEC;
use crate::machine::{Flow, Group, LANES, Op, Row, Wave, slot};

/// A wave lets the others run after this many instructions, in case it is waiting for one of them.
const TURN: u64 = 50_000;
/// What workgroup memory holds before it is written: a NaN in every float format.
const UNWRITTEN: u8 = 0xff;
/// At most 31 hold the values of the launch, and four more those of the workgroup.
const FIRST_REGISTERS: usize = 36;

pub(super) struct Worker<'a> {
    launch: &'a Launch<'a>,
    plan: &'a Plan<'a>,
    group: Group<'a>,
    /// The size of the current workgroup.
    size: [u32; 3],
    /// The first register of each 32 lanes: their packed coordinates.
    lane_ids: Vec<Row>,
    lanes: u32,
    /// The scalar registers that the waves of the current workgroup start with.
    first_registers: [u32; FIRST_REGISTERS],
    /// The axes along which the kernel asks for its workgroup's position.
    axes: Vec<usize>,
    /// The waves of the current workgroup that have not ended, then spare ones.
    waves: Vec<Runner>,
    routines: Routines,
    instructions: u64,
}

/// This thread's view of the kernel's code, so that a call takes no lock and counts no reference.
struct Routines {
    all: Vec<Arc<[Op]>>,
    jumps: BTreeMap<u64, (usize, usize)>,
}

/// A wave, and how far it has come.
struct Runner {
    wave: Box<Wave>,
    routine: usize,
    index: usize,
    spent: u64,
    /// The last instruction of its last turn.
    address: u32,
    at_barrier: bool,
}

impl<'a> Worker<'a> {
    pub(super) fn new(launch: &'a Launch<'a>) -> Self {
        let plan = launch.plan;
        let (shape, shared_bytes) = (plan.code.shape, plan.shared_bytes as usize);
        let checker = plan
            .options
            .check
            .then(|| Box::new(Checker::new(shape.lanes(), shared_bytes)));
        Self {
            launch,
            plan,
            group: Group {
                code: plan.code,
                global: plan.space,
                supervisor: plan.supervisor,
                later_maps: &launch.later_maps,
                shared: vec![0; shared_bytes],
                checker,
                trouble: None,
            },
            size: [0; 3],
            lane_ids: Vec::new(),
            lanes: 0,
            first_registers: user_registers(plan),
            axes: (0..3)
                .filter(|axis| plan.descriptor.system_values >> axis & 1 != 0)
                .collect(),
            waves: Vec::new(),
            routines: Routines {
                all: vec![plan.code.entry.ops.clone()],
                jumps: BTreeMap::new(),
            },
            instructions: 0,
        }
    }

    fn resize(&mut self, size: [u32; 3]) {
        self.size = size;
        self.lanes = size.iter().product();
        let rows = self.lanes.next_multiple_of(self.plan.code.shape.lanes()) as usize / LANES;
        self.lane_ids = vec![Row::ZERO; rows];
        for lane in 0..self.lanes as usize {
            let [x, y, z] = coordinates(lane as u64, size);
            self.lane_ids[lane / LANES].0[lane % LANES] =
                (x | y << 10 | z << 20) & self.plan.descriptor.lane_id_mask;
        }
    }

    pub(super) fn run(&mut self, group: u64, progress: &mut dyn FnMut(u64)) -> Result<(), Trouble> {
        let (position, wave_size) = (
            coordinates(group, self.launch.groups),
            self.plan.code.shape.lanes(),
        );
        let size = self.plan.workgroup_at(position);
        if size != self.size {
            self.resize(size);
        }
        // Some hosts are slow to fill no bytes at an address that is not mapped.
        if !self.group.shared.is_empty() {
            self.group.shared.fill(UNWRITTEN);
        }
        for (register, &axis) in (self.plan.descriptor.user_registers as usize..).zip(&self.axes) {
            self.first_registers[register] = position[axis];
        }
        if let Some(checker) = &mut self.group.checker {
            checker.begin_workgroup();
        }
        // A wave that ends in its first turn leaves its registers, warm in the cache, to the next.
        let (mut live, mut first_thread) = (0, 0);
        while first_thread < self.lanes {
            self.start(live, first_thread);
            live += usize::from(self.turn(live)?);
            first_thread += wave_size;
        }
        progress(self.instructions);
        while live > 0 && self.launch.should_run(group) {
            if self.waves[..live].iter().all(|runner| runner.at_barrier) {
                self.pass_barrier(group, live)?;
            }
            let mut kept = 0;
            for index in 0..live {
                if self.waves[index].at_barrier || self.turn(index)? {
                    self.waves.swap(kept, index);
                    kept += 1;
                }
            }
            live = kept;
            progress(self.instructions);
        }
        Ok(())
    }

    fn start(&mut self, index: usize, first_thread: u32) {
        let Plan {
            code, descriptor, ..
        } = *self.plan;
        if index == self.waves.len() {
            self.waves.push(Runner::new(self.plan));
        }
        let exec = self.all_lanes(first_thread);
        let runner = &mut self.waves[index];
        (
            runner.routine,
            runner.index,
            runner.spent,
            runner.at_barrier,
        ) = (0, code.entry.index, 0, false);
        let wave = &mut *runner.wave;
        wave.first_thread = first_thread;
        wave.scalars[..FIRST_REGISTERS].copy_from_slice(&self.first_registers);
        if descriptor.system_values & 8 != 0 {
            // A bit for the first wave, the wave's number, and how many there are.
            let size = code.shape.lanes();
            wave.scalars[descriptor.user_registers as usize + self.axes.len()] =
                u32::from(first_thread == 0) << 31
                    | (first_thread / size) << 20
                    | self.lanes.div_ceil(size);
        }
        (wave.scalars[EXEC as usize], wave.scalars[EXEC as usize + 1]) =
            (exec as u32, (exec >> 32) as u32);
        wave.scalars[slot::MODE as usize] = descriptor.mode;
        let first = first_thread as usize / LANES;
        wave.rows[code.shape.row(0, 0) as usize] = self.lane_ids[first];
        if code.shape.wave64 {
            wave.rows[code.shape.row(1, 0) as usize] = self.lane_ids[first + 1];
        }
    }

    /// The lanes that the wave starting at `first_thread` has.
    fn all_lanes(&self, first_thread: u32) -> u64 {
        u64::MAX >> (64 - (self.lanes - first_thread).min(self.plan.code.shape.lanes()))
    }

    /// Gives a wave a turn, and says whether it has more to do.
    fn turn(&mut self, index: usize) -> Result<bool, Trouble> {
        let (runner, budget) = (&mut self.waves[index], self.plan.options.budget);
        let before = runner.spent;
        // Once the kernel looks endless, one wave runs ahead, so that the rest need not use up their budgets.
        let turn = if index == 0 && before > budget / 8 {
            32 * TURN
        } else {
            TURN
        };
        let flow = runner.run(
            &mut self.routines,
            &mut self.group,
            budget.min(before.saturating_add(turn)),
        );
        self.instructions += runner.spent - before;
        runner.at_barrier = flow == Flow::Barrier;
        let trouble = match flow {
            Flow::Fault => self.group.trouble.take(),
            Flow::Refuse => {
                let instruction = self.plan.code.describe(runner.address);
                Some(
                    Trouble::new(format!(
                        "the emulator cannot run this instruction: {instruction}"
                    ))
                    .of_kind(FaultKind::Instruction),
                )
            }
            _ if runner.spent > budget => Some(Trouble::new(format!(
                "a wave has run more than {budget} instructions; if it does end, raise HRX_EMULATOR_BUDGET"
            ))),
            _ => self
                .group
                .checker
                .as_mut()
                .and_then(|it| it.end_turn(runner.wave.first_thread, flow == Flow::Yield)),
        };
        let Some(trouble) = trouble else {
            return Ok(flow != Flow::End);
        };
        let first_active = runner.wave.first_thread + runner.wave.pair(EXEC).trailing_zeros() % 64;
        Err(Trouble {
            thread: trouble.thread.or(Some(first_active)),
            ..trouble.at(runner.address)
        })
    }

    fn pass_barrier(&mut self, group: u64, live: usize) -> Result<(), Trouble> {
        if let Some(checker) = &mut self.group.checker {
            checker.pass_barrier();
            self.check_barrier(group, live)?;
        }
        for runner in &mut self.waves[..live] {
            runner.at_barrier = false;
        }
        Ok(())
    }

    /// Checks that every lane of the workgroup is at the same barrier.
    fn check_barrier(&self, group: u64, live: usize) -> Result<(), Trouble> {
        let (mut waiting, leader) = (self.waves[..live].iter(), &self.waves[0]);
        let absent = |thread| {
            Trouble::new("other lanes wait at this barrier, but this lane does not reach it")
                .on_thread(thread)
        };
        for first_thread in (0..self.lanes).step_by(self.plan.code.shape.lanes() as usize) {
            let Some(runner) = waiting
                .next()
                .filter(|runner| runner.wave.first_thread == first_thread)
            else {
                return Err(absent(first_thread).at(leader.address));
            };
            let missing = self.all_lanes(first_thread) & !runner.wave.pair(EXEC);
            if missing != 0 {
                return Err(absent(first_thread + missing.trailing_zeros()).at(runner.address));
            }
            if runner.address != leader.address {
                let trouble = Trouble::new("the lanes of a workgroup wait at different barriers");
                return Err(trouble
                    .on_thread(first_thread)
                    .at(runner.address)
                    .with_other(group, 0, leader.address));
            }
        }
        Ok(())
    }
}

fn user_registers(plan: &Plan<'_>) -> [u32; FIRST_REGISTERS] {
    let pointers = &plan.pointers;
    // The private segment's buffer, the packet, the queue, the arguments, the dispatch's number, flat
    // scratch, and the private segment's size.
    let values = [
        (0, 4),
        (pointers.packet, 2),
        (pointers.queue, 2),
        (pointers.arguments, 2),
        (pointers.packet_index, 2),
        (0, 2),
        (plan.scratch_bytes, 1),
    ];
    let (mut registers, mut next) = ([0; FIRST_REGISTERS], 0);
    for (kind, (value, words)) in values.into_iter().enumerate() {
        if plan.descriptor.user_values >> kind & 1 != 0 {
            (registers[next], registers[next + 1]) = (value as u32, (value >> 32) as u32);
            next += words;
        }
    }
    registers
}

impl Runner {
    fn new(plan: &Plan<'_>) -> Self {
        let scratch_per_lane = plan.scratch_bytes.next_multiple_of(4) as u32;
        let (shape, constants) = (plan.code.shape, &plan.code.constants);
        let mut rows = Vec::with_capacity(usize::from(shape.first_constant()) + constants.len());
        rows.resize(shape.first_constant().into(), Row::ZERO);
        rows.extend_from_slice(constants);
        let mut wave = Box::new(Wave {
            scalars: [0; 256],
            rows: rows.into(),
            scratch: vec![0; (scratch_per_lane * shape.lanes()) as usize].into(),
            scratch_per_lane,
            first_thread: 0,
        });
        wave.scalars[usize::from(slot::ALL)] = u32::MAX;
        Self {
            wave,
            routine: 0,
            index: 0,
            spent: 0,
            address: 0,
            at_barrier: false,
        }
    }

    /// Runs until the wave stops, or takes a branch having spent more than `limit`.
    fn run(&mut self, routines: &mut Routines, group: &mut Group<'_>, limit: u64) -> Flow {
        let (wave, mut ops, mut index) =
            (&mut *self.wave, &*routines.all[self.routine], self.index);
        loop {
            let first = ops[index].ordinal;
            let (op, mut flow) = loop {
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
                Flow::Branch => index = op.constants[0] as usize,
                Flow::Jump => {
                    match routines.jump(wave.pair(slot::TARGET), group) {
                        Ok(target) => (self.routine, index) = target,
                        Err(message) => flow = group.fail(Trouble::new(message)),
                    }
                    ops = &routines.all[self.routine];
                }
                _ => {}
            }
            let goes_on = matches!(flow, Flow::Branch | Flow::Jump);
            if !goes_on || self.spent > limit {
                self.index = index;
                return if goes_on { Flow::Yield } else { flow };
            }
        }
    }
}

impl Routines {
    /// The routine and the index that `target` leads to.
    fn jump(&mut self, target: u64, group: &Group<'_>) -> Result<(usize, usize), String> {
        if let Some(&known) = self.jumps.get(&target) {
            return Ok(known);
        }
        let Position { ops, index } = group.code.jump(target)?;
        self.all.push(ops);
        self.jumps.insert(target, (self.all.len() - 1, index));
        Ok((self.all.len() - 1, index))
    }
}
