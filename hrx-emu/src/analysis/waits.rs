//! The loads that a wave has begun and not yet waited for.
//!
//! The hardware does not hold an instruction back until its sources have arrived; `s_waitcnt` must. Loads from
//! global memory return in order, and so do those from workgroup memory. Scalar loads return in any order.

use std::collections::{BTreeMap, BTreeSet};

use crate::isa::{Action, Bits, Control, Direction, Encoding, Instruction, Place, Segment};

/// The most that a counter holds. A wave that would pass it waits for its oldest operation.
const CAPACITY: u8 = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Global,
    Shared,
    /// Counted as both.
    Flat,
    Scalar,
}

#[derive(Clone, Copy)]
struct Load {
    bits: Bits,
    address: u32,
    queue: Queue,
    /// How much has joined behind it: `vmcnt`, `lgkmcnt` in order, and `lgkmcnt` with scalar loads too.
    behind: [u8; 3],
}

impl Load {
    fn is_pushed_out(&self) -> bool {
        match self.queue {
            Queue::Global | Queue::Flat => self.behind[0] == CAPACITY,
            Queue::Shared => self.behind[2] == CAPACITY,
            Queue::Scalar => false,
        }
    }

    fn is_done(&self, [global, other]: [Option<u8>; 2]) -> bool {
        let passed = |limit: Option<u8>, counter: usize| {
            limit.is_some_and(|limit| self.behind[counter] >= limit)
        };
        match self.queue {
            Queue::Global => passed(global, 0),
            Queue::Shared => passed(other, 1),
            Queue::Flat => passed(global, 0) || passed(other, 1),
            Queue::Scalar => other == Some(0),
        }
    }
}

/// A use of a register before its load is known to be done.
pub(crate) struct Hazard {
    pub register: Place,
    /// The address of the load.
    pub load: u32,
    pub is_read: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Pending(Vec<Load>);

fn queue_of(instruction: &Instruction) -> Option<Queue> {
    match (instruction.encoding, instruction.control()) {
        (Encoding::ScalarMemory, _) | (_, Some(Control::Message)) => Some(Queue::Scalar),
        (Encoding::Shared, _) => Some(Queue::Shared),
        (Encoding::Flat(Segment::Any), _) => Some(Queue::Flat),
        (Encoding::Flat(_) | Encoding::Buffer, _) => Some(Queue::Global),
        _ => None,
    }
}

impl Pending {
    /// Notes the instruction at `address`, unless it uses a register too early.
    pub(crate) fn step(&mut self, address: u32, instruction: &Instruction) -> Result<(), Hazard> {
        if let Action::Nothing = instruction.spec.action {
            let limits = instruction.waits();
            self.0.retain(|load| !load.is_done(limits));
            return Ok(());
        }
        let queue = queue_of(instruction);
        if !self.0.is_empty() {
            self.check(instruction, queue)?;
        }
        // A function starts by waiting for everything.
        if let Some(Control::SwapPc | Control::SetPc | Control::Call) = instruction.control() {
            self.0.clear();
        }
        let Some(queue) = queue else {
            return Ok(());
        };
        let is_load = instruction
            .transfer()
            .is_none_or(|it| it.direction == Direction::Load);
        let returns = is_load || instruction.result_bits().next().is_some();
        let is_shared = matches!(queue, Queue::Shared | Queue::Flat);
        let scalar = if queue == Queue::Scalar {
            instruction.result.ty.words(false).min(2)
        } else {
            0
        };
        let joins = [
            u8::from(returns && matches!(queue, Queue::Global | Queue::Flat)),
            u8::from(is_shared),
            u8::from(is_shared) + scalar,
        ];
        for load in &mut self.0 {
            load.behind =
                [0, 1, 2].map(|counter| CAPACITY.min(load.behind[counter] + joins[counter]));
        }
        self.0.retain(|load| !load.is_pushed_out());
        for bits in instruction.result_bits() {
            self.0.retain(|load| load.bits != bits);
            self.0.push(Load {
                bits,
                address,
                queue,
                behind: [0; 3],
            });
        }
        Ok(())
    }

    fn check(&self, instruction: &Instruction, queue: Option<Queue>) -> Result<(), Hazard> {
        let reads = instruction.reads();
        let writes = instruction.writes();
        for load in &self.0 {
            let overlaps = |bits: &Bits| {
                bits.register == load.bits.register && bits.mask & load.bits.mask != 0
            };
            let is_read = reads.iter().any(overlaps);
            let lands_later = match (load.queue, queue) {
                (Queue::Scalar, _) | (_, None) => false,
                (Queue::Flat, _) | (_, Some(Queue::Flat)) => true,
                (earlier, Some(later)) => earlier == later,
            };
            if is_read || !lands_later && writes.iter().any(overlaps) {
                return Err(Hazard {
                    register: load.bits.register,
                    load: load.address,
                    is_read,
                });
            }
        }
        Ok(())
    }

    /// Adds what is pending on another path, and says whether that changed anything.
    fn merge(&mut self, other: &Self) -> bool {
        let mut changed = false;
        for load in &other.0 {
            match self
                .0
                .iter_mut()
                .find(|known| known.bits == load.bits && known.queue == load.queue)
            {
                Some(known) => {
                    let least =
                        [0, 1, 2].map(|counter| known.behind[counter].min(load.behind[counter]));
                    changed |= least != known.behind;
                    known.behind = least;
                }
                None => {
                    self.0.push(*load);
                    changed = true;
                }
            }
        }
        changed
    }
}

/// Whether any path has a hazard. A wave may never take that path, so only a run can tell.
pub(super) fn may_skip_a_wait(
    routine: &BTreeMap<u32, Option<Box<Instruction>>>,
    entry: u32,
) -> bool {
    let mut before = BTreeMap::from([(entry, Pending::default())]);
    let mut unsettled = BTreeSet::from([entry]);
    while let Some(address) = unsettled.pop_first() {
        let Some(Some(instruction)) = routine.get(&address) else {
            continue;
        };
        let mut pending = before[&address].clone();
        if pending.step(address, instruction).is_err() {
            return true;
        }
        for next in instruction.successors(address) {
            let is_new = !before.contains_key(&next);
            if before.entry(next).or_default().merge(&pending) || is_new {
                unsettled.insert(next);
            }
        }
    }
    false
}
