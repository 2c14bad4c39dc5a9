//! Bounds-checked reads of little-endian fields.

use crate::error::{Error, Result};

/// The `size` bytes at `offset`, which an error calls `what`.
pub(crate) fn range<'a>(
    bytes: &'a [u8],
    offset: u64,
    size: u64,
    what: &'static str,
) -> Result<&'a [u8]> {
    match offset.checked_add(size) {
        Some(end) if end <= bytes.len() as u64 => Ok(&bytes[offset as usize..end as usize]),
        _ => Err(Error::Truncated(what)),
    }
}

// These read from a record whose length `range` has already checked.

pub(crate) fn u16_at(record: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

pub(crate) fn u32_at(record: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([record[at], record[at + 1], record[at + 2], record[at + 3]])
}

pub(crate) fn u64_at(record: &[u8], at: usize) -> u64 {
    u32_at(record, at) as u64 | (u32_at(record, at + 4) as u64) << 32
}
