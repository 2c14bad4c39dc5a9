//! From a request to its Rust bindings: the one path that all three front doors take.
//!
//! This settles the options and the compiler. Unless an `output` is `stored` for them, `block` builds
//! one `unit` for each variant and target, in `parallel`, and writes their bindings.

pub(crate) mod block;
mod corrections;
pub(crate) mod output;
pub(crate) mod parallel;
mod stored;
mod unit;

use self::block::Block;
use self::output::Output;
use self::unit::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::request::options::Options;
use crate::request::project::Project;
use crate::request::target::Target;
use crate::request::{Request, is_ir_file};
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
    let wants_code =
        project.variable("DOCS_RS").is_none() && !request.bindings_only && failures.is_empty();
    let mut toolchain = None;
    if wants_code {
        toolchain = or_report(
            choose(request, &options, &mut project, compiler, announce),
            &mut failures,
        );
    }

    let block = Block {
        settings: Settings {
            request,
            project: &project,
            options: &options,
            toolchain: toolchain.as_ref(),
        },
        targets: &targets,
    };
    let mut output = block.load_or_build();
    if !failures.is_empty() {
        output.diagnostics = failures;
    }
    output.files.extend(project.files);
    output.variables = project.variables;
    output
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
    })
}
