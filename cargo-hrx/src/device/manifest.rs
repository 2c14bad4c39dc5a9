//! The documents in `.hrxinfo`, one for each block of kernels that hrx embedded.

use anyhow::Result;
use hrx_contract::Contract;
use serde::{Deserialize, Serialize};

use super::documents;
use crate::host::{Host, Role};

#[derive(Deserialize)]
pub(crate) struct Manifest {
    pub(crate) compiler: Compiler,
    /// Whether the program can decompress.
    pub(crate) zstd: bool,
    pub(crate) objects: Vec<ManifestObject>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Compiler {
    pub(crate) name: String,
    pub(crate) sha256: String,
}

#[derive(Deserialize)]
pub(crate) struct ManifestObject {
    pub(crate) target: String,
    pub(crate) sha256: String,
    pub(crate) kernels: Vec<Contract>,
}

pub(crate) fn read(host: &Host<'_>) -> Result<Vec<Manifest>> {
    documents::read(host, Role::Manifests)
}
