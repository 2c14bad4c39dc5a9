//! The source files of a git checkout: those that are tracked, and those that are not ignored.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use hrx_build::__private::sha256;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::hashes;
use crate::program::{ask, is_executable};

/// Fields are in the order of their names, as the tree's hash needs.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(untagged, deny_unknown_fields)]
pub(crate) enum Entry {
    File { executable: bool, sha256: String },
    Link { symlink: String },
    Deleted { deleted: bool },
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File {
                executable: true,
                sha256,
            } => write!(f, "{sha256} (executable)"),
            Self::File { sha256, .. } => f.write_str(sha256),
            Self::Link { symlink } => write!(f, "a link to {symlink}"),
            Self::Deleted { .. } => f.write_str("deleted"),
        }
    }
}

pub(crate) struct Tree {
    pub(crate) root: PathBuf,
    /// `None` before the first commit.
    pub(crate) revision: Option<String>,
    pub(crate) files: BTreeMap<String, Entry>,
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    ask(Command::new("git").current_dir(folder).args(arguments))
}

/// The names below `root`, with those of submodules and nested repositories in their place.
fn names(root: &Path) -> Result<Vec<String>> {
    let mut all = Vec::new();
    let listing = git(
        root,
        &[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ],
    )?;
    for name in listing.split_terminator('\0') {
        let name = name.trim_end_matches('/');
        let path = root.join(name);
        if !path.is_symlink() && path.join(".git").exists() {
            all.extend(names(&path)?.iter().map(|inner| format!("{name}/{inner}")));
        } else {
            all.push(name.into());
        }
    }
    Ok(all)
}

fn entry(path: &Path) -> Result<Entry> {
    let deleted = Entry::Deleted { deleted: true };
    Ok(match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            deleted
        }
        Ok(found) if found.is_dir() => deleted,
        Ok(found) if found.is_symlink() => {
            let target = fs::read_link(path)?.into_os_string().into_string().ok();
            let invalid = || format!("the link {} is not UTF-8; change it", path.display());
            Entry::Link {
                symlink: target.with_context(invalid)?,
            }
        }
        _ => Entry::File {
            executable: is_executable(path),
            sha256: hashes::of_file(path)?,
        },
    })
}

impl Tree {
    /// The checkout around the current folder.
    pub(crate) fn read() -> Result<Self> {
        let root = git(Path::new("."), &["rev-parse", "--show-toplevel"])
            .context("the source must be in a git checkout")?;
        let root = Path::new(&root).canonicalize()?;
        let files = names(&root)?
            .into_par_iter()
            .map(|name| Ok((name.clone(), entry(&root.join(name))?)));
        let files = files.collect::<Result<_>>()?;
        Ok(Self {
            revision: git(&root, &["rev-parse", "--verify", "HEAD"]).ok(),
            files,
            root,
        })
    }

    /// The hash of the files' map as Python writes it with sorted keys and no spaces: all ASCII.
    pub(crate) fn sha256(&self) -> Result<String> {
        let mut text = String::new();
        for unit in serde_json::to_string(&self.files)?.encode_utf16() {
            if unit < 0x7f {
                text.push(char::from(unit as u8))
            } else {
                write!(text, "\\u{unit:04x}")?
            }
        }
        Ok(sha256(text.as_bytes()))
    }

    pub(crate) fn differences(&self, found: &Self) -> Vec<String> {
        let mut lines = hashes::differences("source file", &self.files, &found.files);
        if self.revision != found.revision {
            let [old, new] = [self, found].map(|tree| tree.revision.as_deref().unwrap_or("none"));
            lines.insert(
                0,
                format!("source revision changed: recorded {old}, found {new}"),
            );
        }
        lines
    }
}
