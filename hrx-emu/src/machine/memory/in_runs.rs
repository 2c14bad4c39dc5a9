//! The commonest accesses: each run of 16 lanes has one address, or consecutive ones.

use super::window::Window;
use super::{Memory, racy, scattered};
use crate::machine::each_lane;
use crate::machine::observer::{Offsets, Touch};
use crate::machine::{Flow, Group, LANES, Op, Row, Versions, Wave, simd, versions};

const RUN: usize = LANES / 2;

/// How far each lane is from the start of its run, if each is `step` after its neighbour.
const fn steps(step: usize) -> Row {
    let mut row = Row::ZERO;
    each_lane!(lane => { row.0[lane] = (lane % RUN * step) as u32 });
    row
}

/// Where the two runs of an access start.
struct Runs<'a> {
    memory: Memory<'a>,
    host: *mut u8,
    starts: [u64; 2],
}

impl Runs<'_> {
    #[inline(always)]
    fn start(&self, run: usize) -> *mut u8 {
        self.host.wrapping_add(self.starts[run] as usize)
    }

    #[inline(always)]
    fn touch(&self, wave: &Wave, op: &Op, step: usize) -> Touch<'_> {
        Touch {
            memory: self.memory,
            lanes: wave.exec(op),
            bytes: op.access.bytes,
            offsets: Offsets::Runs {
                starts: self.starts,
                step: step as u8,
            },
        }
    }
}

/// Where each run starts, if the lanes' addresses are `steps` from there. All 16 elements of
/// `BYTES` are in bounds, whether their lanes are active or not.
#[inline(always)]
fn runs<'a, const LEVEL: u8, const BYTES: usize>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'a>,
    steps: &Row,
    write: bool,
) -> Option<Runs<'a>> {
    let row = &wave.rows[op.sources[0] as usize];
    let exec = wave.exec(op);
    let first = row.0[0];
    let second = row.0[RUN];
    if exec & 1 == 0 || simd::departures::<LEVEL>(row, [first, second], steps) & exec != 0 {
        return None;
    }
    let second = if exec >> RUN == 0 { first } else { second };
    let Window {
        host,
        size,
        offset,
        memory,
    } = Window::find::<LEVEL>(wave, op, group, 0, write)?;
    let span = steps.0[RUN - 1] as u64 + BYTES as u64;
    let other = offset
        .wrapping_add(second as u64)
        .wrapping_sub(first as u64);
    let wraps = (first as u64 + span | second as u64 + span) >> 32 != 0;
    if matches!(memory, Memory::Private)
        || wraps
        || size < span
        || offset > size - span
        || other > size - span
    {
        return None;
    }
    Some(Runs {
        memory,
        host,
        starts: [offset, other],
    })
}

/// `T` is an unsigned integer, and each lane loads `WORDS` of them.
#[inline(always)]
fn load<const LEVEL: u8, T: Copy + Into<u32>, const WORDS: usize, const BYTES: usize>(
    wave: &mut Wave,
    op: &Op,
    group: &mut Group<'_>,
) -> Option<Flow> {
    let row = &wave.rows[op.sources[0] as usize];
    let exec = wave.exec(op);
    let mut word = 0;
    let (found, step) = if exec & 2 == 0 || row.0[0] == row.0[1] {
        let found = runs::<LEVEL, BYTES>(wave, op, group, &Row::ZERO, false)?;
        // SAFETY: each run's element is in bounds.
        let (first, second) = unsafe {
            (
                racy::read::<LEVEL, [T; WORDS]>(found.start(0)),
                racy::read::<LEVEL, [T; WORDS]>(found.start(1)),
            )
        };
        while word < WORDS {
            let values = simd::halves(first[word].into(), second[word].into());
            wave.write::<LEVEL>(op.result as usize + word, exec, &values);
            word += 1;
        }
        (found, 0)
    } else {
        let found = runs::<LEVEL, BYTES>(wave, op, group, const { &steps(BYTES) }, false)?;
        // SAFETY: each run's elements are in bounds.
        let runs: [[[T; WORDS]; RUN]; 2] = unsafe {
            [
                racy::read::<LEVEL, _>(found.start(0)),
                racy::read::<LEVEL, _>(found.start(1)),
            ]
        };
        scattered::distribute::<LEVEL, T, WORDS>(wave, op, runs.as_flattened());
        (found, BYTES)
    };
    if group.is_observed() {
        return Some(group.loaded(wave, op, &found.touch(wave, op, step)));
    }
    Some(Flow::Next)
}

#[inline(always)]
fn store<const LEVEL: u8>(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Option<Flow> {
    if wave.exec(op) != u32::MAX {
        return None;
    }
    let found = runs::<LEVEL, 4>(wave, op, group, const { &steps(4) }, true)?;
    if group.is_observed() && group.storing(wave, op, &found.touch(wave, op, 4)) == Flow::Fault {
        return Some(Flow::Fault);
    }
    let values = wave.rows[op.sources[1] as usize]
        .0
        .as_ptr()
        .cast::<[u32; RUN]>();
    // SAFETY: each run's words are in bounds and writable, and a row holds two runs.
    unsafe {
        racy::write::<LEVEL, _>(found.start(0), *values);
        racy::write::<LEVEL, _>(found.start(1), *values.add(1));
    }
    group.stored();
    Some(Flow::Next)
}

/// A handler that tries the body, and leaves to the `general` one what that declines.
macro_rules! or_else {
    ($attempt:expr, $general:expr) => {
        versions!(|wave, op, group| match $attempt(wave, op, group) {
            Some(flow) => flow,
            // SAFETY: that handler is of the same level as this one.
            None => unsafe { std::hint::black_box($general[LEVEL as usize])(wave, op, group) },
        })
    };
}

/// The handlers that load this many bytes for each lane.
pub(crate) fn loader(bytes: u8) -> Versions {
    macro_rules! of {
        ($t:ty, $words:literal) => {{
            const GENERAL: Versions =
                versions!(|wave, op, group| scattered::load::<LEVEL, $t, $words>(wave, op, group));
            or_else!(
                load::<LEVEL, $t, $words, { $words * size_of::<$t>() }>,
                GENERAL
            )
        }};
    }
    match bytes {
        1 => of!(u8, 1),
        2 => of!(u16, 1),
        4 => of!(u32, 1),
        8 => of!(u32, 2),
        12 => of!(u32, 3),
        _ => of!(u32, 4),
    }
}

/// The handlers that store this many bytes for each lane.
pub(crate) fn storer(bytes: u8) -> Versions {
    if bytes == 4 {
        or_else!(store::<LEVEL>, scattered::STORE)
    } else {
        scattered::STORE
    }
}
