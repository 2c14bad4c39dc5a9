//! From a request to its Rust bindings: the one path that all three front doors take.
//!
//! This settles the options. Unless `freezing` finds the block in its package, or an `output` is `stored` for its
//! compiler, `block` builds one `unit` for each variant and target, in `parallel`. `joining` holds those against each
//! other, and then their bindings are written. From a `recipe`, `jit` builds one more in a running program.

pub(crate) mod block;
mod corrections;
mod freezing;
pub(crate) mod jit;
mod joining;
pub(crate) mod output;
pub(crate) mod parallel;
mod recipe;
mod stored;
mod unit;

use self::block::Block;
use self::output::Output;
use self::unit::Settings;
use crate::bindings::sources::Package;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::frozen::Mode;
use crate::request::builds::{self, Builds};
use crate::request::options::Options;
use crate::request::project::Project;
use crate::request::target::Target;
use crate::request::{Request, is_ir_file};
use crate::source::Sources;
use crate::toolchain::{Bundle, Kind, Toolchain, Toolchains};

/// Builds `request`. Whatever goes wrong is among the output's diagnostics. `announce` tells the user
/// of long work.
pub fn run(request: &Request, project: Result<Project>, announce: fn(&str)) -> Output {
    run_with(request, project, None, announce)
}

/// As [`run`], with `compiler` whatever the lock and the settings say.
pub fn run_with(
    request: &Request,
    project: Result<Project>,
    compiler: Option<&Bundle>,
    announce: fn(&str),
) -> Output {
    // After a failure the bindings are still made, with no compiler, so that no other error follows.
    let mut failures = Vec::new();
    let mut project = or_report(project, &mut failures).unwrap_or_default();
    let (options, targets) = or_report(settle(request, &mut project), &mut failures)
        .unwrap_or_else(|| (request.options.clone(), vec![Target::default()]));
    let builds = or_report(read_builds(&options, &mut project), &mut failures).unwrap_or_default();
    let mode = or_report(Mode::of(&mut project), &mut failures).unwrap_or(Mode::Never);
    let is_for_docs = project.variable("DOCS_RS").is_some();
    let can_have_code = !request.bindings_only && failures.is_empty();

    // This one notes the files and variables that are read from here on.
    let mut environment = project.clone();
    let settings = Settings {
        request,
        project: &project,
        options: &options,
        toolchain: None,
    };
    let block = Block {
        settings,
        targets: &targets,
        builds: &builds,
    };
    let looks = mode == Mode::Only || mode == Mode::Prefer && freezing::has_records(&project);
    let thawed =
        (looks && can_have_code && compiler.is_none()).then(|| block.thaw(&mut environment));

    let mut output = Output::default();
    if let Some(Ok(frozen)) = thawed {
        let provenance = &frozen.provenance;
        block.bind(
            &frozen.builds,
            Some(&provenance.compiler),
            Some(provenance),
            &Sources::default(),
            &mut output,
        );
        output.files = frozen.files;
    } else {
        let stale = thawed.and_then(Result::err).map(|why| {
            Diagnostic::error(format!("this block's frozen code cannot be used, since {why}; its author runs `cargo hrx freeze`"))
        });
        let must_be_frozen = mode == Mode::Only || project.is_being_packaged();
        failures.extend(stale.clone().filter(|_| must_be_frozen));
        let mut toolchain = None;
        if can_have_code && !is_for_docs && failures.is_empty() {
            toolchain = or_report(
                choose(
                    request,
                    &options,
                    &mode,
                    &mut environment,
                    compiler,
                    announce,
                ),
                &mut failures,
            );
        }
        let settings = Settings {
            toolchain: toolchain.as_ref(),
            ..settings
        };
        output = Block { settings, ..block }.load_or_build(mode.folder());
        if !failures.is_empty() {
            output.diagnostics = failures;
        }
        let lacks_compiler = toolchain.is_none_or(|it| !it.bundle.root.exists());
        if let Some(mut note) =
            stale.filter(|_| output.failed() && lacks_compiler && !must_be_frozen)
        {
            note.severity = Severity::Note;
            output.diagnostics.push(note);
        }
    }
    let sources = &mut output.bindings.sources;
    sources.package = Package::of(&project);
    // The compiler's hash stands for the lock, which a dependency takes from its user.
    for settings in project
        .files
        .iter()
        .filter(|&path| Some(path) != project.lock.as_ref())
    {
        sources.add_surrounding(settings);
    }
    output.files.extend(environment.files);
    output.variables = environment.variables;
    output
}

/// Only a block with several builds has a use for the file.
fn read_builds(options: &Options, project: &mut Project) -> Result<Builds> {
    let path = project.root.join(builds::NAME);
    let has_several = !(options.specialized.is_empty()
        && options.variants.is_empty()
        && options.instances.is_empty());
    if !has_several || !path.exists() {
        return Ok(Builds::default());
    }
    project.files.push(path.clone());
    Builds::read(&path)
}

fn or_report<T>(result: Result<T>, failures: &mut Vec<Diagnostic>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(failure) => {
            failures.push(failure);
            None
        }
    }
}

/// The block's options, completed from its project, and its targets.
fn settle(request: &Request, project: &mut Project) -> Result<(Options, Vec<Target>)> {
    let mut options = request.options.clone();
    let is_ir = request.source.is_ir();
    if let Some(link) = options.links.iter().find(|link| is_ir_file(link) != is_ir) {
        return Err(Diagnostic::error(format!(
            "`link` cannot join C++ and Loom's IR, and {} is of the other language",
            link.display()
        )));
    }
    if is_ir {
        let names_cpp = !options.kernels.is_empty()
            || !options.optionals.is_empty()
            || !options.variables.is_empty();
        if options.indirect || names_cpp && !options.shared {
            return Err(Diagnostic::error(
                "`kernels`, `optional`, `variables` and `indirect` are for C++; leave them out for IR",
            ));
        }
        options = options.for_ir();
    }
    let options = project.complete(options)?;
    let targets = options.validate()?;
    Ok((options, targets))
}

fn choose(
    request: &Request,
    options: &Options,
    mode: &Mode,
    project: &mut Project,
    given: Option<&Bundle>,
    announce: fn(&str),
) -> Result<Toolchain> {
    let toolchains = Toolchains::new(announce)?;
    let bundle = match given {
        Some(bundle) => bundle.clone(),
        None if request.source.is_ir() => toolchains.select_for_ir(project)?,
        None => toolchains.select(project)?,
    };
    // One that is absent is fetched only if the cache lacks a result.
    if bundle.root.exists() {
        toolchains.provide(&bundle)?;
    }
    let mut rocm = None;
    if options.rocm == Some(true) && bundle.kind == Kind::Clang {
        rocm = Some(toolchains.select_rocm(project)?);
    }
    Ok(Toolchain {
        toolchains,
        bundle,
        rocm,
        uses_cache: !matches!(
            mode,
            Mode::Write {
                uses_cache: false,
                ..
            }
        ),
    })
}
