//! What a build script and cargo tell each other.

use std::env;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};

/// The folders that cargo gives a build script.
pub(super) struct Cargo {
    pub(super) root: PathBuf,
    pub(super) out_dir: PathBuf,
}

impl Cargo {
    pub(super) fn from_env() -> Result<Self> {
        let folder = |name| match env::var_os(name) {
            Some(path) => Ok(PathBuf::from(path)),
            None => Err(Diagnostic::error(format!(
                "{name} is not set; `Build` belongs in a build script"
            ))),
        };
        Ok(Self {
            root: folder("CARGO_MANIFEST_DIR")?,
            out_dir: folder("OUT_DIR")?,
        })
    }

    /// Has the script run again when `path` changes.
    pub(super) fn watch(&self, path: &Path) -> Result<()> {
        // The script itself wrote this, so to cargo it would be changed after every run.
        if path.starts_with(&self.out_dir) {
            return Ok(());
        }
        match path.to_str() {
            Some(line) if !line.contains(['\n', '\r']) => {
                println!("cargo::rerun-if-changed={line}")
            }
            _ => {
                return Err(Diagnostic::error(format!(
                    "cargo cannot watch {path:?}; use a UTF-8 path with no line break"
                )));
            }
        }
        Ok(())
    }
}

pub(super) fn watch_variable(name: &str) {
    println!("cargo::rerun-if-env-changed={name}");
}

pub(super) fn warn(message: &str) {
    for line in message.split(['\n', '\r']) {
        println!("cargo::warning={line}");
    }
}
