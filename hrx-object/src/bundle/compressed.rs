//! The `CCOB` envelope around a compressed bundle.

use crate::bytes::{range, u16_at, u32_at, u64_at};
use crate::error::{Error, Result};

const MAGIC: &[u8; 4] = b"CCOB";
const METHOD_ZLIB: u16 = 0;
const METHOD_ZSTD: u16 = 1;
const V2_HEADER_SIZE: u64 = 24;
const V3_HEADER_SIZE: u64 = 32;

/// Whether `bytes` start as a compressed bundle does.
pub fn is_compressed(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// A compressed bundle of version 2 or 3, for callers that bring their own zstd.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Compressed<'a> {
    /// The zstd frame that holds the bundle.
    pub frame: &'a [u8],
    /// The size that the frame is said to expand to.
    pub expanded_size: u64,
    /// How many bytes the header and the frame take up.
    pub size: usize,
}

impl<'a> Compressed<'a> {
    /// Reads the compressed bundle at the start of `bytes`; more may follow it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        const WHAT: &str = "a compressed offload bundle";
        if !is_compressed(bytes) {
            return Err(Error::malformed(
                "compressed offload bundle",
                "wrong magic number",
            ));
        }
        let header = range(bytes, 0, V2_HEADER_SIZE, WHAT)?;
        let (header_size, size, expanded_size) = match u16_at(header, 4) {
            2 => (
                V2_HEADER_SIZE,
                u32_at(header, 8).into(),
                u32_at(header, 12).into(),
            ),
            3 => (V3_HEADER_SIZE, u64_at(header, 8), u64_at(header, 16)),
            version => return Err(Error::unsupported("compressed bundle version", &version)),
        };
        match u16_at(header, 6) {
            METHOD_ZSTD => {}
            METHOD_ZLIB => {
                return Err(Error::unsupported(
                    "bundle compression",
                    &"zlib; only zstd is read",
                ));
            }
            method => return Err(Error::unsupported("bundle compression", &method)),
        }
        let frame_size = size
            .checked_sub(header_size)
            .ok_or(Error::Truncated(WHAT))?;
        Ok(Self {
            frame: range(bytes, header_size, frame_size, WHAT)?,
            expanded_size,
            size: size as usize,
        })
    }
}

/// Compresses a bundle with zstd.
///
/// The header has version 2, which more releases of ROCm read, unless a size needs version 3.
#[cfg(feature = "zstd")]
pub fn compress(bundle: &[u8]) -> Vec<u8> {
    let frame =
        ruzstd::encoding::compress_to_vec(bundle, ruzstd::encoding::CompressionLevel::Fastest);
    let fits_v2 = V2_HEADER_SIZE + frame.len().max(bundle.len()) as u64 <= u32::MAX.into();
    let (version, header_size, width) = if fits_v2 {
        (2u16, V2_HEADER_SIZE, 4)
    } else {
        (3, V3_HEADER_SIZE, 8)
    };
    let size = header_size + frame.len() as u64;
    [
        &MAGIC[..],
        &version.to_le_bytes(),
        &METHOD_ZSTD.to_le_bytes(),
        &size.to_le_bytes()[..width],
        &(bundle.len() as u64).to_le_bytes()[..width],
        &md5::compute(bundle)[..8],
        &frame,
    ]
    .concat()
}

/// Expands the compressed bundle at the start of `bytes`, unless that gives more than `limit` bytes.
#[cfg(feature = "zstd")]
pub fn decompress(bytes: &[u8], limit: usize) -> Result<Vec<u8>> {
    let compressed = Compressed::parse(bytes)?;
    let size = crate::error::within(
        "the expanded size of an offload bundle",
        compressed.expanded_size,
        limit,
    )?;
    crate::zstd::decompress(compressed.frame, size)
}
