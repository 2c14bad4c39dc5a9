//! Setting a program up to run on the virtual GPU: AMD's `rocr`, and our `model` of the device under it.

mod model;
pub(crate) mod rocr;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

/// Gives `command` the environment in which it sees the virtual GPU, and no real one.
pub(crate) fn attach(command: &mut Command) -> Result<()> {
    let rocr = rocr::find()?;
    let model = model::provide()?;
    command.envs(hrx_vgpu::environment(&model.library, &model.topology));
    command.env("HRX_HSA_LIBRARY", &rocr);
    // These choose among real GPUs, or disguise one.
    for name in [
        "HSA_OVERRIDE_GFX_VERSION",
        "ROCR_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES",
        "CUDA_VISIBLE_DEVICES",
    ] {
        command.env_remove(name);
    }
    // Loaded first, this ROCr takes the place of the one that HIP was installed with.
    preload(
        command,
        rocr::cxx_library_of_hip().into_iter().chain([rocr]),
    )
}

fn preload(command: &mut Command, libraries: impl Iterator<Item = PathBuf>) -> Result<()> {
    let mut preloads = Vec::new();
    let mut folders = Vec::new();
    for library in libraries {
        // A space ends a name in this list, but not in that of the folders to search.
        let has_space = library.as_os_str().as_encoded_bytes().contains(&b' ');
        match (library.parent(), library.file_name()) {
            (Some(folder), Some(name)) if has_space => {
                folders.push(folder.to_owned());
                preloads.push(name.into());
            }
            _ => preloads.push(library),
        }
    }
    command.env("LD_PRELOAD", prepend("LD_PRELOAD", preloads)?);
    if !folders.is_empty() {
        command.env("LD_LIBRARY_PATH", prepend("LD_LIBRARY_PATH", folders)?);
    }
    Ok(())
}

fn prepend(variable: &str, mut paths: Vec<PathBuf>) -> Result<OsString> {
    if let Some(others) = setting(variable) {
        paths.extend(env::split_paths(&others));
    }
    env::join_paths(&paths).with_context(|| {
        format!("{variable} cannot hold {paths:?}; move them to a path with no colon")
    })
}

fn setting(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
