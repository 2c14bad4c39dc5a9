//! `cargo hrx new`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use hrx_build::__private::{quoted, write_atomically};

use super::say;
use crate::program::{ask, cargo};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LIBRARIES: [&str; 6] = [
    "hrx-kernel",
    "hrx-build",
    "hrx-emu",
    "hrx-macros",
    "hrx-object",
    "hrx-runtime",
];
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
    let (dependency, patches) = source(arguments)?;
    ask(cargo()
        .args(["new", "--bin", "--quiet", "--"])
        .arg(&arguments.name))?;
    let folder = arguments.name.canonicalize()?;
    let path = folder.join("Cargo.toml");
    let line = format!("[dependencies]\nhrx-kernel = {dependency}\n");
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

fn by_path(folder: &Path) -> Result<String> {
    let text = folder
        .to_str()
        .with_context(|| format!("cargo cannot use {folder:?}, which is not UTF-8"))?;
    Ok(format!("{{ path = {} }}", quoted(text)))
}

/// The dependency on the hrx that matches this command, and any `[patch]` that it needs.
fn source(arguments: &Arguments) -> Result<(String, String)> {
    let is_checkout = |folder: &Path| folder.join("hrx-macros/Cargo.toml").is_file();
    let built_in = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap_or(Path::new(""));
    let installed = installed_from().unwrap_or_default();
    let unpacked = |name: &str| built_in.join(format!("{name}-{VERSION}"));
    let dependency = if let Some(url) = &arguments.git {
        format!("{{ git = {} }}", quoted(url))
    } else if let Some(folder) = &arguments.path {
        ensure!(
            is_checkout(folder),
            "{} is not a checkout of hrx",
            folder.display()
        );
        by_path(&folder.canonicalize()?)?
    } else if let Some((url, commit)) = installed
        .strip_prefix("git+")
        .and_then(|rest| rest.rsplit_once('#'))
    {
        format!(
            "{{ git = {}, rev = {} }}",
            quoted(url.split('?').next().unwrap_or(url)),
            quoted(commit)
        )
    } else if is_checkout(built_in) {
        by_path(built_in)?
    } else if installed.starts_with("path+") && LIBRARIES.iter().all(|name| unpacked(name).is_dir())
    {
        let patches = LIBRARIES
            .iter()
            .map(|name| Ok(format!("{name} = {}\n", by_path(&unpacked(name))?)));
        return Ok((
            quoted(VERSION),
            format!(
                "\n[patch.crates-io]\n{}",
                patches.collect::<Result<String>>()?
            ),
        ));
    } else {
        quoted(VERSION)
    };
    Ok((dependency, String::new()))
}

/// The source that `cargo install` noted for this executable, such as `git+URL#COMMIT`.
fn installed_from() -> Option<String> {
    let listing = fs::read(
        env::current_exe()
            .ok()?
            .parent()?
            .with_file_name(".crates2.json"),
    )
    .ok()?;
    let listing: serde_json::Value = serde_json::from_slice(&listing).ok()?;
    let start = format!("cargo-hrx {VERSION} (");
    let mut packages = listing["installs"].as_object()?.keys();
    packages.find_map(|package| Some(package.strip_prefix(&start)?.strip_suffix(')')?.into()))
}
