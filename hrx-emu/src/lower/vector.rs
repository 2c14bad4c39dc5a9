//! Vector arithmetic: its sources, its modifiers and its results.

use super::scalar::{KEEP_RESULTS, KEEP_SOURCES};
use super::{Destination, Lowering, scalar_result, scalar_source};
use crate::isa::{Action, Encoding, Form, Instruction, Operand, Place, Type};
use crate::machine::scalar::copy;
use crate::machine::{LANES, Row, Versions, half, slot, steps};

impl Lowering {
    pub(super) fn vector(&mut self, instruction: &Instruction) -> Option<()> {
        if let Some(partner) = &instruction.partner {
            return self.dual(instruction, partner);
        }
        self.each_half(|this| this.arithmetic(instruction, this.register(&instruction.result)))?;
        if let (true, Some(mask)) = (self.shape.wave64, mask_result(instruction)) {
            self.copy_scalar(copy::<u32>, (slot::PENDING.into(), 0), mask);
        }
        Some(())
    }

    /// Both halves of a dual issue read their sources before either writes.
    fn dual(&mut self, first: &Instruction, second: &Instruction) -> Option<()> {
        let reads = |reader: &Instruction, writer: &Instruction| {
            reader
                .sources
                .iter()
                .any(|source| source.place == writer.result.place)
        };
        let (first, second) = if reads(second, first) {
            (second, first)
        } else {
            (first, second)
        };
        let to = self.destination(&first.result)?;
        let row = if reads(second, first) {
            self.temporary(1)
        } else {
            to.row
        };
        self.arithmetic(first, Some(row))?;
        self.arithmetic(second, self.register(&second.result))?;
        if row != to.row {
            self.emit(steps::MOVE, &[row], to);
        }
        Some(())
    }

    fn arithmetic(&mut self, instruction: &Instruction, result: Option<u16>) -> Option<()> {
        let spec = instruction.spec;
        let first = instruction.sources[0];
        let mut exec = self.exec();
        let mut shuffled = None;
        if let Some(dpp) = instruction.dpp {
            shuffled = Some(self.dpp(self.register(&first)?, dpp));
            exec = slot::NARROWED;
        }
        let to = Destination {
            row: result.unwrap_or(0),
            exec,
        };
        if spec.form == Form::Packed {
            return self.packed(instruction, shuffled, to);
        }
        let is_plain_move =
            matches!(spec.name, "v_mov_b32" | "v_dual_mov_b32") && !first.negate && !first.absolute;
        if let (true, Some((slot, constant))) = (is_plain_move, scalar_source(&first)) {
            self.emit(steps::MOVE_SCALAR, &[slot], to).constants[0] = constant;
            return Some(());
        }
        let mut sources = [0; 4];
        for (position, operand) in instruction.sources.iter().enumerate() {
            sources[position] = match operand.ty {
                Type::None => break,
                Type::PairF16 | Type::PairBf16 => {
                    self.pair(instruction, position, shuffled.take())?
                }
                Type::F32
                    if instruction.encoding == Encoding::Packed && spec.form != Form::Mixed =>
                {
                    let negate = instruction.modifiers.neg_lo >> position & 1 != 0;
                    let absolute = instruction.modifiers.neg_hi >> position & 1 != 0;
                    self.source(
                        &Operand {
                            negate,
                            absolute,
                            ..*operand
                        },
                        None,
                        false,
                    )?
                }
                _ => self.source(operand, shuffled.take(), flushes(instruction))?,
            };
        }
        self.compute(instruction, &sources, to, instruction.result.high.into());
        Some(())
    }

