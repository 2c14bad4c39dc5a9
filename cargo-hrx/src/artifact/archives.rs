//! The archives that a split is writing, one for each target that it has met.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Result, ensure};
use hrx_build::__private::sha256;
use hrx_object::Target;
use hrx_object::kpack::{Payload, Scheme, Writer};
use zstd::bulk::Compressor;

use super::{ARCHIVES, GENERIC, PREFIX};

const MAX_TARGETS: usize = 256;
const MAX_TARGET_LENGTH: usize = 64;

pub(super) struct Archives<'a> {
    root: &'a Path,
    name: &'a str,
    compressor: Option<Compressor<'static>>,
    writers: BTreeMap<String, Writer<BufWriter<File>>>,
}

/// How the objects of one binary are stored.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub(super) may_compress: bool,
    pub(super) with_hash: bool,
}

impl<'a> Archives<'a> {
    pub(super) fn new(root: &'a Path, name: &'a str, compress: bool) -> Result<Self> {
        let mut compressor = None;
        if compress {
            let compressor = compressor.insert(Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?);
            compressor.include_checksum(true)?;
        }
        Ok(Self {
            root,
            name,
            compressor,
            writers: BTreeMap::new(),
        })
    }

    /// Returns the object's hash, if `storage` asks for one.
    pub(super) fn add(
        &mut self,
        target: &str,
        keys: &[String],
        object: &[u8],
        storage: Storage,
    ) -> Result<Option<String>> {
        let frame = match &mut self.compressor {
            Some(compressor) if storage.may_compress => Some(compressor.compress(object)?),
            _ => None,
        };
        let payload = match &frame {
            Some(frame) => Payload::Zstd {
                frame,
                size: object.len() as u64,
            },
            None => Payload::Plain(object),
        };
        let sha256 = storage.with_hash.then(|| sha256(object));
        self.writer(target)?.add(keys, payload, sha256.as_deref())?;
        Ok(sha256)
    }

    /// Returns the names of the artifacts.
    pub(super) fn finish(self) -> Result<Vec<String>> {
        let mut artifacts = Vec::new();
        for (target, writer) in self.writers {
            writer.finish()?;
            artifacts.push(format!("{}_{target}", self.name));
        }
        Ok(artifacts)
    }

    fn writer(&mut self, stated: &str) -> Result<&mut Writer<BufWriter<File>>> {
        // Loaders look for the canonical spelling.
        let target = stated
            .parse::<Target>()
            .map_or_else(|_| stated.to_owned(), |target| target.to_string());
        let count = self.writers.len();
        match self.writers.entry(target) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let target = entry.key();
                ensure!(can_name_a_file(target), "{target:?} is not a target id");
                ensure!(
                    count < MAX_TARGETS,
                    "there are more than {MAX_TARGETS} targets"
                );
                let artifact = format!("{}_{target}", self.name);
                let folder = self.root.join(&artifact).join(PREFIX).join(ARCHIVES);
                fs::create_dir_all(&folder)?;
                let file = File::create_new(folder.join(format!("{artifact}.kpack")))?;
                let scheme = if self.compressor.is_some() {
                    Scheme::Zstd
                } else {
                    Scheme::Plain
                };
                let writer = Writer::new(BufWriter::new(file), self.name, target, scheme)?;
                Ok(entry.insert(writer))
            }
        }
    }
}

fn can_name_a_file(target: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b":+-_".contains(&byte);
    (1..=MAX_TARGET_LENGTH).contains(&target.len())
        && target.bytes().all(is_plain)
        && target != GENERIC
}
