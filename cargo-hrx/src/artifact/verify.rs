//! Checks a tree of artifacts, ours or ROCm's: first each file alone, and then each binary with its archives.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::contents::{self, Contents};
use super::loading::{Installation, Served};
use super::tree::{self, Artifact};
use crate::device::expand::Limit;

/// How many files are checked side by side before their verdicts are reported in order.
const BATCH: usize = 256;

pub(crate) enum Verdict {
    Passed(String),
    HostOnly,
    /// A split binary that would load its code on these targets.
    Serves(Vec<Served>),
    Failed(anyhow::Error),
}

type Report<'r> = &'r mut dyn FnMut(&Path, Verdict) -> Result<()>;

/// An archive whose contents are sound.
struct SoundArchive<'a> {
    artifact: &'a Artifact,
    path: PathBuf,
    summary: String,
}

struct Verifier<'a, 'r> {
    tree: &'a Path,
    limit: Limit,
    report: Report<'r>,
    installation: Installation,
    archives: Vec<SoundArchive<'a>>,
}

/// Reports on each file that there is something to say about, by its path in `tree`.
///
/// An error means that the check could not run.
pub(crate) fn verify(tree: &Path, limit: Limit, report: Report<'_>) -> Result<()> {
    let artifacts =
        tree::artifacts(tree).with_context(|| format!("cannot read {}", tree.display()))?;
    if artifacts.is_empty() {
        return report(tree, Verdict::Failed(anyhow!("it holds no artifacts")));
    }
    let mut verifier = Verifier {
        tree,
        limit,
        report,
        installation: Installation::default(),
        archives: Vec::new(),
    };
    let mut batch = Vec::new();
    for artifact in &artifacts {
        let verdict = match &artifact.prefixes {
            Ok(prefixes) => Verdict::Passed(format!("its manifest lists {}", prefixes.join(", "))),
            Err(error) => Verdict::Failed(anyhow!("{error:#}")),
        };
        verifier.report(&artifact.root, verdict)?;
        for entry in WalkDir::new(&artifact.root)
            .min_depth(1)
            .sort_by_file_name()
        {
            batch.push((artifact, entry?));
            if batch.len() == BATCH {
                verifier.check_files(&batch)?;
                batch.clear();
            }
        }
    }
    verifier.check_files(&batch)?;
    // A tree of architectures' artifacts alone is a part of a release, whose binaries are elsewhere.
    let has_binaries = artifacts
        .iter()
        .any(|artifact| artifact.name().architecture.is_none());
    verifier.check_loading(has_binaries)
}

impl<'a> Verifier<'a, '_> {
    fn report(&mut self, path: &Path, verdict: Verdict) -> Result<()> {
        (self.report)(path.strip_prefix(self.tree)?, verdict)
    }

    fn check_files(&mut self, batch: &[(&'a Artifact, DirEntry)]) -> Result<()> {
        let limit = self.limit;
        let results: Vec<_> = batch
            .par_iter()
            .with_max_len(1)
            .map(|(artifact, entry)| contents::check(&artifact.name(), entry, limit))
            .collect();
        for ((artifact, entry), result) in batch.iter().zip(results) {
            match result {
                Ok(contents) => self.accept(artifact, entry.path(), contents)?,
                Err(error) => self.report(entry.path(), Verdict::Failed(error))?,
            }
        }
        Ok(())
    }

    /// Reports a sound file, or keeps it until all that it goes with are known.
    fn accept(&mut self, artifact: &'a Artifact, path: &Path, contents: Contents) -> Result<()> {
        match contents {
            Contents::Other => {}
            Contents::HostOnly => self.report(path, Verdict::HostOnly)?,
            Contents::Split(binary) => match artifact.installed_path(path) {
                Some(installed) => {
                    self.installation
                        .add_binary(binary, path.strip_prefix(self.tree)?, &installed)
                }
                None => self.report(path, Verdict::Failed(not_installed()))?,
            },
            Contents::Code {
                objects,
                is_archive,
            } => {
                let architecture = artifact.name().architecture.unwrap_or_default();
                let summary = format!("objects for {architecture}: {objects}");
                if is_archive {
                    self.archives.push(SoundArchive {
                        artifact,
                        path: path.to_owned(),
                        summary,
                    });
                } else {
                    self.report(path, Verdict::Passed(summary))?;
                }
            }
        }
        Ok(())
    }

    fn check_loading(mut self, has_binaries: bool) -> Result<()> {
        for archive in std::mem::take(&mut self.archives) {
            let checked = if has_binaries {
                self.install(&archive)
            } else {
                Ok(())
            };
            let verdict = match checked {
                Ok(()) => Verdict::Passed(archive.summary),
                Err(error) => Verdict::Failed(error),
            };
            self.report(&archive.path, verdict)?;
        }
        for (path, outcome) in self.installation.outcomes() {
            (self.report)(path, outcome.map_or_else(Verdict::Failed, Verdict::Serves))?;
        }
        Ok(())
    }

    fn install(&mut self, archive: &SoundArchive<'_>) -> Result<()> {
        let installed = archive
            .artifact
            .installed_path(&archive.path)
            .ok_or_else(not_installed)?;
        if let Some(name) = self
            .installation
            .add_archive(&archive.path, &installed, self.limit)?
        {
            bail!(
                "it has code for {name}, but no split binary of that name looks for it at {}: \
                 the binary is missing or damaged, or the archive was moved",
                installed.display()
            );
        }
        Ok(())
    }
}

fn not_installed() -> anyhow::Error {
    anyhow!("it lies outside the prefixes of its artifact's manifest, so it would not be installed")
}
