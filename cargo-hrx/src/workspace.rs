//! The cargo workspace around the current folder, and the compilers that it can use.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use hrx_build::__private::{Bundle, Project, Toolchains};
use serde_json::Value;

use crate::program::{ask, cargo};

pub(crate) fn toolchains() -> Result<Toolchains> {
    Ok(Toolchains::new(|message| eprintln!("{message}"))?)
}

fn locate(flags: &[&str]) -> Result<PathBuf> {
    let manifest = ask(cargo()
        .args(["locate-project", "--message-format", "plain"])
        .args(flags))?;
    Ok(Path::new(&manifest).with_file_name(""))
}

/// The folder of `Cargo.lock`.
pub(crate) fn root() -> Result<PathBuf> {
    locate(&["--workspace"])
}

/// The folder of the package at hand.
pub(crate) fn package() -> Result<PathBuf> {
    locate(&[])
}

/// The settings of the package at hand. Outside any, those of the current folder.
pub(crate) fn project() -> Result<Project> {
    let package = package().or_else(|_| env::current_dir())?;
    Ok(Project::load(&package, None)?)
}

/// The compiler that a build here would use for C++. It may not be installed yet.
pub(crate) fn compiler(toolchains: &Toolchains) -> Result<Bundle> {
    Ok(toolchains.select(&mut project()?)?)
}

/// The libloomc that a build here would use for IR, if there is one.
pub(crate) fn ir_compiler(toolchains: &Toolchains) -> Option<Bundle> {
    toolchains.select_for_ir(&mut project().ok()?).ok()
}

/// Makes cargo build the members again. It cannot watch for a file that did not exist at their last build.
pub(crate) fn mark_stale() -> Result<()> {
    let metadata = ask(cargo().args([
        "metadata",
        "--no-deps",
        "--offline",
        "--format-version",
        "1",
    ]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let targets = packages.flat_map(|package| package["targets"].as_array().into_iter().flatten());
    for path in targets.filter_map(|target| target["src_path"].as_str()) {
        touch(path).with_context(|| format!("cannot touch {path}"))?;
    }
    Ok(())
}

fn touch(path: &str) -> std::io::Result<()> {
    File::options()
        .write(true)
        .open(path)?
        .set_modified(SystemTime::now())
}
