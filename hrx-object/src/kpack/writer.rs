//! Writing an archive, one object at a time.

use std::collections::HashSet;
use std::io::{Seek, SeekFrom, Write};

use super::contents::{self, Span};
use super::{MAGIC, MAX_CONTENTS_SIZE, Scheme, VERSION};
use crate::error::{Error, Result, within};
use crate::msgpack;

const DATA_OFFSET: u64 = 64;

/// An object on its way into an archive.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Payload<'a> {
    /// The object as it is. In either scheme it can be read back without the feature `zstd`.
    Plain(&'a [u8]),
    /// The object, compressed by the caller, for [`Scheme::Zstd`].
    Zstd {
        /// One zstd frame that states its content size.
        frame: &'a [u8],
        /// The size that it expands to.
        size: u64,
    },
}

/// Writes the archive of one target. It keeps only the table of contents in memory.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    group: String,
    target: String,
    scheme: Scheme,
    position: u64,
    objects: Vec<Span>,
    keys: HashSet<String>,
    entries: msgpack::Writer,
}

impl<W: Write + Seek> Writer<W> {
    /// Starts an archive in the empty `out`. `group` names the product that it belongs to.
    pub fn new(mut out: W, group: &str, target: &str, scheme: Scheme) -> Result<Self> {
        // Room for the header and the count of frames, which `finish` fills in.
        let position = DATA_OFFSET + if scheme == Scheme::Zstd { 4 } else { 0 };
        out.write_all(&vec![0; position as usize])?;
        Ok(Self {
            out,
            group: group.to_owned(),
            target: target.to_owned(),
            scheme,
            position,
            objects: Vec::new(),
            keys: HashSet::new(),
            entries: msgpack::Writer::default(),
        })
    }

    /// Stores one object, and lists it under each of `keys`. After an error the archive is of no use.
    pub fn add(
        &mut self,
        keys: &[String],
        payload: Payload<'_>,
        sha256: Option<&str>,
    ) -> Result<()> {
        let ordinal = self.objects.len() as u64;
        let size = self.store(payload)?;
        let kind = if self.target.starts_with("sm_") {
            "ptx"
        } else {
            "hsaco"
        };
        for key in keys {
            contents::room_for_one_more(self.keys.len())?;
            if !self.keys.insert(key.clone()) {
                return Err(Error::malformed(contents::WHAT, "a key is listed twice"));
            }
            self.entries.text(key).map(1);
            let fields = 3 + usize::from(sha256.is_some());
            let entry = self.entries.text(&self.target).map(fields);
            entry.text("type").text(kind);
            entry.text("ordinal").number(ordinal);
            entry.text("original_size").number(size);
            if let Some(sha256) = sha256 {
                entry.text("sha256").text(sha256);
            }
        }
        Ok(())
    }

    /// Writes the table of contents and the header, and hands back the flushed output.
    pub fn finish(mut self) -> Result<W> {
        let contents = self.contents();
        within(
            "the size of a kpack table of contents",
            contents.len() as u64,
            MAX_CONTENTS_SIZE,
        )?;
        self.out.write_all(&contents)?;
        if self.scheme == Scheme::Zstd {
            self.out.seek(SeekFrom::Start(DATA_OFFSET))?;
            self.out
                .write_all(&(self.objects.len() as u32).to_le_bytes())?;
        }
        self.out.rewind()?;
        self.out.write_all(MAGIC)?;
        self.out.write_all(&VERSION.to_le_bytes())?;
        self.out.write_all(&self.position.to_le_bytes())?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Returns the object's expanded size.
    fn store(&mut self, payload: Payload<'_>) -> Result<u64> {
        let wrapped;
        let (stored, size) = match (self.scheme, payload) {
            (Scheme::Plain, Payload::Plain(object)) => (object, object.len() as u64),
            (Scheme::Zstd, Payload::Zstd { frame, size }) => (frame, size),
            (Scheme::Zstd, Payload::Plain(object)) => {
                wrapped = crate::zstd::store(object);
                (&wrapped[..], object.len() as u64)
            }
            (Scheme::Plain, Payload::Zstd { .. }) => {
                return Err(Error::malformed(
                    "kpack entry",
                    "the plain scheme cannot hold a zstd frame",
                ));
            }
        };
        if self.scheme == Scheme::Zstd {
            // ROCm's loader refuses more.
            within(
                "the size of a compressed kpack archive",
                self.position + stored.len() as u64,
                u32::MAX as usize,
            )?;
            self.out.write_all(&(stored.len() as u32).to_le_bytes())?;
            self.position += 4;
        }
        self.out.write_all(stored)?;
        self.objects.push(Span {
            offset: self.position,
            size: stored.len() as u64,
        });
        self.position += stored.len() as u64;
        Ok(size)
    }

    fn contents(&self) -> Vec<u8> {
        let mut table = msgpack::Writer::default();
        table.map(if self.scheme == Scheme::Zstd { 8 } else { 7 });
        table.text("format_version").number(VERSION.into());
        table.text("group_name").text(&self.group);
        table.text("gfx_arch_family").text(&self.target);
        table.text("gfx_arches").array(1).text(&self.target);
        table
            .text("toc")
            .map(self.keys.len())
            .raw(self.entries.bytes());
        table.text("compression_scheme").text(self.scheme.name());
        if self.scheme == Scheme::Zstd {
            table.text("zstd_offset").number(DATA_OFFSET);
            table.text("zstd_size").number(self.position - DATA_OFFSET);
        } else {
            table.text("blobs").array(self.objects.len());
            for object in &self.objects {
                table.map(2);
                table.text("offset").number(object.offset);
                table.text("size").number(object.size);
            }
        }
        table.into_bytes()
    }
}
