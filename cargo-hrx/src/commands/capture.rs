//! `cargo hrx capture`

use std::io::Write;
use std::path::{self, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::say;
use crate::evidence::native::Native;
use crate::evidence::tree::Tree;
use crate::evidence::{self, Record, binary, differences};
use crate::program::ask;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The executable that the build leaves
    #[arg(long, value_name = "FILE")]
    binary: PathBuf,
    /// The record to write, which must not exist
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// The compiler's folder [default: the bundle that a build here uses]
    #[arg(long, value_name = "DIR")]
    native: Option<PathBuf>,
    /// The build command
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let output = path::absolute(&arguments.output)?;
    let taken = || {
        format!(
            "{} exists, and a record is never overwritten; choose another name",
            output.display()
        )
    };
    ensure!(fs::symlink_metadata(&output).is_err(), taken());
    let (tree, native) = (Tree::read()?, native(arguments)?);
    let rustc_identity =
        ask(Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg("-vV"))?;

    let (program, start) = (&arguments.command[0], Instant::now());
    let status = Command::new(program).args(&arguments.command[1..]).status();
    let status = status.with_context(|| format!("cannot run {program}"))?;
    let build_wall_seconds = start.elapsed().as_secs_f64();
    ensure!(
        status.success(),
        "the build failed ({status}), so no record is written"
    );

    let changes = tree.differences(&Tree::read()?);
    ensure!(
        changes.is_empty(),
        "the source changed during the build; commit or ignore what the build writes\n  {}",
        changes.join("\n  ")
    );
    let changes = differences(
        "compiler file",
        &native.hashes,
        &self::native(arguments)?.hashes,
    );
    ensure!(
        changes.is_empty(),
        "the compiler changed during the build\n  {}",
        changes.join("\n  ")
    );
    let (binary_sha256, kernels) =
        binary::read(&arguments.binary).context("the build left no executable")?;
    let mut used = kernels
        .iter()
        .filter_map(|kernel| kernel.bundle_sha256.as_ref().zip(native.bundle.as_ref()));
    if let Some((used, expected)) = used.find(|(used, expected)| used != expected) {
        anyhow::bail!(
            "the binary's kernels were built with the bundle {used}, but the one in use here is {expected}; choose the \
             compiler outside the build command, or name its folder with --native"
        );
    }

    let record = Record {
        format_version: evidence::VERSION,
        source_tree_sha256: tree.sha256()?,
        source_revision: tree.revision,
        source_files: tree.files,
        binary: arguments.binary.canonicalize()?,
        binary_sha256,
        compiler_sha256: native.compiler()?,
        native_directory: native.folder,
        native_hashes: native.hashes,
        bundle_sha256: native.bundle,
        build_command: arguments.command.clone(),
        build_wall_seconds,
        rustc_identity,
        build_environment: evidence::build_environment(),
        kernels,
    };
    let folder = output.with_file_name("");
    let write = || {
        fs::create_dir_all(&folder)?;
        let mut file =
            tempfile::Builder::new().make_in(&folder, |path| fs::File::create_new(path))?;
        writeln!(file, "{}", serde_json::to_string_pretty(&record)?)?;
        file.as_file().sync_all()?;
        file.persist_noclobber(&output)
            .map_err(|failure| failure.error)
    };
    write().with_context(|| {
        if output.exists() {
            taken()
        } else {
            format!("cannot write {}", output.display())
        }
    })?;
    say(format_args!("wrote {}", arguments.output.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn native(arguments: &Arguments) -> Result<Native> {
    let native = match &arguments.native {
        Some(folder) => Native::of_folder(folder)?,
        None => {
            let toolchains = workspace::toolchains()?;
            let bundle = workspace::compiler(&toolchains)?;
            toolchains.provide(&bundle)?;
            Native::of_bundle(&bundle.root, bundle.files.keys(), bundle.sha256.clone())?
        }
    };
    native.compiler().map(|_| native)
}
