//! What a front door asks for: a source, its `options`, and the `project` around it.

pub(crate) mod builds;
pub(crate) mod flag;
pub(crate) mod manifest;
pub(crate) mod name;
pub(crate) mod number;
pub(crate) mod options;
pub(crate) mod packaging;
pub(crate) mod project;
pub(crate) mod spelling;
pub(crate) mod table;
pub(crate) mod target;
pub(crate) mod values;
pub(crate) mod variant;
mod workspace;

use std::path::{Path, PathBuf};

use self::options::Options;

/// Where the C++ or the IR is.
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

pub(crate) fn is_ir_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("loom"))
}

impl Source {
    /// Whether it is Loom's IR: a `.loom` file, or a text that starts with a name such as `kernel.def`.
    pub(crate) fn is_ir(&self) -> bool {
        match self {
            Self::File { path, .. } => is_ir_file(path),
            Self::Inline(text) => {
                let mut lines = text.lines().map(str::trim_start);
                let first = lines.find(|line| !line.is_empty() && !line.starts_with("//"));
                let word = first.and_then(|line| line.split([' ', '\t', '<']).next());
                word.and_then(|word| word.split_once('.'))
                    .is_some_and(|(dialect, _)| name::is_identifier(dialect))
            }
        }
    }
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
    /// The kernels.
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
