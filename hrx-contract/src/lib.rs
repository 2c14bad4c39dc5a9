//! The one model of a kernel's interface, shared by the build, the runtime and the command line.
//! It knows no compiler and no device. Programs use it through `hrx`.
//!
//! A front end reads a length or a condition with the [`expression`] grammar, and gives it the types
//! of its language in [`arithmetic`]. That yields an exact expression, whose text a [`Contract`]
//! holds beside each [`Parameter`]. The build writes the contract as Rust and as [`json`]. The runtime
//! parses the text again, and evaluates it at each launch.

pub mod arithmetic;
mod contract;
pub mod element;
pub mod expression;
mod integer;
pub mod json;
pub mod parameter;
#[doc(hidden)]
pub mod pod;

pub use contract::Contract;
pub use integer::IntegerType;
pub use parameter::{Access, BufferContract, Field, Layout, Parameter};

/// The most parameters that a kernel takes.
pub const MAX_PARAMETERS: usize = 256;

/// The most bytes of arguments, which is what both vendors' drivers take.
pub const MAX_ARGUMENT_BYTES: usize = 4096;
