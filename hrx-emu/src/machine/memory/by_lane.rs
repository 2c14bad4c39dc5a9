//! Accesses made one lane at a time: atomic ones, and those that fault or mix memories.

use super::{Memory, PRIVATE_BASE, SHARED_BASE, Space, racy};
use crate::fault::Violation;
use crate::machine::lane::active_lanes;
use crate::machine::observer::Touch;
use crate::machine::{Flow, Group, LANES, Op, Wave};

/// A lane's access, known to be in bounds for the op's size, and writable if that was asked for.
struct Target<'a> {
    host: *mut u8,
    memory: Memory<'a>,
    offset: u64,
}

#[inline]
fn locate<'a>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'a>,
    lane: usize,
    write: bool,
) -> Result<Target<'a>, Violation> {
    let row = usize::from(op.sources[0]);
    let bytes = usize::from(op.access.bytes);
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
    let (contents, name, memory) = match space {
        Space::Shared => (&mut group.shared[..], "workgroup", Memory::Shared),
        Space::Private => {
            let size = wave.scratch_per_lane as usize;
            (
                &mut wave.scratch[(usize::from(op.half) * LANES + lane) * size..][..size],
                "private",
                Memory::Private,
            )
        }
        _ => {
            let area = group.find(address, bytes as u64, write)?;
            let offset = address - area.start;
            wave.polls = wave.polls.wrapping_add(op.access.coherent.into());
            return Ok(Target {
                host: area.host.wrapping_add(offset as usize),
                memory: Memory::Global(area),
                offset,
            });
        }
    };
    let size = contents.len();
    let place = contents.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..bytes)).ok_or_else(|| {
        let verb = if write { "write" } else { "read" };
        let offset = offset as i32;
        Violation::new(format!("a {verb} of {bytes} bytes at byte {offset} of {name} memory is out of bounds: there are {size} bytes"))
    })?;
    Ok(Target {
        host: place.as_mut_ptr(),
        memory,
        offset: offset.into(),
    })
}

/// Runs `access` on each active lane's target, and stops at the first fault.
fn each_target<'a>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'a>,
    write: bool,
    mut access: impl FnMut(&mut Wave, &mut Group<'a>, usize, Target<'a>) -> Flow,
) -> Flow {
    active_lanes!(lane in wave.exec(op) => {
        let flow = match locate(wave, op, group, lane, write) {
            Ok(target) => access(wave, group, lane, target),
            Err(violation) => group.fail(violation.on_thread(wave.thread(op, lane))),
        };
        if flow != Flow::Next {
            return flow;
        }
    });
    Flow::Next
}

/// The bytes of the widest access, by register.
type Words = [[u8; 4]; 4];

impl Target<'_> {
    fn touch(&self, op: &Op, lane: usize) -> Touch<'_> {
        Touch::of_lane(self.memory, lane, self.offset, op.access.bytes)
    }

    fn count_write(&self, wave: &mut Wave) {
        wave.writes = wave.writes.wrapping_add(1);
        if let Memory::Global(_) = self.memory {
            wave.global_writes = wave.global_writes.wrapping_add(1);
        }
    }

    /// Replaces the value with `change` of it, and returns the old one.
    ///
    /// # Safety
    /// The target is writable, and has 8 bytes if `wide` and otherwise 4. In global memory it is aligned.
    unsafe fn update(&self, wide: bool, change: impl Fn(u64) -> u64) -> u64 {
        // SAFETY: the caller's promise. No other thread reaches workgroup or private memory.
        unsafe {
            match self.memory {
                Memory::Global(_) => racy::update(self.host, wide, change),
                _ if wide => {
                    let place = self.host.cast::<u64>();
                    let old = place.read_unaligned();
                    place.write_unaligned(change(old));
                    old
                }
                _ => {
                    let place = self.host.cast::<u32>();
                    let old = place.read_unaligned().into();
                    place.write_unaligned(change(old) as u32);
                    old
                }
            }
        }
    }

    /// Says where an atomic operation of this size is misaligned, if it is.
    fn misalignment(&self, bytes: u64) -> Option<String> {
        match self.memory {
            Memory::Global(area) if !(self.host as u64).is_multiple_of(bytes) => {
                Some(area.element(area.start + self.offset))
            }
            Memory::Shared if !self.offset.is_multiple_of(bytes) => {
                Some(format!("byte {} of workgroup memory", self.offset))
            }
            _ => None,
        }
    }
}

fn words(op: &Op) -> std::ops::Range<usize> {
    0..usize::from(op.access.bytes).div_ceil(4)
}

pub(super) fn load(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    each_target(wave, op, group, false, |wave, group, lane, target| {
        let mut values = Words::default();
        let bytes = &mut values.as_flattened_mut()[..op.access.bytes.into()];
        // SAFETY: the target is in bounds for the op's size.
        unsafe { racy::read_bytes(target.host, bytes) };
        for word in words(op) {
            wave.rows[usize::from(op.result) + word].0[lane] = u32::from_le_bytes(values[word]);
        }
        group.loaded(wave, op, &target.touch(op, lane))
    })
}

pub(super) fn store(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    each_target(wave, op, group, true, |wave, group, lane, target| {
        if group.storing(wave, op, &target.touch(op, lane)) == Flow::Fault {
            return Flow::Fault;
        }
        let mut values = Words::default();
        for word in words(op) {
            values[word] = wave.rows[usize::from(op.sources[1]) + word].0[lane].to_le_bytes();
        }
        let bytes = &values.as_flattened()[..op.access.bytes.into()];
        // SAFETY: the target is in bounds for the op's size, and writable.
        unsafe { racy::write_bytes(target.host, bytes) };
        target.count_write(wave);
        group.stored();
        Flow::Next
    })
}

pub(crate) fn atomic(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    let bytes = u64::from(op.access.bytes);
    let wide = bytes == 8;
    each_target(wave, op, group, true, |wave, group, lane, target| {
        if let Some(place) = target.misalignment(bytes) {
            let message = format!("an atomic operation on {place} is not aligned to {bytes} bytes");
            return group.fail(Violation::new(message).on_thread(wave.thread(op, lane)));
        }
        let touch = target.touch(op, lane);
        if group.updating(wave, op, &touch) == Flow::Fault {
            return Flow::Fault;
        }
        let value = |row: u16| {
            let word = |at: usize| u64::from(wave.rows[usize::from(row) + at].0[lane]);
            if wide {
                word(0) | word(1) << 32
            } else {
                word(0)
            }
        };
        let data = value(op.sources[1]);
        let second = value(op.sources[2]);
        let change = |old| op.access.operation.apply(old, data, second, wide);
        // SAFETY: the target is in bounds, writable and aligned.
        let old = unsafe { target.update(wide, change) };
        if change(old) != old {
            target.count_write(wave);
        }
        for word in words(op) {
            wave.rows[usize::from(op.result) + word].0[lane] = (old >> (32 * word)) as u32;
        }
        for observer in &mut group.observers {
            observer.updated(wave, op, &touch);
        }
        Flow::Next
    })
}
