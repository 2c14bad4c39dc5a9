//! Instructions in which lanes read each other.

use super::{Destination, Lowering, scalar_result, scalar_source};
use crate::isa::{CrossLane, Dpp, Instruction, Matrix, Operand, Place, Type};
use crate::machine::cross_lane::{self, Pattern, rule};
use crate::machine::matrix::{self, flags};
use crate::machine::{Handler, Row, slot, steps};

impl Lowering {
    /// Shuffles `row` into a temporary, and leaves the lanes to write in [`slot::NARROWED`].
    pub(super) fn dpp(&mut self, row: u16, dpp: Dpp) -> u16 {
        let (fetch_inactive, zero, enabled) = match dpp {
            Dpp::Eights { fetch_inactive, .. } => (fetch_inactive, true, u32::MAX),
            Dpp::Rows {
                row_mask,
                bank_mask,
                bound_control,
                fetch_inactive,
                ..
            } => {
                let enabled = |lane: &u8| {
                    row_mask >> (2 * self.half + lane / 16) & bank_mask >> (lane / 4 % 4) & 1 != 0
                };
                (
                    fetch_inactive,
                    bound_control,
                    (0..32).filter(enabled).map(|lane| 1 << lane).sum(),
                )
            }
        };
        let from = self.pattern(cross_lane::dpp_pattern(dpp));
        self.shuffle(row, from, fetch_inactive, zero, enabled)
    }

    fn pattern(&mut self, pattern: Pattern) -> u16 {
        self.pooled(Row(pattern.map(u32::from))).unwrap_or_else(|| {
            let row = self.temporary(1);
            let eight = |first: usize| {
                u64::from_le_bytes(std::array::from_fn(|lane| pattern[first + lane]))
            };
            for first in [0, 16] {
                self.emit(cross_lane::UNPACK_PATTERN, &[], Destination::whole(row))
                    .constants = [eight(first), eight(first + 8), first as u64];
            }
            row
        })
    }

    fn shuffle(
        &mut self,
        row: u16,
        from: u16,
        fetch_inactive: bool,
        zero: bool,
        enabled: u32,
    ) -> u16 {
        let rules = if fetch_inactive {
            rule::FETCH_INACTIVE
        } else {
            0
        } | if zero { rule::ZERO } else { 0 };
        let to = Destination {
            row: self.temporary(1),
            exec: self.exec(),
        };
        self.emit(cross_lane::SHUFFLE, &[row, from], to).constants = [rules, enabled.into(), 0];
        to.row
    }

    pub(super) fn cross_lane(&mut self, instruction: &Instruction, kind: CrossLane) -> Option<()> {
        let ([first, ..], result) = (&instruction.sources, &instruction.result);
        match kind {
            CrossLane::ReadFirst => self.one_lane(cross_lane::read_first_lane, instruction, first),
            CrossLane::Read => self.one_lane(cross_lane::read_lane, instruction, first),
            CrossLane::Write => self.one_lane(cross_lane::write_lane, instruction, result),
            CrossLane::Permute64 if self.shape.wave64 => {
                let Place::Vector(number) = first.place else {
                    return None;
                };
                let copies = [1, 0]
                    .map(|half| self.step(steps::MOVE, &[self.shape.row(half, number)], [0; 3]));
                self.each_half(|this| {
                    this.emit(
                        steps::MOVE,
                        &[copies[usize::from(this.half)]],
                        this.destination(result)?,
                    );
                    Some(())
                })
            }
            _ => self.each_half(|this| this.within_half(instruction, kind)),
        }
    }

    fn one_lane(
        &mut self,
        handler: Handler,
        instruction: &Instruction,
        vector: &Operand,
    ) -> Option<()> {
        let (Place::Vector(number), shape) = (vector.place, self.shape) else {
            return None;
        };
        let value = scalar_source(&instruction.sources[0]).unwrap_or_default();
        let lane = scalar_source(&instruction.sources[1])?;
        let op = self.push(handler);
        op.sources = [
            value.0,
            lane.0,
            shape.row(0, number),
            shape.row(shape.halves() - 1, number),
        ];
        op.constants = [value.1, lane.1, u64::from(shape.lanes() - 1)];
        op.result = scalar_result(&instruction.result).into();
        Some(())
    }

