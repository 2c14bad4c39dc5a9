//! A compiler's files, with a hash for each and one for the whole.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::{Diagnostic, Result};
use crate::digest::sha256;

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
        f.write_str(if *self == Self::Clang { "clang" } else { "loom" })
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

impl Bundle {
    pub(super) fn new(
        kind: Kind,
        name: &str,
        host: &str,
        files: BTreeMap<String, String>,
        root: PathBuf,
    ) -> Self {
        let listing = String::from_iter(files.iter().map(|(name, hash)| format!("{hash}  {name}\n")));
        Self { kind, name: name.into(), host: host.into(), sha256: sha256(listing.as_bytes()), files, root }
    }

    /// The first file whose name starts with one of `prefixes`.
    fn file(&self, prefixes: &[&str]) -> Option<&str> {
        let matches = |path: &&String| {
            prefixes.iter().any(|prefix| path.rsplit('/').next().is_some_and(|name| name.starts_with(prefix)))
        };
        self.files.keys().find(matches).map(String::as_str)
    }

    /// The key in `files` of libloomc or of the clang executable.
    pub fn compiler_file(&self) -> &str {
        self.file(if self.kind == Kind::Loom { &["libloomc", "loomc"] } else { &["zig", "clang"] })
            .unwrap_or_default()
    }

    /// A command that runs `clang` or `ld.lld`.
    pub(crate) fn command(&self, tool: &str) -> Command {
        let mut command = Command::new(self.root.join(self.file(&["zig", tool]).unwrap_or(tool)));
        command.args(self.file(&["zig"]).map(|_| tool));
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
