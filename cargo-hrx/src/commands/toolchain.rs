//! `cargo hrx toolchain`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use hrx_build::__private::{Bundle, Diagnostic, Toolchains, sha256_of_file};

use super::{say, verdict};
use crate::{progress, unpack, workspace};

#[derive(clap::Subcommand)]
pub(crate) enum Arguments {
    /// Fetch the pinned compiler, or install one from a file
    Install {
        /// A ziglang or hrx-loom wheel, hrx-rs's bundle, or any tar archive or folder that holds libloomc
        #[arg(long, value_name = "ARCHIVE")]
        from: Option<PathBuf>,
    },
    /// List the installed bundles, and mark the one that a build here would use
    List,
    /// Hash every file of those bundles again
    Verify,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let toolchains = workspace::toolchains()?;
    let installed = match arguments {
        Arguments::List => return list(&toolchains),
        Arguments::Verify => return verify(&toolchains),
        Arguments::Install { from: None } => fetch(&toolchains)?,
        Arguments::Install { from: Some(path) } => {
            let name = path.display();
            progress::during(&format!("installing from {name}"), || {
                install_from(&toolchains, path)
            })
            .with_context(|| format!("cannot install from {name}"))?
        }
    };
    say(format_args!("installed {installed}"))?;
    Ok(ExitCode::SUCCESS)
}

fn rehash(bundle: &Bundle) -> Result<(), Diagnostic> {
    let hash =
        |path: &Path| sha256_of_file(path).map_err(|error| Diagnostic::io("read", path, &error));
    progress::during(&format!("checking {}", bundle.name), || bundle.verify(hash))
}

fn fetch(toolchains: &Toolchains) -> Result<Bundle> {
    let bundle = toolchains.pinned()?;
    let is_listed = toolchains
        .installed()
        .iter()
        .any(|other| other.sha256 == bundle.sha256);
    if bundle.root.exists() && !(is_listed && rehash(&bundle).is_ok()) {
        eprintln!("the installed copy is damaged");
        fs::rename(
            &bundle.root,
            toolchains.cache.scratch()?.path().join("damaged"),
        )?;
    }
    if !bundle.root.exists() {
        progress::during(&format!("installing {}", bundle.name), || {
            toolchains.provide(&bundle)
        })?;
    }
    Ok(bundle)
}

fn install_from(toolchains: &Toolchains, path: &Path) -> Result<Bundle> {
    if path.is_dir() {
        return Ok(toolchains.install_from(path)?);
    }
    let scratch = toolchains.cache.scratch()?;
    unpack::compiler(path, scratch.path())?;
    anyhow::ensure!(
        fs::read_dir(scratch.path())?.next().is_some(),
        "it holds neither libloomc nor ziglang/zig"
    );
    Ok(toolchains.install_from(scratch.path())?)
}

/// The installed bundles and those in use, and the hash of the one for C++.
fn known(toolchains: &Toolchains) -> (Vec<Bundle>, Option<String>) {
    let selected = match workspace::compiler(toolchains) {
        Ok(bundle) => Some(bundle),
        Err(error) => {
            eprintln!("warning: a build here would fail: {error:#}");
            None
        }
    };
    let hash = selected.as_ref().map(|bundle| bundle.sha256.clone());
    let mut bundles = toolchains.installed();
    for used in selected
        .into_iter()
        .chain(workspace::ir_compiler(toolchains))
    {
        if bundles.iter().all(|bundle| bundle.root != used.root) {
            bundles.push(used);
        }
    }
    (bundles, hash)
}

fn list(toolchains: &Toolchains) -> Result<ExitCode> {
    let (bundles, selected) = known(toolchains);
    for Bundle {
        sha256, name, root, ..
    } in bundles
    {
        let mark = if selected.as_ref() == Some(&sha256) {
            '*'
        } else {
            ' '
        };
        let place = if root.exists() {
            root.display().to_string()
        } else {
            "not installed".into()
        };
        say(format_args!("{mark} {sha256}  {name}  {place}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn verify(toolchains: &Toolchains) -> Result<ExitCode> {
    let (mut bundles, selected) = known(toolchains);
    bundles.retain(|bundle| bundle.root.exists());
    anyhow::ensure!(
        !bundles.is_empty(),
        "no bundle is installed; run `cargo hrx toolchain install`"
    );
    let mut passed = selected.is_some();
    for bundle in &bundles {
        match rehash(bundle) {
            Ok(()) => say(format_args!("ok     {bundle}"))?,
            Err(error) => {
                passed = false;
                say(format_args!("FAILED {bundle}: {error}"))?;
            }
        }
    }
    Ok(verdict(passed))
}
