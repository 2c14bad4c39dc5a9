//! Showing that long work goes on.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Runs `work`, with its name and time on stderr: in place on a terminal, and as a few lines in a log.
pub(crate) fn during<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let (running, finished) = mpsc::channel::<()>();
    let start = Instant::now();
    let terminal = stderr().is_terminal();
    eprintln!("{name}");
    thread::scope(|scope| {
        scope.spawn(move || {
            let pause = Duration::from_secs(if terminal { 1 } else { 10 });
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                eprint!(
                    "  {} s{}",
                    start.elapsed().as_secs(),
                    if terminal { '\r' } else { '\n' }
                );
            }
        });
        let _running = running;
        work()
    })
}
