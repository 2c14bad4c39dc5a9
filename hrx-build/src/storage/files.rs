//! Reading text as people save it, and writing files so that no reader sees half of one.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io, process};

use encoding_rs::{UTF_8, WINDOWS_1252};

use crate::diagnostic::{Diagnostic, Result};

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// The bytes of a file that a source names.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let failed = |error| Diagnostic::io("read", path, &error);
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() || metadata.len() > MAX_TEXT_BYTES {
        return Err(Diagnostic::error(format!(
            "{} is not a file of at most 64 MiB",
            path.display()
        )));
    }
    fs::read(path).map_err(failed)
}

/// The file as UTF-8 with `\n` line ends and a final one. It may be UTF-8, UTF-16 with a BOM, or
/// Latin-1, as the comments of old sources are.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    let encoding = if str::from_utf8(&bytes).is_ok() {
        UTF_8
    } else {
        WINDOWS_1252
    };
    // A BOM overrides `encoding`, and is removed.
    let (text, ..) = encoding.decode(&bytes);
    let mut text = text.into_owned();
    if text.contains('\0') {
        return Err(Diagnostic::error(format!(
            "{} holds NUL bytes; save it as UTF-8 text",
            path.display()
        )));
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(text)
}

/// A name that no other thread or process has, even one in a container with the same process id.
fn unique_name() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_nanos();
    format!(
        ".tmp-{}-{}-{now:x}",
        process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    )
}

/// Writes `bytes` under a temporary name, then renames it to `path`.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_dated(path, bytes, None)
}

pub(crate) fn write_dated(path: &Path, bytes: &[u8], modified: Option<SystemTime>) -> Result<()> {
    let temporary = path.with_file_name(unique_name());
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = fs::File::create_new(&temporary)?;
        io::Write::write_all(&mut file, bytes)?;
        modified.map_or(Ok(()), |time| file.set_modified(time))?;
        fs::rename(&temporary, path)
    };
    write().map_err(|error| {
        let _ = fs::remove_file(&temporary);
        Diagnostic::io("write", path, &error)
    })
}

/// A folder that is removed when this is dropped.
#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    /// Makes a new folder in `parent`.
    pub fn new(parent: &Path) -> Result<Self> {
        let path = parent.join(unique_name());
        fs::create_dir_all(&path).map_err(|error| {
            let mut failure = Diagnostic::io("create", &path, &error);
            failure.message += "; set HRX_CACHE_DIR to a writable folder with free space";
            failure
        })?;
        Ok(Self(path))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
