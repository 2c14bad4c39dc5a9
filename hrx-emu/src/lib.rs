//! Runs gfx1151 code objects on the CPU, and finds their bugs.
//!
//! A [`Program`] lays an object out in an `image`. When a [`Kernel`] first runs, `code` follows its
//! branches, `isa` decodes each instruction by the one table that also prints it and says what it does, and
//! `lower` turns it into ops of the `machine`, each of which works on 32 lanes at once. `launch` gives the
//! regions of a [`Dispatch`] their addresses and spreads the workgroups over threads. Every access is
//! checked against its bounds and, on request, by `check` for races; `lines` names the source of a [`Fault`].

// The formulas of an instruction set are mostly shifts and masks, and read best as the manual writes them.
#![allow(clippy::precedence)]

mod check;
mod code;
mod descriptor;
mod dispatch;
mod fault;
mod image;
mod isa;
mod launch;
mod lines;
mod lower;
mod machine;
mod printf;
mod program;

pub use dispatch::{Dispatch, Options, Region};
pub use fault::{Fault, LoadError};
pub use program::{Kernel, Program, disassemble};
