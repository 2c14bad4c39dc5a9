//! Runs libloomc in a process of its own, where a crash or a hang cannot take rustc with it.
//!
//! A macro has no program of its own to start, and a fork of rustc would inherit locks that other threads
//! hold. So this crate carries the source of a small program, `worker/`. The first build that needs
//! libloomc compiles it with the rustc that built this crate, and leaves it in the cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use super::protocol::{Answer, Request, Wire};
use super::{Cache, Diagnostic, FINGERPRINT, Fields, Reader, Result, process, write_atomically};

/// The cache's folder of workers. Each is named by its hash, which an entry beside it gives.
const SHELF: &str = "workers";

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!($path))),*] };
}

const SOURCES: [(&str, &str); 7] = sources![
    "worker/main.rs",
    "worker/import.rs",
    "worker/library.rs",
    "worker/loader.rs",
    "worker/session.rs",
    "worker/sys.rs",
    "protocol.rs"
];

pub(super) fn run(library: &Path, request: &Request, cache: &Cache) -> Result<Answer> {
    let worker = worker(cache)?;
    let scratch = cache.scratch()?;
    let exchange = scratch.path().join("exchange");
    let mut bytes = Vec::new();
    request.write(&mut bytes);
    fs::write(&exchange, bytes).map_err(|error| Diagnostic::io("write", &exchange, &error))?;

    let (succeeded, output) =
        process::run_as(library, Command::new(worker).arg(library).arg(&exchange))?;
    let answer = match fs::read(&exchange) {
        Ok(bytes) if succeeded => Answer::read(&mut &bytes[..]),
        _ => None,
    };
    answer.ok_or_else(|| {
        let library = library.display();
        Diagnostic::error(format!("the compiler {library} gave no answer\n{output}").trim_end())
    })
}

/// The worker's executable, which is built if it is absent or damaged.
fn worker(cache: &Cache) -> Result<PathBuf> {
    static ONE_BUILDER: Mutex<()> = Mutex::new(());
    let _turn = ONE_BUILDER.lock().unwrap_or_else(PoisonError::into_inner);

    let shelf = cache.root().join(SHELF);
    let key = Fields::default()
        .text(FINGERPRINT)
        .text(env!("HRX_RUSTC"))
        .text(env::consts::ARCH)
        .key();
    if let Some(entry) = cache.read(SHELF, &key)
        && let Some(hash) = Reader(&entry).text()
        && cache.hash_of(&shelf.join(hash)).is_ok_and(|it| it == hash)
    {
        return Ok(shelf.join(hash));
    }

    let scratch = cache.scratch()?;
    let built = build(scratch.path())?;
    let hash = cache.hash_of(&built)?;
    let home = shelf.join(&hash);
    fs::create_dir_all(&shelf)
        .and_then(|()| fs::rename(&built, &home))
        .map_err(|error| Diagnostic::io("create", &home, &error))?;
    let mut entry = Fields::default();
    entry.text(&hash);
    cache.write(SHELF, &key, entry);
    Ok(home)
}

fn build(folder: &Path) -> Result<PathBuf> {
    for (name, text) in SOURCES {
        write_atomically(&folder.join(name), text.as_bytes())?;
    }
    // An installed `cargo hrx` may outlive the toolchain that built it.
    let rustc = Some(Path::new(env!("HRX_RUSTC"))).filter(|path| path.exists());
    let rustc = rustc.unwrap_or(Path::new("rustc"));
    let executable = format!("hrx-loom-worker{}", env::consts::EXE_SUFFIX);
    let output = Command::new(rustc)
        .current_dir(folder)
        .args(["worker/main.rs", "--edition=2024", "--cap-lints=allow"])
        .args(["-Cpanic=abort", "-Cstrip=symbols", "-o", &executable])
        .args(option_env!("HRX_LINKER").map(|linker| format!("-Clinker={linker}")))
        // The caller already holds a job's token.
        .env_remove("CARGO_MAKEFLAGS")
        .output()
        .map_err(|error| Diagnostic::io("run", rustc, &error))?;
    if !output.status.success() {
        return Err(Diagnostic::error(format!(
            "{} could not build the program in which hrx runs libloomc\n{}",
            rustc.display(),
            String::from_utf8_lossy(&output.stderr).trim_end()
        )));
    }
    Ok(folder.join(executable))
}
