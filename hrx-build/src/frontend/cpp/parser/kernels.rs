//! Decides which kernels a source has: its functions, and the instances that the options name.

use std::collections::HashMap;

use hrx_contract::IntegerType;
use hrx_contract::expression::Expression;

use super::head::Head;
use super::state::{Declaration, Parser};
use super::templates::is_type_parameter;
use crate::dialect::cursor::{Cursor, split};
use crate::dialect::headers;
use crate::dialect::lexer::{spell, spell_apart, squeeze};
use crate::interface::{Buffer, Kernel, Parameter, Passing, Scalar, Type};
use crate::source::{Library, Place, Problem, Sources};

/// A function that is marked as a kernel.
struct Function<'a> {
    /// `::a::b`
    path: String,
    head: Head<'a>,
    /// Its definition first, if it has one.
    declarations: Vec<Declaration<'a>>,
    /// From 1, among the kernels of its name.
    ordinal: usize,
    is_overloaded: bool,
}

impl Function<'_> {
    /// The second overload of `scale` is `scale_2`.
    fn name(&self) -> String {
        match self.ordinal {
            1 => self.head.name.text.into(),
            ordinal => format!("{}_{ordinal}", self.head.name.text),
        }
    }
}

/// A kernel to make.
struct Wanted<'f, 'a> {
    function: &'f Function<'a>,
    /// The name and template arguments of an instance.
    instance: Option<(String, Cursor<'a>)>,
    /// False for an instance that only the source's own use brought about.
    is_required: bool,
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
            let earlier_problems = self.problems.len();
            let arguments = wanted.instance.as_ref().map(|(_, arguments)| *arguments);
            let outcome = self.read_kernel(&mut kernel, &wanted.function.declarations, arguments);
            let is_read = outcome.is_ok();
            self.report(outcome);
            if is_read {
                self.allow_null(&mut kernel);
                if self.options.trusted {
                    self.problems.extend(missing_lengths(&kernel));
                }
                if self.options.indirect {
                    add_indirect_grid(&mut kernel);
                }
            }
            let own_problems = &self.problems[earlier_problems..];
            if !wanted.is_required
                && let Some(problem) = own_problems.iter().find(|it| !it.is_unreadable)
            {
                self.advice.push(problem.at.problem(format!(
                    "`{}` is left out: {}",
                    kernel.name, problem.message
                )));
                self.problems.truncate(earlier_problems);
            } else if is_read {
                kernels.push(kernel);
            }
        }
        if kernels.is_empty() && self.problems.is_empty() {
            match expected {
                Some(expected) => {
                    self.problems.push(not_in_file(&expected, &others));
                    kernels.push(self.expected_alone(expected));
                }
                None if self.options.shared && !self.options.kernels.is_empty() => {}
                // A file for the host may only include others' kernels.
                None if self.unit.sources.library != Library::Minimal => {
                    self.advice.extend(functions.first().map(not_built))
                }
                None if !self.inquiry.templates.is_empty() => self
                    .problems
                    .extend(functions.first().map(|it| not_built(it).into_unreadable())),
                None => self.problems.extend(functions.first().map(not_built)),
            }
        }
        kernels
    }

    fn group_declarations(&mut self) -> Vec<Function<'a>> {
        let mut functions: Vec<Function<'a>> = Vec::new();
        let mut indices: HashMap<String, Vec<usize>> = HashMap::new();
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
            let namesakes = indices.entry(path.clone()).or_default();
            let Some(index) = declared_before(&functions, namesakes, &head, &declaration) else {
                namesakes.push(functions.len());
                functions.push(Function {
                    path,
                    head,
                    declarations: vec![declaration],
                    ordinal: namesakes.len(),
                    is_overloaded: false,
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
        for function in &mut functions {
            function.is_overloaded = indices[&function.path].len() > 1;
        }
        functions
    }

    fn wanted<'f>(&mut self, functions: &'f [Function<'a>]) -> Vec<Wanted<'f, 'a>> {
        let is_template = |function: &Function<'_>| function.declarations[0].template.is_some();
        let plain = functions
            .iter()
            .filter(|function| !is_template(function) && function.declarations[0].defined);
        let plain: Vec<_> = plain.collect();
        self.check_chosen(functions);
        let chosen = &self.options.kernels;
        let is_chosen =
            |function: &&Function<'_>| chosen.is_empty() || chosen.contains(&function.name());
        let mut wanted: Vec<_> = plain
            .into_iter()
            .filter(is_chosen)
            .map(|function| Wanted {
                function,
                instance: None,
                is_required: true,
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
                    wanted.push(Wanted { function, instance: Some((name.clone(), arguments)), is_required: true });
                }
                (None, _) if self.options.shared => {}
                _ => self.problems.push(Place::default().problem(format!(
                    "in `instance({name} = {text})`: expected a kernel template and its arguments, as in `scale<float>`"
                ))),
            }
        }
        for function in functions
            .iter()
            .filter(|it| is_template(it))
            .filter(is_chosen)
        {
            let is_named = wanted.iter().any(|it| std::ptr::eq(it.function, function));
            if is_named || self.unit.declaration.is_some() || function.is_overloaded {
                continue;
            }
            for instance in self.found_instances(
                &function.path,
                function.head.name.text,
                &function.declarations[0],
            ) {
                wanted.push(Wanted {
                    function,
                    instance: Some(instance),
                    is_required: false,
                });
            }
        }
        wanted
    }

    /// Each name in the options `kernels` and `optional` must be one of the source's.
    fn check_chosen(&mut self, functions: &[Function<'a>]) {
        let options = self.options;
        let defined = functions
            .iter()
            .filter(|function| function.declarations[0].defined);
        let mut names: Vec<String> = defined.map(Function::name).collect();
        names.extend(options.instances.iter().map(|(name, _)| name.clone()));
        let mut chosen = options
            .kernels
            .iter()
            .chain(options.optionals.iter().map(|(kernel, _)| kernel));
        if let Some(name) =
            chosen.find(|name| !names.contains(name) && !self.optional_holders.contains(*name))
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
            .filter(|(name, _)| *name == kernel.name || Some(name) == kernel.template.as_ref())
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
            is_overloaded,
            ..
        } = wanted.function;
        let own_name = head.name.text;
        let has_full_library = self.unit.sources.library != Library::Minimal;
        let comments = declarations
            .iter()
            .map(|declaration| comment_above(&self.unit.sources, declaration.start));
        let mut kernel = Kernel {
            name: wanted.function.name(),
            callee: path.clone(),
            at: head.name.at,
            comment: comments.max_by_key(String::len).unwrap_or_default(),
            uses_dynamic_memory: declarations[0].uses_dynamic_memory,
            ..Kernel::default()
        };
        if let Some((name, arguments)) = &wanted.instance {
            kernel.name = name.into();
            kernel.template = Some(own_name.into());
            kernel.callee += &format!("<{}>", spell_apart(arguments.rest));
        } else if *is_overloaded
            || has_full_library
            || self.helpers.contains(own_name)
            || headers::has_function(own_name)
        {
            kernel.overload = Some(head.bare_parameters());
        }
        kernel.symbol = kernel.name.clone();
        kernel
    }
}

