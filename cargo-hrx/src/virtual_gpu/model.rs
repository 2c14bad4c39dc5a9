//! The files that ROCr loads. `cargo install` installs no library, so the first use builds it into the cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::setting;
use crate::program::{ask, cargo};
use crate::{origin, progress, workspace};

const LIBRARY: &str = "libhrx_vgpu.so";

pub(super) struct Model {
    pub(super) library: PathBuf,
    pub(super) topology: PathBuf,
}

pub(super) fn provide() -> Result<Model> {
    let cache = workspace::toolchains()?.cache;
    let folder = cache.root().join("vgpu").join(executable_key()?);
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let topology = folder.join("topology");
    make_once(&topology, |scratch| {
        hrx_vgpu::write_topology(&scratch.join("topology"))?;
        Ok(scratch.join("topology"))
    })?;
    let library = match setting("HRX_VGPU_LIBRARY") {
        Some(named) => {
            ensure!(
                named.is_file(),
                "HRX_VGPU_LIBRARY names {}, which is not a file",
                named.display()
            );
            std::path::absolute(named)?
        }
        None => {
            let library = folder.join(LIBRARY);
            make_once(&library, |scratch| {
                progress::during("building the virtual GPU, once", || build(scratch))
            })?;
            library
        }
    };
    Ok(Model { library, topology })
}

/// Changes whenever this command is installed anew.
fn executable_key() -> Result<String> {
    let metadata = env::current_exe()?.metadata()?;
    let mut hasher = DefaultHasher::new();
    (metadata.len(), metadata.modified()?).hash(&mut hasher);
    Ok(format!("{:016x}", hasher.finish()))
}

/// Unless `path` exists, has `make` produce it in a temporary folder, and moves it into place.
fn make_once(path: &Path, make: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let scratch = tempfile::tempdir_in(path.with_file_name(""))?;
    match fs::rename(make(scratch.path())?, path) {
        // Another process was quicker.
        Err(_) if path.exists() => Ok(()),
        other => other.with_context(|| format!("cannot write {}", path.display())),
    }
}

fn build(folder: &Path) -> Result<PathBuf> {
    let origin::Dependency { source, patches } = origin::dependency(Some("hrx-vgpu"))?;
    let manifest = format!(
        "[package]\nname = \"builder\"\nedition = \"2024\"\n\n[lib]\npath = \"lib.rs\"\n\n[workspace]\n\n\
         [dependencies]\nhrx-vgpu = {source}\n{patches}"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join("lib.rs"), "")?;
    let arguments = "build --release --package hrx-vgpu --target-dir target --message-format json-render-diagnostics";
    let messages = ask(cargo().args(arguments.split(' ')).current_dir(folder)).context(
        "cannot build hrx-vgpu; build it yourself, and name its library in HRX_VGPU_LIBRARY",
    )?;
    for line in messages.lines() {
        let message: Value = serde_json::from_str(line)?;
        let files = message["filenames"].as_array().into_iter().flatten();
        if let Some(library) = files
            .filter_map(Value::as_str)
            .find(|file| file.ends_with(LIBRARY))
        {
            return Ok(library.into());
        }
    }
    anyhow::bail!("cargo built no {LIBRARY}")
}
