//! Templates of structs, aliases and kernels. An instance is read by binding the parameters in a new
//! scope and reading the declaration again.

use std::rc::Rc;
use std::sync::Arc;

use super::Parser;
use super::scope::Entity;
use super::types::Qualified;
use crate::bindings::names::upper_camel;
use crate::cpp::attribute;
use crate::cpp::cursor::{Cursor, Tokens, split};
use crate::cpp::expression::Expression;
use crate::cpp::lexer::{Kind, spell};
use crate::signature::Type;
use crate::source::Problem;

#[derive(Clone)]
pub(super) struct Template<'a> {
    name: &'a str,
    parameters: Tokens<'a>,
    declaration: Cursor<'a>,
    scope: usize,
    /// The full specialisations: their arguments, and what follows those.
    specialisations: Vec<(Cursor<'a>, Cursor<'a>)>,
}

/// A template's arguments, bound to its parameters' names.
pub(super) struct Binding {
    pub(super) scope: usize,
    /// The arguments as part of a Rust name, such as `F32x16`.
    label: String,
}

impl<'a> Parser<'a> {
    pub(super) fn declare_template(&mut self, parameters: Tokens<'a>, declaration: Cursor<'a>, scope: usize) {
        let mut cursor = declaration;
        if !matches!(cursor.peek(), "struct" | "class" | "union" | "using") {
            return;
        }
        cursor.skip(1);
        attribute::read(&mut cursor, &mut Vec::new());
        let Some(name) = cursor.name() else { return };
        let template = match (cursor.group("<"), self.scopes.member(scope, name.text)) {
            (None, _) => {
                Template { name: name.text, parameters, declaration, scope, specialisations: Vec::new() }
            }
            (Some(arguments), Some(Entity::Template(primary))) if parameters.is_empty() => {
                let mut template = Template::clone(primary);
                template.specialisations.push((cursor.within(arguments), cursor));
                template
            }
            _ => {
                let problem =
                    name.at.problem("hrx cannot choose among partial specialisations; name the type itself");
                return self.scopes.declare(scope, name.text, Entity::Unusable(problem));
            }
        };
        self.scopes.declare(scope, name.text, Entity::Template(Rc::new(template)));
    }

    /// Binds `parameters`, declared in `home`, to `arguments`, written in `caller`.
    pub(super) fn bind(
        &mut self,
        parameters: Tokens<'a>,
        home: usize,
        arguments: Cursor<'a>,
        caller: usize,
    ) -> Result<Binding, Problem> {
        self.count_instantiation(arguments.at())?;
        let (scope, mut labels) = (self.scopes.child(home), Vec::new());
        let (parameters, given) = (split(parameters, true), split(arguments.rest, true));
        if given.len() > parameters.len() {
            return Err(arguments.at().problem(format!("the template takes {} arguments", parameters.len())));
        }
        for (index, parameter) in parameters.into_iter().enumerate() {
            let equals = parameter.iter().position(|token| token.text == "=");
            let head = &parameter[..equals.unwrap_or(parameter.len())];
            let (argument, written_in) = match (given.get(index), equals) {
                (Some(argument), _) => (arguments.within(argument), caller),
                (None, Some(equals)) => (arguments.within(&parameter[equals + 1..]), scope),
                (None, None) => {
                    return Err(arguments
                        .at()
                        .problem(format!("the template needs an argument for `{}`", spell(head))));
                }
            };
            let is_type = head.first().is_some_and(|first| matches!(first.text, "class" | "typename"));
            let entity = if let Some(traits) = self.traits(argument, written_in) {
                labels.push(upper_camel(&spell(argument.rest)));
                traits
            } else if is_type || self.starts_type(argument, written_in) {
                let ty = self.type_id(argument, written_in)?;
                labels.push(upper_camel(&ty.ty.to_string()));
                Entity::Type(ty)
            } else {
                let value = self.constant(argument, written_in)?;
                labels.push(value.to_string().replace('-', "Minus"));
                Entity::Value(Expression::Constant(value), None)
            };
            if let Some(name) = head.last().filter(|last| last.kind == Kind::Name) {
                self.scopes.declare(scope, name.text, entity);
            }
        }
        Ok(Binding { scope, label: labels.join("x") })
    }

    pub(super) fn instantiate(
        &mut self,
        template: &Template<'a>,
        arguments: Cursor<'a>,
        caller: usize,
    ) -> Result<Entity<'a>, Problem> {
        self.nested(arguments.at(), |parser| {
            let Binding { scope, label } =
                parser.bind(template.parameters, template.scope, arguments, caller)?;
            for (special, definition) in &template.specialisations {
                if parser.bind(template.parameters, template.scope, *special, template.scope)?.label == label
                {
                    let mut definition = *definition;
                    let ty = parser.record_body(
                        &mut definition,
                        template.declaration.rest[0],
                        Some(template.name),
                        Vec::new(),
                        scope,
                    );
                    return parser.instance(template, ty.map(|_| ()), scope, &label);
                }
            }
            let read = parser.declaration(template.declaration, None, scope, None);
            parser.instance(template, read, scope, &label)
        })
    }

    /// What reading `template` declared in `scope`, with `label` added to a struct's name.
    fn instance(
        &self,
        template: &Template<'a>,
        read: Result<(), Problem>,
        scope: usize,
        label: &str,
    ) -> Result<Entity<'a>, Problem> {
        read?;
        let undefined = || {
            template
                .declaration
                .at()
                .problem(format!("`{}` has no definition for these arguments", template.name))
        };
        let mut entity = self.scopes.member(scope, template.name).cloned().ok_or_else(undefined)?;
        if let Entity::Type(Qualified { ty: Type::Record(record), .. }) = &mut entity
            && record.name == template.name
        {
            Arc::make_mut(record).name += label;
        }
        Ok(entity)
    }
}
