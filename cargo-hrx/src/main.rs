//! `cargo hrx`: the command line of hrx.
//!
//! Each of the [`commands`] parses its arguments and prints. Below them, [`host`] reads and rewrites ELF
//! and PE/COFF binaries, [`device`] finds and describes the code that they carry, and [`artifact`] makes
//! and checks the trees that are shipped. [`evidence`] records a build, in the [`workspace`] at hand.
//! [`virtual_gpu`] sets a program up to run on `hrx-vgpu`, and [`profile`] presents what the emulator counted.

mod artifact;
mod commands;
mod device;
mod evidence;
mod host;
mod mapped;
mod origin;
mod profile;
mod program;
mod progress;
mod strix_halo;
mod unpack;
#[cfg(target_os = "linux")]
mod virtual_gpu;
mod workspace;

use std::process::ExitCode;
use std::{env, io};

use clap::Parser;

/// The status of a command that could not run. Clap gives the same for bad arguments.
const CANNOT_RUN: u8 = 2;

/// Tools for programs with hrx kernels.
#[derive(Parser)]
#[command(bin_name = "cargo hrx", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's own name first.
    let mut arguments: Vec<_> = env::args_os().collect();
    if arguments.get(1).is_some_and(|word| word == "hrx") {
        arguments.remove(1);
    }
    match Cli::parse_from(arguments).command.run() {
        Ok(status) => status,
        Err(error) => {
            // A reader such as `head` that has seen enough needs no message.
            if error
                .downcast_ref::<io::Error>()
                .is_none_or(|io| io.kind() != io::ErrorKind::BrokenPipe)
            {
                eprintln!("error: {}", commands::printable(&format!("{error:#}")));
            }
            ExitCode::from(CANNOT_RUN)
        }
    }
}
