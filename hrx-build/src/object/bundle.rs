//! The offload bundle that holds a source's object for each target.

use std::fs;
use std::path::PathBuf;

use super::placement::Object;
use crate::diagnostic::{Diagnostic, Result};
use crate::request::options::Options;
use crate::storage::cache::Cache;

/// A larger bundle stays in the cache, and is included from there.
const MAX_LITERAL_BYTES: usize = 128 << 10;

/// Where an offload bundle's bytes are.
#[derive(Clone, Debug)]
pub enum Embedding {
    /// At hand: few enough for a literal, or frozen.
    Bytes(Vec<u8>),
    /// In this file, of this size.
    File(PathBuf, usize),
}

impl Embedding {
    pub(crate) fn new(
        objects: &[Object],
        options: &Options,
        cache: Option<&Cache>,
    ) -> Result<Self> {
        let entries: Vec<(&str, &[u8])> = objects
            .iter()
            .map(|object| (object.target.as_str(), &object.code[..]))
            .collect();
        let bundle = match options.compress {
            #[cfg(feature = "zstd")]
            Some(true) => hrx_object::bundle::compress(&hrx_object::bundle::write(&entries)),
            _ => hrx_object::bundle::write(&entries),
        };
        let Some(cache) = cache.filter(|_| bundle.len() > MAX_LITERAL_BYTES) else {
            return Ok(Self::Bytes(bundle));
        };
        let hash = cache.embed(&bundle)?;
        Ok(Self::File(cache.embedded_path(&hash), bundle.len()))
    }

    /// The bundle.
    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.clone()),
            Self::File(path, _) => {
                fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))
            }
        }
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::File(_, size) => *size,
        }
    }
}