    fn packed(
        &mut self,
        instruction: &Instruction,
        shuffled: Option<u16>,
        to: Destination,
    ) -> Option<()> {
        let modifiers = instruction.modifiers;
        let mut halves = [0; 2];
        for (result, (high, negate)) in halves.iter_mut().zip([
            (modifiers.op_sel, modifiers.neg_lo),
            (modifiers.op_sel_hi, modifiers.neg_hi),
        ]) {
            let mut sources = [0; 4];
            for (position, operand) in instruction.sources[..instruction.spec.sources.len()]
                .iter()
                .enumerate()
            {
                let mut operand = Operand {
                    negate: negate >> position & 1 != 0,
                    ..*operand
                };
                // In the short encoding an inline constant stands for both halves.
                let repeats = matches!(operand.place, Place::Integer(_) | Place::Float(_));
                operand.high = high >> position & 1 != 0
                    && !(repeats && instruction.encoding == Encoding::Short);
                sources[position] =
                    self.source(&operand, shuffled.filter(|_| position == 0), false)?;
            }
            *result = self.temporary(1);
            self.compute(instruction, &sources, Destination::whole(*result), None);
        }
        self.emit(steps::PACK, &halves, to);
        Some(())
    }

    /// Runs the instruction's handler and applies its output modifiers. A 16-bit result goes into the half
    /// of `to` that `high` names, or with `None` takes up the whole row.
    fn compute(
        &mut self,
        instruction: &Instruction,
        sources: &[u16; 4],
        to: Destination,
        high: Option<bool>,
    ) {
        let modifiers = instruction.modifiers;
        let (versions, constants) = match instruction.spec.action {
            // A narrow result is clamped afterwards, unless it can overflow 32 bits.
            Action::Saturable(_, clamped)
                if modifiers.clamp
                    && (!instruction.result.ty.is_16_bit()
                        || instruction.spec.sources.len() == 3) =>
            {
                ([clamped; 3], [0; 3])
            }
            Action::Compare(versions, outcomes) => (versions, [outcomes.into(), 0, 0]),
            Action::Dot(versions) => {
                let signed = if instruction.spec.name.contains("_iu") {
                    modifiers.neg_lo
                } else {
                    0
                };
                (versions, [signed.into(), modifiers.clamp.into(), 0])
            }
            Action::Lanes(versions) | Action::Saturable(versions, _) => (versions, [0; 3]),
            _ => return,
        };
        let mut after = self.output_steps(instruction);
        if let (true, Some(high)) = (instruction.result.ty.is_16_bit(), high) {
            after.push(Step {
                versions: steps::MERGE,
                other: to.row,
                constant: if high { 16 } else { 0 },
            });
        }
        let mask = match mask_result(instruction) {
            Some(_) if self.shape.wave64 && self.half == 0 => slot::PENDING,
            Some(mask) => mask + self.half,
            None => slot::SINK,
        };
        let row = if after.is_empty() {
            to.row
        } else {
            self.temporary(2)
        };
        // A mask result has zeros for inactive lanes, and a rare handler skips them.
        let op = self.emit(versions, sources, Destination { row, ..to });
        (op.constants, op.mask_result) = (constants, mask);
        for (index, step) in after.iter().enumerate() {
            let to = if index + 1 == after.len() {
                to
            } else {
                Destination::whole(row)
            };
            self.emit(step.versions, &[row, step.other], to).constants[0] = step.constant;
        }
    }

