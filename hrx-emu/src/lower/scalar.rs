//! Scalar arithmetic and control flow.

use super::{Lowering, scalar_result, scalar_source};
use crate::isa::{Control, Instruction, SCC, Type};
use crate::machine::memory::{PRIVATE_BASE, SHARED_BASE};
use crate::machine::scalar::copy;
use crate::machine::{Handler, control, slot, steps};

/// The bits of MODE that keep denormal sources and results.
pub(super) const KEEP_SOURCES: u64 = 0x10;
pub(super) const KEEP_RESULTS: u64 = 0x20;

const MODE: u64 = 1;
const MEMORY_BASES: u64 = 15;
const SHADER_CYCLES: u64 = 29;
const INTERRUPT_MESSAGE: u64 = 1;
const REAL_TIME_MESSAGE: u64 = 131;

impl Lowering {
    pub(super) fn scalar(
        &mut self,
        instruction: &Instruction,
        handler: Handler,
        outcomes: u8,
    ) -> Option<()> {
        let mut sources = [(0, 0); 3];
        for (position, source) in sources.iter_mut().enumerate() {
            *source = scalar_source(&instruction.sources[position])?;
            if self.shape.flushes && instruction.sources[position].ty == Type::F32 {
                let flushed = u16::from(slot::SINK) + position as u16;
                self.flush_scalar(*source, flushed, KEEP_SOURCES);
                *source = (flushed, 0);
            }
        }
        let result = scalar_result(&instruction.result).into();
        let op = self.push(handler);
        for (position, source) in sources.into_iter().enumerate() {
            (op.sources[position], op.constants[position]) = source;
        }
        op.constants[2] |= u64::from(outcomes);
        op.result = result;
        if self.shape.flushes && instruction.result.ty == Type::F32 {
            self.flush_scalar((result, 0), result, KEEP_RESULTS);
        }
        Some(())
    }

    fn flush_scalar(&mut self, source: (u16, u64), result: u16, keep: u64) {
        let op = self.push(steps::FLUSH_SCALAR);
        (op.sources[0], op.constants, op.result) = (source.0, [source.1, keep, 0], result);
    }

    pub(super) fn copy_scalar(&mut self, handler: Handler, source: (u16, u64), result: u8) {
        let op = self.push(handler);
        (op.sources[0], op.constants[0], op.result) = (source.0, source.1, result.into());
    }

    pub(super) fn control(&mut self, instruction: &Instruction, kind: Control) -> Option<()> {
        let source = scalar_source(&instruction.sources[0])?;
        let result = scalar_result(&instruction.result);
        let next = (
            slot::ZERO.into(),
            self.base + u64::from(self.address) + u64::from(instruction.size),
        );
        let target = instruction.branch_target(self.address).unwrap_or(0);
        match kind {
            Control::Branch => _ = self.branch(control::BRANCH, target),
            Control::BranchOn(register, zero) => {
                let handler: Handler = match (self.shape.wave64 && register != SCC, zero) {
                    (false, false) => control::branch_if::<u32, false>,
                    (false, true) => control::branch_if::<u32, true>,
                    (true, false) => control::branch_if::<u64, false>,
                    (true, true) => control::branch_if::<u64, true>,
                };
                self.branch(handler, target).sources[0] = register.into();
            }
            Control::GetPc => self.copy_scalar(copy::<u64>, next, result),
            Control::SetPc | Control::SwapPc => {
                self.copy_scalar(copy::<u64>, source, slot::TARGET);
                self.copy_scalar(copy::<u64>, next, result);
                self.push(control::JUMP);
            }
            Control::Call => {
                self.copy_scalar(copy::<u64>, next, result);
                self.branch(control::BRANCH, target);
            }
            Control::Barrier => _ = self.push(control::BARRIER),
            Control::Sleep => _ = self.push(control::SLEEP),
            Control::End => _ = self.push(control::END),
            Control::Trap => self.push(control::trap).constants[0] = self.shape.wave64.into(),
            Control::SetMode(bits, first) => self.set_mode(source, ((1 << bits) - 1) << first),
            Control::SetRegister => {
                let (MODE, field) = hardware_register(source.1) else {
                    return None;
                };
                self.set_mode(scalar_source(&instruction.sources[1])?, field);
            }
            Control::GetRegister => match hardware_register(source.1) {
                (MODE, field) => {
                    let op = self.push(control::get_mode);
                    (op.constants[1], op.result) = (field, result.into());
                }
                (SHADER_CYCLES, _) => self.copy_scalar(control::clock, (0, 0xf_ffff), result),
                (MEMORY_BASES, field) => {
                    let bases = SHARED_BASE >> 48 << 16 | PRIVATE_BASE >> 48;
                    self.copy_scalar(
                        copy::<u32>,
                        (next.0, (bases & field) >> field.trailing_zeros()),
                        result,
                    );
                }
                // Where the wave runs, and how it is doing.
                _ => self.copy_scalar(copy::<u32>, (next.0, 0), result),
            },
            Control::Message if source.1 == REAL_TIME_MESSAGE => {
                let bits = if instruction.result.ty == Type::B64 {
                    u64::MAX
                } else {
                    u32::MAX.into()
                };
                self.copy_scalar(control::clock, (0, bits), result);
            }
            Control::Message => return None,
            Control::Send if source.1 == INTERRUPT_MESSAGE => _ = self.push(control::interrupt),
            // The others give registers back early, or are for graphics.
            Control::Send => {}
        }
        Some(())
    }

    fn set_mode(&mut self, source: (u16, u64), field: u64) {
        // Ops that flush are there only if the kernel starts out flushing.
        let required = if self.shape.flushes {
            0
        } else {
            control::SINGLE_DENORMALS
        };
        let op = self.push(control::set_mode);
        (op.sources[0], op.constants) = (source.0, [source.1, field, required.into()]);
    }
}

/// The register that a `hwreg` constant names, and the mask of its field.
fn hardware_register(constant: u64) -> (u64, u64) {
    let first = constant >> 6 & 31;
    let bits = (constant >> 11) + 1;
    (constant & 63, ((1 << bits) - 1) << first & 0xffff_ffff)
}
