//! `cargo hrx new`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use hrx_build::__private::{quoted, write_atomically};

use super::say;
use crate::origin::{self, Dependency};
use crate::program::{ask, cargo};

const PROFILE: &str = "\n# The emulator is many times faster when it is optimised.\n[profile.dev.package.hrx-emu]\nopt-level = 3\n";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The new crate's folder, whose last part is its name
    name: PathBuf,
    /// Depend on this checkout of hrx [default: where this command was installed from]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Depend on this repository of hrx
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Dependency { source, patches } = dependency(arguments)?;
    ask(cargo()
        .args(["new", "--bin", "--quiet", "--"])
        .arg(&arguments.name))?;
    let folder = arguments.name.canonicalize()?;
    let path = folder.join("Cargo.toml");
    let line = format!("[dependencies]\nhrx-kernel = {source}\n");
    let mut manifest = fs::read_to_string(&path)?.replacen("[dependencies]\n", &line, 1);
    // Cargo reads profiles and patches only at a workspace's root.
    let root = ask(cargo()
        .args(["locate-project", "--workspace", "--message-format", "plain"])
        .current_dir(&folder))?;
    if Path::new(&root).canonicalize()? == path {
        manifest += &(PROFILE.to_owned() + &patches);
    }
    write_atomically(&path, manifest.as_bytes())?;
    write_atomically(
        &folder.join("src/main.rs"),
        include_bytes!("../../template/main.rs"),
    )?;
    write_atomically(
        &folder.join("hrx.toml"),
        include_bytes!("../../template/hrx.toml"),
    )?;
    say(format_args!(
        "made {}; enter it and run `cargo run`",
        arguments.name.display()
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn dependency(arguments: &Arguments) -> Result<Dependency> {
    if let Some(url) = &arguments.git {
        Ok(format!("{{ git = {} }}", quoted(url)).into())
    } else if let Some(folder) = &arguments.path {
        ensure!(
            origin::is_checkout(folder),
            "{} is not a checkout of hrx",
            folder.display()
        );
        Ok(origin::by_path(&folder.canonicalize()?)?.into())
    } else {
        origin::dependency(None)
    }
}
