//! `cargo hrx capture`

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::say;
use crate::evidence::binary::{self, Binary};
use crate::evidence::compilers::{self, Compilers};
use crate::evidence::freshness;
use crate::evidence::hashes::differences;
use crate::evidence::native::Native;
use crate::evidence::record::{self, Record};
use crate::evidence::tree::Tree;
use crate::program::ask;

const REBUILD: &str = "the binary is stale, so no record is written; run `cargo clean`, and capture a command that builds it";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The executable that the build leaves
    #[arg(long, value_name = "FILE")]
    binary: PathBuf,
    /// The record to write, which must not exist
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// The compiler's folder [default: the bundles that built the kernels]
    #[arg(long, value_name = "DIR")]
    native: Option<PathBuf>,
    /// Look for this compiler too, named as in HRX_COMPILER, where a block chooses it by a path
    #[arg(long, value_name = "CHOICE", conflicts_with = "native")]
    also: Vec<String>,
    /// The build command
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let output = path::absolute(&arguments.output)?;
    check_free(&output)?;
    let record = capture(arguments)?;
    if let Err(error) = write_new(&output, &record) {
        check_free(&output)?;
        return Err(error).with_context(|| format!("cannot write {}", output.display()));
    }
    for package in &record.outside_packages {
        eprintln!(
            "note: the package {package} is not in this checkout, so the sources of its kernels are not checked"
        );
    }
    for bundle in &record.absent_compilers {
        eprintln!(
            "note: the compiler {bundle} is not on this machine, so only its hash is recorded"
        );
    }
    say(format_args!("wrote {}", arguments.output.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn check_free(output: &Path) -> Result<()> {
    ensure!(
        fs::symlink_metadata(output).is_err(),
        "{} exists, and a record is never overwritten; choose another name",
        output.display()
    );
    Ok(())
}

fn capture(arguments: &Arguments) -> Result<Record> {
    let tree = Tree::read()?;
    let named = arguments
        .native
        .as_deref()
        .map(Native::of_folder)
        .transpose()?;
    if let Some(native) = &named {
        native.compiler()?;
    }
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let rustc_identity = ask(Command::new(rustc).arg("-vV"))?;

    let build_wall_seconds = build(&arguments.command)?;

    refuse(
        "the source changed during the build; commit or ignore what the build writes",
        tree.differences(&Tree::read()?),
    )?;
    if let Some(before) = &named {
        let after = Native::of_folder(&before.folder)?;
        refuse(
            "the compiler changed during the build",
            differences("compiler file", &before.hashes, &after.hashes),
        )?;
    }
    let binary = Binary::read(&arguments.binary).context("the build left no executable")?;
    let freshness = freshness::check(&binary.sources, &tree);
    refuse(REBUILD, freshness.differences.into_iter().collect())?;
    if let Some(input) = binary::newer_input(&arguments.binary) {
        bail!("{REBUILD}\n  {} is newer than the binary", input.display());
    }
    if binary.sources.is_empty() && !binary.kernels.is_empty() {
        eprintln!(
            "note: the binary has no record of its kernels' sources, so they are not checked"
        );
    }
    let compilers = match named {
        Some(native) => Compilers {
            first: Some(native),
            ..Compilers::default()
        },
        None => compilers::find(&binary, &arguments.also, &tree, &freshness.outside)?,
    };

    let first = compilers.first.as_ref();
    Ok(Record {
        format_version: record::version_for(&compilers),
        source_tree_sha256: tree.sha256()?,
        source_revision: tree.revision,
        source_files: tree.files,
        outside_packages: freshness.outside,
        binary: arguments.binary.canonicalize()?,
        binary_sha256: binary.sha256,
        compiler_sha256: first.map(Native::compiler).transpose()?,
        native_directory: first.map(|native| native.folder.clone()),
        native_hashes: first
            .map(|native| native.hashes.clone())
            .unwrap_or_default(),
        bundle_sha256: first.and_then(|native| native.bundle.clone()),
        ir_compiler: compilers.loom,
        other_compilers: compilers.others,
        absent_compilers: compilers.absent,
        build_command: arguments.command.clone(),
        build_wall_seconds,
        rustc_identity,
        build_environment: record::build_environment(),
        kernels: binary.kernels,
    })
}

/// Runs `command`, and returns its seconds.
fn build(command: &[String]) -> Result<f64> {
    let program = &command[0];
    let start = Instant::now();
    let status = Command::new(program).args(&command[1..]).status();
    let status = status.with_context(|| format!("cannot run {program}"))?;
    ensure!(
        status.success(),
        "the build failed ({status}), so no record is written"
    );
    Ok(start.elapsed().as_secs_f64())
}

/// Fails with `reason` if there are any `changes`.
fn refuse(reason: &str, changes: Vec<String>) -> Result<()> {
    ensure!(changes.is_empty(), "{reason}\n  {}", changes.join("\n  "));
    Ok(())
}

fn write_new(output: &Path, record: &Record) -> io::Result<()> {
    let folder = output.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut file = tempfile::Builder::new().make_in(&folder, |path| fs::File::create_new(path))?;
    writeln!(file, "{}", serde_json::to_string_pretty(record)?)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(output)?;
    Ok(())
}
