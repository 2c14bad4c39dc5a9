//! Judges two accesses that are not ordered. Many such pairs are how kernels synchronise, and are no race.

use std::rc::Rc;

use super::Checker;
use super::doubts::{Doubt, value};
use super::finding::{Bug, Finding, Location};
use super::history::Suspect;
use super::shadow::{Kind, Record};
use crate::isa::Place;
use crate::machine::lane::active_lanes;
use crate::machine::memory::{Atomic, Memory};
use crate::machine::observer::{Touch, Verdict};
use crate::machine::{LANES, Op, Wave};

/// The instruction that is being judged.
struct Access<'e> {
    op: &'e Op,
    touch: &'e Touch<'e>,
    shared: &'e [u8],
}

fn bytes_of(mask: u64) -> impl Iterator<Item = u32> {
    (0..64).filter(move |byte| mask >> byte & 1 != 0)
}

impl Checker<'_> {
    #[cold]
    pub(super) fn judge(
        &mut self,
        wave: &mut Wave,
        op: &Op,
        touch: &Touch<'_>,
        shared: &[u8],
    ) -> Verdict {
        let access = Access { op, touch, shared };
        let mut suspects = std::mem::take(&mut self.history.findings.suspects);
        suspects.sort_by_key(|it| it.new.lane_at(it.new.mask.trailing_zeros()));
        for suspect in &suspects {
            if suspect
                .past
                .is_some_and(|past| self.synchronise(op, &suspect.new, &past))
            {
                continue;
            }
            for byte in bytes_of(suspect.new.mask) {
                let bug = match &suspect.past {
                    Some(past) => self.race(wave, &access, suspect, past, byte),
                    None => unwritten(&access, suspect, &suspects, byte),
                };
                let Some(bug) = bug else {
                    continue;
                };
                let finding = Finding {
                    bug,
                    thread: suspect.new.lane_at(byte).0,
                    instruction: op.address,
                };
                if suspect.new.kind != Kind::Read {
                    return Err(self.report(&finding));
                }
                self.doubt_byte(
                    wave,
                    &access,
                    suspect.block.wrapping_add(byte.into()),
                    finding,
                );
            }
        }
        Ok(())
    }

    /// Whether the two are the sides of a flag, a lock or a compare-and-swap loop.
    fn synchronise(&mut self, op: &Op, new: &Record, past: &Record) -> bool {
        let (read, other) = match (new.kind, past.kind) {
            (Kind::Read, _) if op.access.coherent => return true,
            (Kind::Read, _) => (new, past),
            (_, Kind::Read) => (past, new),
            // An unlock is a store, and so is the reset of a counter by the lane that drew its last ticket.
            (Kind::Update, _) => return self.uses(new.instruction).locks,
            (_, Kind::Update) => return self.uses(past.instruction).decides,
            _ => return false,
        };
        let may_be_flag = read.counter == super::Counter::Shared || self.subject.one_compute_unit;
        let uses = self.uses(read.instruction);
        if may_be_flag && uses.synchronises || self.is_coherent(read.instruction) {
            return true;
        }
        // Such a loop starts with a plain read, and a stale value only costs it another round.
        let uses = self.uses(read.instruction);
        (uses.feeds_swap || uses.escapes)
            && other.kind == Kind::Update
            && self.uses(other.instruction).swaps
    }

    fn is_coherent(&self, load: u32) -> bool {
        self.subject
            .code
            .analysis
            .decode(load)
            .is_some_and(|it| it.modifiers.glc)
    }

    fn race(
        &mut self,
        wave: &Wave,
        access: &Access<'_>,
        suspect: &Suspect,
        past: &Record,
        byte: u32,
    ) -> Option<Bug> {
        let offset = suspect.block.wrapping_add(byte.into());
        let at = Location::new(access.touch.memory, offset);
        let (kind, (other, other_byte)) = (suspect.new.kind, past.lane_at(byte));
        if past.kind == Kind::Read {
            let load = self.subject.code.analysis.decode(past.instruction)?;
            let first = match load.result.place {
                Place::Scalar(_) => Place::Scalar(past.register),
                _ => Place::Vector(past.register),
            };
            let is_narrow = past.bytes_per_lane < 4;
            if !is_narrow && !self.uses(past.instruction).reads_byte(first, other_byte) {
                return None;
            }
        } else if kind.is_store() && past.kind.is_store() {
            // Any order of equal writes gives the same result.
            let stored = self.stored_byte(wave, access.op, &suspect.new, byte);
            if (past.group, past.time) != (suspect.new.group, suspect.new.time) {
                if self.holds(access, offset, stored) {
                    return None;
                }
            } else if stored == self.stored_byte(wave, access.op, past, byte) {
                let load = self.history.findings.overwritten_load?;
                let is_update = self.uses(load).stores.contains(&past.instruction);
                return is_update.then_some(Bug::LostUpdate {
                    at,
                    past: *past,
                    other,
                });
            }
        }
        Some(Bug::Race {
            kind,
            at,
            past: *past,
            other,
        })
    }

    /// What the running store, of which `record` is part, puts in this byte of the block.
    fn stored_byte(&self, wave: &Wave, op: &Op, record: &Record, byte: u32) -> u8 {
        let (thread, byte) = record.lane_at(byte);
        let byte = byte + op.access.first_byte;
        let register = Place::Vector(record.register).plus(byte / 4);
        let word = value(
            wave,
            self.subject.code.shape,
            register,
            (thread - wave.first_thread) as usize,
        );
        word.to_le_bytes()[usize::from(byte % 4)]
    }

    fn holds(&mut self, access: &Access<'_>, offset: u64, byte: u8) -> bool {
        match access.touch.memory {
            Memory::Global(area) => {
                let holds = || area.byte(offset) == Some(byte);
                holds() || !self.storer.wait_for_others() || holds()
            }
            _ => access.shared.get(offset as usize) == Some(&byte),
        }
    }

    /// Doubts the byte at `offset` in each lane that has just loaded it.
    fn doubt_byte(&mut self, wave: &mut Wave, access: &Access<'_>, offset: u64, finding: Finding) {
        let op = access.op;
        let touch = access.touch;
        let index = self.index(wave);
        active_lanes!(lane in touch.lanes => {
            let byte = offset.wrapping_sub(touch.offset(lane));
            if byte >= touch.bytes.into() {
                continue;
            }
            let (first, thread) = match touch.is_scalar() {
                true => (Place::Scalar(op.access.register), finding.thread),
                false => (Place::Vector(op.access.register), wave.thread(op, lane)),
            };
            let byte = byte as u8 + op.access.first_byte;
            let register = first.plus(byte / 4);
            let lane = usize::from(op.half) * LANES + lane;
            let loaded = value(wave, self.subject.code.shape, register, lane);
            let doubt = Doubt::new(loaded, 0xff << (byte % 4 * 8), Rc::new(Finding { thread, ..finding }));
            self.waves[index].doubts.add(register, lane, doubt);
        });
        self.waves[index].watch(wave);
    }
}

fn unwritten(access: &Access<'_>, suspect: &Suspect, all: &[Suspect], byte: u32) -> Option<Bug> {
    let kind = suspect.new.kind;
    if kind == Kind::Update && access.op.access.operation == Atomic::Swap {
        return None;
    }
    let offset = suspect.block.wrapping_add(byte.into());
    let is_unwritten = |offset: u64| {
        all.iter().any(|it| {
            let byte = offset.wrapping_sub(it.block);
            it.past.is_none() && byte < 64 && it.new.mask >> byte & 1 != 0
        })
    };
    let first = offset - u64::from(suspect.new.lane_at(byte).1);
    let is_padding = !(first..first + u64::from(access.touch.bytes)).all(is_unwritten);
    // A narrow atomic operation is a loop over its whole word, which leaves the other bytes as they are.
    if kind == Kind::Update && is_padding {
        return None;
    }
    Some(Bug::Unwritten {
        kind,
        at: Location::new(access.touch.memory, offset),
        is_padding,
    })
}
