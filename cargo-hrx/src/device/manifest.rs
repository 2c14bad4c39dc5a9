//! The documents in `.hrxinfo`, one for each block of kernels that hrx embedded.

use anyhow::{Context, Result, ensure};
use hrx_contract::Contract;
use serde::{Deserialize, Serialize};

use crate::host::{Host, Role};

const VERSION: u32 = 1;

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
    let sections = host.sections(Role::Manifests)?;
    let documents = sections
        .iter()
        .flat_map(|section| section.data.split(|&byte| byte == 0));
    let manifests = documents.filter(|document| !document.is_empty()).map(parse);
    manifests
        .collect::<Result<_>>()
        .with_context(|| format!("invalid {}", host.name(Role::Manifests)))
}

fn parse(document: &[u8]) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version } = serde_json::from_slice(document)?;
    ensure!(
        version == VERSION,
        "it has version {version}, and this cargo-hrx reads {VERSION}: update it"
    );
    Ok(serde_json::from_slice(document)?)
}
