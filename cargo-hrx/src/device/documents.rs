//! Sections of JSON documents. A NUL ends each, since the linker joins those of all blocks.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::host::{Host, Role};

const VERSION: u32 = 1;

pub(super) fn read<T: DeserializeOwned>(host: &Host<'_>, role: Role) -> Result<Vec<T>> {
    let mut documents = Vec::new();
    for section in host.sections(role)? {
        for text in section
            .data
            .split(|&byte| byte == 0)
            .filter(|text| !text.is_empty())
        {
            documents.push(parse(text).with_context(|| format!("invalid {}", host.name(role)))?);
        }
    }
    Ok(documents)
}

fn parse<T: DeserializeOwned>(document: &[u8]) -> Result<T> {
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
