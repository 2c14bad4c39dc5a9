//! `cargo hrx attest`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::{say, verdict};
use crate::device::inventory::EmbeddedKernel;
use crate::evidence::native::Native;
use crate::evidence::tree::Tree;
use crate::evidence::{Record, binary, differences};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A record that `cargo hrx capture` wrote
    record: PathBuf,
    /// Check this executable [default: the one at the recorded path]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Check this compiler folder [default: the recorded one, or else that bundle in this machine's cache]
    #[arg(long, value_name = "DIR")]
    native: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let path = &arguments.record;
    let record =
        Record::read(path).with_context(|| format!("cannot read the record {}", path.display()))?;
    let mut found = source(arguments, &record)?;
    for check in [compiler, ir_compiler, executable] {
        found.extend(check(arguments, &record).unwrap_or_else(|error| vec![format!("{error:#}")]));
    }
    found.iter().try_for_each(say)?;
    match found.len() {
        0 => say("the source, the compiler and the binary match the record")?,
        1 => say("1 difference")?,
        count => say(format_args!("{count} differences"))?,
    }
    Ok(verdict(found.is_empty()))
}

fn source(arguments: &Arguments, record: &Record) -> Result<Vec<String>> {
    let (mut tree, own) = (Tree::read()?, arguments.record.canonicalize()?);
    // The record came into being after the files that it lists.
    let root = tree.root.clone();
    tree.files
        .retain(|name, _| record.source_files.contains_key(name) || root.join(name) != own);
    let recorded = Tree {
        root,
        revision: record.source_revision.clone(),
        files: record.source_files.clone(),
    };
    let mut found = recorded.differences(&tree);
    if recorded.sha256()? != record.source_tree_sha256 {
        found.push("the record's source_tree_sha256 is not the hash of its source_files".into());
    }
    Ok(found)
}

/// The files of a recorded compiler as they are now: in `chosen`, or else where they were, or else in the cache.
fn as_now(recorded: &Native, chosen: Option<&PathBuf>) -> Result<Native> {
    let mut folder = chosen.unwrap_or(&recorded.folder).clone();
    if chosen.is_none() && !folder.exists() {
        let mut installed = workspace::toolchains()?.installed().into_iter();
        let same = installed.find(|bundle| Some(&bundle.sha256) == recorded.bundle.as_ref());
        folder = same.map_or(folder, |bundle| bundle.root);
    }
    match &recorded.bundle {
        Some(hash) => Native::of_bundle(&folder, recorded.hashes.keys(), hash.clone()),
        None => Native::of_folder(&folder),
    }
}

fn ir_compiler(_: &Arguments, record: &Record) -> Result<Vec<String>> {
    let Some(recorded) = &record.ir_compiler else {
        return Ok(Vec::new());
    };
    Ok(differences(
        "compiler file",
        &recorded.hashes,
        &as_now(recorded, None)?.hashes,
    ))
}

fn compiler(arguments: &Arguments, record: &Record) -> Result<Vec<String>> {
    let recorded = Native {
        folder: record.native_directory.clone(),
        hashes: record.native_hashes.clone(),
        bundle: record.bundle_sha256.clone(),
    };
    let native = as_now(&recorded, arguments.native.as_ref())?;
    let mut found = differences("compiler file", &record.native_hashes, &native.hashes);
    if found.is_empty() && native.compiler()? != record.compiler_sha256 {
        found.push(format!(
            "compiler_sha256 is {}, but the record has {}",
            native.compiler()?,
            record.compiler_sha256
        ));
    }
    Ok(found)
}

fn executable(arguments: &Arguments, record: &Record) -> Result<Vec<String>> {
    let path = arguments.binary.as_ref().unwrap_or(&record.binary);
    let (hash, kernels) = binary::read(path).context("binary")?;
    let by_name = |kernels: &[EmbeddedKernel]| {
        // Two blocks may each have a kernel of one name.
        let mut hashes = BTreeMap::<String, String>::new();
        for EmbeddedKernel {
            name,
            target,
            sha256,
            ..
        } in kernels
        {
            let all = hashes.entry(format!("{name} for {target}")).or_default();
            *all = format!("{all} {sha256}").trim().into();
        }
        hashes
    };
    let mut found = differences("kernel", &by_name(&record.kernels), &by_name(&kernels));
    if hash != record.binary_sha256 {
        found.insert(
            0,
            format!(
                "binary {} changed: recorded {}, found {hash}",
                path.display(),
                record.binary_sha256
            ),
        );
    }
    Ok(found)
}
