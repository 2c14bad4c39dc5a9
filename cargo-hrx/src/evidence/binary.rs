//! What a build left.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::hashes;
use crate::device::expand::Limit;
use crate::device::inventory::{EmbeddedKernel, embedded_kernels};
use crate::device::sources::{self, SourceRecord};
use crate::host::Host;
use crate::mapped::Mapped;
use crate::program::is_executable;

/// An executable. Only ELF and PE/COFF files say which kernels they hold.
pub(crate) struct Binary {
    pub(crate) sha256: String,
    pub(crate) kernels: Vec<EmbeddedKernel>,
    pub(crate) sources: Vec<SourceRecord>,
}

impl Binary {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut binary = Self {
            sha256: hashes::of_file(path)?,
            kernels: Vec::new(),
            sources: Vec::new(),
        };
        ensure!(is_executable(path), "{} is not executable", path.display());
        let file = Mapped::open(path)?;
        if file.starts_with(b"\x7fELF") || file.starts_with(b"MZ") {
            binary.kernels = embedded_kernels(path, Limit::default())?;
        }
        if let Some(host) = Host::parse(&file)? {
            binary.sources = sources::read(&host)?;
        }
        Ok(binary)
    }
}

/// A file that cargo lists as an input of the executable at `path`, and that changed after it was made.
pub(crate) fn newer_input(path: &Path) -> Option<PathBuf> {
    let modified = |path: &Path| {
        fs::metadata(path)
            .and_then(|metadata| metadata.modified())
            .ok()
    };
    let built = modified(path)?;
    // A rule of make, in which a backslash protects a space within a name.
    let rule = fs::read_to_string(path.with_extension("d")).ok()?;
    let (_, inputs) = rule.lines().next()?.split_once(": ")?;
    inputs
        .replace("\\ ", "\0")
        .split(' ')
        .map(|name| PathBuf::from(name.replace('\0', " ")))
        .find(|input| input.is_file() && modified(input) > Some(built))
}
