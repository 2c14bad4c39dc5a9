//! The checks of single instructions: waits, shuffles and WMMA.

use std::rc::Rc;

use super::Checker;
use super::doubts::{Decoded, Doubt, value};
use super::finding::{Bug, Finding};
use super::knowledge::Counter;
use crate::fault::Violation;
use crate::isa::{Action, CrossLane, EXEC, Encoding, Instruction, Place};
use crate::machine::observer::Verdict;
use crate::machine::{LANES, Op, Wave};

impl Checker<'_> {
    fn decoded(&mut self, op: &Op) -> Option<Rc<Decoded>> {
        let code = self.subject.code;
        let ordinal = op.ordinal as usize;
        if self.decoded.len() <= ordinal {
            self.decoded.resize(ordinal + 1, None);
        }
        if self.decoded[ordinal].is_none() {
            let instruction = code.analysis.decode(op.address)?;
            self.decoded[ordinal] = Some(Rc::new(Decoded::new(instruction, code.shape)));
        }
        self.decoded[ordinal].clone()
    }

    pub(super) fn check_instruction(&mut self, wave: &mut Wave, op: &Op) -> Verdict {
        // An instruction that cannot be run is refused next.
        let Some(decoded) = self
            .decoded(op)
            .filter(|it| self.subject.code.shape.fits(&it.instruction))
        else {
            return Ok(());
        };
        let instruction = &decoded.instruction;
        let index = self.index(wave);
        let shape = self.subject.code.shape;
        let state = &mut self.waves[index];
        if let Some(Err(hazard)) = state
            .pending
            .as_mut()
            .map(|it| it.step(op.address, instruction))
        {
            let register = match hazard.register {
                Place::Vector(number) => format!("v{number}"),
                Place::Scalar(number) => format!("s{number}"),
                _ => "a register".into(),
            };
            let verb = if hazard.is_read {
                "reads"
            } else {
                "overwrites"
            };
            let message = format!(
                "`{instruction}` {verb} {register} before an `s_waitcnt` has waited for its load"
            );
            let load = Violation::new(message).with_other(
                self.order.group.into(),
                wave.first_active(),
                hazard.load,
            );
            return Err(load.into());
        }
        if !state.doubts.is_empty() {
            let spare = self
                .spare
                .get_or_insert_with(|| Wave::new(shape.first_constant(), &[], 0, 0));
            if let Err(cause) = state.doubts.step(wave, shape, &decoded, spare) {
                return Err(self.report(&cause));
            }
        }
        match instruction.spec.action {
            Action::Matrix(_) => self.check_matrix(wave, instruction)?,
            Action::CrossLane(kind) if instruction.encoding == Encoding::Shared => {
                self.order.start(wave, Counter::Shared);
                if kind == CrossLane::Pull {
                    self.check_shuffle(wave, op, instruction);
                }
            }
            _ => {}
        }
        self.waves[index].watch(wave);
        Ok(())
    }

    /// Doubts the zero that a lane gets from one that is not active.
    fn check_shuffle(&mut self, wave: &Wave, op: &Op, instruction: &Instruction) {
        let shape = self.subject.code.shape;
        let active = wave.pair(EXEC);
        if active.trailing_ones() >= shape.lanes() {
            return;
        }
        let index = self.index(wave);
        for lane in (0..shape.lanes() as usize).filter(|lane| active >> lane & 1 != 0) {
            let address = value(wave, shape, instruction.sources[0].place, lane)
                .wrapping_add_signed(instruction.modifiers.offset);
            let source = (lane - lane % LANES) as u32 + address / 4 % LANES as u32;
            if active >> source & 1 == 0 {
                let thread = wave.first_thread + lane as u32;
                let cause = Rc::new(Finding {
                    bug: Bug::InactiveLane { source },
                    thread,
                    instruction: op.address,
                });
                self.waves[index].doubts.add(
                    instruction.result.place,
                    lane,
                    Doubt::new(0, u32::MAX, cause),
                );
            }
        }
    }

    /// On RDNA 3, each run of 16 lanes must hold the same copy of A and of B.
    fn check_matrix(&self, wave: &Wave, instruction: &Instruction) -> Verdict {
        let shape = self.subject.code.shape;
        for (position, matrix) in ["A", "B"].into_iter().enumerate() {
            for bits in instruction.source_bits(position) {
                let word = |lane: usize| value(wave, shape, bits.register, lane);
                if let Some(lane) =
                    (16..shape.lanes() as usize).find(|&lane| word(lane) != word(lane % 16))
                {
                    let message = format!(
                        "this WMMA's matrix {matrix} differs between lanes {} and {lane} of the wave, which must hold the same values",
                        lane % 16
                    );
                    return Err(Violation::new(message)
                        .on_thread(wave.first_thread + lane as u32)
                        .into());
                }
            }
        }
        Ok(())
    }
}
