//! The note in a split program that says where its device code went.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::msgpack::{self, Reader, Writer};

const WHAT: &str = "kpack marker";
const DIGESTS: &str = "hrx_digests";
/// As in ROCm's loader.
const MAX_SIZE: usize = 64 << 10;

/// The contents of the section `.rocm_kpack_ref`, or `.kpackrf` in PE/COFF.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marker {
    /// The name under which archives list this binary.
    pub name: String,
    /// Where the archives are, from the binary's folder. Each may hold a [`Marker::PLACEHOLDER`].
    pub search_paths: Vec<String>,
    /// For each target, a hash over the objects of all wrappers in their order. Only hrx writes it, for
    /// `cargo hrx verify`; loaders pass over it.
    pub digests: Vec<(String, String)>,
}

impl Marker {
    /// Stands for the target id in a search path.
    pub const PLACEHOLDER: &str = "@GFXARCH@";

    /// Makes a marker.
    pub fn new(name: String, search_paths: Vec<String>) -> Self {
        Self {
            name,
            search_paths,
            digests: Vec::new(),
        }
    }

    /// Reads a marker of unknown length. It never asks for a byte past the marker's end, nor past 64 KiB.
    pub fn read(bytes: impl IntoIterator<Item = u8>) -> Result<Self> {
        Self::parse(&msgpack::take_value(
            &mut bytes.into_iter().take(MAX_SIZE),
            WHAT,
        )?)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, WHAT);
        let mut marker = Self::new(String::new(), Vec::new());
        for _ in 0..reader.map()? {
            match reader.text()? {
                "kernel_name" => marker.name = reader.text()?.to_owned(),
                "kpack_search_paths" => {
                    for _ in 0..reader.array()? {
                        marker.search_paths.push(reader.text()?.to_owned());
                    }
                }
                DIGESTS => {
                    for _ in 0..reader.map()? {
                        let target = reader.text()?.to_owned();
                        marker.digests.push((target, reader.text()?.to_owned()));
                    }
                }
                _ => reader.skip()?,
            }
        }
        if marker.name.is_empty() || marker.search_paths.is_empty() {
            return Err(reader.malformed("it lacks the binary's name or a search path"));
        }
        Ok(marker)
    }

    /// The marker as it is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer
            .map(if self.digests.is_empty() { 2 } else { 3 })
            .text("kpack_search_paths")
            .array(self.search_paths.len());
        for path in &self.search_paths {
            writer.text(path);
        }
        writer.text("kernel_name").text(&self.name);
        if !self.digests.is_empty() {
            writer.text(DIGESTS).map(self.digests.len());
            for (target, digest) in &self.digests {
                writer.text(target).text(digest);
            }
        }
        writer.into_bytes()
    }

    /// The one of [`Marker::digests`] for `target`.
    pub fn digest(&self, target: &str) -> Option<&str> {
        let (_, digest) = self.digests.iter().find(|(own, _)| own == target)?;
        Some(digest)
    }

    /// The key of the entry for the wrapper that holds `index`.
    pub fn key(&self, index: u32) -> String {
        format!("{}#{index}", self.name)
    }

    /// The files that may hold code for `target`, in the order to try them. `binary` is the program or
    /// library that holds this marker.
    ///
    /// As in ROCm, the files listed in `ROCM_KPACK_PATH` replace the marker's own, and otherwise those in
    /// `ROCM_KPACK_PATH_PREFIX` go before them.
    pub fn archive_paths(&self, binary: &Path, target: &str) -> Vec<PathBuf> {
        let listed = |variable| -> Vec<PathBuf> {
            let list = env::var_os(variable).unwrap_or_default();
            env::split_paths(&list)
                .filter(|path| !path.as_os_str().is_empty())
                .collect()
        };
        let mut paths = listed("ROCM_KPACK_PATH");
        if paths.is_empty() {
            paths = listed("ROCM_KPACK_PATH_PREFIX");
            let folder = binary.parent().unwrap_or(Path::new(""));
            for pattern in &self.search_paths {
                paths.push(folder.join(pattern.replacen(Self::PLACEHOLDER, target, 1)));
            }
        }
        paths
    }
}
