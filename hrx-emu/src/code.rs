//! A kernel's machine code, decoded as far as it can be followed, and further when it jumps elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use crate::image::Image;
use crate::isa::{self, Action, Control, Direction, Fence, Instruction, Place};
use crate::lower::{Lowering, Shape};
use crate::machine::{Op, Row, control};

/// The most ops that a kernel may come to through indirect jumps.
const OP_LIMIT: usize = 1 << 24;
/// The most instructions that a question about one of them looks at.
const SEARCH_LIMIT: usize = 1 << 14;

/// A place in a routine: the ops of all that direct branches reach from some address.
#[derive(Clone)]
pub(crate) struct Position {
    pub ops: Arc<[Op]>,
    pub index: usize,
}

pub(crate) struct Code {
    pub image: Arc<Image>,
    pub shape: Shape,
    pub entry: Position,
    pub constants: Vec<Row>,
    jumps: Mutex<Jumps>,
    answers: Mutex<BTreeMap<(u32, Question), bool>>,
}

/// Where indirect jumps lead.
#[derive(Default)]
struct Jumps {
    targets: BTreeMap<u32, Position>,
    ops: usize,
}

/// What counts as using a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    Any,
    /// Anything but storing it again.
    BeyondCopying,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    IsUsed(Place, Use),
    Acquires,
}

impl Jumps {
    /// Lowers the routine at `entry`, and notes its start and where its calls return.
    fn add(
        &mut self,
        image: &Image,
        wave64: bool,
        lowering: &mut Lowering,
        entry: u32,
    ) -> Position {
        let (mut found, mut pending) = (BTreeMap::new(), vec![entry]);
        while let Some(address) = pending.pop() {
            found.entry(address).or_insert_with(|| {
                let instruction = isa::decode(image.code_at(address), wave64)
                    .ok()
                    .map(Box::new);
                pending.extend(
                    instruction
                        .iter()
                        .flat_map(|instruction| successors(instruction, address))
                        .flatten(),
                );
                instruction
            });
        }
        let (mut indices, mut returns) = (BTreeMap::new(), vec![entry]);
        let targets = found
            .iter()
            .filter_map(|(&address, it)| it.as_ref()?.branch_target(address));
        let targets = BTreeSet::from_iter(targets.chain([entry]));
        let (mut falls_to, mut fused_up_to) = (None, None);
        for (&address, instruction) in &found {
            // Only a branch into the middle of an instruction puts another in between.
            if let Some(next) = falls_to.filter(|&next| next != address) {
                lowering.branch(control::BRANCH, next);
            }
            indices.insert(address, lowering.ops.len());
            falls_to = instruction
                .as_ref()
                .and_then(|instruction| successors(instruction, address)[1]);
            if fused_up_to.is_none_or(|last| address > last) {
                let pair = instruction
                    .as_deref()
                    .zip(next_in_line(&found, &targets, address));
                match pair
                    .filter(|&(first, (_, second))| lowering.fuse(address, first, second).is_some())
                {
                    Some((_, (last, _))) => fused_up_to = Some(last),
                    None => lowering.instruction(address, instruction.as_deref()),
                }
            }
            if let Some(Control::SwapPc | Control::Call) =
                instruction.as_ref().and_then(|it| it.control())
            {
                returns.extend(falls_to);
            }
        }
        for &branch in &lowering.branches {
            let target = &mut lowering.ops[branch].constants[0];
            *target = indices[&(*target as u32)] as u64;
        }
        let ops: Arc<[Op]> = lowering.ops.as_slice().into();
        self.ops += ops.len();
        for address in returns {
            self.targets.entry(address).or_insert(Position {
                ops: ops.clone(),
                index: indices[&address],
            });
        }
        Position {
            ops,
            index: indices[&entry],
        }
    }
}

/// The instruction that alone follows the one at `address`, with at most a hint between them.
fn next_in_line<'a>(
    found: &'a BTreeMap<u32, Option<Box<Instruction>>>,
    targets: &BTreeSet<u32>,
    mut address: u32,
) -> Option<(u32, &'a Instruction)> {
    for (index, (&at, instruction)) in found.range(address..).take(3).enumerate() {
        let instruction = instruction.as_deref().filter(|_| at == address)?;
        match instruction.spec.action {
            _ if index > 0 && targets.contains(&at) => break,
            Action::Nothing => {}
            _ if index > 0 => return Some((at, instruction)),
            _ => {}
        }
        address += instruction.size;
    }
    None
}

