//! SHA-256, in hexadecimal.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

fn hexadecimal(hasher: Sha256) -> String {
    let mut halves = [[0; 16]; 2];
    halves
        .as_flattened_mut()
        .copy_from_slice(&hasher.finalize());
    format!(
        "{:032x}{:032x}",
        u128::from_be_bytes(halves[0]),
        u128::from_be_bytes(halves[1])
    )
}

/// The hash of `bytes`.
pub fn sha256(bytes: &[u8]) -> String {
    hexadecimal(Sha256::new_with_prefix(bytes))
}

/// The hash of the file at `path`.
pub fn sha256_of_file(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hexadecimal(hasher)),
            read => hasher.update(&buffer[..read]),
        }
    }
}

/// A sum that tells an edited text from the one before. It is no guard against forgery, but in a macro, which is not
/// optimised, it is many times quicker than SHA-256. Programs store it, so it must not change.
pub fn checksum(bytes: &[u8]) -> String {
    // Any odd number keeps each step reversible.
    const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let (words, rest) = bytes.as_chunks::<16>();
    let mut last = [0; 16];
    last[..rest.len()].copy_from_slice(rest);
    let mut sum = bytes.len() as u128;
    for word in words.iter().chain([&last]) {
        sum = (sum ^ u128::from_le_bytes(*word)).wrapping_mul(MULTIPLIER);
        sum ^= sum >> 64;
    }
    format!("{sum:032x}")
}
