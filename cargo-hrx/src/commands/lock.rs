//! `cargo hrx lock`

use std::fs;
use std::process::ExitCode;

use anyhow::Result;
use hrx_build::__private::{Lock, write_atomically};

use super::say;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Lock this compiler, named as in HRX_COMPILER [default: the one that a build with no lock would use]
    #[arg(long, value_name = "CHOICE")]
    compiler: Option<String>,
    /// Lock this compiler too, for blocks that choose it
    #[arg(long, value_name = "CHOICE")]
    also: Vec<String>,
    /// Lock the headers and device libraries at ROCM_PATH too, for the option `rocm`
    #[arg(long)]
    rocm: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let path = workspace::root()?.join("hrx.lock");
    let toolchains = workspace::toolchains()?;
    let mut project = workspace::project()?;
    let bundle = match &arguments.compiler {
        Some(choice) => toolchains.named(choice, &mut project)?,
        None => toolchains.preferred(&mut project)?,
    };
    if bundle.root.exists() {
        toolchains.provide(&bundle)?;
    }
    let before = fs::read(&path).ok();
    let mut lock = match Lock::read(&path) {
        Err(_) if before.is_some() => {
            let kept = path.with_extension("lock.old");
            write_atomically(&kept, before.as_deref().unwrap_or_default())?;
            eprintln!(
                "warning: the old lock could not be read, and is kept as {}",
                kept.display()
            );
            Lock::default()
        }
        other => other.unwrap_or_default(),
    };
    lock.set(&bundle);
    if let Ok(loom) = toolchains.preferred_for_ir(&mut project) {
        toolchains.provide(&loom)?;
        lock.set_for_ir(&loom);
    }
    for choice in &arguments.also {
        let other = toolchains.named(choice, &mut project)?;
        lock.add(&other);
        say(format_args!("blocks may choose {other}"))?;
    }
    if arguments.rocm || project.wants_rocm() {
        lock.rocm = Some(toolchains.rocm(&mut project)?.sha256);
    }
    let text = lock.to_string();
    if before.as_deref() != Some(text.as_bytes()) {
        write_atomically(&path, text.as_bytes())?;
    }
    if before.is_none()
        && let Err(error) = workspace::mark_stale()
    {
        eprintln!("warning: {error:#}; run `cargo clean`, so that the next build reads the lock");
    }
    say(format_args!("{} locks {bundle}", path.display()))?;
    if let Some(loom) = lock
        .loom_for_this_host()
        .filter(|it| it.sha256 != bundle.sha256)
    {
        say(format_args!("and for Loom's IR {loom}"))?;
    }
    if let Some(hash) = &lock.rocm {
        say(format_args!("and ROCm's headers {hash}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
