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
mod compiler;
mod diagnostic;
mod dialect;
mod frontend;
mod interface;
mod object;
mod pipeline;
mod request;
mod source;
mod storage;
mod toolchain;

pub use builder::Build;
pub use diagnostic::Error;
pub use request::options::Math;

/// What `hrx-macros` and `cargo-hrx` call. Not part of the API.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private {
    pub use crate::bindings::json::string as quoted;
    pub use crate::diagnostic::{Diagnostic, Location, Severity};
    pub use crate::pipeline::output::{Embedding, Output};
    pub use crate::pipeline::run;
    pub use crate::request::manifest::crate_path;
    pub use crate::request::options::{Item, Options, Variant};
    pub use crate::request::project::Project;
    pub use crate::request::target::Target;
    pub use crate::request::{Request, Source};
    pub use crate::storage::cache::Cache;
    pub use crate::storage::digest::{sha256, sha256_of_file};
    pub use crate::storage::files::{Scratch, read_text, write_atomically};
    pub use crate::toolchain::{Bundle, Kind, Lock, Toolchains, compiler_among};
}
