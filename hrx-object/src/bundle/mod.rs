//! Clang offload bundles: the code for several targets in one block.
//!
//! ```
//! use hrx_object::bundle::{self, Bundle};
//!
//! let bytes = bundle::write(&[("gfx1151", b"an object"), ("sm_90", b"some PTX")]);
//! let bundle = Bundle::parse(&bytes)?;
//! assert_eq!(bundle.entries()[1].target(), "sm_90");
//! assert_eq!(bundle.entries()[1].data(), b"some PTX");
//! # Ok::<(), hrx_object::Error>(())
//! ```

mod compressed;

pub use compressed::{Compressed, is_compressed};
#[cfg(feature = "zstd")]
pub use compressed::{compress, decompress};

use crate::bytes::{range, u64_at};
use crate::error::{Error, Result, within};

/// The first bytes of a bundle that is not compressed.
pub const MAGIC: &[u8; 24] = b"__CLANG_OFFLOAD_BUNDLE__";

const HEADER_SIZE: usize = MAGIC.len() + 8;
/// An entry's offset, its size and the length of its id.
const RECORD_SIZE: usize = 24;
/// HIP puts every object on a page of its own.
const ALIGNMENT: usize = 4096;
/// The bundler wants one host entry. It is empty, and no loader looks at its triple.
const HOST: &str = "host-x86_64-unknown-linux-gnu-";
const MAX_ENTRIES: usize = 4096;
const MAX_ID_LENGTH: usize = 1024;

/// A bundle that is not compressed.
#[derive(Clone, Debug)]
pub struct Bundle<'a> {
    entries: Vec<Entry<'a>>,
    size: usize,
}

/// The code for one target.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    target: &'a str,
    data: &'a [u8],
}

impl<'a> Bundle<'a> {
    /// Reads the bundle at the start of `bytes`; more may follow it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        const WHAT: &str = "the header of an offload bundle";
        let malformed = |reason| Error::malformed("offload bundle", reason);
        if !bytes.starts_with(MAGIC) {
            return Err(malformed(if is_compressed(bytes) {
                "it is compressed"
            } else {
                "wrong magic number"
            }));
        }
        let count = u64_at(range(bytes, 0, HEADER_SIZE as u64, WHAT)?, MAGIC.len());
        let count = within(
            "the number of entries in an offload bundle",
            count,
            MAX_ENTRIES,
        )?;
        let mut entries = Vec::new();
        let mut at = HEADER_SIZE as u64;
        let mut end = 0;
        let mut total = 0;
        for _ in 0..count {
            let record = range(bytes, at, RECORD_SIZE as u64, WHAT)?;
            let offset = u64_at(record, 0);
            let size = u64_at(record, 8);
            let id_length = u64_at(record, 16);
            within(
                "the length of an id in an offload bundle",
                id_length,
                MAX_ID_LENGTH,
            )?;
            let id = range(bytes, at + RECORD_SIZE as u64, id_length, WHAT)?;
            let id = str::from_utf8(id).map_err(|_| malformed("an id is not UTF-8"))?;
            let data = range(bytes, offset, size, "an entry of an offload bundle")?;
            at += RECORD_SIZE as u64 + id_length;
            end = end.max(offset + size);
            total += size;
            if !id.starts_with("host-") {
                entries.push(Entry {
                    target: target_of(id),
                    data,
                });
            }
        }
        if total > end {
            return Err(malformed("its entries overlap"));
        }
        Ok(Self {
            entries,
            size: end.max(at) as usize,
        })
    }

    /// The device entries, in the order of the header.
    pub fn entries(&self) -> &[Entry<'a>] {
        &self.entries
    }

    /// How many bytes the bundle takes up.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl<'a> Entry<'a> {
    /// The target id, such as `gfx90a:xnack-` or `sm_90`. An entry that has none gives its architecture.
    pub fn target(&self) -> &'a str {
        self.target
    }

    /// The code.
    pub fn data(&self) -> &'a [u8] {
        self.data
    }
}

/// An id is `kind-architecture-vendor-system-environment-target`. Old bundlers left the environment out.
fn target_of(id: &str) -> &str {
    let tail = id.splitn(5, '-').nth(4).unwrap_or_default();
    if tail.starts_with("gfx") || tail.starts_with("sm_") {
        return tail;
    }
    let (_environment, target) = tail.split_once('-').unwrap_or_default();
    if target.is_empty() {
        id.split('-').nth(1).unwrap_or(id)
    } else {
        target
    }
}

/// Bundles `objects`, each a target id and its code, in the given order. A target `sm_*` marks PTX.
///
/// The same input always gives the same bytes.
pub fn write(objects: &[(&str, &[u8])]) -> Vec<u8> {
    let mut entries = vec![(HOST.to_owned(), &[][..])];
    for &(target, data) in objects {
        let prefix = if target.starts_with("sm_") {
            "hip-nvptx64-nvidia-cuda"
        } else {
            "hipv4-amdgcn-amd-amdhsa"
        };
        entries.push((format!("{prefix}--{target}"), data));
    }
    let mut bytes = MAGIC.to_vec();
    bytes.extend_from_slice(&(entries.len() as u64).to_le_bytes());
    let mut end = HEADER_SIZE
        + entries
            .iter()
            .map(|(id, _)| RECORD_SIZE + id.len())
            .sum::<usize>();
    for (id, data) in &entries {
        let offset = end.next_multiple_of(ALIGNMENT);
        for field in [offset, data.len(), id.len()] {
            bytes.extend_from_slice(&(field as u64).to_le_bytes());
        }
        bytes.extend_from_slice(id.as_bytes());
        end = offset + data.len();
    }
    for (_, data) in &entries {
        let padding = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len();
        bytes.extend_from_slice(&[0; ALIGNMENT][..padding]);
        bytes.extend_from_slice(data);
    }
    bytes
}
