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
