//! The folder that keeps compilers and results between builds. Every entry is named by a hash of all
//! that it was made from, written atomically, and checked when read, so builds share it without locks.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, str};

use crate::diagnostic::{Diagnostic, Result};
use crate::storage::digest::{sha256, sha256_of_file};
use crate::storage::files::{Scratch, write_atomically, write_dated};

/// The cache folder.
#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    /// The folders whose entries a build can make again without the network.
    pub const DISPOSABLE: [&str; 7] = [
        "objects", "bindings", "embedded", "headers", "stamps", "workers", "tmp",
    ];

    /// `HRX_CACHE_DIR`, or `hrx` in the user's cache folder.
    pub fn locate() -> Result<Self> {
        let variable = |name| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let home = if cfg!(target_os = "macos") {
            "Library/Caches"
        } else {
            ".cache"
        };
        let user = || {
            variable("XDG_CACHE_HOME")
                .or(variable("LOCALAPPDATA"))
                .or(env::home_dir().map(|at| at.join(home)))
        };
        let root = variable("HRX_CACHE_DIR").or_else(|| Some(user()?.join("hrx")));
        let root = root
            .ok_or_else(|| Diagnostic::error("this user has no cache folder; set HRX_CACHE_DIR"))?;
        std::path::absolute(&root)
            .map(Self)
            .map_err(|error| Diagnostic::io("find", &root, &error))
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// A temporary folder on the cache's file system.
    pub fn scratch(&self) -> Result<Scratch> {
        Scratch::new(&self.0.join("tmp"))
    }

    /// The entry, unless it is absent or damaged.
    pub(crate) fn read(&self, shelf: &str, key: &str) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.0.join(shelf).join(key)).ok()?;
        let found = bytes.split_off(bytes.len().checked_sub(key.len() + 16)?);
        (found == seal(key, &bytes).as_bytes()).then_some(bytes)
    }

    /// A build does not need the entry, so a full disk costs only time.
    pub(crate) fn write(&self, shelf: &str, key: &str, Fields(mut bytes): Fields) {
        bytes.extend_from_slice(seal(key, &bytes).as_bytes());
        let _ = write_atomically(&self.0.join(shelf).join(key), &bytes);
    }

    pub(crate) fn embedded_path(&self, hash: &str) -> PathBuf {
        self.0.join("embedded").join(hash)
    }

    /// Stores a file for `include_bytes!`, and returns its hash.
    pub(crate) fn embed(&self, bytes: &[u8]) -> Result<String> {
        let hash = sha256(bytes);
        // Cargo takes an input that is newer than the start of a build for an edit, and builds again.
        write_dated(
            &self.embedded_path(&hash),
            bytes,
            Some(UNIX_EPOCH + Duration::from_secs(1 << 30)),
        )?;
        Ok(hash)
    }

    /// Notes the state of a file that the cache made, for [`Self::is_unchanged`].
    pub(crate) fn remember(&self, path: &Path) {
        if let Ok(metadata) = fs::metadata(path) {
            let mut fields = Fields::default();
            fields.text(&stamp(&metadata));
            self.write("stamps", &stamp_key(path), fields);
        }
    }

    /// Whether the file is as [`Self::remember`] last saw it.
    pub(crate) fn is_unchanged(&self, path: &Path) -> bool {
        match (self.read("stamps", &stamp_key(path)), fs::metadata(path)) {
            (Some(entry), Ok(metadata)) => Reader(&entry).text() == Some(&stamp(&metadata)),
            _ => false,
        }
    }

    /// The file's hash, computed again only if the file has changed since the last call.
    pub(crate) fn hash_of(&self, path: &Path) -> Result<String> {
        self.hash_as(path, path)
    }

    /// One hash for all the files below `folders`, with their paths from `root`. It is computed again only if one of them has changed.
    pub(crate) fn hash_of_tree(&self, root: &Path, folders: &[PathBuf]) -> Result<String> {
        let mut files = BTreeMap::new();
        for folder in folders {
            list_files(root, folder, &mut files)?;
        }
        let stamps = sha256(format!("{files:?}").as_bytes());
        if let Some(hash) = self.read("stamps", &stamps) {
            return Ok(String::from_utf8_lossy(&hash).into());
        }
        let mut listing = String::new();
        for name in files.keys() {
            let path = root.join(name);
            let hash =
                sha256_of_file(&path).map_err(|error| Diagnostic::io("read", &path, &error))?;
            listing += &format!("{hash}  {name}\n");
        }
        let hash = sha256(listing.as_bytes());
        self.write("stamps", &stamps, Fields(hash.clone().into()));
        Ok(hash)
    }

    /// As [`Self::hash_of`], for a file whose folder is about to move, which will put it at `home`.
    pub(crate) fn hash_as(&self, path: &Path, home: &Path) -> Result<String> {
        let failed = |error| Diagnostic::io("read", path, &error);
        let stamp = stamp(&fs::metadata(path).map_err(failed)?);
        let key = stamp_key(home);
        if let Some(entry) = self.read("stamps", &key) {
            let mut fields = Reader(&entry);
            if let Some(hash) = fields
                .text()
                .filter(|known| *known == stamp)
                .and(fields.text())
            {
                return Ok(hash.into());
            }
        }
        let hash = sha256_of_file(path).map_err(failed)?;
        let mut fields = Fields::default();
        fields.text(&stamp).text(&hash);
        self.write("stamps", &key, fields);
        Ok(hash)
    }
}

