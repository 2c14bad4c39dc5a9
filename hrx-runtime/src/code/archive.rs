//! Finding an object in the kpack archives of a split program.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use hrx_object::kpack::{Archive, Marker};
use sha2::{Digest, Sha256};

use super::{Object, Wrapper};
use crate::{Error, Result};

/// The largest object that a program expands or reads from an archive.
pub const MAX_OBJECT_BYTES: usize = 1 << 30;

pub(super) fn sha256(code: &[u8]) -> String {
    Sha256::digest(code)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Reads `object`, and nothing else, from the first archive that has it.
///
/// # Safety
/// `wrapper` points to a marker.
pub(super) unsafe fn read(wrapper: &Wrapper, object: &Object) -> Result<Vec<u8>> {
    // SAFETY: the reader asks for no byte past the marker's end.
    let marker =
        Marker::read((0..).map(|index| unsafe { wrapper.data.add(index).read_volatile() }))?;
    let key = marker.key(wrapper.index as u32);
    let target = object.target;
    let paths = marker.archive_paths(&file_at(wrapper.data as usize), target);
    let mut failure = None;
    for path in paths.iter().filter(|path| path.exists()) {
        match read_entry(path, &key, object) {
            Ok(code) => return Ok(code),
            Err(cause) if failure.is_none() => {
                let reason = format!("cannot use {}: {cause}", path.display());
                failure = Some(Error::invalid_code(reason).because(cause));
            }
            Err(_) => {}
        }
    }
    Err(failure.unwrap_or_else(|| {
        let paths: Vec<String> = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        Error::invalid_code(format!(
            "this program was split, and its {target} code is not installed: there is no {}",
            paths.join(" or ")
        ))
    }))
}

fn read_entry(
    path: &Path,
    key: &str,
    object: &Object,
) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
    let mut archive = Archive::open(File::open(path)?)?;
    let entry = archive.find(key, object.target).cloned();
    let code = archive.read(
        &entry.ok_or_else(|| format!("it has no entry {key}"))?,
        MAX_OBJECT_BYTES,
    )?;
    let found = sha256(&code);
    if found != object.sha256 {
        let expected = object.sha256;
        let advice = "install the archive that was split from this program";
        return Err(format!(
            "its {key} has the SHA-256 {found}, but the program needs {expected}; {advice}"
        )
        .into());
    }
    Ok(code)
}

/// The program or shared library that is mapped at `address`.
fn file_at(address: usize) -> PathBuf {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let mapped = String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        range
            .contains(&address)
            .then_some(PathBuf::from(&line[line.find('/')?..]))
    });
    mapped
        .or_else(|| std::env::current_exe().ok())
        .unwrap_or_default()
}
