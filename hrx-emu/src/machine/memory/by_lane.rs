//! Accesses made one lane at a time: atomic ones, checked ones, and those that fault or mix memories.

use super::{Location, PRIVATE_BASE, SHARED_BASE, Space, racy};
use crate::check::{Event, Kind};
use crate::code::Use;
use crate::fault::Trouble;
use crate::isa::Place;
use crate::machine::lane::active_lanes;
use crate::machine::{Flow, Group, LANES, Op, Wave};

/// A lane's access, known to be in bounds for the op's size, and writable if that was asked for.
struct Target<'a> {
    host: *mut u8,
    location: Location<'a>,
}

#[inline]
fn locate<'a>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'a>,
    lane: usize,
    write: bool,
) -> Result<Target<'a>, Trouble> {
    let (row, bytes) = (usize::from(op.sources[0]), usize::from(op.access.bytes));
    let mut address = u64::from(wave.rows[row].0[lane]);
    match op.access.space {
        Space::Global | Space::Flat => address |= u64::from(wave.rows[row + 1].0[lane]) << 32,
        _ => address = address.wrapping_add(wave.pair(op.sources[3] as u8)),
    }
    address = address.wrapping_add(op.constants[0]);
    let space = match (op.access.space, address & !0xffff_ffff) {
        (Space::Flat, SHARED_BASE) => Space::Shared,
        (Space::Flat, PRIVATE_BASE) => Space::Private,
        (space, _) => space,
    };
    let offset = address as u32;
    let (memory, name, location) = match space {
        Space::Shared => (&mut group.shared[..], "workgroup", Location::Shared(offset)),
        Space::Private => {
            let size = wave.scratch_per_lane as usize;
            (
                &mut wave.scratch[(usize::from(op.half) * LANES + lane) * size..][..size],
                "private",
                Location::Private,
            )
        }
        _ => {
            let area = group.find(address, bytes as u64, write)?;
            let host = area.host.wrapping_add((address - area.start) as usize);
            return Ok(Target {
                host,
                location: Location::Global(area, address),
            });
        }
    };
    let size = memory.len();
    let place = memory.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..bytes)).ok_or_else(|| {
        let (verb, offset) = (if write { "write" } else { "read" }, offset as i32);
        Trouble::new(format!("a {verb} of {bytes} bytes at byte {offset} of {name} memory is out of bounds: there are {size} bytes"))
    })?;
    Ok(Target {
        host: place.as_mut_ptr(),
        location,
    })
}

/// Runs `access` on each active lane's target, and stops at the first trouble.
fn each_target<'a>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'a>,
    write: bool,
    mut access: impl FnMut(&mut Wave, &mut Group<'a>, usize, Target<'a>) -> Option<Trouble>,
) -> Flow {
    active_lanes!(lane in wave.exec(op) => {
        let trouble = match locate(wave, op, group, lane, write) {
            Ok(target) => access(wave, group, lane, target),
            Err(trouble) => Some(trouble),
        };
        if let Some(trouble) = trouble {
            return group.fail(trouble.on_thread(wave.thread(op, lane)));
        }
    });
    Flow::Next
}

/// The bytes of the widest access, by register.
type Words = [[u8; 4]; 4];

impl<'a> Target<'a> {
    fn read(&self, op: &Op) -> Words {
        let mut words = Words::default();
        let bytes = &mut words.as_flattened_mut()[..op.access.bytes.into()];
        // SAFETY: the target is in bounds for the op's size.
        unsafe { racy::read_bytes(self.host, bytes) };
        words
    }

    /// The part of the access that belongs to register `word`.
    fn event(&self, kind: Kind, wave: &Wave, op: &Op, lane: usize, word: usize) -> Event<'a> {
        let location = match self.location {
            Location::Global(area, address) => Location::Global(area, address + 4 * word as u64),
            Location::Shared(offset) => Location::Shared(offset + 4 * word as u32),
            Location::Private => Location::Private,
        };
        let (host, bytes) = (
            self.host.wrapping_add(4 * word),
            usize::from(op.access.bytes).min(4),
        );
        Event {
            kind,
            location,
            host,
            bytes,
            thread: wave.thread(op, lane),
            instruction: op.address,
        }
    }
}

fn words(op: &Op) -> std::ops::Range<usize> {
    0..usize::from(op.access.bytes).div_ceil(4)
}

