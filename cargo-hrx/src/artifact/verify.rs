//! Checks a tree of artifacts, ours or ROCm's.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hrx_build::__private::sha256;
use hrx_object::kpack;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::architecture::{self, ArtifactName};
use super::{ARCHIVES, MANIFEST};
use crate::device::code::Code;
use crate::device::expand::Limit;
use crate::device::scan::{self, Format};
use crate::host::{Host, Role};
use crate::mapped::Mapped;

/// How many files are checked side by side before their verdicts are reported in order.
const BATCH: usize = 256;
const MAX_MANIFEST_SIZE: usize = 1 << 20;
/// rocm-kpack removes whole pages only, and leaves a section of up to one page as it is.
const PAGE: usize = 4096;

pub(crate) enum Verdict {
    Passed(String),
    HostOnly,
    Failed(anyhow::Error),
}

struct Artifact<'a> {
    root: &'a Path,
    name: ArtifactName<'a>,
    limit: Limit,
}

type Report<'r> = &'r mut dyn FnMut(&Path, Verdict) -> Result<()>;

/// Reports on each file that there is something to say about, by its path in `tree`.
///
/// An error means that the check could not run.
pub(crate) fn verify(tree: &Path, limit: Limit, report: Report<'_>) -> Result<()> {
    let list = || {
        fs::read_dir(tree)?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<PathBuf>>>()
    };
    let mut roots = list().with_context(|| format!("cannot read {}", tree.display()))?;
    roots.retain(|root| root.is_dir());
    roots.sort();
    if roots.is_empty() {
        return report(tree, Verdict::Failed(anyhow!("it holds no artifacts")));
    }
    let names: Vec<_> = roots
        .iter()
        .map(|root| root.file_name().unwrap_or_default().to_string_lossy())
        .collect();
    let artifacts: Vec<_> = roots
        .iter()
        .zip(&names)
        .map(|(root, name)| Artifact {
            root,
            name: ArtifactName::parse(name),
            limit,
        })
        .collect();
    let walks = artifacts.iter().flat_map(|artifact| {
        WalkDir::new(artifact.root)
            .sort_by_file_name()
            .into_iter()
            .map(move |entry| entry.map(|entry| (artifact, entry)))
    });
    let mut entries = walks.peekable();
    while entries.peek().is_some() {
        let batch = entries
            .by_ref()
            .take(BATCH)
            .collect::<Result<Vec<_>, _>>()?;
        let checks = batch
            .par_iter()
            .with_max_len(1)
            .map(|(artifact, entry)| artifact.check(entry).transpose());
        for ((_, entry), verdict) in batch.iter().zip(checks.collect::<Vec<_>>()) {
            if let Some(verdict) = verdict {
                report(
                    entry.path().strip_prefix(tree)?,
                    verdict.unwrap_or_else(Verdict::Failed),
                )?;
            }
        }
    }
    Ok(())
}

impl Artifact<'_> {
    fn check_manifest(&self) -> Result<Verdict> {
        let file = Mapped::open(&self.root.join(MANIFEST))?;
        ensure!(
            file.len() <= MAX_MANIFEST_SIZE,
            "it is larger than {MAX_MANIFEST_SIZE} bytes"
        );
        let text = str::from_utf8(&file)?.trim_start_matches('\u{feff}');
        let prefixes: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        for prefix in &prefixes {
            let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            ensure!(
                Path::new(prefix).components().all(stays_inside),
                "the prefix {prefix} leaves the artifact"
            );
        }
        Ok(Verdict::Passed(format!(
            "its manifest lists {}",
            prefixes.join(", ")
        )))
    }

    fn check(&self, entry: &DirEntry) -> Result<Option<Verdict>> {
        if entry.depth() == 0 {
            return self.check_manifest().context(MANIFEST).map(Some);
        }
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        if let Some(own) = self.name.architecture
            && let Some(other) = architecture::foreign_mention(
                own,
                name.strip_prefix(self.name.component).unwrap_or(&name),
            )
        {
            bail!("it is named for {other}, in an artifact for {own}");
        }
        if entry.file_type().is_dir() && name == ARCHIVES && self.name.architecture.is_some() {
            let has_archive = fs::read_dir(path)?
                .flatten()
                .any(|entry| is_named_archive(&entry.path()));
            ensure!(has_archive, "it holds no .kpack archive");
        }
        if !entry.file_type().is_file() {
            return Ok(None);
        }
        let file = Mapped::open(path)?;
        ensure!(
            file.starts_with(kpack::MAGIC) || !is_named_archive(path),
            "it does not start with KPAK"
        );
        match self.name.architecture {
            Some(architecture) => self.check_code(&file, architecture),
            None if is_named_archive(path) => {
                bail!("an archive belongs in an architecture's artifact")
            }
            None => Host::parse(&file)?
                .filter(Host::is_loadable)
                .map(|host| check_conversion(&host))
                .transpose(),
        }
    }

    /// Checks every object in an archive, bundle, code object or binary.
    fn check_code(&self, file: &Mapped, own: &str) -> Result<Option<Verdict>> {
        let mut count = 0;
        let summary = scan::file(file, self.limit, &mut |object| {
            let target = object.target;
            ensure!(
                architecture::holds(own, target),
                "it has code for {target}, in an artifact for {own}"
            );
            Code::classify(target, object.bytes).check_target(target)?;
            let is_intact = object
                .sha256
                .is_none_or(|stated| stated == sha256(object.bytes));
            ensure!(is_intact, "it does not have its stated SHA-256");
            count += 1;
            Ok(())
        })?;
        let has_code = summary.is_some_and(|summary| count > 0 || summary.format == Format::Kpack);
        Ok(has_code.then(|| Verdict::Passed(format!("objects for {own}: {count}"))))
    }
}

fn is_named_archive(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "kpack")
}

fn check_conversion(host: &Host<'_>) -> Result<Verdict> {
    let (bundles, marker, wrappers) = (
        host.section(Role::Bundles)?,
        host.section(Role::Marker)?,
        host.wrappers()?,
    );
    if bundles.is_none() && marker.is_none() && wrappers.is_empty() {
        return Ok(Verdict::HostOnly);
    }
    let is_emptied = bundles.is_none_or(|bundles| {
        bundles.data.len() <= PAGE && (marker.is_some() || bundles.data.is_empty())
    });
    ensure!(
        is_emptied,
        "it is not split: {} still holds device code",
        host.name(Role::Bundles)
    );
    let marker =
        marker.with_context(|| format!("it has no {} section", host.name(Role::Marker)))?;
    let name = host.marker()?.context("its marker is empty")?.name;
    ensure!(
        !wrappers.is_empty(),
        "it has no wrappers in {}",
        host.name(Role::Wrappers)
    );
    for (index, wrapper) in wrappers.iter().enumerate() {
        ensure!(wrapper.is_split, "wrapper {index} says HIPF, not HIPK");
        ensure!(
            wrapper.pointer == marker.address,
            "wrapper {index} does not point to {}",
            host.name(Role::Marker)
        );
    }
    Ok(Verdict::Passed(format!(
        "converted, listed as {name}, wrappers: {}",
        wrappers.len()
    )))
}
