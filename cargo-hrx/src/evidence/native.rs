//! The hashes of a compiler's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hrx_build::__private::compiler_among;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::hashes;

#[derive(Deserialize, Serialize)]
pub(crate) struct Native {
    #[serde(rename = "native_directory")]
    pub(crate) folder: PathBuf,
    #[serde(rename = "native_hashes")]
    pub(crate) hashes: BTreeMap<String, String>,
    /// Set where `hashes` are those of a bundle, which may share its folder with other files.
    #[serde(rename = "bundle_sha256")]
    pub(crate) bundle: Option<String>,
}

fn resolve(folder: &Path) -> Result<PathBuf> {
    folder
        .canonicalize()
        .with_context(|| format!("cannot find the compiler's folder {}", folder.display()))
}

impl Native {
    /// Every file in and below `folder`.
    pub(crate) fn of_folder(folder: &Path) -> Result<Self> {
        let folder = resolve(folder)?;
        let mut hashes = BTreeMap::new();
        for entry in WalkDir::new(&folder) {
            let path = entry?.into_path();
            if path.is_file() {
                let parts = path.strip_prefix(&folder)?.iter();
                let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
                hashes.insert(parts.join("/"), hashes::of_file(&path)?);
            }
        }
        Ok(Self {
            folder,
            hashes,
            bundle: None,
        })
    }

    /// Those of `names` that are in `folder`.
    pub(crate) fn of_bundle<'a>(
        folder: &Path,
        names: impl Iterator<Item = &'a String>,
        bundle: String,
    ) -> Result<Self> {
        let folder = resolve(folder)?;
        let present = names.filter(|name| folder.join(name).is_file());
        let hashes = present
            .map(|name| Ok((name.clone(), hashes::of_file(&folder.join(name))?)))
            .collect::<Result<_>>()?;
        Ok(Self {
            folder,
            hashes,
            bundle: Some(bundle),
        })
    }

    /// The hash of libloomc, or else of the clang executable.
    pub(crate) fn compiler(&self) -> Result<String> {
        let file = compiler_among(&self.hashes).with_context(|| {
            format!("{} holds neither libloomc nor clang", self.folder.display())
        })?;
        Ok(self.hashes[file].clone())
    }
}
