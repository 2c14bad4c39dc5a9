//! `cargo hrx freeze`

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use hrx_build::__private::{
    FROZEN_FOLDER, Scratch, collecting_folder, read_text, write_atomically,
};

use super::{say, verdict};
use crate::program::cargo;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Change nothing: compile every block afresh, and fail unless the bytes are those that are stored
    #[arg(long)]
    check: bool,
    /// Leave the stored files that this build does not make, such as those for other features
    #[arg(long)]
    keep: bool,
    /// For `cargo check`, such as --features or --all-targets
    #[arg(last = true, value_name = "CARGO_FLAGS")]
    flags: Vec<OsString>,
}

/// The files that freezing makes. Text is read as text, since a checkout may have changed its line ends.
fn read_folder(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        let contents = match path.extension().and_then(|it| it.to_str()) {
            Some("toml") => read_text(&path).unwrap_or_default().into_bytes(),
            Some("code") => {
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?
            }
            _ => continue,
        };
        files.insert(
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            contents,
        );
    }
    Ok(files)
}

/// Has each block of the package at `root` write its record.
fn build(root: &Path, arguments: &Arguments) -> Result<BTreeMap<String, Vec<u8>>> {
    let scratch: Scratch = workspace::toolchains()?.cache.scratch()?;
    let folder = scratch.path().join(collecting_folder(root));
    fs::create_dir(&folder)?;
    // Every block watches this variable, and it has a new value each time.
    let mut mode = OsString::from(if arguments.check { "check=" } else { "write=" });
    mode.push(scratch.path());
    let mut command = cargo();
    command
        .arg("check")
        .arg("--manifest-path")
        .arg(root.join("Cargo.toml"));
    let status = command
        .args(&arguments.flags)
        .env("HRX_FROZEN", mode)
        .env_remove("DOCS_RS")
        .status();
    ensure!(
        status.context("cannot run cargo")?.success(),
        "the package does not build, so nothing was changed"
    );
    let files = read_folder(&folder)?;
    ensure!(
        !files.is_empty(),
        "the package in {} built no kernel; run this in the one that has them",
        root.display()
    );
    Ok(files)
}

/// The first kernel that a record has, or that has an object.
fn subject(name: &str, files: &BTreeMap<String, Vec<u8>>) -> String {
    let stem = name.trim_end_matches(".code");
    let kernel = files
        .iter()
        .filter(|(other, _)| other.ends_with(".toml"))
        .find_map(|(other, contents)| {
            let text = str::from_utf8(contents)
                .ok()
                .filter(|text| other == name || text.contains(stem))?;
            text.split_once("[[build.kernel]]\nname = ")?
                .1
                .lines()
                .next()
        });
    format!(
        "{FROZEN_FOLDER}/{name}{}",
        kernel.map(|it| format!(", of {it},")).unwrap_or_default()
    )
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let root = workspace::package()?;
    let folder = root.join(FROZEN_FOLDER);
    let built = build(&root, arguments)?;
    let stored = read_folder(&folder)?;
    let changed: Vec<&String> = built
        .keys()
        .filter(|name| stored.get(*name) != built.get(*name))
        .collect();
    let surplus: Vec<&String> = stored
        .keys()
        .filter(|name| !arguments.keep && !built.contains_key(*name))
        .collect();
    let objects = built.keys().filter(|name| name.ends_with(".code")).count();

    if arguments.check {
        for name in &changed {
            let verb = if stored.contains_key(*name) {
                "differs from what the source gives"
            } else {
                "is missing"
            };
            say(format_args!("{} {verb}", subject(name, &built)))?;
        }
        for name in &surplus {
            say(format_args!(
                "{} does not come from the source",
                subject(name, &stored)
            ))?;
        }
        let is_same = changed.is_empty() && surplus.is_empty();
        if is_same {
            say(format_args!(
                "{objects} frozen object(s) are what the source gives"
            ))?;
        }
        return Ok(verdict(is_same));
    }
    // Objects go first, so that no record is ever without them.
    for extension in [".code", ".toml"] {
        for name in changed.iter().filter(|name| name.ends_with(extension)) {
            write_atomically(&folder.join(name), &built[*name])?;
        }
    }
    for name in &surplus {
        fs::remove_file(folder.join(name)).with_context(|| format!("cannot remove {name}"))?;
    }
    say(format_args!(
        "{} holds {objects} object(s); {} file(s) written, {} removed",
        folder.display(),
        changed.len(),
        surplus.len()
    ))?;
    Ok(ExitCode::SUCCESS)
}
