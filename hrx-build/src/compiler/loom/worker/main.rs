//! The program in which hrx runs libloomc: `hrx-loom-worker LIBRARY FILE`. It reads a request from the
//! file, and replaces it with the answer.
//!
//! `loader` opens the library and `library` tells its revision. `session` then makes the calls that `sys`
//! declares, after `import` has turned any C++ into IR. hrx-build compiles this program with rustc alone,
//! so it uses only `std`.

mod import;
mod library;
mod loader;
#[path = "../protocol.rs"]
mod protocol;
mod session;
mod sys;

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io, process, thread};

use self::library::Library;
use self::protocol::{Answer, Refusal, Request, Wire};
use self::session::{Session, Stop};

/// A C++ front end recurses deeply.
const STACK_BYTES: usize = 64 << 20;

fn main() -> io::Result<()> {
    restore_segmentation_faults();
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let Ok([library, exchange]) = <[PathBuf; 2]>::try_from(paths) else {
        return Err(io::Error::other("usage: hrx-loom-worker LIBRARY FILE"));
    };
    let request = Request::read(&mut &fs::read(&exchange)?[..])
        .ok_or_else(|| io::Error::other("the request is damaged"))?;
    // A little late, so that a build that is still there is the one to report it.
    let limit = Duration::from_secs(request.seconds as u64 + 2);

    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let mut bytes = Vec::new();
            answer(&library, &request).write(&mut bytes);
            if let Err(error) = fs::write(&exchange, bytes) {
                eprintln!("cannot write {}: {error}", exchange.display());
                process::exit(1);
            }
            process::exit(0);
        })?;
    thread::sleep(limit);
    Err(io::ErrorKind::TimedOut.into())
}

/// Rust's handler would let the library go on after it has raised the signal itself.
fn restore_segmentation_faults() {
    const SIGSEGV: c_int = 11;
    const SIG_DFL: usize = 0;
    unsafe extern "C" {
        fn signal(number: c_int, handler: usize) -> usize;
    }
    // SAFETY: the default action ends the process.
    unsafe { signal(SIGSEGV, SIG_DFL) };
}

fn answer(path: &Path, request: &Request) -> Answer {
    let mut answer = Answer::default();
    match compile(path, request, &mut answer.messages) {
        Ok(object) => answer.object = Some(object),
        Err(Stop::NoObject) => {}
        Err(Stop::Refused(cause)) => {
            answer.refusal = Some(Refusal {
                cause,
                is_about_target: false,
            })
        }
        Err(Stop::UnknownTarget(cause)) => {
            answer.refusal = Some(Refusal {
                cause,
                is_about_target: true,
            })
        }
    }
    answer
}

fn compile(
    path: &Path,
    request: &Request,
    messages: &mut Vec<protocol::Message>,
) -> Result<Vec<u8>, Stop> {
    let library = Library::open(path).map_err(Stop::Refused)?;
    let (mut session, sources) = match &request.import {
        Some(settings) => {
            let importer = library.importer().map_err(Stop::Refused)?;
            let mut session = Session::new(&library.functions, messages)?;
            let source = import::to_bytecode(&mut session, &importer, settings, &request.files)?;
            (session, vec![source])
        }
        None => {
            let session = Session::new(&library.functions, messages)?;
            let files = request.files.iter();
            let sources = files
                .map(|(name, text)| session.source(name, text, sys::SOURCE_FORMAT_TEXT))
                .collect::<Result<_, _>>()?;
            (session, sources)
        }
    };
    session.compile(&sources, request)
}
