//! Reads one kernel: the parameters of its declarations, and then their attributes.

use hrx_contract::MAX_PARAMETERS;

use super::contracts::check_geometry;
use super::head::Head;
use super::layout::check_crosses;
use super::scope::{Entity, GLOBAL, Qualified};
use super::state::{Declaration, Parser};
use crate::dialect::attribute::Attribute;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::{Token, spell_apart, squeeze};
use crate::interface::inquiry::{Probe, SignatureQuestion, TemplateUse};
use crate::interface::{Buffer, Kernel, Parameter, Passing, Type, leaves};
use crate::source::{Place, Problem};

/// One declaration of a kernel, with its types read and its attributes still unread.
struct Signature<'a> {
    head: Head<'a>,
    parameters: Vec<Declared<'a>>,
    /// With the template's arguments.
    scope: usize,
    /// Where the compiler is asked about its attributes.
    probe: Probe,
}

#[derive(Clone)]
struct Declared<'a> {
    parameter: Parameter,
    name: Option<&'a Token<'a>>,
    attributes: Vec<Attribute<'a>>,
    restrict: bool,
    is_pack: bool,
}

impl Declared<'_> {
    /// A pointer or an array makes it a buffer of their elements.
    fn set_type(&mut self, declared: Qualified) {
        let buffer = |constant| {
            Some(Buffer {
                constant,
                unaliased: self.restrict,
                ..Buffer::default()
            })
        };
        (self.parameter.ty, self.parameter.buffer) = match declared.ty {
            Type::Pointer { to, constant } => (*to, buffer(constant)),
            Type::Array(element, _) => (*element, buffer(declared.constant)),
            other => (other, None),
        };
    }

    fn is_unreadable(&self) -> bool {
        check_crosses(&self.parameter.ty, self.parameter.at)
            .is_err_and(|problem| problem.is_unreadable)
    }
}

impl<'a> Signature<'a> {
    fn plain_parameters(&self) -> Vec<Parameter> {
        self.parameters
            .iter()
            .map(|declared| declared.parameter.clone())
            .collect()
    }

    /// The kernel's own, then its parameters'.
    fn attributes(&self) -> impl Iterator<Item = &Attribute<'a>> {
        let of_parameters = self
            .parameters
            .iter()
            .flat_map(|declared| &declared.attributes);
        self.head.attributes.iter().chain(of_parameters)
    }

    /// Makes a pack stand for as many parameters as bring the total to `count`.
    fn expand_pack(&mut self, count: usize) {
        let Some(index) = self.parameters.iter().position(|declared| declared.is_pack) else {
            return;
        };
        let pack = self.parameters.remove(index);
        let elements = (0..count.saturating_sub(self.parameters.len())).map(|position| {
            let mut element = pack.clone();
            element.parameter.name += &position.to_string();
            element.name = None;
            element
        });
        let elements: Vec<_> = elements.collect();
        self.parameters.splice(index..index, elements);
    }
}

