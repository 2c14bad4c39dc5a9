//! `cargo hrx emulate`

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Also find races, and accesses beyond the bytes that an allocation asked for
    #[arg(long)]
    check: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// Returns only if the program cannot be started. Otherwise this process becomes it.
#[cfg(target_os = "linux")]
pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    use std::os::unix::process::CommandExt;

    let program = &arguments.command[0];
    let mut command = std::process::Command::new(program);
    command.args(&arguments.command[1..]);
    crate::virtual_gpu::attach(&mut command)?;
    if arguments.check {
        command.env("HRX_CHECK", "1");
    }
    // The virtual GPU reads these too late to refuse them clearly.
    hrx_vgpu::Options::from_env().map_err(anyhow::Error::msg)?;
    Err(anyhow::Error::new(command.exec()).context(format!("cannot run {}", program.display())))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn run(_: &Arguments) -> Result<ExitCode> {
    anyhow::bail!("the virtual GPU needs ROCr, which exists only for Linux")
}
