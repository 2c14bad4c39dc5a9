//! Reads and compiles one variant of a source for one target, until the compiler agrees with the reading.

use super::corrections;
use crate::compiler::job::{Compiler, Job};
use crate::compiler::{self, Built};
use crate::diagnostic::{Diagnostic, Severity};
use crate::frontend::{
    self,
    reading::{Input, Reading},
};
use crate::interface::Interface;
use crate::interface::inquiry::Answers;
use crate::object::placement::{self, Object};
use crate::object::spills;
use crate::request::options::{Options, Spills, overlay};
use crate::request::project::Project;
use crate::request::target::Target;
use crate::request::variant::Variant;
use crate::request::{Request, Source};
use crate::source::{Library, Place, Problem};
use crate::toolchain::{Kind, Toolchain};

/// A source that needs no help is read and compiled once. Each further round settles all the
/// conditions, attributes or values that the one before it brought to light.
const MAX_ROUNDS: usize = 16;

const RUST_ADVICE: &str =
    "; C++ sees no Rust item, so declare it with the option `header`, `define` or `constant`";

/// What all the units of a block share.
#[derive(Clone, Copy)]
pub(super) struct Settings<'a> {
    pub(super) request: &'a Request,
    pub(super) project: &'a Project,
    pub(super) options: &'a Options,
    /// `None` if only the bindings are wanted.
    pub(super) toolchain: Option<&'a Toolchain>,
}

