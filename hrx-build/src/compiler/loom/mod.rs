//! Compiling with libloomc. `launches` gives each C++ kernel its launch contract, while `ir` needs none.
//! `isolation` then hands a request of `protocol` to a process of its own, whose source is `worker/`.

mod ir;
mod isolation;
mod launches;
mod protocol;

use std::path::Path;
use std::time::Instant;

use hrx_object::CodeObject;

use self::protocol::{Answer, Import, Refusal, Request};
use super::job::{Compiled, Compiler, FINGERPRINT, Job};
use super::message::Message;
use super::process;
use super::staging::Staged;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::dialect::headers;
use crate::interface::{Constant, Kernel};
use crate::request::options::{Math, Options};
use crate::request::target::Target;
use crate::storage::cache::{Cache, Fields, Reader};
use crate::storage::files::write_atomically;
use crate::toolchain::Toolchain;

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
        if job.sources.is_ir {
            return Ok(Staged::verbatim(job.sources));
        }
        let options = job.options;
        if options.indirect
            || options.rocm == Some(true)
            || !options.links.is_empty()
            || !options.variables.is_empty()
        {
            return Err(Diagnostic::error(format!(
                "`indirect`, `rocm`, `link` and `variables` need clang for C++; {USE_CLANG}"
            )));
        }
        let mut staged = Staged::new(job.sources, &launches::rewrite, &|_| Vec::new());
        staged
            .files
            .push(launches::write(job).map_err(|problem| job.sources.error(&problem))?);
        Ok(staged)
    }

    fn compile(
        &self,
        toolchain: &Toolchain,
        job: &Job<'_>,
        staged: &Staged<'_>,
    ) -> Result<Compiled> {
        let request = request(job, staged)?;
        let answer = ask(
            &toolchain.bundle.compiler(),
            &request,
            &toolchain.toolchains.cache,
        )?;
        if let Some(refusal) = answer.refusal {
            return Err(refused(job, &refusal));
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

fn request(job: &Job<'_>, staged: &Staged<'_>) -> Result<Request> {
    let Target::Amd(target) = job.target else {
        let cause = format!("libloomc cannot build for {}", job.target);
        return Err(refused(
            job,
            &Refusal {
                cause,
                is_about_target: true,
            },
        ));
    };
    if let Some(option) = clangs_option(job) {
        let cause = format!("libloomc has no choice of `{option}`; leave it out");
        return Err(refused(
            job,
            &Refusal {
                cause,
                is_about_target: false,
            },
        ));
    }
    let is_ir = job.sources.is_ir;
    let mut files = if is_ir { Vec::new() } else { plain_headers() };
    files.extend(
        staged
            .files
            .iter()
            .map(|file| (file.name.clone(), file.text.clone())),
    );
    let symbol = |kernel: &Kernel| {
        if is_ir {
            kernel.callee.clone()
        } else {
            kernel.symbol.clone()
        }
    };
    Ok(Request {
        import: (!is_ir).then(|| import(job)),
        files,
        kernels: job.interface.kernels.iter().map(symbol).collect(),
        configs: job.options.configs.clone(),
        target: target.to_string(),
        seconds: process::time_limit()?.as_secs() as usize,
    })
}

fn ask(library: &Path, request: &Request, cache: &Cache) -> Result<Answer> {
    let run = |request: &Request| isolation::run(library, request, cache);
    let start = Instant::now();
    match run(request) {
        Ok(mut answer) => {
            ir::advise(&mut answer.messages);
            Ok(answer)
        }
        Err(crash) if request.import.is_none() && start.elapsed() < process::time_limit()? => {
            let messages = ir::errors_before_crash(request, |request| run(request).ok());
            if messages.is_empty() {
                return Err(crash);
            }
            Ok(Answer {
                messages,
                ..Answer::default()
            })
        }
        Err(failure) => Err(failure),
    }
}

/// An option that is set, and that libloomc cannot honour. IR ignores those that are about C++.
fn clangs_option(job: &Job<'_>) -> Option<&'static str> {
    let options = job.options;
    if options.code_object_version.is_some() {
        Some("code_object_version")
    } else if job.sources.is_ir {
        None
    } else if !options.flags.is_empty() {
        Some("flags")
    } else {
        matches!(options.cuda_arch, Some(1..)).then_some("cuda_arch")
    }
}

fn refused(job: &Job<'_>, refusal: &Refusal) -> Diagnostic {
    let cause = &refusal.cause;
    Diagnostic::error(if !job.sources.is_ir {
        format!("{cause}\nto do without libloomc, {USE_CLANG}")
    } else if refusal.is_about_target {
        format!("{cause}\n{}", ir::TARGET_ADVICE)
    } else {
        cause.clone()
    })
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
        Some(size) if job.sources.is_ir => Err(Diagnostic::error(format!(
            "libloomc built waves of {size}; IR chooses with `subgroup_size` in its target, not with `wavefront_size`"
        ))),
        Some(size) => Err(Diagnostic::error(format!(
            "libloomc built waves of {size}, and has no choice of size; set `wavefront_size({size})`, or {USE_CLANG}"
        ))),
        None => Ok(()),
    }
}
