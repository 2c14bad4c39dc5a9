//! Compiles a build script's files, and writes their bindings as one module.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use quote::quote;

use super::cargo::{self, Cargo};
use super::inputs;
use crate::bindings::assembly::InlineOrigin;
use crate::diagnostic::{Diagnostic, Error, Result, with_notes};
use crate::pipeline::block::check_binds;
use crate::pipeline::output::Output;
use crate::pipeline::{self, parallel};
use crate::request::name::is_identifier;
use crate::request::options::Options;
use crate::request::project::Project;
use crate::request::{Request, Source, is_ir_file, manifest};
use crate::storage::digest::sha256;
use crate::storage::files::write_atomically;

pub(super) fn run(inputs: &[PathBuf], options: &Options, name: &str) -> Result<(), Error> {
    let cargo = Cargo::from_env()?;
    if !is_identifier(&name.replace('-', "_")) {
        let message = format!("{name:?} cannot name bindings; use letters, digits, `_` and `-`");
        return Err(Diagnostic::error(message).into());
    }
    let files = inputs::files(inputs, &cargo)?;
    let folder = cargo.out_dir.join("hrx");
    let hrx = options
        .crate_path
        .clone()
        .unwrap_or_else(|| manifest::crate_path(&cargo.root));
    let project = Project::load(&cargo.root, Some(&folder));
    let mut outputs = parallel::map(&units(files, options), |(source, options)| {
        let request = Request {
            source: source.clone(),
            options: options.clone(),
            item: None,
            hrx: hrx.clone(),
            bindings_only: false,
        };
        pipeline::run(&request, project.clone(), |message| {
            cargo::warn(&format!("hrx: {message}"))
        })
    });

    watch(&outputs, &cargo)?;
    let diagnostics = distinct_diagnostics(&outputs);
    if outputs.iter().any(Output::failed) {
        return Err(Error(diagnostics));
    }
    for warning in &diagnostics {
        cargo::warn(&warning.to_string());
    }
    check_options_apply(&outputs, options)?;
    outputs.retain(|output| !output.bindings.kernels.is_empty());
    share_definitions(&mut outputs)?;
    Ok(write(&outputs, &hrx, &folder, name)?)
}

/// What is compiled by itself: each file of C++, and all the IR together.
fn units(files: Vec<PathBuf>, options: &Options) -> Vec<(Source, Options)> {
    let source = |path| Source::File {
        path,
        declaration: None,
    };
    let (ir, cpp): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| is_ir_file(path));
    let shared = cpp.len() + ir.len().min(1) > 1;
    let mut units = Vec::new();
    for path in cpp {
        let mut links = options.links.clone();
        links.retain(|link| !is_ir_file(link) && !path.ends_with(link));
        units.push((
            source(path),
            Options {
                shared,
                links,
                ..options.clone()
            },
        ));
    }
    if let Some((first, rest)) = ir.split_first() {
        let more_files = rest.to_vec();
        let mut links = options.links.clone();
        links.retain(|link| is_ir_file(link));
        units.push((
            source(first.clone()),
            Options {
                shared,
                more_files,
                links,
                ..options.clone()
            },
        ));
    }
    units
}

fn watch(outputs: &[Output], cargo: &Cargo) -> Result<()> {
    let variables: BTreeSet<_> = outputs
        .iter()
        .flat_map(|output| &output.variables)
        .collect();
    for variable in variables {
        cargo::watch_variable(variable);
    }
    let files: BTreeSet<_> = outputs.iter().flat_map(|output| &output.files).collect();
    files.into_iter().try_for_each(|path| cargo.watch(path))
}

/// A message that several files have, from a header that they share, is kept once.
fn distinct_diagnostics(outputs: &[Output]) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let mut distinct = Vec::new();
    for group in outputs
        .iter()
        .flat_map(|output| with_notes(&output.diagnostics))
    {
        if seen.insert(group[0].to_string()) {
            distinct.extend_from_slice(group);
        }
    }
    distinct
}

fn clash(what: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "two files define {what}; rename one, or give each file its own `Build`"
    ))
}

/// Each file may lack what an option names, but one of them must have it.
fn check_options_apply(outputs: &[Output], options: &Options) -> Result<()> {
    let mut kernels = BTreeSet::new();
    let mut bound = Vec::new();
    let mut defined = BTreeSet::new();
    for bindings in outputs.iter().map(|output| &output.bindings) {
        // A kernel is listed once for each variant.
        let own: BTreeSet<&String> = bindings.kernels.iter().collect();
        if let Some(name) = own.intersection(&kernels).next() {
            return Err(clash(&format!("the kernel `{name}`")));
        } else if !own.is_empty() {
            defined.extend(
                bindings
                    .definitions
                    .iter()
                    .map(|definition| &definition.name),
            );
        }
        kernels.extend(own);
        bound.extend_from_slice(&bindings.bound);
    }
    let mut named = options
        .kernels
        .iter()
        .chain(options.optionals.iter().map(|(kernel, _)| kernel));
    if let Some(name) = named.find(|name| !kernels.contains(name)) {
        return Err(Diagnostic::error(format!(
            "no file has the kernel `{name}`"
        )));
    } else if let Some((name, template)) = options
        .instances
        .iter()
        .find(|(name, _)| !kernels.contains(name))
    {
        return Err(Diagnostic::error(format!(
            "no file has the template for `{name} = {template}`"
        )));
    } else if kernels.is_empty() {
        return Err(Diagnostic::error(
            "no file has a kernel; mark a function `__global__` or `[[loom::kernel]]`",
        ));
    } else if let Some((_, constant)) = options
        .exports
        .iter()
        .find(|(name, _)| !defined.contains(name))
    {
        return Err(Diagnostic::error(format!(
            "no file with a kernel has the constant `{constant}` to export"
        )));
    }
    let is_compiled = outputs.iter().any(|output| !output.bundles.is_empty());
    if is_compiled {
        check_binds(options, &bound)
    } else {
        Ok(())
    }
}

/// A type or constant that several files define is kept once.
fn share_definitions(outputs: &mut [Output]) -> Result<()> {
    let mut known = HashMap::new();
    for bindings in outputs.iter_mut().map(|output| &mut output.bindings) {
        for definition in std::mem::take(&mut bindings.definitions) {
            match known.insert(definition.name.clone(), definition.rust.clone()) {
                None => bindings.definitions.push(definition),
                Some(earlier) if earlier == definition.rust => {}
                Some(_) => return Err(clash(&format!("`{}` differently", definition.name))),
            }
        }
    }
    Ok(())
}

fn write(outputs: &[Output], hrx: &str, folder: &Path, name: &str) -> Result<()> {
    // The bundles of this name's last build are of no more use.
    let _ = fs::remove_dir_all(folder.join(name));
    let mut rust = String::new();
    for output in outputs {
        let mut bundles = Vec::new();
        for bundle in &output.bundles {
            let bytes = bundle.read()?;
            let file = format!("{name}/{}", sha256(&bytes));
            write_atomically(&folder.join(&file), &bytes)?;
            let path = quote!(::core::concat!(::core::env!("OUT_DIR"), "/hrx/", #file));
            bundles.push((bundle, quote!(::core::include_bytes!(#path))));
        }
        let tokens = output
            .bindings
            .assemble(hrx, InlineOrigin::default(), bundles);
        rust += &format!("{tokens}\n");
    }
    write_atomically(&folder.join(format!("{name}.rs")), rust.as_bytes())
}