    fn output_steps(&mut self, instruction: &Instruction) -> Vec<Step> {
        let modifiers = instruction.modifiers;
        let ty = instruction.result.ty;
        let mut after = Vec::new();
        let mut then = |versions, other, constant| {
            after.push(Step {
                versions,
                other,
                constant,
            })
        };
        let factor = [1.0, 2.0, 4.0, 0.5][usize::from(modifiers.output)];
        let scales = modifiers.output != 0 && self.shape.scales[usize::from(ty != Type::F32)];
        match ty {
            Type::F16 | Type::Bf16 | Type::F32 => {
                if scales {
                    then(steps::MULTIPLY, self.constant((factor as f32).to_bits()), 0);
                }
                if modifiers.clamp {
                    then(steps::CLAMP, 0, 0);
                }
                match ty {
                    Type::F16 => then(steps::NARROW, 0, 0),
                    Type::Bf16 => then(steps::NARROW_BRAIN_FLOAT, 0, 0),
                    _ if self.shape.flushes && flushes(instruction) => {
                        then(steps::FLUSH, 0, KEEP_RESULTS)
                    }
                    _ => {}
                }
            }
            Type::F64 => {
                if scales {
                    then(
                        steps::MULTIPLY_DOUBLE,
                        self.wide_constant(f64::to_bits(factor)),
                        0,
                    );
                }
                if modifiers.clamp {
                    then(steps::CLAMP_DOUBLE, 0, 0);
                }
            }
            Type::I16 if modifiers.clamp => {
                then(steps::MAX_SIGNED, self.constant(i16::MIN as u32), 0);
                then(steps::MIN_SIGNED, self.constant(i16::MAX as u32), 0);
            }
            Type::U16
                if modifiers.clamp && matches!(instruction.spec.action, Action::Saturable(..)) =>
            {
                if instruction.spec.sources.len() == 2 {
                    then(steps::MAX_SIGNED, self.constant(0), 0);
                }
                then(steps::MIN_UNSIGNED, self.constant(u16::MAX.into()), 0);
            }
            _ => {}
        }
        after
    }

    fn wide_constant(&mut self, value: u64) -> u16 {
        let rows = [value as u32, (value >> 32) as u32].map(|word| Row([word; LANES]));
        let known = self
            .constants
            .windows(2)
            .position(|pair| pair[0].0 == rows[0].0 && pair[1].0 == rows[1].0);
        if let Some(index) = known {
            return self.shape.first_constant() + index as u16;
        }
        if self.constants.len() + 2 <= self.constant_limit {
            self.constants.extend(rows);
            return self.shape.first_constant() + self.constants.len() as u16 - 2;
        }
        let low = self.step(steps::SPLAT, &[slot::ZERO.into()], [value, 0, 0]);
        self.step(steps::SPLAT, &[slot::ZERO.into()], [value >> 32, 0, 0]);
        low
    }

    /// The row that holds an operand's first word as it is.
    pub(super) fn raw(&mut self, operand: &Operand) -> Option<u16> {
        if let Some(row) = self.register(operand) {
            return Some(row);
        }
        Some(match scalar_source(operand)? {
            (slot, constant) if slot == slot::ZERO.into() => self.constant(constant as u32),
            (slot, _) => self.step(steps::SPLAT, &[slot], [0; 3]),
        })
    }

    /// The rows or the slot where a handler finds `operand`, after its modifiers. `shuffled` stands in for
    /// its register.
    pub(super) fn source(
        &mut self,
        operand: &Operand,
        shuffled: Option<u16>,
        flush: bool,
    ) -> Option<u16> {
        let ty = operand.ty;
        if ty == Type::Mask {
            let (slot, constant) = scalar_source(operand)?;
            if constant == 0 {
                return Some(slot + u16::from(self.half));
            }
            self.copy_scalar(
                copy::<u32>,
                (slot, constant >> (32 * self.half)),
                slot::TARGET,
            );
            return Some(slot::TARGET.into());
        }
        let (shift, bits, sign) = match ty.is_16_bit() {
            true => (if operand.high { 16 } else { 0 }, 0xffff, 0x8000),
            false => (0, u32::MAX, 1 << 31),
        };
        let keep = if operand.absolute { bits & !sign } else { bits };
        let flip = if operand.negate { sign } else { 0 };
        let extract = [shift, keep, flip].map(u64::from);
        let modified = operand.absolute || operand.negate;
        if ty.words(false) == 2 {
            return self.wide_source(operand, modified.then_some(extract));
        }
        let flush = flush && self.shape.flushes && ty == Type::F32;
        if let (Some(constant), false) = (operand.constant(), flush) {
            let value = constant as u32 >> shift & keep ^ flip;
            return Some(self.constant(match ty {
                Type::F16 => half::widen(value).to_bits(),
                Type::Bf16 => value << 16,
                Type::I16 => value as i16 as u32,
                _ => value,
            }));
        }
        let mut row = shuffled.or_else(|| self.raw(operand))?;
        if modified || operand.high || matches!(ty, Type::U16 | Type::RawF16) {
            row = self.step(steps::EXTRACT, &[row], extract);
        }
        Some(match ty {
            Type::F16 => self.step(steps::WIDEN, &[row], [0; 3]),
            Type::Bf16 => self.step(steps::EXTEND, &[row], [16, 0, 0]),
            Type::I16 => self.step(steps::EXTEND, &[row], [16, 16, 0]),
            _ if flush => self.step(steps::FLUSH, &[row], [KEEP_SOURCES, 0, 0]),
            _ => row,
        })
    }

