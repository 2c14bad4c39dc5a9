//! Loom C++ through libloomc. `launches` gives each kernel its launch contract. Then, in a process that
//! `isolation` forks, `library` loads the compiler and checks it, and `session` makes the calls that `sys`
//! declares.

mod isolation;
mod launches;
mod library;
mod session;
mod sys;

use hrx_object::CodeObject;

use self::library::Library;
use super::staging::Staged;
use super::{Compiled, Compiler, Job};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::headers;
use crate::interface::Constant;
use crate::request::options::{Math, Options};
use crate::request::target::Target;
use crate::storage::cache::Cache;
use crate::toolchain::Bundle;

/// HIP's `__launch_bounds__` is part of the contract, and Loom's headers lack it.
const DEFINES: [(&str, &str); 3] = [
    ("__HRX__", "1"),
    ("__HRX_LOOM__", "1"),
    ("__launch_bounds__(...)", ""),
];

/// Those of hrx's headers that hold only types and constants, so that libloomc can read them.
const PLAIN_HEADERS: [&str; 8] = [
    "cfloat", "climits", "cstddef", "cstdint", "float.h", "limits.h", "stddef.h", "stdint.h",
];

const USE_CLANG: &str = "choose clang with the option `compiler(\"clang\")` or HRX_COMPILER=clang";

pub(super) struct Loom;

impl Compiler for Loom {
    fn macros(&self, _: &Target, options: &Options) -> Vec<(String, String)> {
        let own = DEFINES[..2]
            .iter()
            .copied()
            .chain([("__cplusplus", options.standard_date())]);
        own.map(|(name, value)| (name.into(), value.into()))
            .chain(headers::declaration_macros())
            .collect()
    }

    fn stage<'a>(&self, job: &Job<'a>) -> Result<Staged<'a>> {
        let mut staged = Staged::new(job.sources, &launches::rewrite, &|_| Vec::new());
        staged
            .files
            .push(launches::write(job).map_err(|problem| job.sources.error(&problem))?);
        Ok(staged)
    }

    fn compile(
        &self,
        bundle: &Bundle,
        job: &Job<'_>,
        staged: &Staged<'_>,
        cache: &Cache,
    ) -> Result<Compiled> {
        let Job {
            options, interface, ..
        } = job;
        let Target::Amd(target) = job.target else {
            return Err(Diagnostic::error(format!(
                "libloomc cannot build for {}; {USE_CLANG}",
                job.target
            )));
        };
        if options.code_object_version.is_some() {
            return Err(Diagnostic::error(format!(
                "libloomc has no choice of `code_object_version`; leave it out, or {USE_CLANG}"
            )));
        }
        let files = staged.files.iter().map(|file| (&*file.name, &*file.text));
        let plain = PLAIN_HEADERS
            .iter()
            .filter_map(|&name| Some((name, headers::text(name)?)));
        let request = session::Request {
            main: launches::NAME,
            files: plain.chain(files).collect(),
            standard: options.standard(),
            fast_math: options.math == Some(Math::Fast),
            defines: DEFINES
                .into_iter()
                .chain(job.defines.iter().map(|it| (&*it.0, &*it.1)))
                .collect(),
            configs: options.configs.iter().map(|it| (&*it.0, &*it.1)).collect(),
            kernels: interface
                .kernels
                .iter()
                .map(|it| (&it.callee[2..], &*it.symbol))
                .collect(),
            target: &target.to_string(),
        };
        let path = bundle.compiler();
        let compiled = isolation::run(&path, cache, &|| {
            session::compile(&Library::open(&path)?, &request)
        })?;
        check_wavefront_size(&compiled, job).map(|()| compiled)
    }

    fn widens_constants(&self) -> bool {
        true
    }
}

/// libloomc picks the size itself. A source may ask for one, or have a contract that was read with one.
fn check_wavefront_size(compiled: &Compiled, job: &Job<'_>) -> Result<()> {
    let asked = job.options.wavefront_size;
    let is_needed = asked.is_some()
        || job
            .interface
            .constants
            .iter()
            .any(|it| it.path == Constant::WAVE_SIZE);
    let object = compiled
        .object
        .as_deref()
        .and_then(|object| CodeObject::parse(object).ok());
    let mut sizes = object
        .iter()
        .flat_map(CodeObject::kernels)
        .map(|kernel| kernel.wavefront_size);
    match sizes.find(|&size| is_needed && size != job.target.wave_size(asked)) {
        Some(size) => Err(Diagnostic::error(format!(
            "libloomc built waves of {size}, and has no choice of size; set `wavefront_size({size})`, or {USE_CLANG}"
        ))),
        None => Ok(()),
    }
}
