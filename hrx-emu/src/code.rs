//! A kernel's machine code, lowered as far as it can be followed, and further when it jumps elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use crate::analysis::Analysis;
use crate::descriptor::Descriptor;
use crate::image::Image;
use crate::isa::{self, Action, Control, Encoding, Instruction};
use crate::lock;
use crate::lower::{Lowering, Shape};
use crate::machine::{Op, Row, control};

/// The most ops that a kernel may come to through indirect jumps.
const OP_LIMIT: usize = 1 << 24;

type Routine = BTreeMap<u32, Option<Box<Instruction>>>;

/// A place in a routine: the ops of all that direct branches reach from some address.
#[derive(Clone)]
pub(crate) struct Position {
    pub ops: Arc<[Op]>,
    pub index: usize,
}

/// A kernel's code with events for observers and without. Each is lowered when it first runs.
#[derive(Default)]
pub(crate) struct Lowered([OnceLock<Code>; 2]);

impl Lowered {
    pub(crate) fn get(&self, image: &Arc<Image>, descriptor: &Descriptor, observed: bool) -> &Code {
        self.0[usize::from(observed)].get_or_init(|| Code::new(image, descriptor, observed))
    }
}

pub(crate) struct Code {
    pub image: Arc<Image>,
    pub analysis: Analysis,
    pub shape: Shape,
    pub entry: Position,
    pub constants: Vec<Row>,
    observed: bool,
    jumps: Mutex<Jumps>,
}

/// Where indirect jumps lead.
#[derive(Default)]
struct Jumps {
    targets: BTreeMap<u32, Position>,
    ops: usize,
    instructions: u32,
}

impl Jumps {
    /// Lowers the routine at `entry`, and notes its start and where its calls return.
    fn add(&mut self, analysis: &Analysis, lowering: &mut Lowering, entry: u32) -> Position {
        let routine = analysis.routine(entry);
        lowering.ordinal = self.instructions;
        let indices = lower(&routine, analysis, lowering, entry);
        let ops: Arc<[Op]> = lowering.ops.as_slice().into();
        self.ops += ops.len();
        self.instructions = lowering.ordinal;
        let position = |address| Position {
            ops: ops.clone(),
            index: indices[&address],
        };
        for (&address, instruction) in &routine {
            if let Some(call) = instruction
                && let Some(Control::SwapPc | Control::Call) = call.control()
            {
                let after = address.wrapping_add(call.size);
                self.targets.entry(after).or_insert_with(|| position(after));
            }
        }
        self.targets
            .entry(entry)
            .or_insert_with(|| position(entry))
            .clone()
    }
}

/// Adds the routine's ops, and returns the index of each instruction's first.
fn lower(
    routine: &Routine,
    analysis: &Analysis,
    lowering: &mut Lowering,
    entry: u32,
) -> BTreeMap<u32, usize> {
    let branches = routine
        .iter()
        .filter_map(|(&address, it)| it.as_ref()?.branch_target(address));
    let targets: BTreeSet<_> = branches.chain([entry]).collect();
    let mut indices = BTreeMap::new();
    let mut falls_to = None;
    let mut fused_up_to = None;
    for (&address, instruction) in routine {
        let instruction = instruction.as_deref();
        // Only a branch into the middle of an instruction puts another in between.
        if let Some(next) = falls_to.filter(|&next| next != address) {
            lowering.branch(control::BRANCH, next);
        }
        indices.insert(address, lowering.ops.len());
        falls_to = instruction
            .filter(|it| it.continues())
            .map(|it| address.wrapping_add(it.size));
        if fused_up_to.is_some_and(|last| address <= last) {
            continue;
        }
        if let Some(first) = instruction
            && let Some((last, second)) = next_in_line(routine, &targets, address)
            && lowering.fuse(address, first, second).is_some()
        {
            fused_up_to = Some(last);
            continue;
        }
        lowering.used_words = instruction.map_or(0, |it| used_words(analysis, address, it));
        lowering.instruction(address, instruction);
    }
    for &branch in &lowering.branches {
        let target = &mut lowering.ops[branch].constants[0];
        *target = indices[&(*target as u32)] as u64;
    }
    indices
}

/// A bit for each word of a scalar load up to the last that is used. The compiler widens such loads.
fn used_words(analysis: &Analysis, address: u32, instruction: &Instruction) -> u64 {
    if instruction.encoding != Encoding::ScalarMemory {
        return 0;
    }
    let first = instruction.result.place;
    let mut words = 1..instruction.result.ty.words(false);
    let last = words.rfind(|&word| analysis.read_bits(address, first.plus(word)) != 0);
    (2 << last.unwrap_or(0)) - 1
}

/// The instruction that alone follows the one at `address`, with at most a hint between them.
fn next_in_line<'a>(
    routine: &'a Routine,
    targets: &BTreeSet<u32>,
    mut address: u32,
) -> Option<(u32, &'a Instruction)> {
    for (index, (&at, instruction)) in routine.range(address..).take(3).enumerate() {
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

impl Code {
    fn new(image: &Arc<Image>, descriptor: &Descriptor, observed: bool) -> Self {
        let shape = descriptor.shape;
        let analysis = Analysis::new(image.clone(), shape.wave64, descriptor.entry);
        let mut jumps = Jumps::default();
        let mut lowering = Lowering::new(shape, image.base, None, observed);
        let entry = jumps.add(&analysis, &mut lowering, descriptor.entry);
        Self {
            image: image.clone(),
            analysis,
            shape,
            entry,
            constants: lowering.constants,
            observed,
            jumps: jumps.into(),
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
        let mut jumps = lock(&self.jumps);
        if let Some(position) = jumps.targets.get(&address) {
            return Ok(position.clone());
        }
        if jumps.ops > OP_LIMIT {
            return Err(format!(
                "the kernel's calls reach more code than the limit of {OP_LIMIT} operations"
            ));
        }
        let mut lowering = Lowering::new(
            self.shape,
            self.image.base,
            Some(&self.constants),
            self.observed,
        );
        Ok(jumps.add(&self.analysis, &mut lowering, address))
    }

    /// The instruction at `address` as text, or what is known of it.
    pub(crate) fn describe(&self, address: u32) -> String {
        match isa::decode(self.image.code_at(address), self.shape.wave64) {
            Ok(instruction) => instruction.to_string(),
            Err(unknown) => unknown.to_string(),
        }
    }
}
