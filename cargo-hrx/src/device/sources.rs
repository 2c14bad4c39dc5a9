//! The documents in `.hrxsrc`: for each block of kernels, the files that the build read.

use anyhow::Result;
use serde::Deserialize;

use super::documents;
use crate::host::{Host, Role};

#[derive(Deserialize)]
pub(crate) struct SourceRecord {
    /// The name of the cargo package that has the block.
    pub(crate) package: String,
    /// Whether that came out of a `.crate` file, as a registry's packages do.
    pub(crate) packaged: bool,
    /// The hash of the compiler bundle.
    pub(crate) compiler: String,
    pub(crate) files: Vec<SourceFile>,
}

#[derive(Deserialize)]
pub(crate) struct SourceFile {
    /// From the package's folder.
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) contents: Contents,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Contents {
    /// The hash of its text, whatever its line ends and byte order mark.
    Text(String),
    Bytes(String),
    /// A quick sum of its text, for a file that every build reads again.
    Checksum(String),
    /// A header was looked for here, and found elsewhere.
    Absent(()),
}

pub(crate) fn read(host: &Host<'_>) -> Result<Vec<SourceRecord>> {
    documents::read(host, Role::Sources)
}