/// The key and a checksum, which end an entry. It guards against damage, not forgery, and unoptimised, as
/// macros are, SHA-256 would be a quarter of an unchanged block's time.
fn seal(key: &str, bytes: &[u8]) -> String {
    let ((words, rest), mut last) = (bytes.as_chunks::<8>(), [0; 8]);
    last[..rest.len()].copy_from_slice(rest);
    let sum = words
        .iter()
        .chain([&last])
        .fold(bytes.len() as u64, |sum, word| {
            let mixed = (sum ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ (mixed >> 29)
        });
    format!("{key}{sum:016x}")
}

/// Adds the stamp of each file below `root/folder`, by its path from `root`.
fn list_files(root: &Path, folder: &Path, files: &mut BTreeMap<String, String>) -> Result<()> {
    let path = root.join(folder);
    let failed = |error| Diagnostic::io("read", &path, &error);
    for entry in fs::read_dir(&path).map_err(failed)? {
        let name = folder.join(entry.map_err(failed)?.file_name());
        // A link that leads nowhere, or round in a circle, is no file to a compiler either.
        match fs::metadata(root.join(&name)) {
            Ok(metadata) if metadata.is_dir() => list_files(root, &name, files)?,
            Ok(metadata) => {
                _ = files.insert(name.to_string_lossy().replace('\\', "/"), stamp(&metadata))
            }
            Err(_) => {}
        }
    }
    Ok(())
}

fn stamp_key(path: &Path) -> String {
    sha256(path.as_os_str().as_encoded_bytes())
}

/// What changes whenever a file does. The change time cannot be set back, as the modification time can.
fn stamp(metadata: &Metadata) -> String {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    format!(
        "{} {:?} {identity:?}",
        metadata.len(),
        metadata.modified().ok()
    )
}

/// The contents of an entry: fields that each start with their length.
#[derive(Default)]
pub(crate) struct Fields(Vec<u8>);

impl Fields {
    pub(crate) fn number(&mut self, number: usize) -> &mut Self {
        self.0.extend_from_slice(&(number as u64).to_le_bytes());
        self
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.number(bytes.len()).0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// Writes how many `items` there are, then each with `write`.
    pub(crate) fn list<T>(
        &mut self,
        items: &[T],
        write: impl for<'f> Fn(&'f mut Self, &T) -> &'f mut Self,
    ) -> &mut Self {
        self.number(items.len());
        items.iter().fold(self, write)
    }

    pub(crate) fn optional<T>(
        &mut self,
        item: &Option<T>,
        write: impl for<'f> Fn(&'f mut Self, &T) -> &'f mut Self,
    ) -> &mut Self {
        self.list(item.as_slice(), write)
    }

    pub(crate) fn key(&self) -> String {
        sha256(&self.0)
    }
}

/// Reads [`Fields`] back.
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn number(&mut self) -> Option<usize> {
        let (number, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_le_bytes(*number) as usize)
    }

    pub(crate) fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length)
    }

    pub(crate) fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    /// What [`Fields::optional`] wrote. The outer `None` is for a damaged entry.
    pub(crate) fn optional<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Option<T>> {
        Some(self.list(item)?.pop())
    }

    pub(crate) fn string(&mut self) -> Option<String> {
        self.text().map(String::from)
    }

    pub(crate) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }
}
