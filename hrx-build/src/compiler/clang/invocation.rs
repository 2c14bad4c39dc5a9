//! One compilation in a folder of its own: the linked files to bitcode, the source to an object, and that through lld.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::{self, Search};
use super::{entries, explanation, log, precompiled, ptx, shelter};
use crate::compiler::job::{Compiled, Job};
use crate::compiler::process;
use crate::compiler::staging::Staged;
use crate::diagnostic::{Diagnostic, Result};
use crate::request::target::Target;
use crate::storage::files::Scratch;
use crate::toolchain::{Bundle, Toolchain};

const COMPILED: &str = "hrx-output";
const LINKED: &str = "hrx-linked";
const LAYOUTS: &str = "hrx-layouts";

pub(super) struct Invocation<'a> {
    bundle: &'a Bundle,
    pub(super) job: &'a Job<'a>,
    staged: &'a Staged<'a>,
    search: Search,
    precompiled: Option<PathBuf>,
    scratch: Scratch,
}

impl<'a> Invocation<'a> {
    /// Writes all that the compiler will read.
    pub(super) fn new(
        toolchain: &'a Toolchain,
        job: &'a Job<'a>,
        staged: &'a Staged<'a>,
    ) -> Result<Self> {
        let cache = &toolchain.toolchains.cache;
        let search = Search::new(toolchain, job)?;
        let scratch = cache.scratch()?;
        let precompiled =
            precompiled::provide(&toolchain.bundle, job, &search, scratch.path(), cache)?;
        for file in staged
            .files
            .iter()
            .chain(&shelter::files(&staged.files, job))
        {
            file.write_to(scratch.path())?;
        }
        for resource in &job.sources.resources {
            let path = scratch.path().join(&resource.staged);
            fs::write(&path, &resource.bytes)
                .map_err(|error| Diagnostic::io("write", &path, &error))?;
        }
        Ok(Self {
            bundle: &toolchain.bundle,
            job,
            staged,
            search,
            precompiled,
            scratch,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub(super) fn run(&self) -> Result<Compiled> {
        let mut log = String::new();
        let mut bitcode = Vec::new();
        let mut succeeded = self.compile_linked(&mut bitcode, &mut log)?;
        // What a linked file says of its own conditions and attributes is not about the kernels.
        let mut messages = log::read(&std::mem::take(&mut log)).messages;
        if succeeded {
            let mut clang = self.bundle.command("clang");
            clang.current_dir(self.folder()).args(arguments::for_source(
                self.job,
                &self.search,
                self.precompiled.as_deref(),
            ));
            clang.args(bitcode).args([entries::NAME, "-o", COMPILED]);
            (succeeded, log) = process::run_into(&mut clang, &self.folder().join(LAYOUTS))?;
        }
        let is_amd = matches!(self.job.target, Target::Amd(_));
        if succeeded && is_amd {
            let mut linker = self.bundle.command("ld.lld");
            linker.current_dir(self.folder()).args([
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

        let said = log::read(&log);
        messages.extend(said.messages);
        let mut object = None;
        if succeeded && is_amd {
            object = Some(self.read_output(LINKED)?);
        } else if succeeded {
            let text = String::from_utf8_lossy(&self.read_output(COMPILED)?).into_owned();
            messages.extend(ptx::undefined_symbols(&text, self.staged));
            object = Some(ptx::finish(&text));
        }
        let messages = explanation::explain(messages, self.job.sources.library);
        let has_errors = messages.iter().any(|message| message.is_error());
        if !succeeded && !has_errors {
            let message = format!(
                "{} failed without an error in the source\n{log}",
                self.bundle.name
            );
            return Err(Diagnostic::error(message.trim_end()));
        }
        let layouts = self.read_output(LAYOUTS).unwrap_or_default();
        Ok(Compiled {
            object: object.filter(|_| !has_errors),
            messages,
            transcript: said.sayings + &String::from_utf8_lossy(&layouts),
        })
    }

    /// Adds to `arguments` those that link the files' bitcode.
    fn compile_linked(&self, arguments: &mut Vec<OsString>, log: &mut String) -> Result<bool> {
        for index in 0..self.job.sources.linked_roots.len() {
            let source = entries::linked_name(index);
            let bitcode = format!("{source}.bc");
            let mut clang = self.bundle.command("clang");
            clang
                .current_dir(self.folder())
                .args(arguments::for_linked(self.job, &self.search));
            // Each file defines a symbol that is named after this.
            clang.arg(format!("-cuid={index}"));
            let (succeeded, complaints) = process::run(clang.args([&source, "-o", &bitcode]))?;
            *log += &complaints;
            if !succeeded {
                return Ok(false);
            }
            arguments.extend(["-mlink-bitcode-file".into(), bitcode.into()]);
        }
        arguments.extend(self.search.device_libraries.iter().cloned());
        Ok(true)
    }

    fn read_output(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder().join(name);
        fs::read(&path).map_err(|error| Diagnostic::io("read the compiler's output", &path, &error))
    }
}
