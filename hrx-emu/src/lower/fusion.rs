//! Pairs of instructions that run as one op.

use super::{Lowering, scalar_result};
use crate::isa::{Instruction, NULL, Operand, Place};
use crate::machine::steps;

/// Whether `high` is the register after `low`.
fn follows(low: &Operand, high: &Operand) -> bool {
    match (low.place, high.place) {
        (Place::Scalar(low), Place::Scalar(high @ ..NULL))
        | (Place::Vector(low), Place::Vector(high)) => low.checked_add(1) == Some(high),
        _ => false,
    }
}

impl Lowering {
    /// Adds one op for the two halves of a scalar pair plus a vector pair, which is how nearly every
    /// global address is formed. Nothing may branch to `high`.
    pub(crate) fn fuse(
        &mut self,
        address: u32,
        low: &Instruction,
        high: &Instruction,
    ) -> Option<()> {
        let plain = |it: &Instruction| {
            let modified = it
                .sources
                .iter()
                .any(|source| source.negate || source.absolute);
            it.dpp.is_none() && !it.modifiers.clamp && !modified && self.shape.fits(it)
        };
        let (Place::Scalar(base), Place::Scalar(carry @ ..NULL)) =
            (low.sources[0].place, low.carry.place)
        else {
            return None;
        };
        let fusible = (low.spec.name, high.spec.name) == ("v_add_co_u32", "v_add_co_ci_u32")
            && !self.shape.wave64
            && !self.observed
            && plain(low)
            && plain(high)
            && (high.sources[2].place, high.carry.place) == (low.carry.place, Place::Scalar(NULL))
            && follows(&low.result, &high.result)
            && (0..2).all(|position| follows(&low.sources[position], &high.sources[position]))
            && high.sources[0].place != Place::Scalar(carry)
            && high.sources[1].place != low.result.place;
        self.half = 0;
        let offset = self.register(&low.sources[1]).filter(|_| fusible)?;
        let to = self.destination(&low.result)?;
        self.begin(address, 2);
        self.emit(steps::ADD_ADDRESS, &[offset, base.into()], to)
            .mask_result = scalar_result(&low.carry);
        Some(())
    }
}
