//! Branches, fences and the MODE register.

use std::sync::atomic::{Ordering, fence};

use super::M0;
use super::observer::Fence;
use super::scalar::Scalar;
use super::{Flow, Group, Handler, Op, Wave, slot};
use crate::fault::{FaultKind, Violation};

/// The bits of MODE that choose a rounding other than to nearest.
pub(crate) const ROUNDING: u32 = 0x0f;
/// The bits of MODE that keep `f32` denormals in sources and in results.
pub(crate) const SINGLE_DENORMALS: u32 = 0x30;

pub(crate) const BRANCH: Handler = |_, _, _| Flow::Branch;
pub(crate) const JUMP: Handler = |_, _, _| Flow::Jump;
pub(crate) const BARRIER: Handler = |_, _, _| Flow::Barrier;
pub(crate) const SLEEP: Handler = |_, _, _| Flow::Sleep;
pub(crate) const END: Handler = |_, _, _| Flow::End;
pub(crate) const REFUSE: Handler = |_, _, _| Flow::Refuse;

pub(crate) fn branch_if<T: Scalar, const ZERO: bool>(
    wave: &mut Wave,
    op: &Op,
    _: &mut Group<'_>,
) -> Flow {
    if (T::read(wave, op.sources[0]).to_bits() == 0) == ZERO {
        Flow::Branch
    } else {
        Flow::Next
    }
}

pub(crate) fn trap(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
    let exec = if op.constants[0] != 0 {
        wave.pair(op.exec)
    } else {
        wave.exec(op).into()
    };
    let violation =
        Violation::new("the kernel trapped, as a failed assertion or `__builtin_trap()` does")
            .of_kind(FaultKind::Trap);
    group.fail(violation.on_thread(wave.first_thread + exec.trailing_zeros() % 64))
}

/// Wakes the host, as a hostcall does. M0 holds the event to set.
pub(crate) fn interrupt(wave: &mut Wave, _: &Op, group: &mut Group<'_>) -> Flow {
    if let Some(supervisor) = group.supervisor {
        supervisor.interrupt(wave.scalars[usize::from(M0)]);
    }
    Flow::Next
}

pub(crate) fn fence_handler(kind: Fence) -> Handler {
    fn run(wave: &Wave, group: &mut Group<'_>, kind: Fence, ordering: Ordering) -> Flow {
        fence(ordering);
        for observer in &mut group.observers {
            observer.fence(wave, kind);
        }
        Flow::Next
    }
    match kind {
        Fence::Release => |wave, _, group| run(wave, group, Fence::Release, Ordering::Release),
        Fence::AcquireWorkgroup => {
            |wave, _, group| run(wave, group, Fence::AcquireWorkgroup, Ordering::Acquire)
        }
        Fence::AcquireDevice => |wave, _, group| {
            wave.polls = wave.polls.wrapping_add(1);
            run(wave, group, Fence::AcquireDevice, Ordering::SeqCst)
        },
    }
}

/// Reads the field of MODE whose mask is the second constant.
pub(crate) fn get_mode(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let field = op.constants[1] as u32;
    ((wave.scalars[usize::from(slot::MODE)] & field) >> field.trailing_zeros())
        .write(wave, op.result);
    Flow::Next
}

/// Sets the field of MODE whose mask is the second constant. The third has the bits that must stay set.
pub(crate) fn set_mode(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let field = op.constants[1] as u32;
    let required = op.constants[2] as u32;
    let value = wave.scalar_source(op, 0) << field.trailing_zeros();
    let mode = &mut wave.scalars[usize::from(slot::MODE)];
    *mode = *mode & !field | value & field;
    if *mode & ROUNDING != 0 || *mode & required != required {
        Flow::Refuse
    } else {
        Flow::Next
    }
}

/// Reads a counter that only grows.
pub(crate) fn clock(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    // The hardware's real-time counter runs at 100 MHz.
    let ticks = (START.elapsed().as_nanos() / 10) as u64 & op.constants[0];
    if op.constants[0] == u64::MAX {
        ticks.write(wave, op.result)
    } else {
        (ticks as u32).write(wave, op.result)
    }
    Flow::Next
}
