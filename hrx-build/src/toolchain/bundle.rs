//! A compiler's files, with a hash for each and one for the whole.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::{Diagnostic, Result};
use crate::storage::digest::sha256;

/// Which interface a compiler has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// clang and lld.
    Clang,
    /// libloomc.
    Loom,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Clang {
            "clang"
        } else {
            "loom"
        })
    }
}

/// One compiler.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// Its interface.
    pub kind: Kind,
    /// For people.
    pub name: String,
    /// The hosts that it runs on, such as `x86_64-linux`.
    pub host: String,
    /// The hash of `files`, written as `sha256sum` lists them. It does not depend on `root`.
    pub sha256: String,
    /// Each file's path from `root`, and its hash.
    pub files: BTreeMap<String, String>,
    /// Where the files are. Empty in a lock.
    pub root: PathBuf,
}

/// This machine, as bundles name it.
pub(super) fn host() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS)
}

/// The file whose name is `stem`, then only a version or an extension: not `clang-format` or `loomc.h`.
fn file_named<'a>(files: &'a BTreeMap<String, String>, stem: &str) -> Option<&'a str> {
    let is_suffix = |part: &str| {
        ["so", "dylib", "dll", "exe"].contains(&part) || part.bytes().all(|b| b.is_ascii_digit())
    };
    let is_named = |name: &str| {
        name.strip_prefix(stem)
            .is_some_and(|rest| rest.split(['.', '-']).all(is_suffix))
    };
    files
        .keys()
        .map(String::as_str)
        .find(|path| path.rsplit('/').next().is_some_and(is_named))
}

/// The key in `files` of libloomc, or else of the clang executable.
pub fn compiler_among(files: &BTreeMap<String, String>) -> Option<&str> {
    ["libloomc", "loomc", "zig", "clang"]
        .into_iter()
        .find_map(|stem| file_named(files, stem))
}

impl Bundle {
    pub(super) fn new(
        kind: Kind,
        name: &str,
        host: &str,
        files: BTreeMap<String, String>,
        root: PathBuf,
    ) -> Self {
        let listing: String = files
            .iter()
            .map(|(name, hash)| format!("{hash}  {name}\n"))
            .collect();
        Self {
            kind,
            name: name.into(),
            host: host.into(),
            sha256: sha256(listing.as_bytes()),
            files,
            root,
        }
    }

    /// Where libloomc or the clang executable is.
    pub(crate) fn compiler(&self) -> PathBuf {
        self.root
            .join(compiler_among(&self.files).unwrap_or_default())
    }

    /// A command that runs `clang` or `ld.lld`.
    pub(crate) fn command(&self, tool: &str) -> Command {
        let zig = file_named(&self.files, "zig");
        let mut command = Command::new(
            self.root
                .join(zig.or(file_named(&self.files, tool)).unwrap_or(tool)),
        );
        command.args(zig.map(|_| tool));
        command
    }

    /// Checks every file against the hash that `hash_of` gives for it.
    pub fn verify(&self, hash_of: impl Fn(&Path) -> Result<String>) -> Result<()> {
        for (name, expected) in &self.files {
            let path = self.root.join(name);
            let found = hash_of(&path).unwrap_or_else(|error| error.message);
            if found != *expected {
                return Err(Diagnostic::error(format!(
                    "{} of the compiler {} has the wrong SHA-256, and was not run\n  expected: {expected}\n  found:    {found}\n\
                     `cargo hrx toolchain install` installs the bundle afresh",
                    path.display(),
                    self.name
                )));
            }
        }
        Ok(())
    }
}

impl fmt::Display for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.sha256, self.name)
    }
}
