//! `cargo hrx profile`

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use super::say;
use crate::profile::{Profile, html, json, table};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for profile.json and profile.html [default: target/hrx-profile]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// How many lines of each kernel the table shows
    #[arg(long, default_value_t = 5, value_name = "COUNT")]
    lines: usize,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// Exits as the program does.
pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let program = &arguments.command[0];
    let parts = tempfile::tempdir()?;
    let status = Command::new(program)
        .args(&arguments.command[1..])
        .env("HRX_DEVICE", "emulator")
        .env("HRX_PROFILE", parts.path())
        .status()
        .with_context(|| format!("cannot run {}", program.display()))?;
    let code = ExitCode::from(
        status
            .code()
            .map_or(1, |code| code.clamp(0, 255) as u8)
            .max(u8::from(!status.success())),
    );
    let profile = Profile::read(parts.path())?;
    if profile.kernels.is_empty() {
        ensure!(
            !status.success(),
            "{} ran no kernel on the emulator. One that is not written with hrx needs the virtual GPU: \
             cargo hrx profile -- cargo hrx emulate -- PROGRAM",
            program.display()
        );
        return Ok(code);
    }
    let folder = match &arguments.output {
        Some(folder) => folder.clone(),
        None => workspace::root()
            .unwrap_or_default()
            .join("target/hrx-profile"),
    };
    let files = [
        ("profile.json", json::render(&profile)?),
        ("profile.html", html::render(&profile)?),
    ];
    for (name, text) in &files {
        write(&folder, name, text)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    say(table::render(&profile, arguments.lines)?)?;
    for (name, _) in files {
        say(format_args!("wrote {}", folder.join(name).display()))?;
    }
    Ok(code)
}

fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(folder.join(name))?;
    Ok(())
}
