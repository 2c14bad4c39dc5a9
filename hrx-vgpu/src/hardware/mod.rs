//! The state of the GPU that the driver manages and the queues use.

mod code;
mod events;
mod memory;

use std::io;
use std::sync::OnceLock;

use hrx_emu::Options;

pub(crate) use code::{CodeCache, Origin};
pub(crate) use events::{Events, Outcome, Waited};
pub(crate) use memory::{Memory, Span};

use crate::report::say;

/// The GPU's clock ticks at 100 MHz.
const NANOSECONDS_PER_TICK: u64 = 10;

pub(crate) struct Hardware {
    pub(crate) memory: Memory,
    pub(crate) events: Events,
    pub(crate) code: CodeCache,
    pub(crate) options: Options,
}

impl Hardware {
    /// The process's one GPU. `None` if it cannot be made, which has been reported.
    pub(crate) fn get() -> Option<&'static Self> {
        static GPU: OnceLock<Option<Hardware>> = OnceLock::new();
        let report = |error: &io::Error| say(format_args!("cannot start the virtual GPU: {error}"));
        GPU.get_or_init(|| Self::new().inspect_err(report).ok())
            .as_ref()
    }

    fn new() -> io::Result<Self> {
        Ok(Self {
            memory: Memory::new()?,
            events: Events::default(),
            code: CodeCache::default(),
            options: Options::from_env().map_err(io::Error::other)?,
        })
    }
}

/// The time since boot, which is what the real driver gives as the system's clock.
pub(crate) fn system_nanoseconds() -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a local.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub(crate) fn gpu_ticks() -> u64 {
    system_nanoseconds() / NANOSECONDS_PER_TICK
}
