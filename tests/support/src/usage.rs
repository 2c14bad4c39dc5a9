//! What a process costs, for benchmarks.

use std::process::Command;

/// Runs `command`, and returns the most megabytes that it, or any one process below it, had resident.
///
/// # Panics
/// When it fails.
pub fn peak_megabytes(command: &mut Command) -> f64 {
    #[expect(clippy::zombie_processes, reason = "wait4 waits for it")]
    let child = command.spawn().expect("a process");
    let mut status = -1;
    // SAFETY: zeros are a valid `rusage`, and both pointers are to locals.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    usage.ru_maxrss as f64 * 1024.0 / 1e6
}
