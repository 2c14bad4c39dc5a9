//! The interface that both compilers have, and the cached run of one job through it.
//!
//! A compiler first stages the job: it rewrites the sources into the files that it will read. Those
//! files, the options and the bundle's hash are the key of the object in the cache.

mod clang;
mod confirmation;
pub(crate) mod job;
mod loom;
mod process;
mod staging;

pub(crate) use self::job::{Compiled, Compiler, Job, Message};
use self::staging::Staged;
use crate::diagnostic::{Diagnostic, Result};
use crate::request::options::Options;
use crate::storage::cache::{Fields, Reader};
use crate::toolchain::{Bundle, Kind, Toolchains};

/// Changes with this crate's code and headers.
pub(crate) const FINGERPRINT: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    env!("HRX_SOURCES"),
    env!("HRX_HEADERS")
);

pub(crate) fn of_kind(kind: Kind) -> &'static dyn Compiler {
    match kind {
        Kind::Clang => &clang::Clang,
        Kind::Loom => &loom::Loom,
    }
}

/// The object, if there is one, and the messages as places in the user's text.
pub(crate) fn build(
    toolchains: &Toolchains,
    bundle: &Bundle,
    job: &Job<'_>,
) -> Result<(Option<Vec<u8>>, Vec<Diagnostic>)> {
    let (compiler, cache) = (of_kind(bundle.kind), &toolchains.cache);
    let staged = compiler.stage(job)?;
    let key = key(bundle, job, &staged);
    let compiled = match cache
        .read("objects", &key)
        .and_then(|entry| Compiled::decode(&mut Reader(&entry)))
    {
        Some(compiled) => compiled,
        None => {
            toolchains.provide(bundle)?;
            let compiled = compiler.compile(bundle, job, &staged, cache)?;
            if compiled.object.is_some() {
                cache.write("objects", &key, compiled.encode());
            }
            compiled
        }
    };
    Ok((compiled.object, staged.diagnostics(&compiled.messages)))
}

fn key(bundle: &Bundle, job: &Job<'_>, staged: &Staged<'_>) -> String {
    let Options {
        configs,
        std,
        math,
        opt_level,
        wavefront_size,
        code_object_version,
        ..
    } = job.options;
    let settings = (
        job.defines,
        configs,
        std,
        math,
        opt_level,
        wavefront_size,
        code_object_version,
    );
    let mut fields = Fields::default();
    fields
        .text(FINGERPRINT)
        .text(&bundle.sha256)
        .text(&format!("{} {settings:?}", job.target));
    for file in &staged.files {
        fields.text(&file.name).text(&file.text);
    }
    fields.key()
}
