//! `cargo hrx capture`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{self, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use hrx_build::__private::Bundle;

use super::say;
use crate::device::inventory::EmbeddedKernel;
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
    let tree = Tree::read()?;
    let before = compilers(arguments)?;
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
    let after = compilers(arguments)?;
    let mut changes = differences("compiler file", &before.cpp.hashes, &after.cpp.hashes);
    if let (Some(before), Some(after)) = (&before.ir, &after.ir) {
        changes.extend(differences("compiler file", &before.hashes, &after.hashes));
    }
    ensure!(
        changes.is_empty(),
        "the compiler changed during the build\n  {}",
        changes.join("\n  ")
    );
    let (binary_sha256, kernels) =
        binary::read(&arguments.binary).context("the build left no executable")?;
    let (native, ir_compiler) = before.that_built(&kernels)?;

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
        ir_compiler,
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

/// The compilers that a build here would use.
struct Compilers {
    cpp: Native,
    /// Unless it is the same.
    ir: Option<Native>,
}

fn compilers(arguments: &Arguments) -> Result<Compilers> {
    if let Some(folder) = &arguments.native {
        let cpp = Native::of_folder(folder)?;
        cpp.compiler()?;
        return Ok(Compilers { cpp, ir: None });
    }
    let toolchains = workspace::toolchains()?;
    let hashed = |bundle: Bundle| {
        toolchains.provide(&bundle)?;
        Native::of_bundle(&bundle.root, bundle.files.keys(), bundle.sha256)
    };
    let cpp = workspace::compiler(&toolchains)?;
    let ir = workspace::ir_compiler(&toolchains).filter(|ir| ir.sha256 != cpp.sha256);
    Ok(Compilers {
        cpp: hashed(cpp)?,
        ir: ir.map(hashed).transpose()?,
    })
}

impl Compilers {
    /// The record's compiler, and the one for IR if `kernels` came from both.
    fn that_built(self, kernels: &[EmbeddedKernel]) -> Result<(Native, Option<Native>)> {
        let mut used: BTreeSet<_> = kernels
            .iter()
            .filter_map(|it| it.bundle_sha256.as_ref())
            .collect();
        let mut was_used =
            |native: &Native| native.bundle.as_ref().is_some_and(|it| used.remove(it));
        let has_cpp = was_used(&self.cpp);
        let ir = self.ir.filter(was_used);
        if let (Some(other), Some(expected)) = (used.first(), &self.cpp.bundle) {
            bail!(
                "the binary's kernels were built with the bundle {other}, but the one in use here is {expected}; \
                 choose the compiler outside the build command, or name its folder with --native"
            );
        }
        Ok(match ir {
            Some(ir) if !has_cpp => (ir, None),
            ir => (self.cpp, ir),
        })
    }
}
