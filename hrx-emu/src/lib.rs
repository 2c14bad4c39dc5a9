//! Runs gfx1151 code objects on the CPU, and finds their bugs.
//!
//! A [`Program`] lays an object out in an `image`. When a [`Kernel`] first runs, `code` follows its
//! branches, `isa` decodes each instruction by the one table that also prints it and says what it does, and
//! `lower` turns it into ops of the `machine`, each of which works on 32 lanes at once. `launch` gives the
//! regions of a [`Dispatch`] their addresses and spreads the workgroups over threads. The machine checks
//! every access against its bounds, and tells its observers of each event. They are `profile`, and `check`, which
//! asks `analysis` what the code means. `debug` names the source of a [`Fault`].
//! A [`ResidentKernel`] runs the same way, but another runtime has loaded it and prepared its arguments.

// The formulas of an instruction set are mostly shifts and masks, and read best as the manual writes them.
#![allow(clippy::precedence)]

mod analysis;
mod check;
mod code;
mod debug;
mod descriptor;
mod dispatch;
mod environment;
mod fault;
mod image;
mod isa;
mod launch;
mod listing;
mod lower;
mod machine;
mod profile;
mod program;
mod resident;

pub use dispatch::{Dispatch, Options, Promise, Region};
pub use fault::{Fault, FaultKind, LoadError};
pub use listing::{disassemble, disassemble_with_lines};
pub use machine::device::{AddressMap, Mapping, Supervisor};
pub use profile::{
    Counts, Footprint, KernelProfile, LineProfile, Occupancy, OccupancyLimit, Profiler,
};
pub use program::{Kernel, Program, can_run};
pub use resident::{PacketDispatch, ResidentCode, ResidentKernel};

/// The flat address at which a kernel sees its workgroup's memory.
pub const SHARED_APERTURE: u64 = machine::memory::SHARED_BASE;
/// The flat address at which a lane sees its private memory.
pub const PRIVATE_APERTURE: u64 = machine::memory::PRIVATE_BASE;

/// Locks a mutex whose data is sound even after a panic.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
