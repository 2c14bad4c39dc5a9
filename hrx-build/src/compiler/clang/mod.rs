//! Loom C++ through clang and lld.
//!
//! | step | by |
//! |---|---|
//! | rewrite what clang lacks | `dialect`, `vectors`, `launches`; `shelter` hides the source's macros from the headers |
//! | put the inquiry to it | `arms`, `probes` |
//! | add each kernel's entry point | `entries` |
//! | run it | `invocation`, with `arguments` and `precompiled` headers; `culprit` after a crash |
//! | read what it says | `log`, then `explanation` for the user and `report` for hrx |

mod arguments;
mod arms;
mod culprit;
mod dialect;
mod entries;
mod explanation;
mod invocation;
mod launches;
mod log;
mod precompiled;
mod probes;
mod ptx;
mod report;
mod shelter;
mod vectors;

use self::dialect::Dialect;
use self::invocation::Invocation;
use super::job::{Compiled, Compiler, Job};
use super::staging::Staged;
use crate::diagnostic::Result;
use crate::interface::inquiry::Report;
use crate::request::options::Options;
use crate::request::target::Target;
use crate::source::Library;
use crate::toolchain::Toolchain;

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
                    if job.sources.library == Library::Minimal {
                        Vec::new()
                    } else {
                        launches::edits(file.tokens)
                    },
                ]
                .concat()
            },
        );
        for index in 0..job.sources.linked_roots.len() {
            staged
                .files
                .push(entries::linked(job, index, dialect.vectors.is_some()));
        }
        staged
            .files
            .push(entries::write(job, dialect.vectors.is_some()));
        Ok(staged)
    }

    fn compile(
        &self,
        toolchain: &Toolchain,
        job: &Job<'_>,
        staged: &Staged<'_>,
    ) -> Result<Compiled> {
        let invocation = Invocation::new(toolchain, job, staged)?;
        let outcome = invocation.run();
        let is_unexplained = outcome.as_ref().map_or(true, |compiled| {
            let mut errors = compiled
                .messages
                .iter()
                .filter(|message| message.is_error());
            errors.next().is_some_and(|first| first.file.is_empty())
        });
        if is_unexplained && let Some(message) = culprit::find(&invocation, staged, &outcome) {
            return Ok(Compiled {
                messages: vec![message],
                ..Compiled::default()
            });
        }
        outcome
    }

    fn report(&self, transcript: &str) -> Option<Report> {
        report::read(transcript)
    }

    fn widens_constants(&self) -> bool {
        false
    }
}
