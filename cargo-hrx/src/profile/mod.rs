//! What a program's kernels did on the emulator: [`advice`] on it, as a [`table`], as [`json`] and as [`html`].

mod advice;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod table;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use hrx_emu::KernelProfile;

/// A source that is longer than this is shown without its text.
const SOURCE_LIMIT: u64 = 16 << 20;

pub(crate) struct Profile {
    pub(crate) kernels: Vec<KernelProfile>,
    /// The lines of each source that could be found, by the name that the compiler knew.
    sources: BTreeMap<String, Vec<String>>,
}

impl Profile {
    /// Joins the files that the program's processes left in `folder`.
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let mut profile = Self {
            kernels: Vec::new(),
            sources: BTreeMap::new(),
        };
        let mut paths = fs::read_dir(folder)?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        paths.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "profile")
        });
        paths.sort();
        for path in paths {
            let text = fs::read_to_string(path)?;
            let (kernel, ran_in) = KernelProfile::from_text(&text)
                .context("cannot read the program's profile: build it with the release of hrx that cargo-hrx has")?;
            for line in &kernel.lines {
                profile
                    .sources
                    .entry(line.file.clone())
                    .or_insert_with(|| find_source(Path::new(ran_in), &line.file));
            }
            kernel.merge_into(&mut profile.kernels);
        }
        Ok(profile)
    }

    fn source_line(&self, file: &str, line: u32) -> Option<&str> {
        Some(self.sources.get(file)?.get(line.checked_sub(1)? as usize)?)
    }
}

/// Names start from the package or from the workspace, and a program mostly runs in one of those, or below.
fn find_source(ran_in: &Path, name: &str) -> Vec<String> {
    let is_source = |path: &Path| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= SOURCE_LIMIT)
    };
    let path = ran_in
        .ancestors()
        .map(|folder| folder.join(name))
        .find(|path| is_source(path));
    let bytes = path
        .and_then(|path| fs::read(path).ok())
        .unwrap_or_default();
    String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .lines()
        .map(String::from)
        .collect()
}
