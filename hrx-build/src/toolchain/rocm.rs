//! ROCm's own headers and device libraries, for the option `rocm`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Lock, Toolchains};
use crate::diagnostic::{Diagnostic, Result};
use crate::request::project::Project;

/// Where ROCm's releases and its packagers keep a folder for each version of clang.
const CLANG_FOLDERS: [&str; 3] = ["lib/llvm/lib/clang", "llvm/lib/clang", "lib/clang"];

/// The parts of an installed ROCm that a compilation reads.
#[derive(Clone, Debug)]
pub struct Rocm {
    /// Its folder.
    pub root: PathBuf,
    /// The hash of all the files below the three folders.
    pub sha256: String,
    pub(crate) headers: PathBuf,
    /// clang's own headers for HIP, which the pinned compiler's wheel lacks.
    pub(crate) wrappers: PathBuf,
    pub(crate) bitcode: PathBuf,
}

impl Toolchains {
    /// The ROCm at `ROCM_PATH`, or else at `/opt/rocm`.
    pub fn rocm(&self, project: &mut Project) -> Result<Rocm> {
        let folder = project.variable("ROCM_PATH");
        let root = project.root.join(folder.as_deref().unwrap_or("/opt/rocm"));
        let clangs = clang_folders(&root);
        let find = |candidates: Vec<PathBuf>, file: &str| {
            let found = candidates
                .into_iter()
                .find(|folder| root.join(folder).join(file).is_file());
            found.ok_or_else(|| {
                Diagnostic::error(format!(
                    "the option `rocm` needs ROCm's {file}, and {} has none; set ROCM_PATH to an installed ROCm",
                    root.display()
                ))
            })
        };
        let in_clangs = |folder: &str| clangs.iter().map(|clang| clang.join(folder)).collect();
        let outside_clang = vec!["amdgcn/bitcode".into(), "lib/amdgcn/bitcode".into()];
        let folders = [
            find(vec!["include".into()], "hip/hip_runtime.h")?,
            find(in_clangs("include"), "__clang_hip_runtime_wrapper.h")?,
            find(
                [outside_clang, in_clangs("lib/amdgcn/bitcode")].concat(),
                "ocml.bc",
            )?,
        ];
        let sha256 = self.cache.hash_of_tree(&root, &folders)?;
        let [headers, wrappers, bitcode] = folders.map(|folder| root.join(folder));
        // It changes with each release.
        project.files.push(headers.join("hip/hip_version.h"));
        Ok(Rocm {
            root,
            sha256,
            headers,
            wrappers,
            bitcode,
        })
    }

    /// As [`Self::rocm`], held against the lock.
    pub(crate) fn select_rocm(&self, project: &mut Project) -> Result<Rocm> {
        let found = self.rocm(project)?;
        let Some(path) = &project.lock else {
            return Ok(found);
        };
        let locked = Lock::read(path)?.rocm;
        if locked.as_ref() == Some(&found.sha256) {
            return Ok(found);
        }
        Err(Diagnostic::error(format!(
            "the ROCm in {} is not the one in {}\n  locked: {}\n  found:  {}\n\
             set ROCM_PATH to the locked one, or run `cargo hrx lock --rocm` to lock this one",
            found.root.display(),
            path.display(),
            locked.as_deref().unwrap_or("none"),
            found.sha256
        )))
    }
}

/// From `root`, the newest first.
fn clang_folders(root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in CLANG_FOLDERS.map(Path::new) {
        let versions = fs::read_dir(root.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        found.extend(versions.map(|version| folder.join(version.file_name())));
    }
    found.sort_by(|first, second| second.file_name().cmp(&first.file_name()));
    found
}
