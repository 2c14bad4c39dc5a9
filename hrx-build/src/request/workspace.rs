//! Finds the files that a package may share with its workspace.

use std::path::{Path, PathBuf};

/// The nearest `name` from `root` up to its workspace.
pub(super) fn find(root: &Path, name: &str) -> Option<PathBuf> {
    let last = root
        .ancestors()
        .position(|folder| folder.join("Cargo.lock").exists())
        .unwrap_or(0);
    root.ancestors()
        .take(last + 1)
        .map(|folder| folder.join(name))
        .find(|path| path.exists())
}
