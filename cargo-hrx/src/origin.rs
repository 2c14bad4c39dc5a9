//! Where this command was installed from, so that cargo can get the libraries that match it.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use hrx_build::__private::quoted;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LIBRARIES: [&str; 7] = [
    "hrx-kernel",
    "hrx-build",
    "hrx-contract",
    "hrx-emu",
    "hrx-macros",
    "hrx-object",
    "hrx-runtime",
];

/// A dependency on one of hrx's packages, as a manifest spells it.
pub(crate) struct Dependency {
    pub(crate) source: String,
    /// The `[patch]` table that it needs, or nothing.
    pub(crate) patches: String,
}

impl From<String> for Dependency {
    fn from(source: String) -> Self {
        Self {
            source,
            patches: String::new(),
        }
    }
}

pub(crate) fn is_checkout(folder: &Path) -> bool {
    folder.join("hrx-macros/Cargo.toml").is_file()
}

pub(crate) fn by_path(folder: &Path) -> Result<String> {
    let text = folder
        .to_str()
        .with_context(|| format!("cargo cannot use {folder:?}, which is not UTF-8"))?;
    Ok(format!("{{ path = {} }}", quoted(text)))
}

/// The dependency on the package that lies in `subfolder` of a checkout, or with `None` at its root.
pub(crate) fn dependency(subfolder: Option<&str>) -> Result<Dependency> {
    let built_in = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap_or(Path::new(""));
    let installed = installed_from().unwrap_or_default();
    if let Some((url, commit)) = installed
        .strip_prefix("git+")
        .and_then(|rest| rest.rsplit_once('#'))
    {
        let url = url.split('?').next().unwrap_or(url);
        return Ok(format!("{{ git = {}, rev = {} }}", quoted(url), quoted(commit)).into());
    }
    if is_checkout(built_in) {
        let folder = subfolder.map_or(built_in.into(), |name| built_in.join(name));
        return Ok(by_path(&folder)?.into());
    }
    let mut dependency = Dependency::from(quoted(VERSION));
    let unpacked = |name: &str| built_in.join(format!("{name}-{VERSION}"));
    if installed.starts_with("path+") && LIBRARIES.iter().all(|name| unpacked(name).is_dir()) {
        dependency.patches += "\n[patch.crates-io]\n";
        // Cargo warns of a patch that is not used, and a program does not use the virtual GPU.
        for name in LIBRARIES.into_iter().chain(subfolder) {
            dependency.patches += &format!("{name} = {}\n", by_path(&unpacked(name))?);
        }
    }
    Ok(dependency)
}

/// The source that `cargo install` noted for this executable, such as `git+URL#COMMIT`.
fn installed_from() -> Option<String> {
    let executable = env::current_exe().ok()?;
    let listing = fs::read(executable.parent()?.with_file_name(".crates2.json")).ok()?;
    let listing: serde_json::Value = serde_json::from_slice(&listing).ok()?;
    let start = format!("cargo-hrx {VERSION} (");
    let mut packages = listing["installs"].as_object()?.keys();
    packages.find_map(|package| Some(package.strip_prefix(&start)?.strip_suffix(')')?.into()))
}
