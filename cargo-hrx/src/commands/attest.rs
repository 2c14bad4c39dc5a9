//! `cargo hrx attest`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::{say, verdict};
use crate::device::inventory::EmbeddedKernel;
use crate::evidence::binary::Binary;
use crate::evidence::freshness;
use crate::evidence::hashes::differences;
use crate::evidence::native::Native;
use crate::evidence::record::Record;
use crate::evidence::tree::Tree;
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
    let mut tree = Tree::read()?;
    // The record came into being after the files that it lists.
    let own = path.canonicalize()?;
    tree.files
        .retain(|name, _| record.source_files.contains_key(name) || tree.root.join(name) != own);

    let mut outcomes = vec![
        Ok(source(&record, &tree)?),
        first_compiler(arguments, &record),
    ];
    for recorded in record.ir_compiler.iter().chain(&record.other_compilers) {
        outcomes.push(further_compiler(recorded));
    }
    outcomes.push(executable(arguments, &record, &tree));
    let mut found = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(lines) => found.extend(lines),
            Err(error) => found.push(format!("{error:#}")),
        }
    }
    for bundle in &record.absent_compilers {
        eprintln!(
            "note: the record has only the hash of the compiler {bundle}, so its files are not checked"
        );
    }
    found.iter().try_for_each(say)?;
    match found.len() {
        0 => say("the source, the compiler and the binary match the record")?,
        1 => say("1 difference")?,
        count => say(format_args!("{count} differences"))?,
    }
    Ok(verdict(found.is_empty()))
}

fn source(record: &Record, tree: &Tree) -> Result<Vec<String>> {
    let recorded = Tree {
        root: tree.root.clone(),
        revision: record.source_revision.clone(),
        files: record.source_files.clone(),
    };
    let mut found = recorded.differences(tree);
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

fn further_compiler(recorded: &Native) -> Result<Vec<String>> {
    let native = as_now(recorded, None)?;
    Ok(differences(
        "compiler file",
        &recorded.hashes,
        &native.hashes,
    ))
}

fn first_compiler(arguments: &Arguments, record: &Record) -> Result<Vec<String>> {
    let Some(recorded) = record.first_compiler() else {
        return Ok(Vec::new());
    };
    let native = as_now(&recorded, arguments.native.as_ref())?;
    let mut found = differences("compiler file", &recorded.hashes, &native.hashes);
    if found.is_empty() {
        let actual = native.compiler()?;
        let stated = record.compiler_sha256.as_deref().unwrap_or("none");
        if actual != stated {
            found.push(format!(
                "compiler_sha256 is {actual}, but the record has {stated}"
            ));
        }
    }
    Ok(found)
}

fn executable(arguments: &Arguments, record: &Record, tree: &Tree) -> Result<Vec<String>> {
    let path = arguments.binary.as_ref().unwrap_or(&record.binary);
    let binary = Binary::read(path).context("binary")?;
    let mut found = Vec::new();
    if binary.sha256 != record.binary_sha256 {
        found.push(format!(
            "binary {} changed: recorded {}, found {}",
            path.display(),
            record.binary_sha256,
            binary.sha256
        ));
    }
    found.extend(differences(
        "kernel",
        &hashes_by_name(&record.kernels),
        &hashes_by_name(&binary.kernels),
    ));
    found.extend(freshness::check(&binary.sources, tree).differences);
    Ok(found)
}

/// Two blocks may each have a kernel of one name, which then has both hashes.
fn hashes_by_name(kernels: &[EmbeddedKernel]) -> BTreeMap<String, String> {
    let mut hashes = BTreeMap::<String, String>::new();
    for kernel in kernels {
        let all = hashes
            .entry(format!("{} for {}", kernel.name, kernel.target))
            .or_default();
        if !all.is_empty() {
            all.push(' ');
        }
        all.push_str(&kernel.sha256);
    }
    hashes
}
