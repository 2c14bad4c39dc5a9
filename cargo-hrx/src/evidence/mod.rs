//! The record of one build: its source [`tree`], its [`native`] compiler and the [`binary`] that it left.

pub(crate) mod binary;
pub(crate) mod native;
pub(crate) mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hrx_build::__private::{read_text, sha256_of_file};
use serde::{Deserialize, Serialize};

use crate::device::inventory::EmbeddedKernel;

pub(crate) const VERSION: u32 = 1;

/// docs/compilers.md describes each field.
#[derive(Deserialize, Serialize)]
pub(crate) struct Record {
    pub(crate) format_version: u32,
    pub(crate) source_revision: Option<String>,
    pub(crate) source_files: BTreeMap<String, tree::Entry>,
    pub(crate) source_tree_sha256: String,
    pub(crate) binary: PathBuf,
    pub(crate) binary_sha256: String,
    pub(crate) native_directory: PathBuf,
    pub(crate) native_hashes: BTreeMap<String, String>,
    pub(crate) compiler_sha256: String,
    pub(crate) bundle_sha256: Option<String>,
    /// The libloomc of a program that has IR beside C++ that clang built.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ir_compiler: Option<native::Native>,
    pub(crate) build_command: Vec<String>,
    pub(crate) build_wall_seconds: f64,
    pub(crate) rustc_identity: String,
    pub(crate) build_environment: BTreeMap<String, String>,
    pub(crate) kernels: Vec<EmbeddedKernel>,
}

impl Record {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let text = read_text(path)?;
        let Versioned { format_version } = serde_json::from_str(&text)?;
        ensure!(
            format_version == VERSION,
            "it has version {format_version}, and this cargo-hrx reads {VERSION}: update it"
        );
        Ok(serde_json::from_str(&text)?)
    }
}

/// The variables that change what cargo builds.
pub(crate) fn build_environment() -> BTreeMap<String, String> {
    let names = [
        "RUSTFLAGS",
        "CARGO_ENCODED_RUSTFLAGS",
        "RUSTUP_TOOLCHAIN",
        "CC",
        "CXX",
        "CFLAGS",
        "CXXFLAGS",
    ];
    let all = env::vars_os()
        .map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    all.filter(|(name, _)| name.starts_with("CARGO_PROFILE_") || names.contains(&name.as_str()))
        .collect()
}

/// One line for each name whose value is not the same in both maps.
pub(crate) fn differences<T: PartialEq + Display>(
    what: &str,
    recorded: &BTreeMap<String, T>,
    found: &BTreeMap<String, T>,
) -> Vec<String> {
    let names = BTreeSet::from_iter(recorded.keys().chain(found.keys()));
    let lines = names
        .into_iter()
        .filter_map(|name| match (recorded.get(name), found.get(name)) {
            (Some(old), Some(new)) => {
                (old != new).then(|| format!("{what} {name} changed: recorded {old}, found {new}"))
            }
            (Some(_), None) => Some(format!("{what} {name} is missing")),
            (None, _) => Some(format!("{what} {name} is new")),
        });
    lines.collect()
}

fn hash(path: &Path) -> Result<String> {
    // Opening a pipe would wait for ever.
    ensure!(path.is_file(), "{} is not a file", path.display());
    sha256_of_file(path).with_context(|| format!("cannot read {}", path.display()))
}
