//! Zstd frames. Those that store their data as it is need no decoder, and so no cargo feature.

use crate::bytes::{range, u32_at};
use crate::error::{Error, Result};

const MAGIC: u32 = 0xfd2f_b528;
const MAX_BLOCK_SIZE: usize = 128 << 10;
const SINGLE_SEGMENT: u8 = 0x20;
const EIGHT_BYTE_SIZE: u8 = 0xc0;
const RAW_BLOCK: u32 = 0;
const WHAT: &str = "a zstd frame";

/// Wraps `data` in a frame of raw blocks.
pub(crate) fn store(data: &[u8]) -> Vec<u8> {
    let mut frame = MAGIC.to_le_bytes().to_vec();
    frame.push(EIGHT_BYTE_SIZE | SINGLE_SEGMENT);
    frame.extend_from_slice(&(data.len() as u64).to_le_bytes());
    let mut rest = data;
    loop {
        let (block, after) = rest.split_at(rest.len().min(MAX_BLOCK_SIZE));
        let header = (block.len() as u32) << 3 | RAW_BLOCK << 1 | u32::from(after.is_empty());
        frame.extend_from_slice(&header.to_le_bytes()[..3]);
        frame.extend_from_slice(block);
        if after.is_empty() {
            return frame;
        }
        rest = after;
    }
}

/// Expands one frame, which must give exactly `size` bytes.
pub(crate) fn decompress(frame: &[u8], size: usize) -> Result<Vec<u8>> {
    let bytes = match unstore(frame)? {
        Some(bytes) => bytes,
        None => decode(frame, size)?,
    };
    if bytes.len() == size {
        Ok(bytes)
    } else {
        Err(damaged())
    }
}

/// Whether a zstd frame is really compressed, so that reading it takes the feature `zstd`.
pub fn needs_zstd(frame: &[u8]) -> Result<bool> {
    Ok(unstore(frame)?.is_none())
}

/// The contents of a frame, if all its blocks are raw.
fn unstore(frame: &[u8]) -> Result<Option<Vec<u8>>> {
    let header = range(frame, 0, 5, WHAT)?;
    if u32_at(header, 0) != MAGIC {
        return Err(damaged());
    }
    let descriptor = usize::from(header[4]);
    let single_segment = u64::from(header[4] & SINGLE_SEGMENT != 0);
    let window_field = 1 - single_segment;
    let dictionary_field = [0, 1, 2, 4][descriptor & 3];
    let size_field = [single_segment, 2, 4, 8][descriptor >> 6];
    let mut at = 5 + window_field + dictionary_field + size_field;
    let mut bytes = Vec::new();
    loop {
        let header = range(frame, at, 3, WHAT)?;
        let header = u32::from_le_bytes([header[0], header[1], header[2], 0]);
        if header >> 1 & 3 != RAW_BLOCK {
            return Ok(None);
        }
        let block = range(frame, at + 3, u64::from(header >> 3), WHAT)?;
        bytes.extend_from_slice(block);
        at += 3 + block.len() as u64;
        if header & 1 != 0 {
            return Ok(Some(bytes));
        }
    }
}

#[cfg(feature = "zstd")]
fn decode(mut frame: &[u8], size: usize) -> Result<Vec<u8>> {
    use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

    // The streaming decoder would first fill a window, whose size the frame is free to choose.
    let mut decoder = FrameDecoder::new();
    decoder.init(&mut frame).map_err(|_| damaged())?;
    match decoder.decode_blocks(
        &mut frame,
        BlockDecodingStrategy::UptoBytes(size.saturating_add(1)),
    ) {
        Ok(true) => Ok(decoder.collect().unwrap_or_default()),
        _ => Err(damaged()),
    }
}

#[cfg(not(feature = "zstd"))]
fn decode(_frame: &[u8], _size: usize) -> Result<Vec<u8>> {
    Err(Error::NeedsZstd)
}

fn damaged() -> Error {
    Error::malformed(
        "zstd frame",
        "it is damaged, or does not expand to its stated size",
    )
}