/// The second constant is the number of the first register that the instruction loads here.
pub(super) fn load(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    let acquires =
        group.checker.is_some() && (op.access.coherent || group.code.acquires(op.address));
    let kind = if acquires { Kind::Observe } else { Kind::Read };
    // Lanes of one wave that read one place count as one. They are mostly neighbours, or 16 apart.
    let (mut previous, mut above) = (std::ptr::null_mut(), [std::ptr::null_mut(); 16]);
    each_target(wave, op, group, false, |wave, group, lane, target| {
        let repeats = target.host == previous || target.host == above[lane % 16];
        (previous, above[lane % 16]) = (target.host, target.host);
        let values = target.read(op);
        for word in words(op) {
            let event = target.event(kind, wave, op, lane, word);
            wave.rows[usize::from(op.result) + word].0[lane] = u32::from_le_bytes(values[word]);
            if !repeats
                && let Some(checker) = &mut group.checker
                && let Some(trouble) = checker.note(&event)
            {
                // A wide load may take in words that the source never reads, or padding that it only copies.
                let unwritten =
                    |word| checker.is_unwritten(&target.event(kind, wave, op, lane, word));
                let how = if unwritten(word) && !words(op).all(unwritten) {
                    Use::BeyondCopying
                } else {
                    Use::Any
                };
                let register = Place::Vector((op.constants[1] as usize + word) as u8);
                if group.code.is_used(op.address, register, how) {
                    return Some(trouble);
                }
            }
        }
        None
    })
}

pub(super) fn store(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    let releases = group
        .checker
        .as_mut()
        .is_some_and(|checker| checker.begin_store(wave.first_thread));
    each_target(wave, op, group, true, |wave, group, lane, target| {
        let mut values = Words::default();
        for word in words(op) {
            values[word] = wave.rows[usize::from(op.sources[1]) + word].0[lane].to_le_bytes();
        }
        if let Some(checker) = &mut group.checker {
            let old = target.read(op);
            for word in words(op) {
                let mut event = target.event(Kind::Publish, wave, op, lane, word);
                if !releases && !op.access.volatile {
                    event.kind = if old[word][..event.bytes] == values[word][..event.bytes] {
                        Kind::Rewrite
                    } else {
                        Kind::Write
                    };
                }
                if let Some(trouble) = checker.note(&event) {
                    return Some(trouble);
                }
            }
        }
        let bytes = &values.as_flattened()[..op.access.bytes.into()];
        // SAFETY: the target is in bounds for the op's size, and writable.
        unsafe { racy::write_bytes(target.host, bytes) };
        None
    })
}

pub(crate) fn atomic(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    let (operation, bytes) = (op.access.operation, usize::from(op.access.bytes));
    let wide = bytes == 8;
    if let Some(checker) = &mut group.checker {
        checker.begin_store(wave.first_thread);
    }
    each_target(wave, op, group, true, |wave, group, lane, target| {
        let address = match target.location {
            Location::Shared(offset) => offset as usize,
            Location::Global(..) => target.host as usize,
            Location::Private => 0,
        };
        if address % bytes != 0 {
            let place = target.location.describe();
            return Some(Trouble::new(format!(
                "an atomic operation on {place} is not aligned to {bytes} bytes"
            )));
        }
        if let Some(checker) = &mut group.checker {
            let kind = if op.access.coherent {
                Kind::Exchange
            } else {
                Kind::Update
            };
            let trouble =
                words(op).find_map(|word| checker.note(&target.event(kind, wave, op, lane, word)));
            if trouble.is_some() {
                return trouble;
            }
        }
        let value = |row: u16| {
            let high = if wide {
                wave.rows[usize::from(row) + 1].0[lane]
            } else {
                0
            };
            u64::from(wave.rows[usize::from(row)].0[lane]) | u64::from(high) << 32
        };
        let (data, second) = (value(op.sources[1]), value(op.sources[2]));
        // SAFETY: the target is in bounds and writable. If other threads can reach it, it is aligned.
        let old = unsafe {
            match target.location {
                Location::Global(..) => racy::update(target.host, wide, |old| {
                    operation.apply(old, data, second, wide)
                }),
                _ if wide => {
                    let old = target.host.cast::<u64>().read_unaligned();
                    target
                        .host
                        .cast::<u64>()
                        .write_unaligned(operation.apply(old, data, second, true));
                    old
                }
                _ => {
                    let old = target.host.cast::<u32>().read_unaligned().into();
                    target
                        .host
                        .cast::<u32>()
                        .write_unaligned(operation.apply(old, data, second, false) as u32);
                    old
                }
            }
        };
        for word in words(op) {
            wave.rows[usize::from(op.result) + word].0[lane] = (old >> (32 * word)) as u32;
        }
        None
    })
}
