//! From instructions to the ops that run.
//!
//! Modifiers, 16-bit halves, DPP and the two halves of a wave of 64 are all resolved here, into extra ops
//! on temporary rows. So handlers stay plain, and a plain instruction costs one op.

mod cross_lane;
mod fusion;
mod memory;
mod scalar;
mod shortcuts;
mod vector;

use crate::isa::{Action, EXEC, Encoding, Instruction, NULL, Operand, Place};
use crate::machine::memory::Access;
use crate::machine::{Handler, LANES, Level, Op, Row, Versions, control, observer, slot, steps};

/// The rows before the first register.
const TEMPORARIES: u16 = 32;
/// The most rows of constants that each wave carries.
const CONSTANTS: usize = 96;

/// What lowering needs to know of a kernel's waves.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub wave64: bool,
    pub registers: u16,
    /// Whether the kernel starts with `f32` denormals flushed.
    pub flushes: bool,
    /// Whether output modifiers act on `f32` results, and on other floats.
    pub scales: [bool; 2],
}

impl Shape {
    pub(crate) fn halves(self) -> u8 {
        1 + u8::from(self.wave64)
    }

    pub(crate) fn lanes(self) -> u32 {
        u32::from(self.halves()) * LANES as u32
    }

    pub(crate) fn row(self, half: u8, register: u8) -> u16 {
        TEMPORARIES + u16::from(half) * self.registers + u16::from(register)
    }

    /// Whether the kernel has all the registers that `instruction` names.
    pub(crate) fn fits(self, instruction: &Instruction) -> bool {
        let fits = |operand: &Operand| match operand.place {
            Place::Vector(first) => {
                u16::from(first) + u16::from(operand.ty.words(self.wave64)) <= self.registers
            }
            _ => true,
        };
        fits(&instruction.result)
            && instruction.sources.iter().all(fits)
            && instruction
                .partner
                .as_deref()
                .is_none_or(|partner| self.fits(partner))
    }

    pub(crate) fn first_constant(self) -> u16 {
        self.row(self.halves(), 0)
    }
}

pub(crate) struct Lowering {
    pub ops: Vec<Op>,
    /// The rows that follow the registers.
    pub constants: Vec<Row>,
    constant_limit: usize,
    /// The ops whose first constant is still an address to branch to.
    pub branches: Vec<usize>,
    /// The number of the last instruction.
    pub ordinal: u32,
    /// If the next instruction is a scalar load, a bit for each word of it that the kernel may use.
    pub used_words: u64,
    /// Whether to add the ops that only observers need.
    observed: bool,
    shape: Shape,
    /// The device address of the image.
    base: u64,
    level: Level,
    address: u32,
    half: u8,
    next_temporary: u16,
}

impl Lowering {
    /// With `constants`, the waves already exist and carry just those.
    pub(crate) fn new(shape: Shape, base: u64, constants: Option<&[Row]>, observed: bool) -> Self {
        Self {
            ops: Vec::new(),
            constants: constants.unwrap_or_default().to_vec(),
            constant_limit: constants.map_or(CONSTANTS, <[Row]>::len),
            branches: Vec::new(),
            shape,
            base,
            level: Level::best(),
            address: 0,
            ordinal: 0,
            used_words: 0,
            observed,
            half: 0,
            next_temporary: 0,
        }
    }

    /// Adds the ops of the instruction at `address`, or one that refuses it.
    pub(crate) fn instruction(&mut self, address: u32, instruction: Option<&Instruction>) {
        self.begin(address, 1);
        if self.observed {
            let mixes_lanes = instruction.is_some_and(|it| match it.spec.action {
                Action::CrossLane(_) => it.encoding == Encoding::Shared,
                action => matches!(action, Action::Matrix(_)),
            });
            self.push(observer::step).constants[0] = mixes_lanes.into();
        }
        let start = self.ops.len();
        if instruction
            .filter(|instruction| self.shape.fits(instruction))
            .and_then(|it| self.lower(it))
            .is_none()
        {
            self.ops.truncate(start);
            self.push(control::REFUSE);
        }
    }

    fn begin(&mut self, address: u32, instructions: u32) {
        (self.address, self.half, self.next_temporary) = (address, 0, 0);
        self.ordinal += instructions;
    }

    /// Adds a branch to `target`, which is an address.
    pub(crate) fn branch(&mut self, handler: Handler, target: u32) -> &mut Op {
        self.branches.push(self.ops.len());
        let op = self.push(handler);
        op.constants[0] = target.into();
        op
    }

