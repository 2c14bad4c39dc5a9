//! Compiling with libloomc. `launches` gives each C++ kernel its launch contract. `isolation` then hands a
//! request of `protocol` to a process of its own, whose source is `worker/`.

mod isolation;
mod launches;
mod protocol;

use hrx_object::CodeObject;

use self::protocol::{Import, Request};
use super::job::{Compiled, Compiler, FINGERPRINT, Job};
use super::message::Message;
use super::process;
use super::staging::Staged;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::dialect::headers;
use crate::interface::Constant;
use crate::request::options::{Math, Options};
use crate::request::target::Target;
use crate::storage::cache::{Cache, Fields, Reader};
use crate::storage::files::write_atomically;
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
        let mut files = plain_headers();
        files.extend(
            staged
                .files
                .iter()
                .map(|file| (file.name.clone(), file.text.clone())),
        );
        let request = Request {
            import: Some(import(job)),
            files,
            kernels: interface
                .kernels
                .iter()
                .map(|it| it.symbol.clone())
                .collect(),
            configs: options.configs.clone(),
            target: target.to_string(),
            seconds: process::time_limit()?.as_secs() as usize,
        };
        let answer = isolation::run(&bundle.compiler(), &request, cache)?;
        if let Some(refusal) = answer.refusal {
            return Err(Diagnostic::error(format!(
                "{refusal}\nto do without libloomc, {USE_CLANG}"
            )));
        }
        let compiled = Compiled {
            object: answer.object,
            transcript: String::new(),
            messages: answer.messages.into_iter().map(message).collect(),
        };
        check_wavefront_size(&compiled, job)?;
        Ok(compiled)
    }

    fn widens_constants(&self) -> bool {
        true
    }
}

fn plain_headers() -> Vec<(String, String)> {
    let with_text = |&name: &&str| Some((name.to_owned(), headers::text(name)?.to_owned()));
    PLAIN_HEADERS.iter().filter_map(with_text).collect()
}

fn import(job: &Job<'_>) -> Import {
    let own = DEFINES.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let kernels = job.interface.kernels.iter();
    Import {
        main: launches::NAME.to_owned(),
        standard: job.options.standard().to_owned(),
        fast_math: job.options.math == Some(Math::Fast),
        defines: [&own, job.defines].concat(),
        functions: kernels
            .map(|it| it.callee.trim_start_matches("::").to_owned())
            .collect(),
    }
}

fn message(message: protocol::Message) -> Message {
    Message {
        severity: match message.severity {
            0 => Severity::Note,
            1 => Severity::Warning,
            _ => Severity::Error,
        },
        text: if message.code.is_empty() {
            message.text
        } else {
            format!("{} [{}]", message.text, message.code)
        },
        file: message.file,
        line: message.line,
        column: message.column,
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
