//! The subcommands. Each module has its `Arguments` and a `run`.

mod inspect;
mod split;
mod verify;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the kernels in a program, library, offload bundle, code object or kpack archive
    Inspect(inspect::Arguments),
    /// Move the device code of binaries into one archive for each architecture
    Split(split::Arguments),
    /// Check a tree of split artifacts
    Verify(verify::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Inspect(arguments) => inspect::run(&arguments),
            Self::Split(arguments) => split::run(&arguments),
            Self::Verify(arguments) => verify::run(&arguments),
        }
    }
}

/// Keeps names from strangers' files from steering the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}
