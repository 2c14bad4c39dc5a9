//! The checks that need one file of an artifact, and no other.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hrx_build::__private::sha256;
use hrx_object::kpack;
use walkdir::DirEntry;

use super::ARCHIVES;
use super::architecture::{self, ArtifactName};
use super::loading::SplitBinary;
use crate::device::code::Code;
use crate::device::expand::Limit;
use crate::device::manifest;
use crate::device::scan::{self, Format};
use crate::host::{Host, Role};
use crate::mapped::Mapped;
use crate::program::is_executable;

/// rocm-kpack removes whole pages only, and leaves a section of up to one page as it is.
const PAGE: usize = 4096;

/// What a file that passed its checks is.
pub(super) enum Contents {
    Other,
    HostOnly,
    Split(SplitBinary),
    Code { objects: usize, is_archive: bool },
}

pub(super) fn check(
    artifact: &ArtifactName<'_>,
    entry: &DirEntry,
    limit: Limit,
) -> Result<Contents> {
    let path = entry.path();
    if let Some(own) = artifact.architecture {
        check_name(artifact.component, own, entry)?;
    }
    // A loader follows a link to an archive. Any other link is a second name of a file that is checked.
    let is_linked_archive = is_named_archive(path) && entry.path_is_symlink();
    if !entry.file_type().is_file() && !is_linked_archive {
        return Ok(Contents::Other);
    }
    let file = Mapped::open(path)?;
    if is_named_archive(path) {
        ensure!(
            file.starts_with(kpack::MAGIC),
            "it does not start with KPAK"
        );
        ensure!(
            artifact.architecture.is_some(),
            "an archive belongs in an architecture's artifact"
        );
    }
    if let Some(own) = artifact.architecture {
        return check_code(&file, own, limit);
    }
    ensure!(!file.is_empty() || !is_named_binary(path), "it is empty");
    match Host::parse(&file)? {
        Some(host) if host.is_loadable() => check_conversion(&host),
        _ => Ok(Contents::Other),
    }
}

fn check_name(component: &str, own: &str, entry: &DirEntry) -> Result<()> {
    let name = entry.file_name().to_string_lossy();
    let rest = name.strip_prefix(component).unwrap_or(&name);
    if let Some(other) = architecture::foreign_mention(own, rest) {
        bail!("it is named for {other}, in an artifact for {own}");
    }
    if entry.file_type().is_dir() && name == ARCHIVES {
        let mut files = fs::read_dir(entry.path())?.flatten();
        ensure!(
            files.any(|file| is_named_archive(&file.path())),
            "it holds no .kpack archive"
        );
    }
    Ok(())
}

fn is_named_archive(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "kpack")
}

fn is_named_binary(path: &Path) -> bool {
    match path.extension() {
        Some(extension) => ["exe", "dll", "so"].iter().any(|known| extension == *known),
        None => is_executable(path),
    }
}

/// Checks every object in an archive, bundle, code object or binary.
fn check_code(file: &Mapped, own: &str, limit: Limit) -> Result<Contents> {
    let mut objects = 0;
    let summary = scan::file(file, limit, &mut |object| {
        let target = object.target;
        ensure!(
            architecture::holds(own, target),
            "it has code for {target}, in an artifact for {own}"
        );
        Code::classify(target, object.bytes).check_target(target)?;
        if let Some(stated) = object.sha256 {
            ensure!(
                stated == sha256(object.bytes),
                "it does not have its stated SHA-256"
            );
        }
        objects += 1;
        Ok(())
    })?;
    let is_archive = summary.is_some_and(|summary| summary.format == Format::Kpack);
    if objects == 0 && !is_archive {
        return Ok(Contents::Other);
    }
    Ok(Contents::Code {
        objects,
        is_archive,
    })
}

fn check_conversion(host: &Host<'_>) -> Result<Contents> {
    let bundles = host.section(Role::Bundles)?;
    let marker_section = host.section(Role::Marker)?;
    let wrappers = host.wrappers()?;
    if bundles.is_none() && marker_section.is_none() && wrappers.is_empty() {
        return Ok(Contents::HostOnly);
    }
    let may_remain = if marker_section.is_some() { PAGE } else { 0 };
    ensure!(
        bundles.is_none_or(|bundles| bundles.data.len() <= may_remain),
        "it is not split: {} still holds device code",
        host.name(Role::Bundles)
    );
    let marker_name = host.name(Role::Marker);
    let marker_section =
        marker_section.with_context(|| format!("it has no {marker_name} section"))?;
    let marker = host.marker()?.context("its marker is empty")?;
    ensure!(
        !wrappers.is_empty(),
        "it has no wrappers in {}",
        host.name(Role::Wrappers)
    );
    for (index, wrapper) in wrappers.iter().enumerate() {
        ensure!(wrapper.is_split, "wrapper {index} says HIPF, not HIPK");
        ensure!(
            wrapper.pointer == marker_section.address,
            "wrapper {index} does not point to {marker_name}"
        );
    }
    let indices = wrappers.iter().map(|wrapper| wrapper.index).collect();
    Ok(Contents::Split(SplitBinary::new(
        marker,
        indices,
        manifest::read(host)?,
    )))
}
