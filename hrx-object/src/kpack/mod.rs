//! Kpack archives, which hold the device code of split programs.
//!
//! # From a wrapper to its entry
//!
//! A program has one 24-byte wrapper for each bundle that it registers:
//!
//! | Offset | Type | Before the split | After the split |
//! |---|---|---|---|
//! | 0 | `u32` | [`HIPF`] | [`HIPK`] |
//! | 4 | `u32` | 1 | 1 |
//! | 8 | pointer | the bundle | the [`Marker`], which all wrappers share |
//! | 16 | `u32` | 0 | the wrapper's index |
//! | 20 | `u32` | 0 | 0 |
//!
//! The split rewrites the file, so a program must read its wrappers with volatile loads.
//!
//! 1. Read the marker with [`Marker::read`]. The entry's key is [`Marker::key`] of the wrapper's index.
//! 2. For each of the device's [`compatible_targets`](crate::Target::compatible_targets), best first, try
//!    each of [`Marker::archive_paths`].
//! 3. [`Archive::find`] the key and that target, spelled exactly so, and [`Archive::read`] the entry. It
//!    is one code object, not a bundle.
//!
//! ROCm's loader gives up after the first archive that has a compatible target. A program whose bundles
//! differ in their targets does better to go on to the next.
//!
//! ```
//! use hrx_object::kpack::{Archive, Marker, Payload, Scheme, Writer};
//! use std::io::Cursor;
//!
//! let marker = Marker::new("app".into(), vec![".kpack/app_@GFXARCH@.kpack".into()]);
//! let mut writer = Writer::new(Cursor::new(Vec::new()), "app", "gfx1151", Scheme::Plain)?;
//! writer.add(&[marker.key(0)], Payload::Plain(b"an object"), None)?;
//!
//! let mut archive = Archive::open(writer.finish()?)?;
//! let entry = archive.find("app#0", "gfx1151").unwrap().clone();
//! assert_eq!(archive.read(&entry, 1 << 30)?, b"an object");
//! # Ok::<(), hrx_object::Error>(())
//! ```
//!
//! # The file
//!
//! `KPAK`, the version as a `u32` and the offset of the table of contents as a `u64`; the entries' data
//! from offset 64, laid out by a [`Scheme`]; and the table of contents in MessagePack, up to the end.

mod archive;
mod contents;
mod marker;
mod writer;

pub use archive::{Archive, Location};
pub use contents::Entry;
pub use marker::Marker;
pub use writer::{Payload, Writer};

pub use crate::zstd::needs_zstd;

/// The magic number of a wrapper that points to a bundle. In memory its bytes are `FPIH`.
pub const HIPF: u32 = 0x4849_5046;
/// The magic number of a wrapper that points to a [`Marker`]. In memory its bytes are `HIPK`.
pub const HIPK: u32 = 0x4b50_4948;
/// The first bytes of an archive.
pub const MAGIC: &[u8; 4] = b"KPAK";

const VERSION: u32 = 1;
const HEADER_SIZE: u64 = 16;
/// As in ROCm's loader.
const MAX_ENTRIES: usize = 1 << 20;
const MAX_CONTENTS_SIZE: usize = 256 << 20;

/// How an archive lays out its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// The objects as they are; the table of contents has the offset and size of each.
    Plain,
    /// A `u32` count, and then for each object a `u32` length and a zstd frame.
    Zstd,
}

impl Scheme {
    fn name(self) -> &'static str {
        match self {
            Self::Plain => "none",
            Self::Zstd => "zstd-per-kernel",
        }
    }
}
