//! Reading an archive's table of contents.

use std::sync::Arc;

use super::{MAX_ENTRIES, Scheme, VERSION};
use crate::error::{Error, Result, within};
use crate::msgpack::Reader;

pub(super) const WHAT: &str = "kpack table of contents";
const MAX_KEY_LENGTH: usize = 8192;

/// The code that one wrapper of one binary has for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The binary's name, `#`, and the wrapper's index.
    pub key: Arc<str>,
    /// The target id.
    pub target: String,
    /// Which of the archive's objects this is. Entries may share one.
    pub ordinal: u32,
    /// The object's size in bytes, once expanded.
    pub size: u64,
    /// The object's SHA-256 in hex, if the writer recorded it. Reading does not check it.
    pub sha256: Option<String>,
}

/// A run of bytes in the file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub(super) offset: u64,
    pub(super) size: u64,
}

#[derive(Debug)]
pub(super) struct Contents {
    pub(super) scheme: Scheme,
    pub(super) targets: Vec<String>,
    pub(super) entries: Vec<Entry>,
    /// The objects of the plain scheme.
    pub(super) blobs: Vec<Span>,
    /// The frames of the zstd scheme, with their count and lengths.
    pub(super) frames: Span,
}

impl Contents {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, WHAT);
        let mut contents = Self {
            scheme: Scheme::Plain,
            targets: Vec::new(),
            entries: Vec::new(),
            blobs: Vec::new(),
            frames: Span::default(),
        };
        let mut has_entries = false;
        for _ in 0..reader.map()? {
            match reader.text()? {
                "format_version" => match reader.u32()? {
                    VERSION => {}
                    other => return Err(Error::unsupported("kpack version", &other)),
                },
                "compression_scheme" => {
                    let name = reader.text()?;
                    let known = [Scheme::Plain, Scheme::Zstd]
                        .into_iter()
                        .find(|scheme| scheme.name() == name);
                    contents.scheme =
                        known.ok_or_else(|| Error::unsupported("kpack compression", &name))?;
                }
                "gfx_arches" => {
                    for _ in 0..reader.array()? {
                        room_for_one_more(contents.targets.len())?;
                        contents.targets.push(reader.text()?.to_owned());
                    }
                }
                "blobs" => {
                    for _ in 0..reader.array()? {
                        room_for_one_more(contents.blobs.len())?;
                        contents.blobs.push(read_blob(&mut reader)?);
                    }
                }
                "zstd_offset" => contents.frames.offset = reader.u64()?,
                "zstd_size" => contents.frames.size = reader.u64()?,
                "toc" => {
                    has_entries = true;
                    for _ in 0..reader.map()? {
                        contents.read_key(&mut reader)?;
                    }
                }
                _ => reader.skip()?,
            }
        }
        if has_entries {
            Ok(contents)
        } else {
            Err(reader.malformed("it has no list of entries"))
        }
    }

    fn read_key(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let key = reader.text()?;
        within(
            "the length of a key in a kpack archive",
            key.len() as u64,
            MAX_KEY_LENGTH,
        )?;
        let key = Arc::from(key);
        for _ in 0..reader.map()? {
            room_for_one_more(self.entries.len())?;
            self.entries.push(read_entry(reader, &key)?);
        }
        Ok(())
    }
}

pub(super) fn room_for_one_more(count: usize) -> Result<()> {
    within(
        "the number of entries in a kpack archive",
        count as u64 + 1,
        MAX_ENTRIES,
    )
    .map(drop)
}

fn read_entry(reader: &mut Reader<'_>, key: &Arc<str>) -> Result<Entry> {
    let target = reader.text()?.to_owned();
    let mut ordinal = None;
    let mut size = None;
    let mut sha256 = None;
    for _ in 0..reader.map()? {
        match reader.text()? {
            "ordinal" => ordinal = Some(reader.u32()?),
            "original_size" => size = Some(reader.u64()?),
            "sha256" => sha256 = Some(reader.text()?.to_owned()),
            _ => reader.skip()?,
        }
    }
    match (ordinal, size) {
        (Some(ordinal), Some(size)) => Ok(Entry {
            key: key.clone(),
            target,
            ordinal,
            size,
            sha256,
        }),
        _ => Err(reader.malformed("an entry lacks its ordinal or its size")),
    }
}

fn read_blob(reader: &mut Reader<'_>) -> Result<Span> {
    let mut blob = Span::default();
    for _ in 0..reader.map()? {
        match reader.text()? {
            "offset" => blob.offset = reader.u64()?,
            "size" => blob.size = reader.u64()?,
            _ => reader.skip()?,
        }
    }
    Ok(blob)
}
