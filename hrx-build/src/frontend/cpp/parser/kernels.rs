//! Kernels: their parameters, and the attributes that make their contracts.

use std::collections::HashMap;

use super::Parser;
use super::records::obstacle;
use super::scope::{Entity, GLOBAL};
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::headers;
use crate::dialect::lexer::{Token, spell};
use crate::frontend::cpp::expression::Expression;
use crate::frontend::cpp::preprocessor::Unit;
use crate::interface::{Buffer, Kernel, Parameter, Scalar, Type};
use crate::source::{Place, Problem, Sources};

/// As in the runtime.
const MAX_PARAMETERS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) start: Place,
    pub(super) template: Option<Tokens<'a>>,
    pub(super) head: Cursor<'a>,
    pub(super) defined: bool,
    pub(super) scope: usize,
}

/// A declaration, cut into its parts.
struct Head<'a> {
    name: &'a Token<'a>,
    list: Cursor<'a>,
    attributes: Vec<Attribute<'a>>,
    returns_void: bool,
}

/// One declaration of a kernel, with its types read and its attributes still unread.
struct Reading<'a> {
    head: Head<'a>,
    parameters: Vec<(Parameter, Vec<Attribute<'a>>)>,
    scope: usize,
}

fn head(mut cursor: Cursor<'_>) -> Option<Head<'_>> {
    let (mut attributes, mut name, mut returns_void) = (Vec::new(), None, false);
    while attribute::read(&mut cursor, &mut attributes) || !matches!(cursor.peek(), "(" | "") {
        if cursor.peek() != "(" {
            returns_void |= cursor.peek() == "void";
            name = cursor.name().or_else(|| (cursor.step(), None).1);
        }
    }
    let list = cursor.group("(").map(|list| cursor.within(list))?;
    while attribute::read(&mut cursor, &mut attributes) || !cursor.rest.is_empty() {
        returns_void |= cursor.peek() == "void";
        cursor.step();
    }
    Some(Head {
        name: name?,
        list,
        attributes,
        returns_void,
    })
}

pub(super) fn is_kernel(cursor: Cursor<'_>) -> bool {
    head(cursor).is_some_and(|head| head.attributes.iter().any(Attribute::marks_kernel))
}

pub(super) fn function_name(cursor: Cursor<'_>) -> Option<&str> {
    Some(head(cursor)?.name.text)
}

/// The parameters with no attribute or default.
fn bare_parameters(list: Cursor<'_>) -> String {
    let bare = split(list.rest, true).into_iter().map(|tokens| {
        let (mut cursor, mut words) = (list.within(tokens), Vec::new());
        while attribute::standard(&mut cursor).is_some() || !matches!(cursor.peek(), "" | "=") {
            if (cursor.peek(), cursor.look(1)) != ("[", "[") && cursor.peek() != "=" {
                words.extend(cursor.skip(1).iter().map(|token| token.text));
            }
        }
        words.join(" ")
    });
    Vec::from_iter(bare).join(", ")
}

/// The comment that ends just above `start`.
fn comment_above(sources: &Sources, start: Place) -> String {
    let before = &sources.files[start.file as usize].text[..start.offset as usize];
    let Some(line_start) = before.rfind('\n') else {
        return String::new();
    };
    let before = before[..line_start].trim_end_matches([' ', '\t']);
    let mut lines = match before
        .strip_suffix("*/")
        .and_then(|body| body.rsplit_once("/*"))
    {
        Some((_, block)) => Vec::from_iter(
            block
                .lines()
                .rev()
                .map(|line| line.trim().trim_start_matches(['*', '!'])),
        ),
        None => {
            let comments = before
                .rsplit('\n')
                .map_while(|line| line.trim().strip_prefix("//"));
            Vec::from_iter(comments.map(|line| line.trim_start_matches(['/', '!'])))
        }
    };
    lines.reverse();
    lines.join("\n").trim().into()
}

impl<'a> Parser<'a> {
    /// The namespace of the function that `cursor` declares in `scope`, which may be as `void a::f()`.
    pub(super) fn home(&mut self, cursor: Cursor<'a>, scope: usize) -> usize {
        let name = head(cursor).map(|head| head.name);
        let end = cursor
            .rest
            .iter()
            .position(|token| name.is_some_and(|name| std::ptr::eq(name, token)));
        let before = &cursor.rest[..end.unwrap_or(0)];
        let pairs = before
            .rchunks_exact(2)
            .take_while(|pair| pair[1].text == "::" && pair[0].text != "void")
            .count();
        let qualifier = before[before.len() - 2 * pairs..]
            .split_last()
            .map(|last| cursor.within(last.1));
        qualifier
            .and_then(|mut qualifier| self.name(&mut qualifier, scope).ok()?.scope())
            .unwrap_or(scope)
    }

    pub(super) fn read_kernels(
        &mut self,
        unit: &'a Unit<'a>,
        problems: &mut Vec<Problem>,
    ) -> Vec<Kernel> {
        let options = self.options;
        self.in_kernel = true;
        // The declarations of each function, its definition first.
        let (mut functions, mut indices) =
            (Vec::<(String, Vec<Declaration<'a>>)>::new(), HashMap::new());
        for declaration in std::mem::take(&mut self.kernels) {
            let Some(Head { name, .. }) = head(declaration.head) else {
                continue;
            };
            let Some(path) = self.scopes.path(declaration.scope, name.text) else {
                problems.push(name.at.problem("a kernel cannot be a member of a struct"));
                continue;
            };
            let index = *indices.entry(path.clone()).or_insert(functions.len());
            functions.resize(functions.len().max(index + 1), (path, Vec::new()));
            let declarations = &mut functions[index].1;
            if declaration.defined && declarations.first().is_some_and(|first| first.defined) {
                problems.push(name.at.problem(format!(
                    "there are two kernels called `{}`; rename one",
                    name.text
                )));
            } else {
                declarations.insert(
                    if declaration.defined {
                        0
                    } else {
                        declarations.len()
                    },
                    declaration,
                );
            }
        }

        // Each kernel to make: its function, its name if it is an instance, its callee and template arguments.
        let plain = functions
            .iter()
            .filter(|function| function.1[0].template.is_none() && function.1[0].defined);
        let mut wanted = Vec::from_iter(
            plain.map(|(path, declarations)| (declarations, None, path.clone(), None)),
        );
        for ((name, text), tokens) in options.instances.iter().zip(&unit.instances) {
            let open = tokens
                .iter()
                .position(|token| token.text == "<")
                .unwrap_or(tokens.len());
            let suffix = format!(
                "::{}",
                spell(&tokens[..open])
                    .replace(' ', "")
                    .trim_start_matches("::")
            );
            let found = functions
                .iter()
                .find(|(path, all)| path.ends_with(&suffix) && all[0].template.is_some());
            let mut rest = Cursor::new(&tokens[open..], Place::default());
            match (found, rest.group("<")) {
                (Some((path, declarations)), Some(arguments)) if rest.rest.is_empty() => {
                    let arguments = Cursor::new(arguments, declarations[0].start);
                    wanted.push((declarations, Some(name), format!("{path}<{}>", spell(arguments.rest)), Some(arguments)));
                }
                (None, _) if options.shared => {}
                _ => problems.push(Place::default().problem(format!(
                    "in `instance({name} = {text})`: expected a kernel template and its arguments, as in `scale<float>`"
                ))),
            }
        }

        let expected = unit
            .declaration
            .as_ref()
            .and_then(|tokens| head(Cursor::new(tokens, Place::default())));
        let (mut kernels, mut others) = (Vec::new(), Vec::new());
        for (declarations, instance, callee, arguments) in wanted {
            let Some(Head {
                name: own, list, ..
            }) = head(declarations[0].head)
            else {
                continue;
            };
            let name = instance.map_or(own.text, String::as_str).to_owned();
            if expected
                .as_ref()
                .is_some_and(|expected| expected.name.text != name)
            {
                others.push(name);
                continue;
            }
            let comments = declarations
                .iter()
                .map(|declaration| comment_above(&unit.sources, declaration.start));
            let mut kernel = Kernel {
                symbol: name.clone(),
                name,
                template: instance.map(|_| own.text.into()),
                callee,
                overload: (instance.is_none()
                    && (self.helpers.contains(own.text) || headers::has_function(own.text)))
                .then(|| bare_parameters(list)),
                at: own.at,
                comment: comments.max_by_key(String::len).unwrap_or_default(),
                ..Kernel::default()
            };
            match self.read_kernel(&mut kernel, declarations, arguments, unit, problems) {
                Ok(()) => kernels.push(kernel),
                Err(problem) => problems.push(problem),
            }
        }
        for kernel in kernels.iter().filter(|_| options.trusted) {
            let unbounded = kernel.parameters.iter().filter(|it| {
                it.buffer
                    .as_ref()
                    .is_some_and(|buffer| buffer.len.is_none())
            });
            problems.extend(unbounded.map(|Parameter { at, name, .. }| {
                at.problem(format!("`unsafe(trusted)` needs a length for `{name}`: add `[[hrx::len(...)]]`, or `#[len(...)]` in Rust"))
            }));
        }
        if kernels.is_empty() && problems.is_empty() {
            problems.extend(self.absence(
                expected.as_ref(),
                &others,
                functions.first().map(|function| function.1[0]),
            ));
            kernels.extend(expected.map(|head| self.expected_alone(head)));
        }
        kernels
    }

    /// Why no kernel was found, if there is more to say than that.
    fn absence(
        &self,
        expected: Option<&Head<'a>>,
        others: &[String],
        first: Option<Declaration<'a>>,
    ) -> Option<Problem> {
        if let Some(Head { name, .. }) = expected {
            let others = if others.is_empty() {
                "none".into()
            } else {
                others.join(", ")
            };
            return Some(name.at.problem(format!(
                "the file has no kernel `{}`; its kernels are: {others}",
                name.text
            )));
        }
        let (first, name) = first.and_then(|first| Some((first, head(first.head)?.name)))?;
        Some(name.at.problem(match first.template {
            Some(_) => {
                format!(
                    "a template needs an option such as `instance({0}_f32 = {0}<float>)`",
                    name.text
                )
            }
            None => format!("the kernel `{}` has no body", name.text),
        }))
    }

    /// The kernel that the Rust signature describes, so that its struct exists despite an error.
    fn expected_alone(&mut self, head: Head<'a>) -> Kernel {
        let (name, at) = (head.name.text.to_owned(), head.name.at);
        let mut kernel = Kernel {
            symbol: name.clone(),
            name,
            at,
            ..Kernel::default()
        };
        let reading = self.read_types(head, GLOBAL);
        kernel.parameters = reading
            .parameters
            .iter()
            .map(|parameter| parameter.0.clone())
            .collect();
        self.read_attributes(&mut kernel, &reading, &mut Vec::new());
        kernel
    }

    fn read_kernel(
        &mut self,
        kernel: &mut Kernel,
        declarations: &[Declaration<'a>],
        arguments: Option<Cursor<'a>>,
        unit: &'a Unit<'a>,
        problems: &mut Vec<Problem>,
    ) -> Result<(), Problem> {
        let mut readings = Vec::new();
        for declaration in declarations {
            let scope = match declaration.template.zip(arguments) {
                Some((parameters, arguments)) => {
                    self.bind(parameters, declaration.scope, arguments, GLOBAL)?
                        .scope
                }
                None => declaration.scope,
            };
            readings.extend(head(declaration.head).map(|head| self.read_types(head, scope)));
        }
        let first = &readings[0];
        kernel.parameters = first
            .parameters
            .iter()
            .map(|parameter| parameter.0.clone())
            .collect();
        if !first.head.returns_void {
            problems.push(
                kernel
                    .at
                    .problem("a kernel returns `void`; write its result to a buffer"),
            );
        } else if kernel.parameters.len() > MAX_PARAMETERS {
            return Err(kernel.at.problem(format!(
                "a kernel takes at most {MAX_PARAMETERS} parameters"
            )));
        }
        for parameter in &mut kernel.parameters {
            if let Some(problem) = obstacle(&parameter.ty, parameter.at) {
                parameter.ty = Type::Invalid(problem.clone());
                problems.push(problem);
            }
        }
        let (home, count) = (first.scope, kernel.parameters.len());
        for reading in readings
            .iter()
            .filter(|reading| reading.parameters.len() == count)
        {
            self.read_attributes(kernel, reading, problems);
        }
        if let Some(head) = unit
            .declaration
            .as_ref()
            .and_then(|tokens| head(Cursor::new(tokens, kernel.at)))
        {
            let expected = self.read_types(head, home);
            self.bind_expected(kernel, &expected, problems);
        }
        for reading in &readings {
            let marks = reading
                .head
                .attributes
                .iter()
                .filter(|it| it.marks_kernel() && !it.arguments.is_empty());
            problems.extend(
                marks.filter_map(|mark| self.configuration(kernel, mark, reading.scope).err()),
            );
        }
        Ok(())
    }

    /// Holds the signature of `#[hrx::kernel(file = ...)]` against the file's, and adds its attributes.
    fn bind_expected(
        &mut self,
        kernel: &mut Kernel,
        expected: &Reading<'a>,
        problems: &mut Vec<Problem>,
    ) {
        let mut rust = Kernel {
            name: kernel.name.clone(),
            geometry: kernel.geometry.clone(),
            ..Kernel::default()
        };
        rust.parameters = expected
            .parameters
            .iter()
            .map(|parameter| parameter.0.clone())
            .collect();
        self.read_attributes(&mut rust, expected, &mut Vec::new());
        let differs = |(ours, theirs): &(&Parameter, &Parameter)| {
            let access = |it: &Parameter| it.buffer.as_ref().map(|buffer| buffer.constant);
            let optional =
                |it: &Parameter| it.buffer.as_ref().is_some_and(|buffer| buffer.optional);
            let layout = |it: &Parameter| (it.ty.to_string(), it.ty.size(), it.ty.align());
            theirs.named && ours.name != theirs.name
                || layout(ours) != layout(theirs)
                || access(ours) != access(theirs)
                || optional(ours) != optional(theirs)
        };
        let wrong = rust
            .parameters
            .iter()
            .zip(&kernel.parameters)
            .find(differs)
            .map(|pair| pair.0.at);
        let wrong =
            wrong
                .or((rust.parameters.len() != kernel.parameters.len())
                    .then_some(expected.head.name.at));
        if let Some(at) = wrong {
            problems.push(at.problem(format!(
                "this signature differs from the file's\n  Rust: {rust}\n  file: {kernel}"
            )));
            return kernel.parameters = rust.parameters;
        }
        for (parameter, named) in kernel.parameters.iter_mut().zip(rust.parameters) {
            (parameter.name, parameter.at) = (named.name, named.at);
        }
        self.read_attributes(kernel, expected, problems);
    }

    fn read_types(&mut self, head: Head<'a>, scope: usize) -> Reading<'a> {
        let list = if spell(head.list.rest) == "void" {
            Vec::new()
        } else {
            split(head.list.rest, true)
        };
        let parameters = list.into_iter().enumerate().map(|(index, tokens)| {
            let mut cursor = head.list.within(tokens);
            let mut parameter = Parameter {
                name: format!("arg{index}"),
                named: false,
                at: cursor.at(),
                ty: Type::Void,
                buffer: None,
            };
            let attributes = self.read_parameter(&mut cursor, &mut parameter, scope);
            let attributes = attributes.map_err(|problem| parameter.ty = Type::Invalid(problem));
            (parameter, attributes.unwrap_or_default())
        });
        Reading {
            parameters: parameters.collect(),
            head,
            scope,
        }
    }

    fn read_parameter(
        &mut self,
        cursor: &mut Cursor<'a>,
        parameter: &mut Parameter,
        scope: usize,
    ) -> Result<Vec<Attribute<'a>>, Problem> {
        let specifiers = self.specifiers(cursor, scope)?;
        let declared = self.declarator(cursor, &specifiers, scope)?;
        if let Some(name) = declared.name {
            (parameter.name, parameter.named, parameter.at) =
                (name.text.replace('$', "_"), true, name.at);
        }
        let buffer = |constant| {
            Some(Buffer {
                constant,
                unaliased: declared.restrict,
                ..Buffer::default()
            })
        };
        (parameter.ty, parameter.buffer) = match declared.ty.ty {
            Type::Pointer { to, constant } => (*to, buffer(constant)),
            Type::Array(element, _) => (*element, buffer(declared.ty.constant)),
            other => (other, None),
        };
        if cursor.peek() == "=" {
            Ok(())
        } else {
            cursor.finish()
        }
        .map(|()| declared.attributes)
    }

    /// Adds one declaration's attributes, which know the parameters by that declaration's names.
    fn read_attributes(
        &mut self,
        kernel: &mut Kernel,
        reading: &Reading<'a>,
        problems: &mut Vec<Problem>,
    ) {
        let scope = self.scopes.child(reading.scope);
        let names = split(reading.head.list.rest, true)
            .into_iter()
            .zip(&reading.parameters);
        for ((tokens, (declared, _)), parameter) in names.zip(&kernel.parameters) {
            let Some(token) = tokens.iter().rfind(|token| token.text == declared.name) else {
                continue;
            };
            let entity = match (&parameter.ty, &parameter.buffer) {
                (
                    Type::Scalar(Scalar::Bool | Scalar::Integer { bytes: ..=8, .. })
                    | Type::Invalid(_),
                    None,
                ) => Entity::Value(Expression::Parameter(parameter.name.clone()), None),
                _ => Entity::Unusable(token.at.problem(format!(
                    "a contract can use only integer parameters, and `{}` is none",
                    token.text
                ))),
            };
            self.scopes.declare(scope, token.text, entity);
        }
        let all = reading
            .head
            .attributes
            .iter()
            .chain(reading.parameters.iter().flat_map(|it| &it.1));
        self.attribute_tokens.extend(
            all.flat_map(|it| it.arguments)
                .map(|token| (token.at.file, token.at.offset)),
        );
        for attribute in &reading.head.attributes {
            problems.extend(self.kernel_attribute(kernel, attribute, scope).err());
        }
        for (parameter, (_, attributes)) in kernel.parameters.iter_mut().zip(&reading.parameters) {
            for attribute in attributes {
                problems.extend(self.parameter_attribute(parameter, attribute, scope).err());
            }
        }
    }
}
