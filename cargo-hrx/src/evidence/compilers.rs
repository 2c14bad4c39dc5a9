//! Finds the compilers that built a binary's kernels. The binary names each by the hash of its bundle.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use hrx_build::__private::{Bundle, FROZEN_FOLDER, Kind, Toolchains};

use super::binary::Binary;
use super::hashes::differences;
use super::native::Native;
use super::tree::{Entry, Tree};
use crate::workspace;

#[derive(Default)]
pub(crate) struct Compilers {
    /// The one for C++, or else any. `None` if all are absent.
    pub(crate) first: Option<Native>,
    /// A libloomc beside that.
    pub(crate) loom: Option<Native>,
    pub(crate) others: Vec<Native>,
    /// The bundles of frozen kernels that this machine lacks.
    pub(crate) absent: Vec<String>,
}

/// `also` are more choices of compiler to consider, and `outside` the packages that are not in `tree`.
pub(crate) fn find(
    binary: &Binary,
    also: &[String],
    tree: &Tree,
    outside: &BTreeSet<String>,
) -> Result<Compilers> {
    let toolchains = workspace::toolchains()?;
    let kernels = binary.kernels.iter();
    let mut used: BTreeSet<_> = kernels
        .filter_map(|kernel| kernel.bundle_sha256.as_ref())
        .collect();
    let mut compilers = Compilers::default();
    if used.is_empty() {
        let bundle = workspace::compiler(&toolchains)?;
        toolchains.provide(&bundle)?;
        compilers.first = Some(hashed(&bundle)?);
        return Ok(compilers);
    }
    for bundle in candidates(&toolchains, also)? {
        if !bundle.root.exists() || !used.remove(&bundle.sha256) {
            continue;
        }
        let native = hashed(&bundle)?;
        if compilers.first.is_none() {
            compilers.first = Some(native);
        } else if bundle.kind == Kind::Loom && compilers.loom.is_none() {
            compilers.loom = Some(native);
        } else {
            compilers.others.push(native);
        }
    }
    for bundle in used {
        ensure!(
            needs_no_compiler(bundle, binary, tree, outside),
            "the binary's kernels were built with the bundle {bundle}, which is no compiler that was found here; \
             name it with --also CHOICE, or its folder with --native"
        );
        compilers.absent.push(bundle.clone());
    }
    Ok(compilers)
}

/// Every compiler that a block here may have chosen, starting with the usual one.
fn candidates(toolchains: &Toolchains, also: &[String]) -> Result<Vec<Bundle>> {
    let mut project = workspace::project()?;
    let mut bundles = Vec::new();
    // A program whose kernels are all frozen builds even where the lock's compiler cannot be had.
    bundles.extend(workspace::compiler(toolchains).ok());
    bundles.extend(workspace::ir_compiler(toolchains));
    for choice in also {
        bundles.push(toolchains.named(choice, &mut project)?);
    }
    bundles.extend(toolchains.installed());
    for choice in ["clang", "local-clang", "loom"] {
        bundles.extend(toolchains.named(choice, &mut project).ok());
    }
    Ok(bundles)
}

fn hashed(bundle: &Bundle) -> Result<Native> {
    let native = Native::of_bundle(&bundle.root, bundle.files.keys(), bundle.sha256.clone())?;
    let changes = differences("compiler file", &bundle.files, &native.hashes);
    ensure!(
        changes.is_empty(),
        "the compiler {bundle} has changed\n  {}",
        changes.join("\n  ")
    );
    Ok(native)
}

/// Whether the kernels of `bundle` can have come frozen: from a dependency, or from the tree's own objects.
fn needs_no_compiler(
    bundle: &String,
    binary: &Binary,
    tree: &Tree,
    outside: &BTreeSet<String>,
) -> bool {
    let records: Vec<_> = binary
        .sources
        .iter()
        .filter(|record| record.compiler == *bundle)
        .collect();
    if !records.is_empty()
        && records
            .iter()
            .all(|record| outside.contains(&record.package))
    {
        return true;
    }
    let mut frozen = BTreeSet::new();
    for (name, entry) in &tree.files {
        if let Entry::File { sha256, .. } = entry
            && name.split('/').any(|part| part == FROZEN_FOLDER)
        {
            frozen.insert(sha256);
        }
    }
    let mut kernels = binary
        .kernels
        .iter()
        .filter(|kernel| kernel.bundle_sha256.as_ref() == Some(bundle));
    let has_dependency = records
        .iter()
        .any(|record| outside.contains(&record.package));
    // The binary does not say which kernels are the dependency's.
    if has_dependency {
        kernels.any(|kernel| frozen.contains(&kernel.sha256))
    } else {
        kernels.all(|kernel| frozen.contains(&kernel.sha256))
    }
}
