//! Cheaper ops for the instructions with which nearly every kernel finds and tests its index.

use super::{Lowering, scalar_result, scalar_source};
use crate::isa::{Instruction, Operand};
use crate::machine::steps;

impl Lowering {
    /// Adds one op for `instruction`, if it has one of these forms and no modifier.
    pub(super) fn shortcut(&mut self, instruction: &Instruction) -> Option<()> {
        let ([first, second, third, _], modifiers) = (&instruction.sources, instruction.modifiers);
        let is_modified = |source: &Operand| source.negate || source.absolute;
        let is_plain = instruction.dpp.is_none()
            && instruction.partner.is_none()
            && !modifiers.clamp
            && modifiers.output == 0;
        if !is_plain || instruction.sources.iter().any(is_modified) || self.shape.wave64 {
            return None;
        }
        let (slot, constant) = scalar_source(first)?;
        let to = self.destination(&instruction.result);
        match instruction.spec.name {
            "v_lshlrev_b64" => {
                let by = first.constant().filter(|by| (1..32).contains(by))?;
                self.emit(steps::SHIFT_PAIR, &[self.register(second)?], to?)
                    .constants[0] = by;
            }
            "v_cmp_gt_u32" | "v_cmpx_gt_u32" => {
                let row = self.register(second)?;
                let op = self.push(self.level.choose(steps::SCALAR_ABOVE));
                op.sources[..2].copy_from_slice(&[slot, row]);
                op.constants[0] = constant;
                op.mask_result = scalar_result(&instruction.result);
            }
            "v_fmac_f32" | "v_fma_f32" if !self.shape.flushes => {
                let sources = [slot, self.register(second)?, self.register(third)?];
                self.emit(steps::SCALAR_FMA, &sources, to?).constants[0] = constant;
            }
            "v_lshl_or_b32" => {
                let by = second.constant()?;
                self.emit(
                    steps::SCALAR_SHIFT_OR,
                    &[slot, 0, self.register(third)?],
                    to?,
                )
                .constants = [constant, by, 0];
            }
            _ => return None,
        }
        Some(())
    }
}
