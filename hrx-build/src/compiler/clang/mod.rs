//! Loom C++ through clang and lld.
//!
//! | step | by |
//! |---|---|
//! | rewrite what clang lacks | `dialect`, `vectors`; `shelter` hides the source's macros from the headers |
//! | put the inquiry to it | `arms`, `probes` |
//! | add each kernel's entry point | `entries` |
//! | run it | `arguments`, with `precompiled` headers |
//! | read what it says | `log`, then `explanation` for the user and `report` for hrx |

mod arguments;
mod arms;
mod dialect;
mod entries;
mod explanation;
mod log;
mod precompiled;
mod probes;
mod ptx;
mod report;
mod shelter;
mod vectors;

use std::fs;
use std::path::Path;

use self::dialect::Dialect;
use super::job::{Compiled, Compiler, Job};
use super::process;
use super::staging::Staged;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::headers;
use crate::interface::inquiry::Report;
use crate::request::options::Options;
use crate::request::target::Target;
use crate::storage::cache::Cache;
use crate::toolchain::Bundle;

const COMPILED: &str = "hrx-output";
const LINKED: &str = "hrx-linked";
const LAYOUTS: &str = "hrx-layouts";

pub(super) struct Clang;

impl Compiler for Clang {
    fn macros(&self, target: &Target, options: &Options) -> Vec<(String, String)> {
        arguments::predefined(target, options)
    }

    fn stage<'a>(&self, job: &Job<'a>) -> Result<Staged<'a>> {
        ptx::check_symbols(job)?;
        let dialect = Dialect::new(job)?;
        let mut staged = Staged::new(
            job.sources,
            &|attribute| dialect.rewrite(attribute),
            &|file| {
                [
                    arms::marks(file),
                    probes::within(job.inquiry, file.index),
                    dialect.edits(file),
                ]
                .concat()
            },
        );
        staged
            .files
            .push(entries::write(job, dialect.vectors.is_some()));
        Ok(staged)
    }

    fn compile(
        &self,
        bundle: &Bundle,
        job: &Job<'_>,
        staged: &Staged<'_>,
        cache: &Cache,
    ) -> Result<Compiled> {
        let headers = headers::install(cache)?;
        let scratch = cache.scratch()?;
        let folder = scratch.path();
        let precompiled = precompiled::provide(bundle, job, &headers, folder, cache)?;
        for file in staged
            .files
            .iter()
            .chain(&shelter::files(&staged.files, job.defines))
        {
            file.write_to(folder)?;
        }

        let mut clang = bundle.command("clang");
        clang.current_dir(folder).args(arguments::for_source(
            job,
            &headers,
            precompiled.as_deref(),
        ));
        clang.args([entries::NAME, "-o", COMPILED]);
        let (mut succeeded, mut log) = process::run_into(&mut clang, &folder.join(LAYOUTS))?;
        let is_amd = matches!(job.target, Target::Amd(_));
        if succeeded && is_amd {
            let mut linker = bundle.command("ld.lld");
            linker.current_dir(folder).args([
                "-shared",
                "--no-undefined",
                "--threads=1",
                COMPILED,
                "-o",
                LINKED,
            ]);
            let (linked, complaints) = process::run(&mut linker)?;
            succeeded = linked;
            log += &complaints;
        }

        let log::Log { messages, sayings } = log::read(&log);
        let messages = explanation::explain(messages);
        let layouts = read_output(folder, LAYOUTS)?;
        let transcript = sayings + &String::from_utf8_lossy(&layouts);
        let object = if messages.iter().any(|message| message.is_error()) {
            None
        } else if !succeeded {
            let message = format!(
                "{} failed without an error in the source\n{log}",
                bundle.name
            );
            return Err(Diagnostic::error(message.trim_end()));
        } else if is_amd {
            Some(read_output(folder, LINKED)?)
        } else {
            Some(ptx::finish(&String::from_utf8_lossy(&read_output(
                folder, COMPILED,
            )?)))
        };
        Ok(Compiled {
            object,
            messages,
            transcript,
        })
    }

    fn report(&self, transcript: &str) -> Option<Report> {
        report::read(transcript)
    }

    fn widens_constants(&self) -> bool {
        false
    }
}

fn read_output(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let path = folder.join(name);
    fs::read(&path).map_err(|error| Diagnostic::io("read the compiler's output", &path, &error))
}