impl<'a> Parser<'a> {
    /// The signature that `#[hrx::kernel(file = ...)]` expects.
    pub(super) fn expected_head(&self) -> Option<Head<'a>> {
        Head::read(Cursor::new(
            self.unit.declaration.as_ref()?,
            Place::default(),
        ))
    }

    /// The kernel that the Rust signature describes, so that its struct exists despite an error.
    pub(super) fn expected_alone(&mut self, head: Head<'a>) -> Kernel {
        let mut kernel = Kernel {
            name: head.name.text.into(),
            symbol: head.name.text.into(),
            at: head.name.at,
            ..Kernel::default()
        };
        let signature = self.read_signature(head, GLOBAL);
        kernel.parameters = signature.plain_parameters();
        self.read_attributes_quietly(&mut kernel, &signature);
        kernel
    }

    /// `declarations` has the definition first. `arguments` are those of an instance.
    pub(super) fn read_kernel(
        &mut self,
        kernel: &mut Kernel,
        declarations: &[Declaration<'a>],
        arguments: Option<Cursor<'a>>,
    ) -> Result<(), Problem> {
        let mut signatures = Vec::new();
        for declaration in declarations {
            signatures.extend(self.read_declaration(declaration, arguments)?);
        }
        self.take_described_types(kernel, &mut signatures);
        let definition = &signatures[0];
        kernel.parameters = definition.plain_parameters();
        if !definition.head.returns_void {
            self.problems.push(
                kernel
                    .at
                    .problem("a kernel returns `void`; write its result to a buffer"),
            );
        } else if kernel.parameters.len() > MAX_PARAMETERS {
            return Err(kernel.at.problem(format!(
                "a kernel takes at most {MAX_PARAMETERS} parameters"
            )));
        }
        let earlier_problems = self.problems.len();
        for parameter in &mut kernel.parameters {
            if let Err(problem) = check_crosses(&parameter.ty, parameter.at) {
                parameter.ty = Type::Invalid(problem.clone());
                self.problems.push(problem);
            }
        }

        let by_value = kernel.parameters.iter().map(|it| {
            if it.buffer.is_some() {
                1
            } else {
                leaves::count(&it.ty) + 1
            }
        });
        if kernel.parameters.iter().any(|it| it.ty.holds_pointer())
            && by_value.sum::<u64>() > MAX_PARAMETERS as u64
        {
            kernel.parameters.clear();
            return Err(kernel.at.problem(format!("a kernel takes at most {MAX_PARAMETERS} parameters, and each part of a struct with pointers counts as one; pass a pointer to a table")));
        }

        let count = kernel.parameters.len();
        for signature in signatures.iter().filter(|it| it.parameters.len() == count) {
            self.read_attributes(kernel, signature);
        }
        if let Some(head) = self.expected_head() {
            let mut expected = self.read_signature(head, definition.scope);
            expected.probe.namespace = definition.probe.namespace.clone();
            expected.probe.template = definition.probe.template.clone();
            self.bind_expected(kernel, &expected);
        }
        for signature in &signatures {
            self.read_configuration(kernel, signature);
        }
        let outcome = check_geometry(kernel);
        self.report(outcome);

        // Until the compiler has answered, the other problems may be of our own making.
        let mut problems = self.problems.split_off(earlier_problems);
        if problems.iter().any(|problem| problem.is_unreadable) {
            problems.retain(|problem| problem.is_unreadable);
        }
        self.problems.append(&mut problems);
        Ok(())
    }

    fn read_declaration(
        &mut self,
        declaration: &Declaration<'a>,
        arguments: Option<Cursor<'a>>,
    ) -> Result<Option<Signature<'a>>, Problem> {
        let Some(head) = Head::read(declaration.head) else {
            return Ok(None);
        };
        let mut scope = declaration.scope;
        let mut template = None;
        if let Some((parameters, arguments)) = declaration.template.zip(arguments) {
            scope = self.bind(parameters, scope, arguments, GLOBAL)?.scope;
            template = Some(TemplateUse {
                parameters: spell_apart(parameters),
                arguments: spell_apart(arguments.rest),
            });
        }
        let mut signature = self.read_signature(head, scope);
        signature.probe.after = self.own_place(declaration, &signature);
        signature.probe.namespace = self.scopes.owner(declaration.scope);
        signature.probe.template = template;
        Ok(Some(signature))
    }

    /// The end of `declaration`, if C++ that is put there means what it would in the attributes.
    fn own_place(&self, declaration: &Declaration<'a>, signature: &Signature<'a>) -> Option<Place> {
        let last = declaration.last;
        let mut tokens = signature
            .attributes()
            .flat_map(|attribute| attribute.arguments);
        // Contracts have always been able to name what is declared later.
        let looks_ahead = tokens.any(|token| {
            let is_parameter = signature
                .parameters
                .iter()
                .any(|it| it.parameter.name == token.text);
            !is_parameter && self.scopes.is_declared_after(token.text, declaration.index)
        });
        let is_met_once = !last.expanded && self.kernel_ends[&last.at] == 1;
        (declaration.is_at_home && is_met_once && !looks_ahead).then_some(Place {
            offset: last.end() as u32,
            ..last.at
        })
    }

    fn read_signature(&mut self, head: Head<'a>, scope: usize) -> Signature<'a> {
        let mut parameters = Vec::new();
        if squeeze(head.list.rest) != "void" {
            for (index, cursor) in head.list.parts(true).into_iter().enumerate() {
                parameters.push(self.read_parameter(index, cursor, scope));
            }
        }
        let probe = Probe {
            parameters: head.bare_parameters(),
            ..Probe::default()
        };
        Signature {
            head,
            parameters,
            scope,
            probe,
        }
    }

    fn read_parameter(
        &mut self,
        index: usize,
        mut cursor: Cursor<'a>,
        scope: usize,
    ) -> Declared<'a> {
        let parameter = Parameter {
            name: format!("arg{index}"),
            named: false,
            at: cursor.at(),
            ty: Type::Void,
            buffer: None,
            passing: Passing::AsItIs,
        };
        let mut declared = Declared {
            parameter,
            name: None,
            attributes: Vec::new(),
            restrict: false,
            is_pack: false,
        };
        let read = self
            .specifiers(&mut cursor, scope)
            .and_then(|specifiers| self.declarator(&mut cursor, &specifiers, scope));
        let ty = read.and_then(|declarator| {
            if let Some(name) = declarator.name {
                declared.parameter.name = name.text.replace('$', "_");
                declared.parameter.named = true;
                declared.parameter.at = name.at;
            }
            declared.name = declarator.name;
            declared.attributes = declarator.attributes;
            declared.restrict = declarator.restrict;
            declared.is_pack = declarator.is_pack;
            if declarator.is_pack {
                return Err(declared
                    .parameter
                    .at
                    .unreadable("hrx cannot follow a pack of parameters"));
            } else if cursor.peek() != "=" {
                cursor.finish()?;
            }
            Ok(declarator.ty)
        });
        declared.set_type(ty.unwrap_or_else(|problem| Type::Invalid(problem).into()));
        declared
    }

    /// Where a type could not be read, asks the compiler for the signature, and takes its answer.
    fn take_described_types(&mut self, kernel: &Kernel, signatures: &mut [Signature<'a>]) {
        let distrusts = self.answers.distrust_types;
        if !distrusts && !signatures[0].parameters.iter().any(Declared::is_unreadable) {
            return;
        }
        let Some(spellings) = self.answers.signatures.get(&kernel.callee) else {
            return self.inquiry.signatures.push(SignatureQuestion {
                callee: kernel.callee.clone(),
                overload: kernel.overload.clone(),
                at: kernel.at,
            });
        };
        for signature in signatures {
            signature.expand_pack(spellings.len());
            for (declared, spelling) in signature.parameters.iter_mut().zip(spellings) {
                // The compiler's vectors lose the alignment of their alias, which we know.
                let is_vector = matches!(declared.parameter.ty, Type::Vector { .. });
                if declared.is_unreadable() || distrusts && !is_vector {
                    declared.set_type(self.described(spelling, declared.parameter.at));
                }
            }
        }
    }

    /// Holds the signature of `#[hrx::kernel(file = ...)]` against the file's, and adds its attributes.
    fn bind_expected(&mut self, kernel: &mut Kernel, expected: &Signature<'a>) {
        let mut rust = Kernel {
            name: kernel.name.clone(),
            geometry: kernel.geometry.clone(),
            parameters: expected.plain_parameters(),
            ..Kernel::default()
        };
        self.read_attributes_quietly(&mut rust, expected);
        let mut pairs = rust.parameters.iter().zip(&kernel.parameters);
        let wrong = match pairs.find(|(ours, theirs)| !is_same_parameter(ours, theirs)) {
            Some((ours, _)) => Some(ours.at),
            None if rust.parameters.len() != kernel.parameters.len() => Some(expected.head.name.at),
            None => None,
        };
        if let Some(at) = wrong {
            self.problems.push(at.problem(format!(
                "this signature differs from the file's\n  Rust: {rust}\n  file: {kernel}"
            )));
            kernel.parameters = rust.parameters;
            kernel.geometry = rust.geometry;
            return;
        }
        for (parameter, named) in kernel.parameters.iter_mut().zip(rust.parameters) {
            parameter.name = named.name;
            parameter.at = named.at;
        }
        self.read_attributes(kernel, expected);
    }

    fn read_attributes_quietly(&mut self, kernel: &mut Kernel, signature: &Signature<'a>) {
        let earlier_problems = self.problems.len();
        self.read_attributes(kernel, signature);
        self.problems.truncate(earlier_problems);
    }

    /// Runs `read` with the probe of `signature`, in a scope that knows the kernel's parameters by that
    /// declaration's names.
    fn within_signature(
        &mut self,
        kernel: &mut Kernel,
        signature: &Signature<'a>,
        read: impl FnOnce(&mut Self, &mut Kernel, usize),
    ) {
        let scope = self.scopes.child(signature.scope);
        for (declared, parameter) in signature.parameters.iter().zip(&kernel.parameters) {
            if let Some(name) = declared.name {
                self.scopes
                    .declare(scope, name.text, Entity::Parameter(parameter.clone()));
            }
        }
        let key = format!(
            "{} {:?}",
            kernel.name,
            self.unit.sources.site(signature.head.name.at)
        );
        self.with_probe(signature.probe.clone(), key, |parser| {
            read(parser, kernel, scope)
        });
    }

    fn read_attributes(&mut self, kernel: &mut Kernel, signature: &Signature<'a>) {
        let tokens = signature
            .attributes()
            .flat_map(|attribute| attribute.arguments);
        self.attribute_tokens.extend(tokens.map(|token| token.at));
        self.within_signature(kernel, signature, |parser, kernel, scope| {
            for attribute in &signature.head.attributes {
                let outcome = parser.kernel_attribute(kernel, attribute, scope);
                parser.report(outcome);
            }
            for (parameter, declared) in kernel.parameters.iter_mut().zip(&signature.parameters) {
                for attribute in &declared.attributes {
                    let outcome = parser.parameter_attribute(parameter, attribute, scope);
                    parser.report(outcome);
                }
            }
        });
    }

    /// The last of a kernel's attributes to be read, since the others override it.
    fn read_configuration(&mut self, kernel: &mut Kernel, signature: &Signature<'a>) {
        for attribute in &signature.head.attributes {
            if attribute.marks_kernel() && !attribute.arguments.is_empty() {
                self.within_signature(kernel, signature, |parser, kernel, _| {
                    let outcome = parser.configuration(kernel, attribute, signature.scope);
                    parser.report(outcome.map_err(Problem::into_mistake));
                });
            }
        }
    }
}

fn is_same_parameter(rust: &Parameter, file: &Parameter) -> bool {
    let has_same_access = match (&rust.buffer, &file.buffer) {
        // Rust may say that a pointer can be null, where the file is silent.
        (Some(rust), Some(file)) => {
            rust.constant == file.constant && (rust.optional || !file.optional)
        }
        (rust, file) => rust.is_none() && file.is_none(),
    };
    let layout = |it: &Parameter| (it.ty.to_string(), it.ty.size(), it.ty.align());
    (!file.named || rust.name == file.name) && layout(rust) == layout(file) && has_same_access
}
