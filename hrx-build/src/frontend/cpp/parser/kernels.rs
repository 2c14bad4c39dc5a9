//! Decides which kernels a source has: its functions, and the instances that the options name.

use std::collections::HashMap;

use super::head::Head;
use super::state::{Declaration, Parser};
use super::templates::is_type_parameter;
use crate::dialect::cursor::{Cursor, split};
use crate::dialect::headers;
use crate::dialect::lexer::{spell, spell_apart, squeeze};
use crate::interface::Kernel;
use crate::source::{Place, Problem, Sources};

/// A function that is marked as a kernel.
struct Function<'a> {
    /// `::a::b`
    path: String,
    head: Head<'a>,
    /// Its definition first, if it has one.
    declarations: Vec<Declaration<'a>>,
}

/// A kernel to make.
struct Wanted<'f, 'a> {
    function: &'f Function<'a>,
    /// The name and template arguments of an instance.
    instance: Option<(&'a str, Cursor<'a>)>,
}

impl<'a> Parser<'a> {
    pub(super) fn read_kernels(&mut self) -> Vec<Kernel> {
        self.in_kernel = true;
        self.scopes.kernels_passed = None;
        let functions = self.group_declarations();
        let expected = self.expected_head();
        let mut kernels = Vec::new();
        let mut others = Vec::new();
        for wanted in self.wanted(&functions) {
            let mut kernel = self.outline(&wanted);
            if expected
                .as_ref()
                .is_some_and(|expected| expected.name.text != kernel.name)
            {
                others.push(kernel.name);
                continue;
            }
            let arguments = wanted.instance.map(|(_, arguments)| arguments);
            match self.read_kernel(&mut kernel, &wanted.function.declarations, arguments) {
                Ok(()) => {
                    self.allow_null(&mut kernel);
                    kernels.push(kernel);
                }
                Err(problem) => self.problems.push(problem),
            }
        }
        if self.options.trusted {
            self.problems
                .extend(kernels.iter().flat_map(missing_lengths));
        }
        if kernels.is_empty() && self.problems.is_empty() {
            match expected {
                Some(expected) => {
                    self.problems.push(not_in_file(&expected, &others));
                    kernels.push(self.expected_alone(expected));
                }
                None if self.options.shared && !self.options.kernels.is_empty() => {}
                None => self.problems.extend(functions.first().map(not_built)),
            }
        }
        kernels
    }

    fn group_declarations(&mut self) -> Vec<Function<'a>> {
        let mut functions: Vec<Function<'a>> = Vec::new();
        let mut indices = HashMap::new();
        for declaration in self.kernels.clone() {
            let Some(head) = Head::read(declaration.head) else {
                continue;
            };
            let name = head.name;
            let Some(path) = self.scopes.path(declaration.scope, name.text) else {
                self.problems
                    .push(name.at.problem("a kernel cannot be a member of a struct"));
                continue;
            };
            let Some(&index) = indices.get(&path) else {
                indices.insert(path.clone(), functions.len());
                functions.push(Function {
                    path,
                    head,
                    declarations: vec![declaration],
                });
                continue;
            };
            let function = &mut functions[index];
            if !declaration.defined {
                function.declarations.push(declaration);
            } else if function.declarations[0].defined {
                self.problems.push(name.at.problem(format!(
                    "there are two kernels called `{}`; rename one",
                    name.text
                )));
            } else {
                function.head = head;
                function.declarations.insert(0, declaration);
            }
        }
        functions
    }

    fn wanted<'f>(&mut self, functions: &'f [Function<'a>]) -> Vec<Wanted<'f, 'a>> {
        let is_template = |function: &Function<'_>| function.declarations[0].template.is_some();
        let plain = functions
            .iter()
            .filter(|function| !is_template(function) && function.declarations[0].defined);
        let plain: Vec<_> = plain.collect();
        self.check_chosen(&plain);
        let chosen = &self.options.kernels;
        let is_chosen = |function: &&Function<'_>| {
            chosen.is_empty() || chosen.iter().any(|name| name == function.head.name.text)
        };
        let mut wanted: Vec<_> = plain
            .into_iter()
            .filter(is_chosen)
            .map(|function| Wanted {
                function,
                instance: None,
            })
            .collect();
        for ((name, text), tokens) in self.options.instances.iter().zip(&self.unit.instances) {
            let open = tokens.iter().position(|token| token.text == "<");
            let (template, arguments) = tokens.split_at(open.unwrap_or(tokens.len()));
            let suffix = format!("::{}", squeeze(template).trim_start_matches("::"));
            let function = functions
                .iter()
                .find(|function| function.path.ends_with(&suffix) && is_template(function));
            let mut rest = Cursor::new(arguments, Place::default());
            match (function, rest.group("<")) {
                (Some(function), Some(arguments)) if rest.rest.is_empty() => {
                    let arguments = Cursor::new(arguments, function.declarations[0].start);
                    wanted.push(Wanted { function, instance: Some((name, arguments)) });
                }
                (None, _) if self.options.shared => {}
                _ => self.problems.push(Place::default().problem(format!(
                    "in `instance({name} = {text})`: expected a kernel template and its arguments, as in `scale<float>`"
                ))),
            }
        }
        wanted
    }

    /// Each name in the option `kernels` must be one of `plain`, or an instance.
    fn check_chosen(&mut self, plain: &[&Function<'a>]) {
        let options = self.options;
        let mut names: Vec<&str> = plain.iter().map(|it| it.head.name.text).collect();
        names.extend(options.instances.iter().map(|(name, _)| name.as_str()));
        let mut chosen = options
            .kernels
            .iter()
            .chain(options.optionals.iter().map(|(kernel, _)| kernel));
        if let Some(name) = chosen.find(|name| !names.contains(&name.as_str()))
            && !options.shared
        {
            self.problems.push(Place::default().problem(format!(
                "an option names the kernel `{name}`, but the kernels are: {}",
                names.join(", ")
            )));
        }
    }

    /// Applies the option `optional`.
    fn allow_null(&mut self, kernel: &mut Kernel) {
        for (_, pointer) in self
            .options
            .optionals
            .iter()
            .filter(|(name, _)| *name == kernel.name)
        {
            let parameter = kernel.parameters.iter_mut().find(|it| it.name == *pointer);
            match parameter.and_then(|parameter| parameter.buffer.as_mut()) {
                Some(buffer) => buffer.optional = true,
                None => self.problems.push(kernel.at.problem(format!(
                    "the option `optional` names `{pointer}`, which is no pointer of `{}`",
                    kernel.name
                ))),
            }
        }
    }

    /// The kernel, with its names and no more.
    fn outline(&self, wanted: &Wanted<'_, 'a>) -> Kernel {
        let Function {
            path,
            head,
            declarations,
        } = wanted.function;
        let own_name = head.name.text;
        let comments = declarations
            .iter()
            .map(|declaration| comment_above(&self.unit.sources, declaration.start));
        let mut kernel = Kernel {
            name: own_name.into(),
            callee: path.clone(),
            at: head.name.at,
            comment: comments.max_by_key(String::len).unwrap_or_default(),
            uses_dynamic_memory: declarations[0].uses_dynamic_memory,
            ..Kernel::default()
        };
        if let Some((name, arguments)) = wanted.instance {
            kernel.name = name.into();
            kernel.template = Some(own_name.into());
            kernel.callee += &format!("<{}>", spell_apart(arguments.rest));
        } else if self.helpers.contains(own_name) || headers::has_function(own_name) {
            kernel.overload = Some(head.bare_parameters());
        }
        kernel.symbol = kernel.name.clone();
        kernel
    }
}

