//! Reads and writes AMD GPU code objects, offload bundles and kpack archives.
//!
//! A compiler makes a [`CodeObject`] for one [`Target`]: an [`elf`] file with a note that describes its
//! kernels. A program carries the objects for all of its targets in a [`bundle`]. Splitting the program
//! moves them into one [`kpack`] archive for each target.
//!
//! Every reader takes untrusted bytes. It checks each size before use, allocates nothing by a size that
//! the input merely claims, and answers bad input with an [`Error`].
//!
//! With default features the crate has no dependencies. The feature `zstd` adds compression.

// One test calls the C library, as its judge.
#![cfg_attr(not(test), forbid(unsafe_code))]

pub mod bundle;
mod bytes;
mod code_object;
pub mod elf;
mod error;
pub mod kpack;
mod metadata;
mod msgpack;
pub mod printf;
mod processor;
mod target;
mod zstd;

pub use code_object::CodeObject;
pub use error::Error;
pub use metadata::{Argument, ArgumentKind, KernelMetadata};
pub use target::Target;