/// The address that the instruction may branch to, and the one after it.
fn successors(instruction: &Instruction, address: u32) -> [Option<u32>; 2] {
    [
        instruction.branch_target(address),
        instruction
            .continues()
            .then_some(address + instruction.size),
    ]
}

impl Code {
    pub(crate) fn new(image: Arc<Image>, shape: Shape, entry: u32) -> Self {
        let (mut jumps, mut lowering) = (Jumps::default(), Lowering::new(shape, image.base, None));
        let entry = jumps.add(&image, shape.wave64, &mut lowering, entry);
        Self {
            image,
            shape,
            entry,
            constants: lowering.constants,
            jumps: jumps.into(),
            answers: Mutex::default(),
        }
    }

    /// Follows an indirect jump.
    pub(crate) fn jump(&self, target: u64) -> Result<Position, String> {
        let address = u32::try_from(target.wrapping_sub(self.image.base)).ok();
        let Some(address) =
            address.filter(|&address| address % 4 == 0 && !self.image.code_at(address).is_empty())
        else {
            return Err(format!("a jump to {target:#x}, where there is no code"));
        };
        let mut jumps = self.jumps.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = jumps.targets.get(&address) {
            return Ok(position.clone());
        }
        if jumps.ops > OP_LIMIT {
            return Err(format!(
                "the kernel's calls reach more code than the limit of {OP_LIMIT} operations"
            ));
        }
        let mut lowering = Lowering::new(self.shape, self.image.base, Some(&self.constants));
        Ok(jumps.add(&self.image, self.shape.wave64, &mut lowering, address))
    }

    /// The instruction at `address` as text, or what is known of it.
    pub(crate) fn describe(&self, address: u32) -> String {
        self.decode(address).map_or_else(
            |unknown| unknown.to_string(),
            |instruction| instruction.to_string(),
        )
    }

    fn decode(&self, address: u32) -> Result<Instruction, isa::Unknown> {
        isa::decode(self.image.code_at(address), self.shape.wave64)
    }

    /// Whether what the load at `address` puts in `register` can be read before it is replaced.
    pub(crate) fn is_used(&self, address: u32, register: Place, how: Use) -> bool {
        self.search(address, Question::IsUsed(register, how), |instruction| {
            let stores =
                matches!(instruction.spec.action, Action::Memory(it) if it.direction == Direction::Store);
            if stores && how == Use::BeyondCopying {
                return instruction.sources[0].covers(register, self.shape.wave64).then_some(true);
            }
            let halves = [Some(instruction), instruction.partner.as_deref()];
            let mut halves = halves.iter().flatten();
            let covers = |operand: &isa::Operand| operand.covers(register, self.shape.wave64);
            let escapes = matches!(instruction.control(), Some(Control::SetPc | Control::SwapPc))
                || instruction.spec.name.contains("movrel");
            if escapes || halves.clone().any(|half| half.sources.iter().any(covers)) {
                return Some(true);
            }
            halves.any(|half| covers(&half.result) || covers(&half.carry)).then_some(false)
        })
    }

    /// Whether an acquire fence follows the load at `address`, which makes it an atomic one.
    pub(crate) fn acquires(&self, address: u32) -> bool {
        self.search(
            address,
            Question::Acquires,
            |instruction| match instruction.spec.action {
                Action::Fence(Fence::AcquireWorkgroup | Fence::AcquireDevice) => Some(true),
                Action::Memory(_) | Action::Control(Control::Barrier | Control::SwapPc) => {
                    Some(false)
                }
                _ => None,
            },
        )
    }

    /// Whether `answer` says yes on some path from the instruction at `start`, before it says no.
    fn search(
        &self,
        start: u32,
        question: Question,
        answer: impl Fn(&Instruction) -> Option<bool>,
    ) -> bool {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        *answers.entry((start, question)).or_insert_with(|| {
            let mut pending = Vec::from_iter(
                self.decode(start)
                    .map(|instruction| start + instruction.size),
            );
            let mut seen = BTreeSet::new();
            while let Some(address) = pending.pop() {
                let (true, Ok(instruction)) = (seen.insert(address), self.decode(address)) else {
                    continue;
                };
                match answer(&instruction) {
                    _ if seen.len() > SEARCH_LIMIT => return true,
                    Some(true) => return true,
                    Some(false) => {}
                    None => pending.extend(successors(&instruction, address).into_iter().flatten()),
                }
            }
            false
        })
    }
}
