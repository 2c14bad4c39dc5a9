//! Runs `cargo-hrx` on binaries that clang and rustc build here, with LLVM's tools as judges.

/// Ends the test, which has said why, when a tool is missing.
macro_rules! need {
    ($tool:expr) => {
        match $tool {
            Some(tool) => tool,
            None => return,
        }
    };
}

mod emulate;
mod evidence;
mod freeze;
mod fuzz;
mod inspect;
mod ir;
mod kernels;
mod lock;
mod programs;
mod rust;
mod split;
mod stale;
mod stored;
mod toolchain;
mod verify;
mod workshop;

/// `cargo hrx` in `package`, with arguments that are split at spaces.
fn hrx(package: &hrx_test_support::Package, arguments: &str) -> std::process::Command {
    let mut command = package.command(env!("CARGO_BIN_EXE_cargo-hrx"));
    command.arg("hrx").args(arguments.split(' '));
    command
}
