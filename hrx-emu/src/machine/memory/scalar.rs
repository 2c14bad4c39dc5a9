//! Loads into scalar registers.

use super::buffer::Descriptor;
use super::{Memory, racy};
use crate::machine::observer::Touch;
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
        Some(area) if area.holds(address, 4 * WORDS as u64) => {
            let first = op.result as usize;
            // SAFETY: the area holds these bytes.
            let words: [u32; WORDS] = unsafe {
                racy::read::<PORTABLE, _>(area.host.add((address - area.start) as usize))
            };
            wave.scalars[first..first + WORDS].copy_from_slice(&words);
            if op.access.coherent {
                wave.polls = wave.polls.wrapping_add(1);
            }
            if group.is_observed() {
                let touch =
                    Touch::of_scalar(Memory::Global(area), address - area.start, 4 * WORDS as u8);
                return group.loaded(wave, op, &touch);
            }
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
/// The second constant has a bit for each word that the kernel may use.
fn by_word(wave: &mut Wave, op: &Op, group: &mut Group<'_>, start: u64, words: usize) -> Flow {
    let mut touch: Option<Touch<'_>> = None;
    for word in 0..words {
        let address = start.wrapping_add(4 * word as u64);
        let area = match group.find(address, 1, false) {
            Ok(area) => area,
            Err(_) if word > 0 && op.constants[1] >> word & 1 == 0 => continue,
            Err(violation) => return group.fail(violation),
        };
        let offset = address - area.start;
        let bytes = (area.bytes - offset).min(4) as usize;
        let mut value = [0; 4];
        // SAFETY: the area holds these bytes.
        unsafe { racy::read_bytes(area.host.add(offset as usize), &mut value[..bytes]) };
        wave.scalars[usize::from(op.result) + word] = u32::from_le_bytes(value);
        if word == 0 {
            let inside = (area.bytes - offset).min(4 * words as u64);
            touch = Some(Touch::of_scalar(Memory::Global(area), offset, inside as u8));
        }
    }
    touch.map_or(Flow::Next, |touch| group.loaded(wave, op, &touch))
}
