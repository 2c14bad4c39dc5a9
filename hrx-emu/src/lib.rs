//! Runs gfx1151 code objects on the CPU, and finds their bugs.
//!
//! A [`Program`] lays an object out in an `image`. When a [`Kernel`] first runs, `code` follows its
//! branches, `isa` decodes each instruction by the one table that also prints it and says what it does, and
//! `lower` turns it into ops of the `machine`, each of which works on 32 lanes at once. `launch` gives the
//! regions of a [`Dispatch`] their addresses and spreads the workgroups over threads. Every access is
//! checked against its bounds and, on request, by `check` for races; `lines` names the source of a [`Fault`].
//! A [`ResidentKernel`] runs the same way, but another runtime has loaded it and prepared its arguments.

// The formulas of an instruction set are mostly shifts and masks, and read best as the manual writes them.
#![allow(clippy::precedence)]

mod check;
mod code;
mod descriptor;
mod device;
mod dispatch;
mod fault;
mod image;
mod isa;
mod launch;
mod lines;
mod lower;
mod machine;
mod program;
mod resident;

pub use device::{AddressMap, Mapping, Supervisor};
pub use dispatch::{Dispatch, Options, Region};
pub use fault::{Fault, FaultKind, LoadError};
pub use program::{Kernel, Program, disassemble};
pub use resident::{PacketDispatch, ResidentCode, ResidentKernel};

/// The flat address at which a kernel sees its workgroup's memory.
pub const SHARED_APERTURE: u64 = machine::memory::SHARED_BASE;
/// The flat address at which a lane sees its private memory.
pub const PRIVATE_APERTURE: u64 = machine::memory::PRIVATE_BASE;
