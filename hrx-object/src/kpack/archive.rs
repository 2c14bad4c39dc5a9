//! Reading single entries from an archive.

use std::io::{Read, Seek, SeekFrom};

use super::contents::{self, Contents, Entry, Span};
use super::{HEADER_SIZE, MAGIC, MAX_CONTENTS_SIZE, MAX_ENTRIES, Scheme, VERSION};
use crate::bytes::{u32_at, u64_at};
use crate::error::{Error, Result, within};

const DATA: &str = "the data of a kpack archive";

/// An open archive. Opening reads the header and the table of contents; an entry is read when asked for.
#[derive(Debug)]
pub struct Archive<R> {
    source: R,
    contents: Contents,
    /// The zstd frames found so far. Only the lengths of those before it tell where a frame is.
    frames: Vec<Span>,
    frame_count: usize,
}

/// Where an entry is stored, for callers that map the file or bring their own zstd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// Its offset in the file.
    pub offset: u64,
    /// Its size in the file, within which it lies.
    pub size: u64,
    /// Whether those bytes are the object or a zstd frame.
    pub scheme: Scheme,
}

impl<R: Read + Seek> Archive<R> {
    /// Reads the header and the table of contents, which may take up to 256 MiB.
    pub fn open(mut source: R) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0))?;
        let header = read_at(&mut source, 0, length.min(HEADER_SIZE) as usize)?;
        let contents_offset = parse_header(&header)?;
        let size = length
            .checked_sub(contents_offset)
            .ok_or(Error::Truncated(contents::WHAT))?;
        let size = within(
            "the size of a kpack table of contents",
            size,
            MAX_CONTENTS_SIZE,
        )?;
        let contents = Contents::parse(&read_at(&mut source, contents_offset, size)?)?;
        let mut frame_count = 0;
        if contents.scheme == Scheme::Plain {
            check_spans(&contents.blobs, contents_offset)?;
        } else if contents.frames.size < 4 {
            return Err(Error::Truncated(DATA));
        } else {
            check_spans(&[contents.frames], contents_offset)?;
            let count = u32_at(&read_at(&mut source, contents.frames.offset, 4)?, 0);
            frame_count = within(
                "the number of frames in a kpack archive",
                count.into(),
                MAX_ENTRIES,
            )?;
        }
        Ok(Self {
            source,
            contents,
            frames: Vec::new(),
            frame_count,
        })
    }

    /// The targets that the archive says it serves. ROCm's loader ignores entries for any other.
    pub fn targets(&self) -> &[String] {
        &self.contents.targets
    }

    /// All entries, in the order of the table of contents.
    pub fn entries(&self) -> &[Entry] {
        &self.contents.entries
    }

    /// The entry with exactly this key and target id. To visit them all, go through [`Archive::entries`].
    pub fn find(&self, key: &str, target: &str) -> Option<&Entry> {
        self.entries()
            .iter()
            .find(|entry| *entry.key == *key && entry.target == target)
    }

    /// Reads an entry's object, unless it is larger than `limit` bytes.
    ///
    /// Without the feature `zstd`, a frame that is really compressed gives [`Error::NeedsZstd`].
    pub fn read(&mut self, entry: &Entry, limit: usize) -> Result<Vec<u8>> {
        let size = within("the size of a kpack entry", entry.size, limit)?;
        let location = self.locate(entry)?;
        // A frame can be a little larger than what it holds.
        let stored_limit = size.saturating_mul(2).saturating_add(1024);
        let stored_size = within(
            "the stored size of a kpack entry",
            location.size,
            stored_limit,
        )?;
        let stored = read_at(&mut self.source, location.offset, stored_size)?;
        match location.scheme {
            Scheme::Plain => Ok(stored),
            Scheme::Zstd => crate::zstd::decompress(&stored, size),
        }
    }

    /// Finds an entry's bytes without reading them.
    pub fn locate(&mut self, entry: &Entry) -> Result<Location> {
        let ordinal = entry.ordinal as usize;
        let scheme = self.contents.scheme;
        let span = match scheme {
            Scheme::Plain => self
                .contents
                .blobs
                .get(ordinal)
                .copied()
                .filter(|blob| blob.size == entry.size),
            Scheme::Zstd => self.frame(ordinal)?,
        };
        let span = span.ok_or(Error::malformed(
            contents::WHAT,
            "an entry does not match the stored data",
        ))?;
        Ok(Location {
            offset: span.offset,
            size: span.size,
            scheme,
        })
    }

    fn frame(&mut self, ordinal: usize) -> Result<Option<Span>> {
        if ordinal >= self.frame_count {
            return Ok(None);
        }
        let all = self.contents.frames;
        while self.frames.len() <= ordinal {
            let at = self
                .frames
                .last()
                .map_or(all.offset + 4, |frame| frame.offset + frame.size);
            let room = (all.offset + all.size - at)
                .checked_sub(4)
                .ok_or(Error::Truncated(DATA))?;
            let size = u32_at(&read_at(&mut self.source, at, 4)?, 0).into();
            if size > room {
                return Err(Error::Truncated(DATA));
            }
            self.frames.push(Span {
                offset: at + 4,
                size,
            });
        }
        Ok(Some(self.frames[ordinal]))
    }
}

/// Returns the offset of the table of contents.
fn parse_header(header: &[u8]) -> Result<u64> {
    if !header.starts_with(MAGIC) {
        return Err(Error::malformed(
            "kpack archive",
            "it does not start with KPAK",
        ));
    }
    if header.len() < HEADER_SIZE as usize {
        return Err(Error::Truncated("the header of a kpack archive"));
    }
    match (u32_at(header, 4), u64_at(header, 8)) {
        (VERSION, ..HEADER_SIZE) => Err(Error::malformed(
            "kpack archive",
            "it has no table of contents",
        )),
        (VERSION, offset) => Ok(offset),
        (version, _) => Err(Error::unsupported("kpack version", &version)),
    }
}

/// Checks that `spans` fit, side by side, between the header and `end`.
fn check_spans(spans: &[Span], end: u64) -> Result<()> {
    let mut room = end;
    for span in spans {
        if span.offset < HEADER_SIZE || span.offset > end || span.size > room.min(end - span.offset)
        {
            return Err(Error::Truncated(DATA));
        }
        room -= span.size;
    }
    Ok(())
}

/// The caller has checked that the file holds these bytes.
fn read_at(source: &mut (impl Read + Seek), offset: u64, size: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; size];
    source.seek(SeekFrom::Start(offset))?;
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}
