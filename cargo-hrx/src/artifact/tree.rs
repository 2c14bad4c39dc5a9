//! The artifacts in a folder, and where an installation puts their files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::MANIFEST;
use super::architecture::ArtifactName;
use crate::mapped::Mapped;

const MAX_MANIFEST_SIZE: usize = 1 << 20;

pub(super) struct Artifact {
    pub(super) root: PathBuf,
    name: String,
    /// What its manifest lists.
    pub(super) prefixes: Result<Vec<String>>,
}

/// Every folder in `tree`, by name.
pub(super) fn artifacts(tree: &Path) -> Result<Vec<Artifact>> {
    let mut artifacts = Vec::new();
    for entry in fs::read_dir(tree)? {
        let entry = entry?;
        let root = entry.path();
        if root.is_dir() {
            artifacts.push(Artifact {
                name: entry.file_name().to_string_lossy().into_owned(),
                prefixes: read_prefixes(&root).context(MANIFEST),
                root,
            });
        }
    }
    artifacts.sort_by(|a, b| a.root.cmp(&b.root));
    Ok(artifacts)
}

impl Artifact {
    pub(super) fn name(&self) -> ArtifactName<'_> {
        ArtifactName::parse(&self.name)
    }

    /// The path of one of its files in an installation. A file outside the prefixes is not installed.
    pub(super) fn installed_path(&self, file: &Path) -> Option<PathBuf> {
        let prefixes = self.prefixes.as_ref().ok()?;
        prefixes
            .iter()
            .find_map(|prefix| file.strip_prefix(self.root.join(prefix)).ok())
            .map(Path::to_owned)
    }
}

fn read_prefixes(root: &Path) -> Result<Vec<String>> {
    let file = Mapped::open(&root.join(MANIFEST))?;
    ensure!(
        file.len() <= MAX_MANIFEST_SIZE,
        "it is larger than {MAX_MANIFEST_SIZE} bytes"
    );
    let text = str::from_utf8(&file)?.trim_start_matches('\u{feff}');
    let mut prefixes = Vec::new();
    for prefix in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let stays_inside = Path::new(prefix)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(stays_inside, "the prefix {prefix} leaves the artifact");
        prefixes.push(prefix.to_owned());
    }
    Ok(prefixes)
}