    fn lower(&mut self, instruction: &Instruction) -> Option<()> {
        match instruction.spec.action {
            Action::Nothing => {
                if let (true, [_, Some(left)]) = (self.observed, instruction.waits()) {
                    self.push(observer::wait).constants[0] = left.into();
                }
            }
            Action::Fence(kind) => _ = self.push(control::fence_handler(kind)),
            Action::Scalar(handler) => self.scalar(instruction, handler, 0)?,
            Action::ScalarCompare(handler, outcomes) => {
                self.scalar(instruction, handler, outcomes)?
            }
            Action::Control(control) => self.control(instruction, control)?,
            Action::Memory(_) if instruction.encoding == Encoding::ScalarMemory => {
                self.scalar_load(instruction)
            }
            Action::Memory(transfer) => {
                self.each_half(|this| this.transfer(instruction, transfer))?
            }
            Action::CrossLane(kind) => self.cross_lane(instruction, kind)?,
            Action::Matrix(kind) => self.each_half(|this| this.matrix(instruction, kind))?,
            Action::Lanes(_) | Action::Saturable(..) | Action::Compare(..) | Action::Dot(_) => self
                .shortcut(instruction)
                .or_else(|| self.vector(instruction))?,
        }
        Some(())
    }

    fn each_half(&mut self, mut lower: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        for half in 0..self.shape.halves() {
            (self.half, self.next_temporary) = (half, 0);
            lower(self)?;
        }
        Some(())
    }

    fn exec(&self) -> u8 {
        EXEC + self.half
    }

    /// Adds an op that runs under EXEC, for the caller to fill in.
    fn push(&mut self, run: Handler) -> &mut Op {
        let index = self.ops.len();
        self.ops.push(Op {
            run,
            sources: [slot::ZERO.into(); 4],
            result: slot::SINK.into(),
            exec: self.exec(),
            mask_result: slot::SINK,
            half: self.half,
            access: Access::NONE,
            constants: [0; 3],
            address: self.address,
            ordinal: self.ordinal,
        });
        &mut self.ops[index]
    }

    fn temporary(&mut self, rows: u8) -> u16 {
        self.next_temporary += u16::from(rows);
        debug_assert!(self.next_temporary <= TEMPORARIES);
        self.next_temporary - u16::from(rows)
    }

    /// Adds a vector op.
    fn emit(&mut self, versions: Versions, sources: &[u16], to: Destination) -> &mut Op {
        let op = self.push(self.level.choose(versions));
        op.sources[..sources.len()].copy_from_slice(sources);
        (op.result, op.exec) = (to.row, to.exec);
        op
    }

    /// Adds a vector op on every lane, and returns the temporary that takes its result.
    fn step(&mut self, versions: Versions, sources: &[u16], constants: [u64; 3]) -> u16 {
        let row = self.temporary(1);
        self.emit(versions, sources, Destination::whole(row))
            .constants = constants;
        row
    }

    /// The row of constants that equals `row`, if there is one or room for it.
    fn pooled(&mut self, row: Row) -> Option<u16> {
        let index = self
            .constants
            .iter()
            .position(|known| known.0[0] == row.0[0] && known.0 == row.0)
            .or_else(|| {
                (self.constants.len() < self.constant_limit).then(|| {
                    self.constants.push(row);
                    self.constants.len() - 1
                })
            })?;
        Some(self.shape.first_constant() + index as u16)
    }

    fn constant(&mut self, value: u32) -> u16 {
        self.pooled(Row([value; LANES]))
            .unwrap_or_else(|| self.step(steps::SPLAT, &[slot::ZERO.into()], [value.into(), 0, 0]))
    }

    fn register(&self, operand: &Operand) -> Option<u16> {
        let Place::Vector(number) = operand.place else {
            return None;
        };
        Some(self.shape.row(self.half, number))
    }

    fn destination(&self, operand: &Operand) -> Option<Destination> {
        Some(Destination {
            row: self.register(operand)?,
            exec: self.exec(),
        })
    }
}

/// A row, and the slot that says which of its lanes to write.
#[derive(Clone, Copy)]
struct Destination {
    row: u16,
    exec: u8,
}

impl Destination {
    fn whole(row: u16) -> Self {
        Self {
            row,
            exec: slot::ALL,
        }
    }

    fn plus(self, rows: u16) -> Self {
        Self {
            row: self.row + rows,
            ..self
        }
    }
}

/// The slot and the constant that make up a scalar source.
fn scalar_source(operand: &Operand) -> Option<(u16, u64)> {
    match operand.place {
        Place::Vector(_) => None,
        Place::Scalar(number) if number != NULL => Some((number.into(), 0)),
        _ => Some((slot::ZERO.into(), operand.constant().unwrap_or(0))),
    }
}

fn scalar_result(operand: &Operand) -> u8 {
    match operand.place {
        Place::Scalar(number) if number != NULL => number,
        _ => slot::SINK,
    }
}
