//! `cargo hrx split`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::artifact::split::{self, Options};
use crate::device::expand::Limit;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Programs and libraries, or folders to take with all that they hold
    #[arg(required = true, value_name = "BINARY")]
    inputs: Vec<PathBuf>,
    /// The folder to write the artifacts to
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// What the names of the artifacts and archives start with [default: the first input's name]
    #[arg(long)]
    name: Option<String>,
    /// Compress the archives with zstd, except for Rust programs that could not read that
    #[arg(long)]
    compress: bool,
    #[command(flatten)]
    limit: Limit,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let name = match &arguments.name {
        Some(name) => name.clone(),
        None => split::default_name(&arguments.inputs[0])?,
    };
    let options = Options {
        name,
        compress: arguments.compress,
        limit: arguments.limit,
    };
    let outcome = split::split(&arguments.inputs, &arguments.output, &options)?;
    if outcome.converted == 0 {
        eprintln!("warning: no input has device code");
    }
    for binary in &outcome.left_uncompressed {
        eprintln!(
            "note: the code of {binary} is not compressed: it was built without the feature `zstd` of hrx"
        );
    }
    for artifact in &outcome.artifacts {
        writeln!(io::stdout(), "{}", artifact.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
