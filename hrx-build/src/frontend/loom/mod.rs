//! Reads the signatures and contracts of kernels from Loom's own IR.
//!
//! The `lexer` and `syntax` find the operations of each file, and `program` lists what they define. The
//! `evaluator` walks each kernel for its grid and its assumptions, with a `value` for each name in `scope`. From those
//! come its `parameters` and its `geometry`. libloomc is given the files as they are, and the object's
//! metadata confirms the arguments and the workgroup size.

mod evaluator;
mod geometry;
mod lexer;
mod parameters;
mod program;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use self::evaluator::Evaluator;
use self::lexer::Token;
use self::program::{KernelDefinition, Program};
use super::cpp::Cpp;
use super::reading::{FrontEnd, Input, Reading};
use crate::interface::Kernel;
use crate::request::Source;
use crate::source::{Edit, Origin, Place, Problem, SourceFile, Sources};
use crate::storage::files::read_text;

pub(super) struct LoomIr;

impl FrontEnd for LoomIr {
    fn read(&self, input: &Input<'_>) -> Reading {
        let mut reading = read_declaration(input);
        let declared = reading.interface.kernels.pop();
        reading.sources.is_ir = true;
        reading.sources.root = reading.sources.files.len();
        let with_kernels = load(input, &mut reading.sources).unwrap_or_else(|problem| {
            reading.problems.push(problem);
            0
        });
        reading.complete = reading.problems.is_empty();
        if !reading.complete {
            reading.interface.kernels.extend(declared);
            return reading;
        }
        match read_kernels(input, &reading.sources, with_kernels, declared.as_ref()) {
            Ok(found) => {
                for (file, edit) in found.renamed_exports {
                    reading.sources.files[file as usize].edits.push(edit);
                }
                reading.interface.kernels = found.kernels;
                reading.problems = found.problems;
                reading.warnings = found.warnings;
            }
            Err(problem) => reading.problems.push(problem),
        }
        // After an error a signature still gives its struct, so that no other error follows.
        if reading.interface.kernels.is_empty() {
            reading.interface.kernels.extend(declared);
        }
        reading
    }
}

/// `#[hrx::kernel]` hands over its signature as C++, whatever the file's language.
fn read_declaration(input: &Input<'_>) -> Reading {
    let Source::File {
        declaration: Some(text),
        ..
    } = input.source
    else {
        return Reading::default();
    };
    let source = Source::Inline(format!("{text} {{}}"));
    let mut reading = Cpp.read(&Input {
        source: &source,
        ..*input
    });
    // No compiler will see it, to answer what could not be read.
    for problem in &mut reading.problems {
        problem.is_unreadable = false;
    }
    for file in &mut reading.sources.files {
        file.staged = None;
    }
    Reading {
        inquiry: Default::default(),
        ..reading
    }
}

/// Adds the source and each file that is linked with it. Returns how many of the sources come before those
/// whose kernels are not wanted.
fn load(input: &Input<'_>, sources: &mut Sources) -> Result<usize, Problem> {
    let Input {
        root,
        source,
        options,
        ..
    } = *input;
    let mut paths = Vec::new();
    match source {
        Source::Inline(text) => add(sources, Origin::Inline, "inline.loom".into(), text.clone()),
        Source::File { path, .. } => paths.push(path),
    }
    paths.extend(&options.more_files);
    let wanted_paths = paths.len();
    paths.extend(&options.links);

    let mut with_kernels = sources.files.len();
    let mut seen = HashSet::new();
    for (index, path) in paths.into_iter().enumerate() {
        let path = root.join(path);
        if seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            let text = read_text(&path).map_err(|error| Place::NOWHERE.problem(error.message))?;
            let shown = path
                .strip_prefix(root)
                .unwrap_or(&path)
                .display()
                .to_string();
            add(sources, Origin::Disk(path), shown, text);
        }
        if index < wanted_paths {
            with_kernels = sources.files.len();
        }
    }
    Ok(with_kernels)
}

fn add(sources: &mut Sources, origin: Origin, shown: String, text: String) {
    let name = Path::new(&shown).file_name().unwrap_or_default().display();
    sources.files.push(SourceFile {
        origin,
        staged: Some(format!("{}/{name}", sources.files.len() - sources.root)),
        shown,
        text,
        edits: Vec::new(),
    });
}

#[derive(Default)]
struct Found {
    kernels: Vec<Kernel>,
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
    /// Each with its file's number.
    renamed_exports: Vec<(u32, Edit)>,
}

fn read_kernels(
    input: &Input<'_>,
    sources: &Sources,
    with_kernels: usize,
    declared: Option<&Kernel>,
) -> Result<Found, Problem> {
    let files = sources.files.iter().zip(0..).skip(sources.root);
    let tokens: Vec<Vec<Token<'_>>> = files
        .map(|(file, index)| lexer::tokenize(&file.text, index))
        .collect::<Result<_, _>>()?;
    let mut program = Program::default();
    for file in &tokens {
        program.add_file(file)?;
    }

    let mut found = Found::default();
    let is_wanted = |kernel: &&KernelDefinition<'_>| (kernel.at.file as usize) < with_kernels;
    let definitions: Vec<_> = program.kernels.iter().filter(is_wanted).collect();
    let mut named = name_all(&definitions, &mut found.renamed_exports);
    if let Some(declared) = declared {
        named = vec![choose(named, declared)?];
    }

    let bytes: usize = sources.files.iter().map(|file| file.text.len()).sum();
    let mut evaluator = Evaluator::new(&program, &input.options.configs, input.wave_size, bytes);
    for (symbol, definition) in named {
        let mut kernel = Kernel {
            name: parameters::plain_name(symbol),
            symbol: symbol.into(),
            callee: definition.symbol.into(),
            at: definition.at,
            comment: comment_before(
                &sources.files[definition.at.file as usize].text,
                definition.at,
            ),
            ..Kernel::default()
        };
        if let Some(declared) = declared {
            kernel.name.clone_from(&declared.name);
            kernel.geometry = declared.geometry.clone();
        }
        match describe(&mut kernel, definition, declared, &mut evaluator) {
            Ok(unchecked) => {
                if input.options.trusted && declared.is_none() {
                    found.problems.extend(lacks_lengths(&kernel));
                }
                note_unchecked(
                    &mut kernel,
                    &unchecked,
                    input.options.trusted,
                    &mut found.warnings,
                );
                found.kernels.push(kernel);
            }
            Err(problem) => found.problems.push(problem),
        }
    }
    found.problems.append(&mut evaluator.problems);
    let known = program.config_names();
    for name in &input.options.own_configs {
        if !known.contains(name.as_str()) && !input.options.shared {
            let known = known.iter().copied().collect::<Vec<_>>().join(", ");
            let message = format!("there is no `config.decl @{name}`; the configs are: {known}");
            found.problems.push(Place::NOWHERE.problem(message));
        }
    }
    Ok(found)
}

