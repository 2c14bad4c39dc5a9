//! Loads into scalar registers.

use super::buffer::Descriptor;
use super::{Location, racy};
use crate::check::{Event, Kind};
use crate::code::Use;
use crate::isa::Place;
use crate::machine::simd::PORTABLE;
use crate::machine::{Flow, Group, Op, Wave};

/// Loads `WORDS` words from a pair, plus a scalar, plus the first constant.
pub(crate) fn scalar_load<const WORDS: usize>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'_>,
) -> Flow {
    let offset = op.constants[0].wrapping_add(wave.scalars[op.sources[1] as u8 as usize] as u64);
    let address = wave.pair(op.sources[0] as u8).wrapping_add(offset) & !3;
    match group.global.near(address) {
        Some(area) if area.holds(address, 4 * WORDS as u64) && group.checker.is_none() => {
            let first = op.result as usize;
            // SAFETY: the area holds these bytes.
            let words: [u32; WORDS] = unsafe {
                racy::read::<PORTABLE, _>(area.host.add((address - area.start) as usize))
            };
            wave.scalars[first..first + WORDS].copy_from_slice(&words);
            Flow::Next
        }
        _ => by_word(wave, op, group, address, WORDS),
    }
}

pub(crate) fn scalar_buffer_load(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    let buffer = Descriptor::read(wave, op.sources[0] as u8);
    let offset =
        op.constants[0].wrapping_add(wave.scalars[usize::from(op.sources[1] as u8)].into()) & !3;
    let words = usize::from(op.access.bytes / 4);
    let in_range = (buffer.records * buffer.stride.max(1)).saturating_sub(offset) / 4;
    wave.scalars[usize::from(op.result)..][..words].fill(0);
    by_word(
        wave,
        op,
        group,
        buffer.base.wrapping_add(offset) & !3,
        in_range.min(words as u64) as usize,
    )
}

/// The compiler widens scalar loads where that cannot cross a page: a byte to its word, three words to
/// four. So a word may lie partly outside, and one that the kernel never uses may lie wholly outside.
fn by_word(wave: &mut Wave, op: &Op, group: &mut Group<'_>, start: u64, words: usize) -> Flow {
    let code = group.code;
    for word in 0..words {
        let (address, register) = (
            start.wrapping_add(4 * word as u64),
            usize::from(op.result) + word,
        );
        let is_used = || code.is_used(op.address, Place::Scalar(register as u8), Use::Any);
        let area = match group.find(address, 1, false) {
            Ok(area) => area,
            Err(_) if word > 0 && !is_used() => continue,
            Err(trouble) => return group.fail(trouble.on_thread(first_active(wave))),
        };
        let offset = address - area.start;
        let (mut value, bytes) = ([0; 4], (area.bytes - offset).min(4) as usize);
        let host = area.host.wrapping_add(offset as usize);
        // SAFETY: the area holds these bytes.
        unsafe { racy::read_bytes(host, &mut value[..bytes]) };
        wave.scalars[register] = u32::from_le_bytes(value);
        if let Some(checker) = &mut group.checker {
            let kind = if op.access.coherent {
                Kind::Observe
            } else {
                Kind::Read
            };
            let (location, thread) = (Location::Global(area, address), first_active(wave));
            let event = Event {
                kind,
                location,
                host,
                bytes,
                thread,
                instruction: op.address,
            };
            if let Some(trouble) = checker.note(&event).filter(|_| is_used()) {
                return group.fail(trouble);
            }
        }
    }
    Flow::Next
}

fn first_active(wave: &Wave) -> u32 {
    wave.first_thread + wave.pair(crate::isa::EXEC).trailing_zeros() % 64
}
