//! Decompression, within the limit that the user sets.

use anyhow::{Context, Result, ensure};

/// How large one compressed bundle or archive entry may become.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Limit {
    /// Refuse a compressed bundle or archive entry that expands to more MiB than this
    #[arg(long = "max-expanded", value_name = "MIB", default_value_t = Self::default().mebibytes)]
    mebibytes: u32,
}

impl Default for Limit {
    fn default() -> Self {
        Self { mebibytes: 1024 }
    }
}

impl Limit {
    /// Expands a zstd frame that is said to hold `size` bytes.
    pub(crate) fn expand(self, frame: &[u8], size: u64) -> Result<Vec<u8>> {
        let Self { mebibytes } = self;
        ensure!(
            size <= u64::from(mebibytes) << 20,
            "it expands to {size} bytes, over the limit of {mebibytes} MiB; if that is right, raise --max-expanded"
        );
        // The reservation is only address space until the frame really fills it.
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size.try_into()?)?;
        let length = zstd::bulk::Decompressor::new()?.decompress_to_buffer(frame, &mut bytes);
        let length = length.context("its compressed data is damaged, or larger than stated")?;
        ensure!(
            length as u64 == size,
            "it expands to {length} bytes, but is stated to have {size}"
        );
        Ok(bytes)
    }
}