fn missing_lengths(kernel: &Kernel) -> Vec<Problem> {
    let mut problems = Vec::new();
    for parameter in &kernel.parameters {
        if parameter
            .buffer
            .as_ref()
            .is_some_and(|buffer| buffer.len.is_none())
        {
            problems.push(parameter.at.problem(format!(
                "`unsafe(trusted)` needs a length for `{}`: add `[[hrx::len(...)]]`, or `#[len(...)]` in Rust",
                parameter.name
            )));
        }
    }
    problems
}

fn not_in_file(expected: &Head<'_>, others: &[String]) -> Problem {
    let others = if others.is_empty() {
        "none".into()
    } else {
        others.join(", ")
    };
    let name = expected.name;
    name.at.problem(format!(
        "the file has no kernel `{}`; its kernels are: {others}",
        name.text
    ))
}

/// Why the source's first kernel made none.
fn not_built(function: &Function<'_>) -> Problem {
    let at = function.head.name.at;
    let name = function.head.name.text;
    let Some(parameters) = function.declarations[0].template else {
        return at.problem(format!("the kernel `{name}` has no body"));
    };
    let mut labels = Vec::new();
    let mut arguments = Vec::new();
    for parameter in split(parameters, true) {
        let (label, argument) = match spell(parameter).split(' ').next() {
            _ if is_type_parameter(parameter) => ("f32", "float"),
            Some("bool") => ("true", "true"),
            _ => ("4", "4"),
        };
        labels.push(label);
        arguments.push(argument);
    }
    let labels = labels.join("_");
    let arguments = arguments.join(", ");
    at.problem(format!(
        "a template needs an option such as `instance({name}_{labels} = {name}<{arguments}>)`"
    ))
}

/// The comment that ends just above `start`.
fn comment_above(sources: &Sources, start: Place) -> String {
    let before = &sources.files[start.file as usize].text[..start.offset as usize];
    let Some((before, _)) = before.rsplit_once('\n') else {
        return String::new();
    };
    let before = before.trim_end_matches([' ', '\t']);
    let mut lines: Vec<&str> = match before
        .strip_suffix("*/")
        .and_then(|body| body.rsplit_once("/*"))
    {
        Some((_, block)) => block
            .lines()
            .rev()
            .map(|line| line.trim().trim_start_matches(['*', '!']))
            .collect(),
        None => before
            .rsplit('\n')
            .map_while(|line| line.trim().strip_prefix("//"))
            .map(|line| line.trim_start_matches(['/', '!']))
            .collect(),
    };
    lines.reverse();
    lines.join("\n").trim().into()
}
