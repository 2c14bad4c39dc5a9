//! `cargo hrx gc`

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use hrx_build::__private::Cache;
use walkdir::WalkDir;

use super::say;
use crate::workspace;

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
    let keep = Duration::from_secs(u64::from(arguments.keep_days) * 86400);
    let mut doomed = Vec::new();
    for shelf in Cache::DISPOSABLE {
        for entry in fs::read_dir(toolchains.cache.root().join(shelf))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_temporary = name.starts_with(".tmp-");
            // HRX_CACHE_DIR may name a folder that holds other things too.
            let is_ours = is_temporary
                || name.len() >= 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            let keep = if is_temporary || shelf == "headers" {
                keep.max(IN_USE)
            } else {
                keep
            };
            let made = entry
                .metadata()
                .and_then(|metadata| metadata.created().or(metadata.modified()));
            if is_ours && made.is_ok_and(|made| made.elapsed().unwrap_or_default() >= keep) {
                doomed.push(entry.path());
            }
        }
    }
    if arguments.bundles {
        let mut kept = vec![workspace::compiler(&toolchains)?.sha256];
        if workspace::project()?.lock.is_some() {
            kept.extend(workspace::ir_compiler(&toolchains).map(|loom| loom.sha256));
        }
        let others = toolchains
            .installed()
            .into_iter()
            .filter(|bundle| !kept.contains(&bundle.sha256));
        doomed.extend(others.map(|bundle| bundle.root));
    }

    let bytes: u64 = doomed.iter().map(|path| size(path)).sum();
    for path in doomed.iter().filter(|_| !arguments.dry_run) {
        remove(&toolchains.cache, path)
            .with_context(|| format!("cannot remove {}", path.display()))?;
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
    // A folder is moved first, so that no build sees half of it. On a full disk it cannot be.
    let removed = match path.is_dir().then(|| cache.scratch()) {
        None => fs::remove_file(path),
        Some(Ok(scratch)) => fs::rename(path, scratch.path().join("removed")),
        Some(Err(_)) => fs::remove_dir_all(path),
    };
    Ok(removed.or_else(|error| if path.exists() { Err(error) } else { Ok(()) })?)
}
