//! Runs one `job` through a compiler, `clang` or `loom`, or takes its result from the cache.
//!
//! A compiler first does its `staging`: it rewrites the sources into the files that it will read, and adds
//! the `confirmation` of each signature. Those files, the options and the bundle's hash are the key of
//! the object in the cache.

mod clang;
mod confirmation;
pub(crate) mod job;
mod loom;
mod message;
mod process;
mod staging;

use self::job::{Compiled, Compiler, FINGERPRINT, Job};
use self::staging::Staged;
use crate::diagnostic::{Diagnostic, Result};
use crate::interface::inquiry::Report;
use crate::request::options::Options;
use crate::storage::cache::{Fields, Reader};
use crate::toolchain::{Kind, Toolchain};

pub(crate) fn of_kind(kind: Kind) -> &'static dyn Compiler {
    match kind {
        Kind::Clang => &clang::Clang,
        Kind::Loom => &loom::Loom,
    }
}

#[derive(Default)]
pub(crate) struct Built {
    /// `None` if the source has errors.
    pub(crate) object: Option<Vec<u8>>,
    /// At their places in the user's text.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// `None` if the compiler answers no questions, or stopped before it could.
    pub(crate) report: Option<Report>,
    /// The source is right, and what the front end read of it is not.
    pub(crate) refused_reading: bool,
    /// The compiler found an error in the source itself.
    pub(crate) refused_source: bool,
    pub(crate) has_run: bool,
}

pub(crate) fn build(toolchain: &Toolchain, job: &Job<'_>) -> Result<Built> {
    let Toolchain {
        toolchains, bundle, ..
    } = toolchain;
    let compiler = of_kind(bundle.kind);
    let cache = &toolchains.cache;
    let staged = compiler.stage(job)?;
    let key = key(toolchain, job, &staged);
    let entry = cache.read("objects", &key).filter(|_| toolchain.uses_cache);
    let compiled = match entry.and_then(|entry| Compiled::decode(&mut Reader(&entry))) {
        Some(compiled) => compiled,
        None => {
            toolchains.provide(bundle)?;
            let compiled = compiler.compile(toolchain, job, &staged)?;
            if compiled.object.is_some() {
                cache.write("objects", &key, compiled.encode());
            }
            compiled
        }
    };
    let refused_reading = staged.only_generated_code_erred(&compiled.messages);
    Ok(Built {
        has_run: true,
        refused_source: compiled.object.is_none() && !refused_reading,
        diagnostics: staged.diagnostics(&compiled.messages),
        report: compiler.report(&compiled.transcript),
        refused_reading,
        object: compiled.object,
    })
}

fn key(toolchain: &Toolchain, job: &Job<'_>, staged: &Staged<'_>) -> String {
    let Options {
        indirect,
        configs,
        std,
        math,
        flags,
        cuda_arch,
        opt_level,
        wavefront_size,
        code_object_version,
        ..
    } = job.options;
    let settings = (
        job.defines,
        job.sources.library,
        indirect,
        configs,
        std,
        math,
        flags,
        cuda_arch,
        opt_level,
        wavefront_size,
        code_object_version,
    );
    let mut fields = Fields::default();
    fields
        .text(FINGERPRINT)
        .text(&toolchain.bundle.sha256)
        .optional(&toolchain.rocm, |fields, rocm| fields.text(&rocm.sha256))
        .list(&job.sources.resources, |fields, resource| {
            fields.bytes(&resource.bytes)
        })
        .text(&format!("{} {settings:?}", job.target));
    for file in &staged.files {
        fields.text(&file.name).text(&file.text);
    }
    fields.key()
}
