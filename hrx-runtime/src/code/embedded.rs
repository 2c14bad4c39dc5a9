//! The statics that a build puts in a program for each bundle.

use std::sync::OnceLock;

pub(super) const EMBEDDED: u32 = 0x4849_5046; // "HIPF"

/// An offload bundle, aligned as ROCm's tools expect.
#[repr(C, align(4096))]
pub struct Pages<const N: usize>(pub [u8; N]);

/// HIP's record for one bundle. Splitting a program rewrites it in the file.
#[repr(C)]
pub struct Wrapper {
    pub(super) magic: u32,
    version: u32,
    pub(super) data: *const u8,
    pub(super) index: usize,
}

// SAFETY: it is never written while the program runs, and points to constant data.
unsafe impl Sync for Wrapper {}

impl Wrapper {
    /// Points to `bundle`.
    pub const fn new<const N: usize>(bundle: &'static Pages<N>) -> Self {
        Self {
            magic: EMBEDDED,
            version: 1,
            data: bundle.0.as_ptr(),
            index: 0,
        }
    }
}

/// One object of an image.
pub struct Object {
    pub(super) target: &'static str,
    pub(super) sha256: &'static str,
    /// Set where the bytes had to be decompressed or read from an archive.
    pub(super) unpacked: OnceLock<Vec<u8>>,
}

impl Object {
    /// The object for `target`, with its hash in hexadecimal.
    pub const fn new(target: &'static str, sha256: &'static str) -> Self {
        Self {
            target,
            sha256,
            unpacked: OnceLock::new(),
        }
    }
}