pub(super) struct Unit {
    pub(super) reading: Reading,
    pub(super) object: Option<Object>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Settings<'_> {
    fn compiler(&self) -> &'static dyn Compiler {
        compiler::of_kind(self.toolchain.map_or(Kind::Clang, |it| it.bundle.kind))
    }

    pub(super) fn build(&self, variant: &Variant, target: &Target) -> Unit {
        let options = &Options {
            configs: overlay(&self.options.configs, &variant.configs),
            ..self.options.clone()
        };
        let (reading, built) = Settings { options, ..*self }.with_least_library(variant, target);
        let mut diagnostics = self.merge(&reading, built.diagnostics);
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        let kernels = &reading.interface.kernels;
        if is_sound && kernels.is_empty() && reading.sources.is_ir && !options.shared {
            diagnostics.push(Diagnostic::error(
                "there is no `kernel.def` here; a file of templates or functions goes in the option `link`",
            ));
        } else if is_sound && kernels.is_empty() && matches!(self.request.source, Source::Inline(_))
        {
            diagnostics.push(Diagnostic::error(
                "there is no kernel here; mark a function `__global__` or `[[loom::kernel]]`",
            ));
        }
        // Code that is not optimised always spills.
        let usual = if options.opt_level == Some(0) {
            Spills::Allow
        } else {
            Spills::Warn
        };
        let spills = options.spills.unwrap_or(usual);
        let mut object = None;
        if let Some(code) = built.object.filter(|_| is_sound) {
            let found = placement::find_variables(&code, &reading.interface.variables);
            match found.and_then(|()| {
                Object::new(code, kernels, target, self.compiler().widens_constants())
            }) {
                Ok(placed) => {
                    diagnostics.extend(spills::report(&placed, kernels, &reading.sources, spills));
                    object = Some(placed);
                }
                Err(problem) => diagnostics.push(reading.sources.error(&problem)),
            }
        }
        Unit {
            reading,
            object,
            diagnostics,
        }
    }

    /// The whole standard library is slow to read, so a source gets it only if it fails without.
    fn with_least_library(&self, variant: &Variant, target: &Target) -> (Reading, Built) {
        let least = match self.options.rocm {
            _ if self
                .toolchain
                .is_some_and(|it| it.bundle.kind == Kind::Loom) =>
            {
                None
            }
            Some(true) => Some(Library::Rocm),
            _ => Some(Library::Minimal),
        };
        let (reading, built) = self.read_and_compile(variant, target, least);
        let can_retry = least.is_some()
            && reading.sources.library == Library::Minimal
            && (built.refused_source || !reading.complete)
            && self
                .toolchain
                .is_some_and(Toolchain::may_try_standard_library);
        if !can_retry {
            return (reading, built);
        }
        let errors = |built: &Built| built.diagnostics.iter().filter(|it| it.is_error()).count();
        match self.read_and_compile(variant, target, Some(Library::Standard)) {
            (reading, retried)
                if retried.has_run
                    && (!retried.refused_source || errors(&retried) < errors(&built)) =>
            {
                (reading, retried)
            }
            _ => (reading, built),
        }
    }

    fn read_and_compile(
        &self,
        variant: &Variant,
        target: &Target,
        library: Option<Library>,
    ) -> (Reading, Built) {
        let options = self.options;
        let defines = overlay(&options.defines, &variant.defines);
        let macros = [self.compiler().macros(target, options), defines.clone()].concat();
        let mut answers = Answers::default();
        let mut round = 0;
        loop {
            round += 1;
            let mut reading = frontend::for_source(&self.request.source).read(&Input {
                root: &self.project.root,
                out_dir: self.project.out_dir.as_deref(),
                source: &self.request.source,
                options,
                macros: &macros,
                wave_size: target.wave_size(options.wavefront_size),
                library,
                answers: &answers,
            });
            let Some(toolchain) = self.toolchain else {
                // These wait for a build that has a compiler to ask.
                reading.problems.retain(|problem| !problem.is_unreadable);
                return (reading, Built::default());
            };
            if toolchain.bundle.kind == Kind::Clang && !variant.name.is_empty() {
                name_builds(&mut reading.interface, variant);
            }
            if !reading.complete {
                return (reading, Built::default());
            }
            let built = self.compile(toolchain, &reading, &defines, target);
            match corrections::learn(&mut answers, &reading, &built) {
                Ok(true) if round < MAX_ROUNDS => continue,
                Ok(true) => reading.problems.push(Place::default().problem(
                    "hrx and the compiler do not come to agree on this source; write its kernels' declarations with fewer macros and conditions",
                )),
                Ok(false) => {}
                Err(problem) => reading.problems.push(problem),
            }
            return (reading, built);
        }
    }

    fn compile(
        &self,
        toolchain: &Toolchain,
        reading: &Reading,
        defines: &[(String, String)],
        target: &Target,
    ) -> Built {
        let none = Interface::default();
        let job = Job {
            sources: &reading.sources,
            interface: if reading.problems.is_empty() {
                &reading.interface
            } else {
                &none
            },
            inquiry: &reading.inquiry,
            options: self.options,
            defines,
            target,
        };
        compiler::build(toolchain, &job).unwrap_or_else(|failure| Built {
            diagnostics: vec![failure],
            ..Built::default()
        })
    }

    /// The compiler's `diagnostics`, then the front end's problems. Where the compiler refuses a line
    /// too, its words are the better ones.
    fn merge(&self, reading: &Reading, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        // A question to the compiler repeats the user's tokens, and each copy may fail in its own way.
        diagnostics.dedup_by(|later, earlier| {
            let is_same_place = later.location.is_some() && later.location == earlier.location;
            is_same_place && later.is_error() && earlier.is_error()
        });
        let compilers = diagnostics.len();
        let compiler_erred = diagnostics.iter().any(Diagnostic::is_error);
        for problem in &reading.problems {
            let own = reading.sources.error(problem);
            let mut same_line = diagnostics[..compilers]
                .iter_mut()
                .filter(|it| it.is_error() && on_one_line(it, &own));
            match same_line.next() {
                Some(theirs) => self.advise(problem, theirs),
                // The compiler could not answer for its own errors, which come first.
                None if problem.is_unreadable && compiler_erred => {}
                None => {
                    diagnostics.push(own);
                    let last = diagnostics.len() - 1;
                    self.advise(problem, &mut diagnostics[last]);
                }
            }
        }
        for Problem { at, message, .. } in &reading.warnings {
            diagnostics.push(reading.sources.diagnostic(Severity::Warning, *at, message));
        }
        for Problem { at, message, .. } in &reading.advice {
            diagnostics.push(reading.sources.diagnostic(Severity::Advice, *at, message));
        }
        diagnostics
    }

    /// In a Rust signature, it is natural to use a name that only Rust knows.
    fn advise(&self, problem: &Problem, diagnostic: &mut Diagnostic) {
        let is_inline = diagnostic
            .location
            .as_ref()
            .is_some_and(|at| at.file.is_none());
        if self.request.item.is_some() && is_inline && problem.is_unreadable {
            diagnostic.message = diagnostic.message.replace(RUST_ADVICE, "") + RUST_ADVICE;
        }
    }
}

/// Gives each build of a template or of `specialize` a symbol of its own, so that a profiler or a
/// fault says which it was. A plain variant keeps its name, by which programs load it.
fn name_builds(interface: &mut Interface, variant: &Variant) {
    for kernel in &mut interface.kernels {
        let is_build = kernel.template.is_some() || !variant.values.is_empty();
        let user_chose_symbol = kernel.symbol != kernel.name;
        if is_build && !user_chose_symbol {
            kernel.symbol += &format!("_{}", variant.name);
        }
    }
}

fn on_one_line(first: &Diagnostic, second: &Diagnostic) -> bool {
    match (&first.location, &second.location) {
        (Some(first), Some(second)) => first.file == second.file && first.line == second.line,
        _ => false,
    }
}
