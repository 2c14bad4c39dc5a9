//! Finding and running the outside programs that judge our output.

use std::env;
use std::io::{Write, stderr};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Output};

/// Finds `name-22` or `name` on PATH. Where it is absent, see [`missing`].
pub fn tool(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = [format!("{name}-22"), name.to_owned()]
        .iter()
        .flat_map(|file| env::split_paths(&path).map(move |folder| folder.join(file)))
        .find(|candidate| candidate.is_file());
    if found.is_none() {
        missing(name);
    }
    found
}

/// Says that the running test is skipped for lack of `what`.
///
/// # Panics
/// Under CI, where every tool must be installed.
pub fn missing(what: &str) {
    assert!(env::var_os("CI").is_none(), "this test needs {what}");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // Written past the harness, which hides what a passing test prints.
    let _ = writeln!(stderr(), "skipped {test}: it needs {what}");
}

/// Runs `command` and returns its standard output.
///
/// # Panics
/// With all that it printed, when it fails.
pub fn run(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{command:?} failed:\n{stdout}{stderr}"
    );
    stdout
}

/// Runs `command`, which must fail and print each of `parts`. Returns all that it printed.
#[track_caller]
pub fn fails(command: &mut Command, parts: &[&str]) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!output.status.success(), "{command:?} should fail:\n{text}");
    parts
        .iter()
        .for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
    text
}

/// Whether HIP ended the process for a kernel's fault, as HIP 6 always does.
pub fn aborted_by_hip(output: &Output) -> bool {
    const SIGABRT: i32 = 6;
    let errors = String::from_utf8_lossy(&output.stderr);
    output.status.signal() == Some(SIGABRT)
        && (errors.contains("HSA_STATUS_ERROR") || errors.contains("Memory access fault"))
}
