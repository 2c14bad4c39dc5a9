//! Runs a compiler's process, which may crash or never end.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use crate::diagnostic::{Diagnostic, Result};

const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// How long a compiler may take: `HRX_COMPILE_TIMEOUT` seconds.
pub(super) fn time_limit() -> Result<Duration> {
    let Some(seconds) = env::var_os("HRX_COMPILE_TIMEOUT").filter(|value| !value.is_empty()) else {
        return Ok(Duration::from_secs(300));
    };
    let parsed = seconds
        .to_str()
        .and_then(|seconds| seconds.parse::<u32>().ok())
        .map(|seconds| Duration::from_secs(seconds.into()));
    parsed.ok_or_else(|| {
        Diagnostic::error(format!(
            "HRX_COMPILE_TIMEOUT is {seconds:?}; it takes a number of seconds"
        ))
    })
}

/// Whether the command succeeded, and its standard error. Exit status 1 is its way to report errors.
pub(super) fn run(command: &mut Command) -> Result<(bool, String)> {
    let program = Path::new(command.get_program()).to_owned();
    run_as(&program, command)
}

/// As [`run`], for a command that stands for the compiler `program`, which the errors name.
pub(super) fn run_as(program: &Path, command: &mut Command) -> Result<(bool, String)> {
    supervise(program, command.stdout(Stdio::null()))
}

/// As [`run`], with the command's standard output in the file `output`.
pub(super) fn run_into(command: &mut Command, output: &Path) -> Result<(bool, String)> {
    let file = File::create(output).map_err(|error| Diagnostic::io("write", output, &error))?;
    let program = Path::new(command.get_program()).to_owned();
    supervise(&program, command.stdout(file))
}

fn supervise(program: &Path, command: &mut Command) -> Result<(bool, String)> {
    let limit = time_limit()?;
    let failed = |error| Diagnostic::io("run", program, &error);
    command
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let pipe = child.stderr.take();
    let (sender, output) = mpsc::channel();
    let reader = thread::Builder::new().spawn(move || {
        let mut pipe = pipe?;
        let mut bytes = Vec::new();
        // The rest is read too, or the compiler would wait for room in the pipe.
        let _ = (&mut pipe)
            .take(MAX_OUTPUT_BYTES)
            .read_to_end(&mut bytes)
            .and_then(|_| io::copy(&mut pipe, &mut io::sink()));
        sender.send(bytes).ok()
    });
    let Ok(bytes) = output.recv_timeout(limit) else {
        let _ = child.kill().and_then(|()| child.wait());
        reader.map_err(failed)?;
        return Err(overdue(program, limit));
    };
    let status = child.wait().map_err(failed)?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    if matches!(status.code(), Some(0 | 1)) {
        return Ok((status.success(), text));
    }
    Err(crashed(program, status, &text))
}

fn overdue(compiler: &Path, limit: Duration) -> Diagnostic {
    Diagnostic::error(format!(
        "the compiler {} did not finish in {} s and was stopped; HRX_COMPILE_TIMEOUT sets the limit",
        compiler.display(),
        limit.as_secs()
    ))
}

fn crashed(compiler: &Path, status: ExitStatus, output: &str) -> Diagnostic {
    // What it had said about the source until then is not the cause.
    let is_remark = |line: &&str| line.contains(": warning: ") || line.contains(": note: ");
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !is_remark(line))
        .take(12)
        .collect();
    let start = lines.join("\n");
    let mut failure = Diagnostic::error(
        format!(
            "the compiler {} crashed ({status})\n{start}",
            compiler.display()
        )
        .trim_end(),
    );
    failure.is_crash = true;
    failure
}
