//! Runs libloomc where a crash or a hang cannot take rustc with it.
//!
//! A macro has no program of its own to start, so on Unix the work runs in a fork. Elsewhere it runs in
//! this process, unguarded.

use std::path::Path;
use std::thread;

use crate::compiler::Compiled;
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::cache::Cache;

/// A C++ front end recurses deeply, and the calling thread may have little stack.
const STACK_BYTES: usize = 64 << 20;

type Work<'a> = &'a (dyn Fn() -> Result<Compiled> + Sync);

/// `library` names the compiler in messages.
pub(super) fn run(library: &Path, cache: &Cache, work: Work<'_>) -> Result<Compiled> {
    thread::scope(|scope| {
        let thread = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || guarded(library, cache, work));
        let thread = thread.map_err(|error| Diagnostic::io("run", library, &error))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(not(unix))]
fn guarded(_: &Path, _: &Cache, work: Work<'_>) -> Result<Compiled> {
    work()
}

#[cfg(unix)]
use self::fork::guarded;

#[cfg(unix)]
mod fork {
    use std::fs::{self, File};
    use std::os::fd::AsRawFd;
    use std::os::unix::process::ExitStatusExt;
    use std::panic::{self, AssertUnwindSafe};
    use std::process::ExitStatus;
    use std::{io, mem, ptr};

    use super::{Cache, Compiled, Diagnostic, Path, Result, Work};
    use crate::compiler::process;
    use crate::storage::cache::Reader;

    pub(super) fn guarded(library: &Path, cache: &Cache, work: Work<'_>) -> Result<Compiled> {
        let (limit, scratch) = (process::time_limit()?, cache.scratch()?);
        let [answer, refusal, log] =
            ["answer", "refusal", "log"].map(|name| scratch.path().join(name));
        let output = File::create(&log).map_err(|error| Diagnostic::io("create", &log, &error))?;
        let status = in_child(&output, limit.as_secs().max(1) as u32, &|| match work() {
            Ok(compiled) => fs::write(&answer, compiled.encode().as_bytes()),
            Err(error) => fs::write(&refusal, error.message),
        });
        let status = status.map_err(|error| Diagnostic::io("run", library, &error))?;
        if status.signal() == Some(libc::SIGALRM) {
            return Err(process::overdue(library, limit));
        } else if status.success() {
            if let Some(compiled) = fs::read(&answer)
                .ok()
                .and_then(|bytes| Compiled::decode(&mut Reader(&bytes)))
            {
                return Ok(compiled);
            } else if let Ok(message) = fs::read_to_string(&refusal) {
                return Err(Diagnostic::error(message));
            }
        }
        Err(process::crashed(
            library,
            status,
            &String::from_utf8_lossy(&fs::read(&log).unwrap_or_default()),
        ))
    }

    /// Runs `work` in a child that prints to `output`. It stops itself after `seconds`, so it ends even
    /// if the build was killed.
    fn in_child(
        output: &File,
        seconds: u32,
        work: &dyn Fn() -> io::Result<()>,
    ) -> io::Result<ExitStatus> {
        // SAFETY: the child has this thread alone, and never returns from here. It allocates and loads a
        // library, whose locks the C library hands over in a fork; if it meets another that is held, the
        // alarm ends it.
        let child = unsafe {
            let child = libc::fork();
            if child == 0 {
                // rustc's handlers would report a crash of its own.
                for signal in [
                    libc::SIGSEGV,
                    libc::SIGBUS,
                    libc::SIGILL,
                    libc::SIGABRT,
                    libc::SIGALRM,
                ] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                let mut none = mem::zeroed();
                libc::sigemptyset(&mut none);
                libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
                libc::dup2(output.as_raw_fd(), libc::STDOUT_FILENO);
                libc::dup2(output.as_raw_fd(), libc::STDERR_FILENO);
                libc::alarm(seconds);
                let outcome = panic::catch_unwind(AssertUnwindSafe(work));
                if let Ok(Err(error)) = &outcome {
                    let text = format!("cannot write the result: {error}");
                    libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
                }
                libc::_exit(i32::from(!matches!(outcome, Ok(Ok(())))));
            }
            child
        };
        let mut status = 0;
        // SAFETY: it waits for that child alone, and writes one number.
        while child < 0 || unsafe { libc::waitpid(child, &mut status, 0) } < 0 {
            let error = io::Error::last_os_error();
            if child < 0 || error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        Ok(ExitStatus::from_raw(status))
    }
}
