//! A block's objects, kept in its package, so that a build with the same inputs needs no compiler.
//!
//! A `record` holds the block's `inputs`, and for each build its `kernels`, their `types` and the hashes of its objects.
//! It holds no Rust, so later releases of hrx write their own bindings from it.

pub(crate) mod inputs;
pub(crate) mod kernels;
pub(crate) mod record;
mod types;

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::request::project::Project;
use crate::storage::digest::sha256;

/// What the variable `HRX_FROZEN` asks for.
#[derive(Clone, PartialEq)]
pub(crate) enum Mode {
    /// A block that is frozen as it stands is not compiled.
    Prefer,
    Never,
    Only,
    /// `cargo hrx freeze` wants the records in this folder.
    Write {
        folder: PathBuf,
        uses_cache: bool,
    },
}

/// The name of the folder in which `cargo hrx freeze` collects the records of the package at `root`.
pub fn collecting_folder(root: &Path) -> String {
    let root: PathBuf = root.components().collect();
    sha256(root.as_os_str().as_encoded_bytes())[..16].into()
}

impl Mode {
    pub(crate) fn folder(&self) -> Option<&Path> {
        match self {
            Self::Write { folder, .. } => Some(folder),
            _ => None,
        }
    }

    pub(crate) fn of(project: &mut Project) -> Result<Self> {
        let value = project.variable("HRX_FROZEN").unwrap_or_default();
        match value.split_once('=').unwrap_or((&value, "")) {
            ("", _) => Ok(Self::Prefer),
            ("never", "") => Ok(Self::Never),
            ("only", "") => Ok(Self::Only),
            (verb @ ("write" | "check"), parent) => {
                let folder = PathBuf::from(parent).join(collecting_folder(&project.root));
                // A dependency of the package that is being frozen has no folder.
                Ok(if folder.is_dir() {
                    Self::Write {
                        folder,
                        uses_cache: verb == "write",
                    }
                } else {
                    Self::Prefer
                })
            }
            _ => Err(Diagnostic::error(format!(
                "HRX_FROZEN is `{value}`; it takes `never` or `only`"
            ))),
        }
    }
}