/// Which of `namesakes` a declaration is of. `None` if it is of a new overload.
fn declared_before(
    functions: &[Function<'_>],
    namesakes: &[usize],
    head: &Head<'_>,
    declaration: &Declaration<'_>,
) -> Option<usize> {
    let is_same =
        |index: &&usize| functions[**index].head.bare_parameters() == head.bare_parameters();
    // A prototype may name its parameters otherwise, or not at all.
    let may_be_same = |index: &&usize| {
        let earlier = &functions[**index];
        !(earlier.declarations[0].defined && declaration.defined)
            && earlier.head.list.parts(true).len().max(1) == head.list.parts(true).len().max(1)
    };
    namesakes
        .iter()
        .find(is_same)
        .or(namesakes.iter().find(may_be_same))
        .copied()
}

fn add_indirect_grid(kernel: &mut Kernel) {
    let mut name = String::from("groups");
    while kernel
        .parameters
        .iter()
        .any(|parameter| parameter.name == name)
    {
        name.push('_');
    }
    kernel.parameters.push(Parameter {
        name,
        named: true,
        at: kernel.at,
        ty: Type::Scalar(Scalar::of_integer(IntegerType::U32)),
        buffer: Some(Buffer {
            constant: true,
            len: Some(Expression::Constant(3)),
            ..Buffer::default()
        }),
        passing: Passing::IndirectGrid,
    });
}

fn missing_lengths(kernel: &Kernel) -> Vec<Problem> {
    let mut problems = Vec::new();
    for parameter in &kernel.parameters {
        if parameter.ty.holds_pointer() {
            problems.push(parameter.at.problem(format!("`unsafe(trusted)` needs a length for each pointer, and those within `{}` can have none", parameter.name)));
        } else if parameter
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