/// Each kernel with its symbol in the object. That is its export, unless others have the same one, as
/// alternatives do. One object must then tell them apart, so each takes its own name in the IR.
fn name_all<'a>(
    definitions: &[&'a KernelDefinition<'a>],
    edits: &mut Vec<(u32, Edit)>,
) -> Vec<(&'a str, &'a KernelDefinition<'a>)> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for definition in definitions {
        *uses.entry(definition.export.text).or_default() += 1;
    }
    let mut named = Vec::new();
    for &definition in definitions {
        let export = definition.export;
        if uses[export.text] == 1 || export.text == definition.symbol {
            named.push((export.text, definition));
        } else {
            let start = export.at.offset as usize + 1;
            let edit = Edit::replace(start..start + export.text.len(), definition.symbol);
            edits.push((export.at.file, edit));
            named.push((definition.symbol, definition));
        }
    }
    named
}

/// The kernel that a Rust function is named after.
fn choose<'a>(
    named: Vec<(&'a str, &'a KernelDefinition<'a>)>,
    declared: &Kernel,
) -> Result<(&'a str, &'a KernelDefinition<'a>), Problem> {
    let is_it = |name: &str| parameters::plain_name(name) == declared.name;
    let by_export = named.iter().find(|(symbol, _)| is_it(symbol));
    let found = by_export.or_else(|| {
        named
            .iter()
            .find(|(_, definition)| is_it(definition.symbol))
    });
    found.copied().ok_or_else(|| {
        let names: Vec<&str> = named.iter().map(|&(symbol, _)| symbol).collect();
        let name = &declared.name;
        declared.at.problem(format!(
            "the file has no kernel `{name}`; its kernels are: {}",
            names.join(", ")
        ))
    })
}

/// Fills in the parameters and the contract. Returns the assumptions that a launch cannot check.
fn describe<'a>(
    kernel: &mut Kernel,
    definition: &KernelDefinition<'a>,
    declared: Option<&Kernel>,
    evaluator: &mut Evaluator<'a>,
) -> Result<Vec<(Place, String)>, Problem> {
    let bound = parameters::bind(definition, declared)?;
    let findings = evaluator.kernel(definition, &bound.workload, &bound.arguments)?;
    kernel.parameters = bound.parameters;
    kernel.requires = bound.requirements;
    kernel.requires.extend_from_slice(&findings.requirements);
    kernel.requires.extend(
        declared
            .iter()
            .flat_map(|declared| declared.requires.clone()),
    );
    kernel.wave_size = findings.subgroup_size;
    for (&index, &bytes) in &findings.alignments {
        if let Some(buffer) = &mut kernel.parameters[index].buffer {
            buffer.align = buffer.align.max(Some(bytes));
        }
    }
    let blame = declared.map_or(kernel.at, |declared| declared.at);
    geometry::derive(kernel, &findings, &bound.open_workload)
        .map_err(|message| blame.problem(message))?;
    let mut seen = HashSet::new();
    kernel
        .requires
        .retain(|condition| seen.insert(condition.to_string()));
    Ok(findings.unchecked)
}

fn lacks_lengths(kernel: &Kernel) -> Option<Problem> {
    let buffer = kernel.parameters.iter().find(|it| it.buffer.is_some())?;
    Some(buffer.at.problem(format!(
        "`unsafe(trusted)` needs a length for `{}`, and IR has none; give the kernel a Rust signature with \
         `#[hrx::kernel(file = ...)]` and `#[len(...)]`",
        buffer.name
    )))
}

fn note_unchecked(
    kernel: &mut Kernel,
    unchecked: &[(Place, String)],
    trusted: bool,
    warnings: &mut Vec<Problem>,
) {
    let mut seen = HashSet::new();
    for (at, predicate) in unchecked.iter().filter(|(at, _)| seen.insert(*at)) {
        let message = format!(
            "hrx cannot check `{predicate}` before a launch, and breaking it is undefined behaviour"
        );
        kernel.comment += &format!("\n\n{message}.");
        if trusted {
            warnings.push(at.problem(message));
        }
    }
}

/// The comment lines right above the line of `at`.
fn comment_before(text: &str, at: Place) -> String {
    let before = &text[..at.offset as usize];
    let above = before
        .rfind('\n')
        .map_or("", |end| &before[..end])
        .split('\n')
        .rev();
    let mut lines: Vec<&str> = above
        .map_while(|line| line.trim().strip_prefix("//"))
        .map(str::trim)
        .collect();
    lines.reverse();
    lines.join("\n")
}
