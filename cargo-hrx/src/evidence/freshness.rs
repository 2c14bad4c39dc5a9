//! Holds a binary's own record of its kernels' sources against the tree. Cargo goes by modification times, so
//! a build that succeeds can still leave an old binary.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hrx_build::__private::{checksum, is_packaged, read_text, sha256};

use super::hashes;
use super::tree::Tree;
use crate::device::sources::{Contents, SourceFile, SourceRecord};

#[derive(Default)]
pub(crate) struct Freshness {
    /// One line for each file that is not as the build read it.
    pub(crate) differences: BTreeSet<String>,
    /// The packages with kernels that are no part of the tree, and so were not checked.
    pub(crate) outside: BTreeSet<String>,
}

pub(crate) fn check(records: &[SourceRecord], tree: &Tree) -> Freshness {
    let packages = packages(tree);
    let mut freshness = Freshness::default();
    for record in records {
        let folders = packages.get(&record.package).into_iter().flatten();
        // A registry's copy of a package is not the one that is being written here.
        let folders = folders.filter(|folder| !record.packaged || is_packaged(folder));
        // Several packages may have one name. The nearest match is the block's own.
        let nearest = folders
            .map(|folder| differences(record, folder))
            .min_by_key(Vec::len);
        match nearest {
            Some(lines) => freshness.differences.extend(lines),
            None => _ = freshness.outside.insert(record.package.clone()),
        }
    }
    freshness
}

/// The folders of the tree's packages, by name.
fn packages(tree: &Tree) -> BTreeMap<String, Vec<PathBuf>> {
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for path in tree.files.keys().map(|name| tree.root.join(name)) {
        if path.ends_with("Cargo.toml")
            && let Some(name) = package_name(&path)
        {
            packages
                .entry(name)
                .or_default()
                .push(path.with_file_name(""));
        }
    }
    packages
}

fn package_name(manifest: &Path) -> Option<String> {
    let text = read_text(manifest).ok()?;
    let table = toml::de::DeTable::parse(&text).ok()?;
    let package = table.get_ref().get("package")?.get_ref();
    Some(package.get("name")?.get_ref().as_str()?.to_owned())
}

fn differences(record: &SourceRecord, folder: &Path) -> Vec<String> {
    let describe = |file: &SourceFile| {
        let change = change(file, folder)?;
        Some(format!(
            "{} of the package {} {change} since the binary was built",
            file.name, record.package
        ))
    };
    record.files.iter().filter_map(describe).collect()
}

fn change(file: &SourceFile, folder: &Path) -> Option<&'static str> {
    let path = folder.join(&file.name);
    let is_same = match &file.contents {
        Contents::Absent(()) => {
            return path
                .is_file()
                .then_some("has appeared, and hides another header,");
        }
        _ if !path.is_file() => return Some("has been removed"),
        Contents::Text(hash) => read_text(&path).is_ok_and(|text| sha256(text.as_bytes()) == *hash),
        Contents::Checksum(sum) => {
            read_text(&path).is_ok_and(|text| checksum(text.as_bytes()) == *sum)
        }
        Contents::Bytes(hash) => hashes::of_file(&path).is_ok_and(|found| found == *hash),
    };
    (!is_same).then_some("has changed")
}
