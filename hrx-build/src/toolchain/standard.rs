//! The headers of the standard library: libc++'s, clang's and musl's. They come from the pinned compiler's
//! wheel, so no header of the build machine is read. They have a hash of their own, and are in no lock.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Toolchain, Toolchains};
use crate::diagnostic::{Diagnostic, Result};

/// Within the wheel's folder `ziglang`, in the order of the search.
pub(super) const FOLDERS: [&str; 5] = [
    "lib/libcxx/include",
    "lib/libcxxabi/include",
    "lib/include",
    "lib/libc/include/x86_64-linux-musl",
    "lib/libc/include/generic-musl",
];

/// Of all the files in those.
const SHA256: &str = "c2674568cc908a9afe82aaaad7d13d3ab939bd5257d5297db4e320cddd5d68fb";

/// Whether this entry of the wheel is one of the headers.
pub fn is_standard_header(entry: &Path) -> bool {
    let within = entry.strip_prefix("ziglang").unwrap_or(Path::new(""));
    FOLDERS.iter().any(|folder| within.starts_with(folder))
}

impl Toolchains {
    pub(super) fn standard_root(&self) -> PathBuf {
        self.cache.root().join("standard").join(SHA256)
    }

    /// The headers' root, and the folders to search, if their hash is right.
    pub(super) fn verified_standard(&self) -> Result<(PathBuf, Vec<PathBuf>)> {
        let root = self.standard_root();
        let found = self
            .cache
            .hash_of_tree(&root, &FOLDERS.map(PathBuf::from))?;
        if found != SHA256 {
            return Err(Diagnostic::error(format!(
                "the standard library's headers have the wrong SHA-256, and were not read\n  expected: {SHA256}\n  found:    {found}\n\
                 delete {}, and the next build fetches them afresh",
                root.display()
            )));
        }
        let folders = FOLDERS.map(|folder| root.join(folder)).into();
        Ok((root, folders))
    }

    /// Copies the headers from an unpacked wheel's folder `ziglang`, all or none.
    pub(super) fn install_standard(&self, ziglang: &Path) -> Result<()> {
        let scratch = self.cache.scratch()?;
        let staged = scratch.path().join("standard");
        for folder in FOLDERS {
            let from = ziglang.join(folder);
            copy_tree(&from, &staged.join(folder))
                .map_err(|error| Diagnostic::io("install", &from, &error))?;
        }
        let home = self.standard_root();
        let _ = fs::rename(&home, scratch.path().join("replaced"));
        fs::create_dir_all(home.with_file_name(""))
            .and_then(|()| fs::rename(&staged, &home))
            .map_err(|error| Diagnostic::io("create", &home, &error))
    }
}

impl Toolchain {
    /// Whether a source that failed is worth a try with the headers. Who chose another compiler than the
    /// pinned one does not expect a download.
    pub(crate) fn may_try_standard_library(&self) -> bool {
        self.bundle.is_pinned() || self.toolchains.standard_root().exists()
    }
}

fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let to = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_tree(&entry.path(), &to)?;
        } else {
            fs::copy(entry.path(), to)?;
        }
    }
    Ok(())
}
