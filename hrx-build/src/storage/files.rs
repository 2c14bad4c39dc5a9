//! Reading text as people save it, and writing files so that no reader sees half of one.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io, process};

use crate::diagnostic::{Diagnostic, Result};

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// The file as UTF-8 with `\n` line ends and a final one. UTF-16 is known by its BOM, and bytes that are
/// not UTF-8 are taken for Latin-1, as in the comments of old sources.
pub fn read_text(path: &Path) -> Result<String> {
    let failed = |error| Diagnostic::io("read", path, &error);
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() || metadata.len() > MAX_TEXT_BYTES {
        return Err(Diagnostic::error(format!(
            "{} is not a file of at most 64 MiB",
            path.display()
        )));
    }
    let bytes = fs::read(path).map_err(failed)?;
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(
            bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])),
        ))
    };
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().map(|&b| b as char).collect()),
    };
    if text.contains('\0') {
        return Err(Diagnostic::error(format!(
            "{} holds NUL bytes; save it as UTF-8 text",
            path.display()
        )));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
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
            let cause = Diagnostic::io("create", &path, &error);
            Diagnostic::error(format!(
                "{cause}; set HRX_CACHE_DIR to a writable folder with free space"
            ))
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
