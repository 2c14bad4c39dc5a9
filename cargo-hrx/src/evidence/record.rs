//! The file that `capture` writes and `attest` reads.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hrx_build::__private::read_text;
use serde::{Deserialize, Serialize};

use super::compilers::Compilers;
use super::native::Native;
use super::tree;
use crate::device::inventory::EmbeddedKernel;

const NEWEST_VERSION: u32 = 2;
/// The variables that change what a build makes, apart from those of `VARIABLE_PREFIXES`.
const VARIABLES: [&str; 10] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "RUSTUP_TOOLCHAIN",
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "ROCM_PATH",
    "HIP_PATH",
    "DOCS_RS",
];
const VARIABLE_PREFIXES: [&str; 2] = ["CARGO_PROFILE_", "HRX_"];

/// docs/compilers.md describes each field.
#[derive(Deserialize, Serialize)]
pub(crate) struct Record {
    pub(crate) format_version: u32,
    pub(crate) source_revision: Option<String>,
    pub(crate) source_files: BTreeMap<String, tree::Entry>,
    pub(crate) source_tree_sha256: String,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) outside_packages: BTreeSet<String>,
    pub(crate) binary: PathBuf,
    pub(crate) binary_sha256: String,
    pub(crate) native_directory: Option<PathBuf>,
    pub(crate) native_hashes: BTreeMap<String, String>,
    pub(crate) compiler_sha256: Option<String>,
    pub(crate) bundle_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ir_compiler: Option<Native>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_compilers: Vec<Native>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) absent_compilers: Vec<String>,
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
            (1..=NEWEST_VERSION).contains(&format_version),
            "it has version {format_version}, and this cargo-hrx reads 1 to {NEWEST_VERSION}: update it"
        );
        let record: Self = serde_json::from_str(&text)?;
        ensure!(
            record.native_directory.is_some() || !record.absent_compilers.is_empty(),
            "it names no compiler"
        );
        Ok(record)
    }

    /// The compiler whose fields are at the top of the record.
    pub(crate) fn first_compiler(&self) -> Option<Native> {
        Some(Native {
            folder: self.native_directory.clone()?,
            hashes: self.native_hashes.clone(),
            bundle: self.bundle_sha256.clone(),
        })
    }
}

/// The oldest version whose readers check all of `compilers`.
pub(crate) fn version_for(compilers: &Compilers) -> u32 {
    if compilers.others.is_empty() && compilers.absent.is_empty() {
        1
    } else {
        2
    }
}

pub(crate) fn build_environment() -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (name, value) in env::vars_os() {
        let name = name.display().to_string();
        let has_prefix = VARIABLE_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix));
        if has_prefix || VARIABLES.contains(&name.as_str()) {
            variables.insert(name, value.display().to_string());
        }
    }
    variables
}
