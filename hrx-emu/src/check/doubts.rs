//! Follows a value that a GPU would leave to chance, to see whether it matters.
//!
//! A kernel may load what it never uses: a neighbouring byte, padding, a lane that a select then drops. So a
//! racing or unwritten read only puts its bits in doubt. Each instruction that reads them is also run on two
//! other values that they might have had, and whatever then differs is in doubt too. The read is reported once
//! a doubt reaches an address, a branch or memory that others can see.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::finding::Finding;
use crate::isa::{Action, Bits, EXEC, Encoding, Instruction, Place, SCC};
use crate::lower::{Lowering, Shape};
use crate::machine::{self, LANES, Op, Wave};

/// A large number in every type. With the complement of the true value, it gets past `min` and `max`.
const LARGE: u32 = 0x7b7b_7b7b;

/// Some bits of one lane's register that are in doubt.
#[derive(Clone)]
pub(super) struct Doubt {
    /// The bits in which each of the other values differs from the true one.
    pub flips: [u32; 2],
    pub cause: Rc<Finding>,
}

impl Doubt {
    /// Doubts the bits of `mask` in `value`.
    pub(super) fn new(value: u32, mask: u32, cause: Rc<Finding>) -> Self {
        Self {
            flips: [mask, (value ^ LARGE) & mask],
            cause,
        }
    }

    /// The part of it within `mask`.
    pub(super) fn within(&self, mask: u32) -> Option<Self> {
        let flips = self.flips.map(|flips| flips & mask);
        (flips != [0; 2]).then(|| Self {
            flips,
            cause: self.cause.clone(),
        })
    }
}

/// An instruction, and the ops that try it on other values.
pub(super) struct Decoded {
    pub instruction: Instruction,
    reads: Vec<Bits>,
    writes: Vec<Bits>,
    ops: Vec<Op>,
}

impl Decoded {
    pub(super) fn new(instruction: Instruction, shape: Shape) -> Self {
        let mut lowering = Lowering::new(shape, 0, Some(&[]), false);
        if instruction.transfer().is_none() && instruction.control().is_none() {
            lowering.instruction(0, Some(&instruction));
        }
        let exists = |bits: &Bits| !matches!(bits.register, Place::Vector(number) if u16::from(number) >= shape.registers);
        Self {
            reads: instruction.reads().into_iter().filter(exists).collect(),
            writes: instruction.writes().into_iter().filter(exists).collect(),
            ops: lowering.ops,
            instruction,
        }
    }
}

/// The doubts in one wave's registers, by register and lane. A scalar register has only lane zero.
#[derive(Default)]
pub(super) struct Doubts(BTreeMap<Place, BTreeMap<usize, Doubt>>);

pub(super) fn value(wave: &Wave, shape: Shape, register: Place, lane: usize) -> u32 {
    match register {
        Place::Vector(number) => {
            wave.rows[usize::from(shape.row((lane / LANES) as u8, number))].0[lane % LANES]
        }
        Place::Scalar(number) => wave.scalars[usize::from(number)],
        _ => 0,
    }
}

fn active_lanes(wave: &Wave, shape: Shape) -> u64 {
    wave.pair(EXEC) & u64::MAX >> (64 - shape.lanes())
}

