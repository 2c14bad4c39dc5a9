//! The files that a build script names, directly or by their folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::cargo::Cargo;
use crate::diagnostic::{Diagnostic, Result};

const EXTENSIONS: [&str; 7] = ["cpp", "cc", "cxx", "hip", "cu", "c++", "loom"];
const MAX_DEPTH: usize = 32;

/// Each file once, in the order of `inputs`, and within a folder by name.
pub(super) fn files(inputs: &[PathBuf], cargo: &Cargo) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        let path = cargo.root.join(input);
        if path.is_dir() {
            cargo.watch(&path)?;
            collect(&path, 0, &mut files)?;
        } else {
            files.push(path);
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.clone()));
    if files.is_empty() {
        return Err(Diagnostic::error(
            "there is no file to compile; add one with `file` or `folder`",
        ));
    }
    Ok(files)
}

fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    if depth > MAX_DEPTH {
        let folder = folder.display();
        return Err(Diagnostic::error(format!(
            "{folder} is over {MAX_DEPTH} folders deep; is a link going in a circle?"
        )));
    }
    let failed = |error| Diagnostic::io("list", folder, &error);
    let mut paths = BTreeSet::new();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.insert(entry.path());
        }
    }
    for path in paths {
        if path.is_dir() {
            collect(&path, depth + 1, files)?;
        } else if path
            .extension()
            .is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known))
        {
            files.push(path);
        }
    }
    Ok(())
}
