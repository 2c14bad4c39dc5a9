//! The subcommands. Each module has its `Arguments` and a `run`.

mod attest;
mod capture;
mod check;
mod doctor;
mod emulate;
mod freeze;
mod gc;
mod inspect;
mod lock;
mod new;
mod profile;
mod split;
mod toolchain;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a crate with one kernel
    New(new::Arguments),
    /// Compile and run a kernel with each compiler and device, and say how to fix what fails
    Doctor,
    /// Run any ROCm program on a virtual gfx1151, and exit as it does
    Emulate(emulate::Arguments),
    /// Try to break the contract of each kernel in a program, on the emulator
    Check(check::Arguments),
    /// Run a program on the emulator, and count what each line of its kernels does
    Profile(profile::Arguments),
    /// Write hrx.lock, so that a build with any other compiler is refused
    Lock(lock::Arguments),
    /// Store the package's compiled kernels in the package, so that its users need no compiler
    Freeze(freeze::Arguments),
    /// Install, list and check compiler bundles
    #[command(subcommand)]
    Toolchain(toolchain::Arguments),
    /// Free the space that compiled kernels take in the cache
    Gc(gc::Arguments),
    /// Run a build, and record its source, compiler and result
    Capture(capture::Arguments),
    /// Check such a record against the tree, the compiler and the binary
    Attest(attest::Arguments),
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
            Self::New(arguments) => new::run(&arguments),
            Self::Doctor => doctor::run(),
            Self::Emulate(arguments) => emulate::run(&arguments),
            Self::Check(arguments) => check::run(&arguments),
            Self::Profile(arguments) => profile::run(&arguments),
            Self::Freeze(arguments) => freeze::run(&arguments),
            Self::Lock(arguments) => lock::run(&arguments),
            Self::Toolchain(arguments) => toolchain::run(&arguments),
            Self::Gc(arguments) => gc::run(&arguments),
            Self::Capture(arguments) => capture::run(&arguments),
            Self::Attest(arguments) => attest::run(&arguments),
            Self::Inspect(arguments) => inspect::run(&arguments),
            Self::Split(arguments) => split::run(&arguments),
            Self::Verify(arguments) => verify::run(&arguments),
        }
    }
}

/// Prints a line of a command's result. Unlike `println!`, it does not panic on a closed pipe.
fn say(line: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(&line.to_string()))?)
}

/// 0 if all is well, and 1 if a check failed.
fn verdict(passed: bool) -> ExitCode {
    if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Keeps names from strangers' files from steering the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'),
        "\u{fffd}",
    )
}