impl Doubts {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, register: Place, lane: usize) -> Option<&Doubt> {
        self.0.get(&register)?.get(&lane)
    }

    pub(super) fn add(&mut self, register: Place, lane: usize, doubt: Doubt) {
        let lanes = self.0.entry(register).or_default();
        match lanes.get_mut(&lane) {
            Some(known) => known.flips = [0, 1].map(|at| known.flips[at] | doubt.flips[at]),
            None => _ = lanes.insert(lane, doubt),
        }
    }

    /// The doubts about `bits` in the `active` lanes.
    fn about(&self, bits: Bits, active: u64) -> impl Iterator<Item = (usize, Doubt)> {
        let active = if let Place::Scalar(_) = bits.register {
            1
        } else {
            active
        };
        let lanes = self.0.get(&bits.register).into_iter().flatten();
        lanes
            .filter(move |(lane, _)| active >> **lane & 1 != 0)
            .filter_map(move |(&lane, doubt)| Some((lane, doubt.within(bits.mask)?)))
    }

    /// Forgets the doubts about `bits` in the `active` lanes, which get new values.
    fn settle(&mut self, bits: Bits, active: u64) {
        let Some(lanes) = self.0.get_mut(&bits.register) else {
            return;
        };
        lanes.retain(|lane, doubt| {
            if active >> lane & 1 != 0 || matches!(bits.register, Place::Scalar(_)) {
                doubt.flips = doubt.flips.map(|flips| flips & !bits.mask);
            }
            doubt.flips != [0; 2]
        });
        if lanes.is_empty() {
            self.0.remove(&bits.register);
        }
    }

    /// Notes the instruction that the wave is about to run. `spare` is a wave to try it on.
    ///
    /// # Errors
    /// With the cause of a doubt that decides an address or a branch.
    pub(super) fn step(
        &mut self,
        wave: &Wave,
        shape: Shape,
        decoded: &Decoded,
        spare: &mut Wave,
    ) -> Result<(), Rc<Finding>> {
        let instruction = &decoded.instruction;
        if instruction.is_relative() {
            self.0.clear();
        }
        if !decoded
            .reads
            .iter()
            .chain(&decoded.writes)
            .any(|bits| self.0.contains_key(&bits.register))
        {
            return Ok(());
        }
        let active = active_lanes(wave, shape);
        let decisive = match instruction.spec.action {
            Action::Nothing | Action::Fence(_) => return Ok(()),
            // What a store writes is looked at once it is known where that goes.
            Action::Memory(transfer) if transfer.direction == crate::isa::Direction::Store => {
                let descriptor = if instruction.encoding == Encoding::Buffer {
                    2
                } else {
                    0
                };
                [0, descriptor, 3]
                    .into_iter()
                    .flat_map(|position| instruction.source_bits(position))
                    .collect()
            }
            Action::Memory(_) | Action::Control(_) => decoded.reads.clone(),
            _ => return self.compute(wave, shape, decoded, spare),
        };
        if let Some((_, doubt)) = decisive
            .into_iter()
            .find_map(|bits| self.about(bits, active).next())
        {
            return Err(doubt.cause);
        }
        for &bits in &decoded.writes {
            self.settle(bits, active);
        }
        Ok(())
    }

    /// What the instruction writes, lane by lane, given the true values or one set of the others.
    fn results(
        &self,
        wave: &Wave,
        shape: Shape,
        decoded: &Decoded,
        spare: &mut Wave,
        other: Option<usize>,
    ) -> Vec<(Place, usize, u32)> {
        let mut registers: Vec<_> = decoded
            .reads
            .iter()
            .chain(&decoded.writes)
            .map(|bits| bits.register)
            .collect();
        registers.sort_unstable();
        registers.dedup();
        spare.scalars = wave.scalars;
        for register in registers {
            if let Place::Vector(number) = register {
                for half in 0..shape.halves() {
                    let row = usize::from(shape.row(half, number));
                    spare.rows[row] = wave.rows[row];
                }
            }
            for (&lane, doubt) in self.0.get(&register).into_iter().flatten() {
                let flips = other.map_or(0, |other| doubt.flips[other]);
                match register {
                    Place::Vector(number) => {
                        spare.rows[usize::from(shape.row((lane / LANES) as u8, number))].0
                            [lane % LANES] ^= flips
                    }
                    Place::Scalar(SCC) => spare.scalars[usize::from(SCC)] ^= flips & 1,
                    Place::Scalar(number) => spare.scalars[usize::from(number)] ^= flips,
                    _ => {}
                }
            }
        }
        machine::compute(spare, &decoded.ops);
        let mut results = Vec::new();
        for bits in &decoded.writes {
            let lanes = if let Place::Vector(_) = bits.register {
                shape.lanes() as usize
            } else {
                1
            };
            results.extend((0..lanes).map(|lane| {
                (
                    bits.register,
                    lane,
                    value(spare, shape, bits.register, lane),
                )
            }));
        }
        results
    }

    fn compute(
        &mut self,
        wave: &Wave,
        shape: Shape,
        decoded: &Decoded,
        spare: &mut Wave,
    ) -> Result<(), Rc<Finding>> {
        let [real, first, second] =
            [None, Some(0), Some(1)].map(|other| self.results(wave, shape, decoded, spare, other));
        let active = active_lanes(wave, shape);
        let compared = self.compared_lanes(decoded, active);
        let mut doubts = Vec::new();
        for (at, &(register, lane, value)) in real.iter().enumerate() {
            let mut flips = [value ^ first[at].2, value ^ second[at].2];
            // Three values cannot show that a comparison always comes out the same.
            let is_high = register == decoded.instruction.result.place.plus(1);
            flips[0] |= (compared >> (32 * u32::from(is_high))) as u32;
            if flips == [0; 2] {
                continue;
            }
            let from = match register {
                Place::Scalar(_) => {
                    (flips[0] | flips[1]).trailing_zeros() as usize + LANES * usize::from(is_high)
                }
                _ => lane,
            };
            let Some(mut cause) = self.cause(decoded, register, from) else {
                continue;
            };
            let is_new = matches!(register, Place::Scalar(_)) || active >> lane & 1 != 0;
            if is_new && cause.may_be_copied() && !decoded.instruction.moves_bits(register) {
                cause = Rc::new(cause.computed_with());
            }
            if matches!(register, Place::Scalar(number) if number & !1 == EXEC) {
                return Err(cause);
            }
            doubts.push((register, lane, Doubt { flips, cause }));
        }
        for bits in &decoded.writes {
            self.0.remove(&bits.register);
        }
        for (register, lane, doubt) in doubts {
            self.add(register, lane, doubt);
        }
        Ok(())
    }

    /// The bits of a comparison's result whose operands are in doubt.
    fn compared_lanes(&self, decoded: &Decoded, active: u64) -> u64 {
        let mut lanes = 0;
        if decoded.instruction.compares() {
            for &bits in &decoded.reads {
                for (lane, _) in self.about(bits, active) {
                    lanes |= match bits.register {
                        _ if decoded.instruction.encoding == Encoding::Scalar => 1,
                        Place::Scalar(_) => active,
                        _ => 1 << lane,
                    };
                }
            }
        }
        lanes
    }

    /// Why `lane` of a result is in doubt: for the same lane of a source, for its old value, or for any lane.
    fn cause(&self, decoded: &Decoded, result: Place, lane: usize) -> Option<Rc<Finding>> {
        let sources = || decoded.reads.iter().map(|bits| bits.register);
        let same_lane = sources()
            .chain([result])
            .find_map(|register| self.get(register, lane));
        let any_lane = || {
            sources()
                .chain([result])
                .find_map(|register| self.0.get(&register)?.values().next())
        };
        same_lane.or_else(any_lane).map(|doubt| doubt.cause.clone())
    }
}
