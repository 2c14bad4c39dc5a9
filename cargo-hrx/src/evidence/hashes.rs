//! Hashing files, and comparing lists of hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hrx_build::__private::sha256_of_file;

pub(super) fn of_file(path: &Path) -> Result<String> {
    // Opening a pipe would wait for ever.
    ensure!(path.is_file(), "{} is not a file", path.display());
    sha256_of_file(path).with_context(|| format!("cannot read {}", path.display()))
}

/// One line for each name whose value is not the same in both maps.
pub(crate) fn differences<T: PartialEq + Display>(
    what: &str,
    recorded: &BTreeMap<String, T>,
    found: &BTreeMap<String, T>,
) -> Vec<String> {
    let names: BTreeSet<_> = recorded.keys().chain(found.keys()).collect();
    let mut lines = Vec::new();
    for name in names {
        match (recorded.get(name), found.get(name)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) => lines.push(format!(
                "{what} {name} changed: recorded {old}, found {new}"
            )),
            (Some(_), None) => lines.push(format!("{what} {name} is missing")),
            (None, _) => lines.push(format!("{what} {name} is new")),
        }
    }
    lines
}
