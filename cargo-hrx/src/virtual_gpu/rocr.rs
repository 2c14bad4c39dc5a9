//! Finding a ROCr that has the hook for a model of a GPU.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use hrx_runtime::__private::rocm_folders;

use super::setting;

const NAME: &str = "libhsa-runtime64.so.1";
/// Part of the model interface since version 1.0. An older hook has another interface.
const HOOK: &[u8] = b"create_memfd";
const ADVICE: &str = "AMD's wheel has one that does: run `pip install --no-deps --target DIR hrx-solutions==0.3.0`, and set \
    HRX_HSA_LIBRARY=DIR/hrx_solutions/_native/lib/libhsa-runtime64.so.1";

/// The file that `HRX_HSA_LIBRARY` names, or else the first suitable one where ROCm is installed.
pub(crate) fn find() -> Result<PathBuf> {
    if let Some(named) = setting("HRX_HSA_LIBRARY") {
        let usable = has_hook(&named)
            .with_context(|| format!("HRX_HSA_LIBRARY names {}", named.display()))?;
        ensure!(
            usable,
            "{} has no hook for a virtual GPU. {ADVICE}",
            named.display()
        );
        return Ok(std::path::absolute(named)?);
    }
    let installed: Vec<_> = folders()
        .map(|folder| folder.join(NAME))
        .filter(|path| path.is_file())
        .collect();
    if let Some(usable) = installed
        .iter()
        .find(|path| has_hook(path).unwrap_or(false))
    {
        return Ok(std::path::absolute(usable)?);
    }
    match installed.first() {
        Some(old) => bail!("{} has no hook for a virtual GPU. {ADVICE}", old.display()),
        None => bail!("there is no ROCr ({NAME}) that has a hook for a virtual GPU. {ADVICE}"),
    }
}

fn has_hook(library: &Path) -> Result<bool> {
    Ok(fs::read(library)?
        .windows(HOOK.len())
        .any(|window| window == HOOK))
}

fn folders() -> impl Iterator<Item = PathBuf> {
    let searched = setting("LD_LIBRARY_PATH").unwrap_or_default();
    let system = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let mut folders = rocm_folders();
    folders.extend(env::split_paths(&searched).chain([system.into(), "/usr/lib64".into()]));
    folders
        .into_iter()
        .filter(|folder| !folder.as_os_str().is_empty())
}

/// The C++ library that HIP brought along, if it did. ROCr would load the system's, which may be too old.
pub(super) fn cxx_library_of_hip() -> Option<PathBuf> {
    let has_hip = |folder: &PathBuf| {
        ["6", "7"]
            .iter()
            .any(|major| folder.join(format!("libamdhip64.so.{major}")).exists())
    };
    let folder = match setting("HRX_HIP_LIBRARY") {
        Some(named) => named.parent()?.to_owned(),
        None => folders().find(has_hip)?,
    };
    std::path::absolute(folder.join("libstdc++.so.6"))
        .ok()
        .filter(|library| library.exists())
}
