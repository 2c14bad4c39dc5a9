//! Bundles of the compilers that a user already has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::bundle::{compiler_among, host};
use super::{Bundle, Kind};
use crate::diagnostic::{Diagnostic, Result};
use crate::request::project::Project;
use crate::storage::cache::Cache;

/// The names in `folder`, sorted.
fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    names
}

fn is_library(name: &str) -> bool {
    name.contains(".so") || name.ends_with(".dylib") || name.ends_with(".dll")
}

fn hashed(
    cache: &Cache,
    kind: Kind,
    name: &str,
    root: &Path,
    files: Vec<String>,
) -> Result<Bundle> {
    let hashes = files
        .into_iter()
        .map(|file| Ok((file.clone(), cache.hash_of(&root.join(file))?)));
    let hashes = hashes.collect::<Result<BTreeMap<_, _>>>()?;
    if compiler_among(&hashes).is_none() {
        let usual = if kind == Kind::Loom {
            "libloomc.so"
        } else {
            "clang"
        };
        return Err(Diagnostic::error(format!(
            "hrx knows a compiler by its file's name, so rename the one in {} to `{usual}`",
            root.display()
        )));
    }
    Ok(Bundle::new(kind, name, &host(), hashes, root.into()))
}

fn find_loom(folder: &Path, depth: usize) -> Option<PathBuf> {
    let names = names(folder);
    let here = names.iter().find(|name| {
        (name.starts_with("libloomc.") || name.starts_with("loomc.")) && is_library(name)
    });
    let below = || {
        names
            .iter()
            .filter(|_| depth > 0)
            .find_map(|name| find_loom(&folder.join(name), depth - 1))
    };
    here.map(|name| folder.join(name)).or_else(below)
}

/// The bundle of the library at `path`, or of the one in that folder or just below it. Loom's other
/// libraries beside it belong to it; a system folder's do not.
pub(super) fn loom(cache: &Cache, path: &Path) -> Result<Bundle> {
    let library = if path.is_file() {
        Some(path.into())
    } else {
        find_loom(path, 4)
    };
    let library = library.and_then(|library| std::path::absolute(library).ok());
    let library = library
        .ok_or_else(|| Diagnostic::error(format!("there is no libloomc at {}", path.display())))?;
    let folder = library.parent().unwrap_or(path);
    let own = library.file_name().unwrap_or_default().to_string_lossy();
    let is_companion = |name: &String| {
        is_library(name)
            && ["libloom", "libiree"].iter().any(|it| name.starts_with(it))
            && !name.starts_with("libloomc.")
    };
    hashed(
        cache,
        Kind::Loom,
        "libloomc",
        folder,
        names(folder)
            .into_iter()
            .filter(is_companion)
            .chain([own.into()])
            .collect(),
    )
}

fn program(folder: &Path, name: &str) -> Option<String> {
    Some(format!("{name}{}", env::consts::EXE_SUFFIX)).filter(|file| folder.join(file).is_file())
}

/// The bundle of the clang at `executable`: it, its linker, and the shared LLVM that they load.
pub(super) fn clang(cache: &Cache, executable: &Path) -> Result<Bundle> {
    let real = executable
        .canonicalize()
        .map_err(|error| Diagnostic::io("find the compiler", executable, &error))?;
    let folder = real.parent().unwrap_or(&real);
    let linker = program(folder, "ld.lld");
    let linker = linker.ok_or_else(|| {
        Diagnostic::error(format!(
            "{} has no ld.lld beside it; install lld",
            real.display()
        ))
    })?;
    let root = folder.parent().unwrap_or(folder);
    let bin = folder
        .file_name()
        .map_or(".".into(), |name| name.to_string_lossy());
    let mut files = vec![
        format!(
            "{bin}/{}",
            real.file_name().unwrap_or_default().to_string_lossy()
        ),
        format!("{bin}/{linker}"),
    ];
    for prefix in ["libclang-cpp.so.", "libLLVM.so."] {
        files.extend(
            names(&root.join("lib"))
                .into_iter()
                .find(|name| name.starts_with(prefix))
                .map(|name| format!("lib/{name}")),
        );
    }
    hashed(cache, Kind::Clang, "local clang", root, files)
}

/// The clang of a ROCm folder.
pub(super) fn clang_in(root: &Path) -> Option<PathBuf> {
    let folders = ["lib/llvm/bin", "llvm/bin", "bin", "."].map(|folder| root.join(folder));
    folders
        .iter()
        .find_map(|folder| Some(folder.join(program(folder, "clang")?)))
}

/// ROCm's clang, or else the newest on PATH.
pub(super) fn find_clang(project: &mut Project) -> Result<PathBuf> {
    let rocm = ["ROCM_PATH", "HIP_PATH"]
        .into_iter()
        .find_map(|name| clang_in(Path::new(&project.variable(name)?)));
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let has_linker = |clang: &PathBuf| {
        clang.canonicalize().is_ok_and(|real| {
            real.parent()
                .and_then(|bin| program(bin, "ld.lld"))
                .is_some()
        })
    };
    let on_path = |name: String| {
        folders
            .iter()
            .filter_map(|folder| Some(folder.join(program(folder, &name)?)))
            .find(has_linker)
    };
    let versions = (19..=30).rev().map(|version| format!("clang-{version}"));
    rocm.or_else(|| versions.chain(["clang".into()]).find_map(on_path)).ok_or_else(|| {
        Diagnostic::error("no clang with ld.lld beside it was found through ROCM_PATH, HIP_PATH or PATH; install one, or use HRX_COMPILER=clang")
    })
}
