//! The files that go into a generic artifact, and the place of each.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

pub(super) struct Input {
    pub(super) path: PathBuf,
    /// Its path in the prefix.
    pub(super) place: PathBuf,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Named on the command line, so it must be a binary.
    Binary,
    File,
    Link,
    Folder,
}

/// A file goes to the top of the prefix, and so do the contents of a folder. Folders precede their contents.
pub(super) fn collect(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if fs::metadata(path)
            .with_context(|| path.display().to_string())?
            .is_dir()
        {
            walk(path, &mut inputs)?;
        } else {
            let place = path
                .file_name()
                .with_context(|| format!("{} has no name", path.display()))?
                .into();
            inputs.push(Input {
                path: path.clone(),
                place,
                kind: Kind::Binary,
            });
        }
    }
    // This also keeps one input from being written through another that is a link.
    let mut taken = HashMap::new();
    for input in &inputs {
        if let Some(other) = taken.insert(&input.place, input) {
            ensure!(
                input.kind == Kind::Folder && other.kind == Kind::Folder,
                "{} and {} would both be installed as {}: put them in folders, and split the folder above",
                other.path.display(),
                input.path.display(),
                input.place.display()
            );
        }
    }
    Ok(inputs)
}

fn walk(root: &Path, inputs: &mut Vec<Input>) -> Result<()> {
    for entry in WalkDir::new(root).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let kind = match entry.file_type() {
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_file() => Kind::File,
            kind if kind.is_symlink() => Kind::Link,
            _ => bail!(
                "{} is not a file, a folder or a link",
                entry.path().display()
            ),
        };
        inputs.push(Input {
            place: entry.path().strip_prefix(root)?.into(),
            path: entry.into_path(),
            kind,
        });
    }
    Ok(())
}
