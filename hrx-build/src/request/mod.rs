//! What a front door asks for: a source, its `options`, and the `project` around it.

pub(crate) mod manifest;
pub(crate) mod number;
pub(crate) mod options;
pub(crate) mod project;
pub(crate) mod target;

use std::path::PathBuf;

use self::options::Options;

/// Where the C++ is.
#[derive(Clone, Debug)]
pub enum Source {
    /// In a Rust file.
    Inline(String),
    /// In a file of its own.
    File {
        /// From the package root.
        path: PathBuf,
        /// A C++ declaration. Only that kernel is built, and it must match.
        declaration: Option<String>,
    },
}

/// What `#[hrx::kernel]` carries over to the struct, as Rust source.
#[derive(Clone, Debug)]
pub struct Item {
    /// `pub`, or the like.
    pub visibility: String,
    /// Doc comments and other attributes.
    pub attributes: String,
}

/// One block of kernels.
#[derive(Clone, Debug)]
pub struct Request {
    /// The C++.
    pub source: Source,
    /// The options written with it.
    pub options: Options,
    /// What the struct takes from a Rust function.
    pub item: Option<Item>,
    /// The path to the `hrx` library.
    pub hrx: String,
    /// Makes the bindings alone, with no compiler, as an editor wants.
    pub bindings_only: bool,
}
