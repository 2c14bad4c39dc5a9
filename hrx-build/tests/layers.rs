//! The pipeline runs one way.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A module may name only those before it.
const ORDER: [&str; 14] = [
    "diagnostic",
    "source",
    "storage",
    "dialect",
    "request",
    "toolchain",
    "interface",
    "frontend",
    "compiler",
    "object",
    "frozen",
    "bindings",
    "pipeline",
    "script",
];

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries
            .flat_map(|entry| files(entry.unwrap().path()))
            .collect(),
        Err(_) if path.exists() => vec![path],
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_imports_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let listed: BTreeSet<PathBuf> = ORDER
        .iter()
        .flat_map(|name| files(root.join(name)))
        .collect();
    assert_eq!(
        listed.len() + 1,
        files(root.clone()).len(),
        "ORDER lacks a module"
    );
    for (index, name) in ORDER.into_iter().enumerate() {
        for file in files(root.join(name)) {
            let text = fs::read_to_string(&file).unwrap();
            assert!(!text.contains("use crate::{"), "{file:?} hides its imports");
            for later in &ORDER[index + 1..] {
                let import = format!("crate::{later}");
                assert!(!text.contains(&import), "{file:?} names {import}");
            }
        }
    }
}
