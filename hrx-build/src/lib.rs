//! Compiles GPU kernels and generates their Rust bindings. A build script uses [`Build`]:
//!
//! ```no_run
//! hrx_build::Build::new().file("kernels/blur.cpp").include("kernels").define("TILE", "16").compile("filters");
//! ```
//!
//! [`Build`] and the macros share one `pipeline`, which takes a source one way through these stages. A
//! module imports only from those before it.
//!
//! | module | gives |
//! |---|---|
//! | `request` | the source, its options, and the project's settings |
//! | `toolchain` | the compiler to use |
//! | `frontend` | an `interface`: each kernel's signature and contract, and questions for the compiler |
//! | `compiler` | a code object, and the answers |
//! | `object` | where each argument lies, and the bundle to embed |
//! | `frozen` | all of that from a record in the package, in place of the three before |
//! | `bindings` | the Rust |

extern crate proc_macro;

mod bindings;
mod compiler;
mod diagnostic;
mod dialect;
mod frontend;
mod frozen;
mod interface;
mod object;
mod pipeline;
mod request;
mod script;
mod source;
mod storage;
mod toolchain;

pub use diagnostic::{Diagnostic, Error, Location, Severity};
pub use request::number::Number;
pub use request::options::{Math, Spills};
pub use script::builder::Build;

/// What `hrx-macros` and `cargo-hrx` call. Not part of the API.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private {
    pub use hrx_contract::json::string as quoted;

    pub use crate::bindings::assembly::InlineOrigin;
    pub use crate::bindings::model::{Bindings, Definition};
    pub use crate::bindings::sources::SourceRecord;
    pub use crate::bindings::tokens::{allow_lints, parse};
    pub use crate::diagnostic::{Diagnostic, Location, Severity, with_notes};
    pub use crate::dialect::{CPP_OPERAND, RUST_CONDITION, RUST_EXPRESSION};
    pub use crate::frozen::collecting_folder;
    pub use crate::object::bundle::Embedding;
    pub use crate::pipeline::jit::{Specialized, specialize};
    pub use crate::pipeline::output::Output;
    pub use crate::pipeline::{run, run_with};
    pub use crate::request::builds::{Builds, Contest, Winner};
    pub use crate::request::manifest::crate_path;
    pub use crate::request::number::{cpp_integer, integer_number};
    pub use crate::request::options::Options;
    pub use crate::request::packaging::{FROZEN_FOLDER, is_packaged};
    pub use crate::request::project::Project;
    pub use crate::request::target::Target;
    pub use crate::request::values::Declared;
    pub use crate::request::variant::Variant;
    pub use crate::request::{Item, Request, Source};
    pub use crate::storage::cache::Cache;
    pub use crate::storage::digest::{checksum, sha256, sha256_of_file};
    pub use crate::storage::files::{Scratch, read_text, write_atomically};
    pub use crate::toolchain::{
        Bundle, Kind, Lock, Rocm, Toolchains, compiler_among, is_standard_header,
    };
}
