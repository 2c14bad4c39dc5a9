//! Loom C++ through clang and lld. `dialect` and `vectors` rewrite what clang lacks, `entries` adds each
//! kernel's entry point and the checks of its signature, and `arguments` makes the command line, with `unused`.
//! `shelter` guards the headers from the source's macros, and `explanation` rewords the messages.

mod arguments;
mod dialect;
mod entries;
mod explanation;
mod ptx;
mod shelter;
mod unused;
mod vectors;

use std::fs;

use super::staging::Staged;
use super::{Compiled, Compiler, Job, Message, process};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::dialect::headers;
use crate::request::options::Options;
use crate::request::target::Target;
use crate::storage::cache::Cache;
use crate::toolchain::Bundle;

pub(super) struct Clang;

impl Compiler for Clang {
    fn macros(&self, target: &Target, options: &Options) -> Vec<(String, String)> {
        arguments::predefined(target, options)
    }

    fn stage<'a>(&self, job: &Job<'a>) -> Result<Staged<'a>> {
        if let Some(kernel) = job
            .interface
            .kernels
            .iter()
            .find(|kernel| !can_name(job.target, &kernel.symbol))
        {
            return Err(job.sources.error(&kernel.at.problem(format!(
                "PTX cannot spell the symbol `{}`; give it a `loom::symbol` of ASCII letters, digits and `_`",
                kernel.symbol
            ))));
        }
        let dialect = dialect::Dialect::new(job)?;
        let mut staged = Staged::new(
            job.sources,
            &|attribute| dialect.rewrite(attribute),
            &|text| dialect.edits(text),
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
        let (headers, scratch) = (headers::install(cache)?, cache.scratch()?);
        let shelters = shelter::files(&staged.files, job.defines);
        staged
            .files
            .iter()
            .chain(&shelters)
            .try_for_each(|file| file.write_to(scratch.path()))?;
        let mut clang = bundle.command("clang");
        arguments::add(clang.current_dir(scratch.path()), job, &headers);
        let own = staged
            .files
            .iter()
            .filter(|file| file.name != entries::NAME)
            .map(|file| &*file.text);
        let texts = own.chain(job.defines.iter().map(|define| &*define.1));
        clang.args(unused::macros(texts).iter().map(|name| format!("-D{name}")));
        let (mut succeeded, mut log) =
            process::run(clang.args([entries::NAME, "-o", "hrx-output"]))?;
        let mut output = scratch.path().join("hrx-output");
        if succeeded && matches!(job.target, Target::Amd(_)) {
            let mut linker = bundle.command("ld.lld");
            linker.current_dir(scratch.path()).args([
                "-shared",
                "--no-undefined",
                "--threads=1",
                "hrx-output",
                "-o",
                "hrx-linked",
            ]);
            let (linked, complaints) = process::run(&mut linker)?;
            (succeeded, output) = (linked, output.with_file_name("hrx-linked"));
            log += &complaints;
        }

        let mut messages =
            Vec::from_iter(log.lines().filter_map(message).map(explanation::explain));
        if messages
            .iter()
            .any(|message| message.severity == Severity::Error)
        {
            drop_unmatched_brackets(&mut messages);
            // An alias of the confirmation is missing only after another error.
            messages.retain(|message| {
                !message
                    .text
                    .starts_with("use of undeclared identifier '__hrx_t")
            });
            return Ok(Compiled {
                object: None,
                messages,
            });
        } else if !succeeded {
            return Err(Diagnostic::error(
                format!(
                    "{} failed without an error in the source\n{log}",
                    bundle.name
                )
                .trim_end(),
            ));
        }
        let mut object = fs::read(&output)
            .map_err(|error| Diagnostic::io("read the compiler's output", &output, &error))?;
        if matches!(job.target, Target::Nvidia(_)) {
            object = ptx::finish(&String::from_utf8_lossy(&object));
        }
        // Unoptimised code keeps a dead copy of each kernel's body, which this warning is about.
        messages.retain(|message| {
            !message.file.is_empty() && !message.text.contains("by non-kernel function")
        });
        Ok(Compiled {
            object: Some(object),
            messages,
        })
    }

    fn widens_constants(&self) -> bool {
        false
    }
}

/// After an error within brackets, clang may miss the closing one, and report that too.
fn drop_unmatched_brackets(messages: &mut Vec<Message>) {
    let mut last_error = None::<(String, (usize, usize))>;
    let mut rest = std::mem::take(messages).into_iter().peekable();
    while let Some(message) = rest.next() {
        let follows = |note: &Message| {
            let is_within =
                |(file, at): &(String, _)| *file == note.file && *at > (note.line, note.column);
            note.text.starts_with("to match this") && last_error.as_ref().is_some_and(is_within)
        };
        if message.severity == Severity::Error {
            if rest.next_if(follows).is_some() {
                continue;
            }
            last_error = Some((message.file.clone(), (message.line, message.column)));
        }
        messages.push(message);
    }
}

fn can_name(target: &Target, symbol: &str) -> bool {
    let is_plain = symbol
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    matches!(target, Target::Amd(_))
        || is_plain && !symbol.starts_with(|c: char| c.is_ascii_digit())
}

/// Reads `file:line:column: severity: text`, where all before the severity may be missing.
fn message(line: &str) -> Option<Message> {
    let labels = [
        ("fatal error: ", Severity::Error),
        ("error: ", Severity::Error),
        ("warning: ", Severity::Warning),
        ("note: ", Severity::Note),
    ];
    let found = labels
        .into_iter()
        .filter_map(|(label, severity)| Some((line.find(label)?, label, severity)));
    let (start, label, severity) = found.min_by_key(|found| found.0)?;
    let text = &line[start + label.len()..];
    // The back end puts the place after the severity.
    let (place, text) = match text.split_once(": ") {
        Some((place, rest)) if start == 0 && position(place).is_some() => (place, rest),
        _ => (line[..start].trim_end_matches([':', ' ']), text),
    };
    let (file, line, column) = position(place).unwrap_or_default();
    Some(Message {
        severity,
        text: text.into(),
        file: file.into(),
        line,
        column,
    })
}

fn position(place: &str) -> Option<(&str, usize, usize)> {
    let (rest, column) = place.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column.parse().ok()?))
}