    fn within_half(&mut self, instruction: &Instruction, kind: CrossLane) -> Option<()> {
        let ([first, second, third, _], modifiers) = (&instruction.sources, instruction.modifiers);
        let row = self.raw(first)?;
        let to = self.destination(&instruction.result)?;
        let narrowed = Destination {
            exec: slot::NARROWED,
            ..to
        };
        match kind {
            CrossLane::Permute16(across) => {
                let low = scalar_source(second)?;
                let high = scalar_source(third)?;
                let from = self.step(
                    cross_lane::SELECT_IN_ROWS,
                    &[low.0, high.0],
                    [low.1, high.1, u64::from(across) * 16],
                );
                let shuffled = self.shuffle(
                    row,
                    from,
                    modifiers.op_sel & 1 != 0,
                    modifiers.op_sel & 2 != 0,
                    u32::MAX,
                );
                self.emit(steps::MOVE, &[shuffled], narrowed);
            }
            CrossLane::Swizzle => {
                let from = self.pattern(cross_lane::swizzle_pattern(modifiers.offset as u16));
                let shuffled = self.shuffle(row, from, false, true, u32::MAX);
                self.emit(steps::MOVE, &[shuffled], narrowed);
            }
            CrossLane::Push | CrossLane::Pull => {
                let versions = if kind == CrossLane::Pull {
                    cross_lane::PULL
                } else {
                    [cross_lane::push as Handler; 3]
                };
                self.emit(versions, &[row, self.register(second)?], to)
                    .constants[0] = modifiers.offset as u64;
            }
            CrossLane::Swap => {
                let operands = [first, &instruction.result];
                let mut copies = [0; 2];
                for (copy, operand) in copies.iter_mut().zip(operands) {
                    let shift = u64::from(operand.high) * 16;
                    *copy = self.step(
                        steps::EXTRACT,
                        &[self.register(operand)?],
                        [shift, u32::MAX.into(), 0],
                    );
                }
                for (copy, operand) in copies.into_iter().rev().zip(operands) {
                    let to = self.destination(operand)?;
                    let versions = if operand.ty == Type::B32 {
                        steps::MOVE
                    } else {
                        steps::MERGE
                    };
                    self.emit(versions, &[copy, to.row], to).constants[0] =
                        u64::from(operand.high) * 16;
                }
            }
            CrossLane::Relative(source, result) => {
                let end = self.shape.row(self.half + 1, 0);
                self.emit([cross_lane::move_relative as Handler; 3], &[row], to)
                    .constants = [source.into(), result.into(), end.into()];
            }
            // Does nothing in a wave of 32.
            CrossLane::Permute64 => {}
            CrossLane::ReadFirst | CrossLane::Read | CrossLane::Write => return None,
        }
        Some(())
    }

    pub(super) fn matrix(&mut self, instruction: &Instruction, kind: Matrix) -> Option<()> {
        let ([a, b, c, _], modifiers) = (&instruction.sources, instruction.modifiers);
        let to = self.destination(&instruction.result)?;
        let count = c.ty.words(false);
        let sums = match self.register(c) {
            Some(row) if row == to.row || row.abs_diff(to.row) >= count.into() => row,
            overlapping => {
                let value = match kind {
                    Matrix::F16 => Operand {
                        ty: Type::F16,
                        ..*c
                    }
                    .constant()
                    .map(|bits| (bits & 0xffff) * 0x1_0001),
                    Matrix::Bf16 => Operand {
                        ty: Type::Bf16,
                        ..*c
                    }
                    .constant()
                    .map(|bits| (bits & 0xffff) * 0x1_0001),
                    _ => c.constant(),
                };
                let first = self.next_temporary;
                for register in 0..count.into() {
                    match overlapping {
                        Some(row) => self.step(steps::MOVE, &[row + register], [0; 3]),
                        None => self.step(steps::SPLAT, &[slot::ZERO.into()], [value?, 0, 0]),
                    };
                }
                first
            }
        };
        let (versions, kind_flags) = matrix::handler(kind);
        let modifier_flags = modifiers.neg_lo << flags::NEGATE_LOW
            | modifiers.neg_hi << flags::NEGATE_HIGH
            | modifiers.op_sel >> 2 << flags::UPPER_HALF
            | u8::from(modifiers.clamp) << flags::CLAMP;
        self.emit(versions, &[self.register(a)?, self.register(b)?, sums], to)
            .constants = [count.into(), kind_flags | u64::from(modifier_flags), 0];
        Some(())
    }
}
