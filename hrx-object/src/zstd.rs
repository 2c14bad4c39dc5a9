//! Decompression whose memory is bounded by the size that the container states.

use std::io::Read;

use ruzstd::decoding::StreamingDecoder;

use crate::error::{Error, Result};

/// Expands one zstd frame, which must give exactly `size` bytes.
pub(crate) fn decompress(frame: &[u8], size: usize) -> Result<Vec<u8>> {
    let damaged = || Error::malformed("zstd frame", "it is damaged, or does not expand to its stated size");
    let decoder = StreamingDecoder::new(frame).map_err(|_| damaged())?;
    let mut bytes = Vec::new();
    match decoder.take(size as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length == size => Ok(bytes),
        _ => Err(damaged()),
    }
}
