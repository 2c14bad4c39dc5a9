//! Compiles Loom C++ kernels and generates their Rust bindings. A build script uses [`Build`]:
//!
//! ```no_run
//! hrx_build::Build::new().file("kernels/blur.cpp").include("kernels").define("TILE", "16").compile("filters");
//! ```
//!
//! The macros and [`Build`] share one `pipeline`. `project` adds `hrx.toml` to the `options`, and
//! `toolchain` picks a compiler. `cpp` reads the `source` into each kernel's `signature`. `compiler` makes a
//! code object, and confirms the signatures. `bindings` writes the Rust. `cache` keeps both results.

mod bindings;
mod builder;
mod cache;
mod compiler;
mod cpp;
mod diagnostic;
mod digest;
mod files;
mod manifest;
mod notice;
mod options;
mod output;
mod parallel;
mod pipeline;
mod project;
mod signature;
mod source;
mod target;
mod toolchain;

pub use builder::Build;
pub use diagnostic::Error;
pub use options::Math;

/// What `hrx-macros` and `cargo-hrx` call. Not part of the API.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private {
    pub use crate::bindings::json::string as quoted;
    pub use crate::cache::Cache;
    pub use crate::diagnostic::{Diagnostic, Location, Severity};
    pub use crate::digest::{sha256, sha256_of_file};
    pub use crate::files::{Scratch, read_text, write_atomically};
    pub use crate::manifest::crate_path;
    pub use crate::options::{Item, Options, Variant};
    pub use crate::output::{Embedding, Output};
    pub use crate::pipeline::{Request, Source, run};
    pub use crate::project::Project;
    pub use crate::target::Target;
    pub use crate::toolchain::{Bundle, Kind, Lock, Toolchains, compiler_among};
}
