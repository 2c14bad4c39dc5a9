//! `cargo hrx gc`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use hrx_build::__private::{Cache, Toolchains};
use walkdir::WalkDir;

use super::say;
use crate::workspace;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// A build that is running may still need temporary files and headers that are younger.
const IN_USE: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Keep what was made in this many days
    #[arg(long, value_name = "DAYS", default_value_t = 0)]
    keep_days: u32,
    /// Remove the installed compilers too, except the one that C++ here would use and those of the lock
    #[arg(long)]
    bundles: bool,
    /// Only say how much would be freed
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let toolchains = workspace::toolchains()?;
    let mut doomed = expired_entries(&toolchains.cache, DAY * arguments.keep_days);
    if arguments.bundles {
        doomed.extend(unused_bundles(&toolchains)?);
    }
    let bytes: u64 = doomed.iter().map(|path| size(path)).sum();
    if !arguments.dry_run {
        for path in &doomed {
            remove(&toolchains.cache, path)
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    let verb = if arguments.dry_run {
        "would remove"
    } else {
        "removed"
    };
    let folder = toolchains.cache.root().display();
    say(format_args!(
        "{verb} {} entries, {:.1} MB, from {folder}",
        doomed.len(),
        bytes as f64 / 1e6
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn expired_entries(cache: &Cache, keep: Duration) -> Vec<PathBuf> {
    let mut expired = Vec::new();
    for shelf in Cache::DISPOSABLE {
        let Ok(entries) = fs::read_dir(cache.root().join(shelf)) else {
            continue;
        };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_temporary = name.starts_with(".tmp-");
            let is_hash = name.len() >= 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            let keep = if is_temporary || shelf == "headers" {
                keep.max(IN_USE)
            } else {
                keep
            };
            // HRX_CACHE_DIR may name a folder that holds other things too.
            if (is_temporary || is_hash) && age(&entry).is_some_and(|age| age >= keep) {
                expired.push(entry.path());
            }
        }
    }
    expired
}

fn age(entry: &fs::DirEntry) -> Option<Duration> {
    let metadata = entry.metadata().ok()?;
    let made = metadata.created().or(metadata.modified()).ok()?;
    Some(made.elapsed().unwrap_or_default())
}

fn unused_bundles(toolchains: &Toolchains) -> Result<Vec<PathBuf>> {
    let mut kept = vec![workspace::compiler(toolchains)?.sha256];
    if workspace::project()?.lock.is_some() {
        kept.extend(workspace::ir_compiler(toolchains).map(|loom| loom.sha256));
    }
    let installed = toolchains.installed().into_iter();
    let unused = installed.filter(|bundle| !kept.contains(&bundle.sha256));
    Ok(unused.map(|bundle| bundle.root).collect())
}

fn size(path: &Path) -> u64 {
    let entries = WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    entries
        .filter_map(|entry| entry.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}

fn remove(cache: &Cache, path: &Path) -> Result<()> {
    let removed = if !path.is_dir() {
        fs::remove_file(path)
    } else if let Ok(scratch) = cache.scratch() {
        // A folder is moved first, so that no build sees half of it. On a full disk it cannot be.
        fs::rename(path, scratch.path().join("removed"))
    } else {
        fs::remove_dir_all(path)
    };
    match removed {
        Err(error) if path.exists() => Err(error.into()),
        _ => Ok(()),
    }
}