    /// `modifiers` are those of [`steps::EXTRACT`], for the upper word.
    fn wide_source(&mut self, operand: &Operand, modifiers: Option<[u64; 3]>) -> Option<u16> {
        let (low, high) = match (self.register(operand), scalar_source(operand)) {
            (Some(row), _) if modifiers.is_none() => return Some(row),
            (Some(row), _) => (self.step(steps::MOVE, &[row], [0; 3]), row + 1),
            (_, Some((slot, constant))) if slot == slot::ZERO.into() => {
                let [_, keep, flip] = modifiers.unwrap_or([0, u32::MAX.into(), 0]);
                return Some(
                    self.wide_constant(constant & (keep << 32 | 0xffff_ffff) ^ flip << 32),
                );
            }
            (_, source) => {
                let slot = source?.0;
                (
                    self.step(steps::SPLAT, &[slot], [0; 3]),
                    self.step(steps::SPLAT, &[slot + 1], [0; 3]),
                )
            }
        };
        if let Some(constants) = modifiers {
            self.next_temporary = low + 2;
            self.emit(steps::EXTRACT, &[high], Destination::whole(low + 1))
                .constants = constants;
        }
        Some(low)
    }

    /// A source of a dot product, whose halves have modifiers of their own.
    fn pair(
        &mut self,
        instruction: &Instruction,
        position: usize,
        shuffled: Option<u16>,
    ) -> Option<u16> {
        let operand = instruction.sources[position];
        let modifiers = instruction.modifiers;
        let row = match (operand.place, operand.ty, instruction.encoding) {
            // Such a constant stands for both halves.
            (Place::Float(_), Type::PairBf16, Encoding::Packed) => {
                self.constant(operand.constant()? as u32 * 0x1_0001)
            }
            _ => shuffled.or_else(|| self.raw(&operand))?,
        };
        let set = |bits: u8| bits >> position & 1 != 0;
        let halves = match instruction.encoding {
            Encoding::Packed => [
                (set(modifiers.op_sel), set(modifiers.neg_lo)),
                (set(modifiers.op_sel_hi), set(modifiers.neg_hi)),
            ],
            _ => [(false, operand.negate), (true, operand.negate)],
        };
        if halves == [(false, false), (true, false)] && !operand.absolute {
            return Some(row);
        }
        let keep = if operand.absolute { 0x7fff } else { 0xffff };
        let halves = halves.map(|(high, negate)| {
            self.step(
                steps::EXTRACT,
                &[row],
                [u64::from(high) * 16, keep, u64::from(negate) << 15],
            )
        });
        Some(self.step(steps::PACK, &halves, [0; 3]))
    }
}

/// An op on a result and one other row.
struct Step {
    versions: Versions,
    other: u16,
    constant: u64,
}

fn mask_result(instruction: &Instruction) -> Option<u8> {
    [&instruction.result, &instruction.carry]
        .into_iter()
        .find(|operand| operand.ty == Type::Mask)
        .map(scalar_result)
}

/// Whether the instruction follows MODE on denormals.
fn flushes(instruction: &Instruction) -> bool {
    !instruction.spec.name.contains("_class_")
}
