//! Templates of structs, aliases and kernels. An instance is read by binding the parameters in a new
//! scope and reading the declaration again.

use std::rc::Rc;
use std::sync::Arc;

use super::scope::{Entity, Specialisation, Template};
use super::state::Parser;
use crate::dialect::attribute;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Kind, spell};
use crate::interface::Type;
use crate::interface::names::upper_camel;
use crate::source::Problem;

/// A template's arguments, bound to its parameters' names.
pub(super) struct Binding<'a> {
    pub(super) scope: usize,
    /// A parameter whose argument could not be read is unusable in `scope`.
    arguments: Result<Vec<Argument<'a>>, Problem>,
}

struct Argument<'a> {
    /// As part of a Rust name, such as `F32`.
    label: String,
    entity: Entity<'a>,
}

/// A template's parameter without its default, and that default.
pub(super) fn split_default(parameter: Tokens<'_>) -> (Tokens<'_>, Option<Tokens<'_>>) {
    match parameter.iter().position(|token| token.text == "=") {
        Some(equals) => (&parameter[..equals], Some(&parameter[equals + 1..])),
        None => (parameter, None),
    }
}

pub(super) fn is_type_parameter(parameter: Tokens<'_>) -> bool {
    parameter
        .first()
        .is_some_and(|first| matches!(first.text, "class" | "typename"))
}

impl<'a> Parser<'a> {
    pub(super) fn declare_template(
        &mut self,
        parameters: Tokens<'a>,
        declaration: Cursor<'a>,
        scope: usize,
    ) {
        let Some(mut cursor) = to_name(declaration) else {
            return;
        };
        attribute::read(&mut cursor, &mut Vec::new());
        let Some(name) = cursor.name() else { return };
        let Some(arguments) = cursor.enter("<") else {
            let template = Template {
                name: name.text,
                parameters,
                declaration,
                scope,
                specialisations: Vec::new(),
            };
            return self
                .scopes
                .declare(scope, name.text, Entity::Template(Rc::new(template)));
        };

        let parameters: Vec<&str> = split(parameters, true)
            .into_iter()
            .filter_map(|it| Some(it.last()?.text))
            .collect();
        let is_simple = |argument: &Cursor<'_>| {
            argument.rest.len() == 1
                || argument
                    .rest
                    .iter()
                    .all(|token| !parameters.contains(&token.text))
        };
        let entity = match self.scopes.member(scope, name.text) {
            Some(Entity::Template(primary))
                if arguments.parts(true).iter().all(is_simple)
                    && matches!(cursor.peek(), "{" | ":" | "final") =>
            {
                let mut template = Template::clone(primary);
                template.specialisations.push(Specialisation {
                    parameters,
                    arguments,
                    definition: cursor,
                });
                template
                    .specialisations
                    .sort_by_key(|special| special.parameters.len());
                Entity::Template(Rc::new(template))
            }
            _ => Entity::Unusable(name.at.unreadable(
                "hrx cannot choose among these specialisations; write the type or value itself",
            )),
        };
        self.scopes.declare(scope, name.text, entity);
    }

    /// Binds `parameters`, declared in `home`, to `arguments`, written in `caller`.
    pub(super) fn bind(
        &mut self,
        parameters: Tokens<'a>,
        home: usize,
        arguments: Cursor<'a>,
        caller: usize,
    ) -> Result<Binding<'a>, Problem> {
        let at = arguments.at();
        self.count_instantiation(at)?;
        let scope = self.scopes.child(home);
        let mut given = arguments.parts(true).into_iter();
        let mut bound = Vec::new();
        for parameter in split(parameters, true) {
            let (head, default) = split_default(parameter);
            let argument = if head.iter().any(|token| token.text == "...") {
                given = Vec::new().into_iter();
                Err(at.unreadable("hrx cannot follow a pack of template arguments"))
            } else if let Some(argument) = given.next() {
                self.argument(head, argument, caller, scope)
            } else if let Some(default) = default {
                self.argument(head, arguments.within(default), scope, scope)
            } else {
                return Err(at.problem(format!(
                    "the template needs an argument for `{}`",
                    spell(head)
                )));
            };
            if let Some(name) = head.last().filter(|last| last.kind == Kind::Name) {
                let entity = match &argument {
                    Ok(argument) => argument.entity.clone(),
                    Err(problem) => Entity::Unusable(problem.clone()),
                };
                self.scopes.declare(scope, name.text, entity);
            }
            bound.push(argument);
        }
        if given.next().is_some() {
            return Err(at.problem(format!("the template takes {} arguments", bound.len())));
        }
        Ok(Binding {
            scope,
            arguments: bound.into_iter().collect(),
        })
    }

    /// Reads `argument` in `caller`, for a `parameter` whose own type is read in `scope`.
    fn argument(
        &mut self,
        parameter: Tokens<'a>,
        argument: Cursor<'a>,
        caller: usize,
        scope: usize,
    ) -> Result<Argument<'a>, Problem> {
        if let Some(entity) = self.traits(argument, caller) {
            return Ok(Argument {
                label: upper_camel(&spell(argument.rest)),
                entity,
            });
        } else if is_type_parameter(parameter) || self.starts_type(argument, caller) {
            let ty = self.type_id(argument, caller)?;
            return Ok(Argument {
                label: upper_camel(&ty.ty.to_string()),
                entity: Entity::Type(ty),
            });
        } else if let [function] = argument.rest
            && self.helpers.contains(function.text)
            && self
                .scopes
                .lookup(caller, function.text)
                .is_none_or(|it| matches!(it, Entity::Functions(_)))
        {
            let entity = Entity::Unusable(
                function
                    .at
                    .unreadable("hrx cannot follow a function as a template argument"),
            );
            return Ok(Argument {
                label: upper_camel(function.text),
                entity,
            });
        }
        let value = self.constant(argument, caller)?;
        let label = value
            .value()
            .unwrap_or_default()
            .to_string()
            .replace('-', "Minus");
        let ty = self.integer_type(argument.within(parameter), scope);
        Ok(Argument {
            label,
            entity: Entity::local(value.stored_as(ty)),
        })
    }

    pub(super) fn instantiate(
        &mut self,
        template: &Template<'a>,
        arguments: Cursor<'a>,
        caller: usize,
    ) -> Result<Entity<'a>, Problem> {
        self.nested(arguments.at(), |parser| {
            let binding = parser.bind(template.parameters, template.scope, arguments, caller)?;
            let arguments = binding.arguments?;
            for special in &template.specialisations {
                if let Some(scope) = parser.match_specialisation(template, special, &arguments)? {
                    let keyword = template.declaration.rest[0];
                    let mut definition = special.definition;
                    parser.record_body(
                        &mut definition,
                        keyword,
                        Some(template.name),
                        Vec::new(),
                        scope,
                    );
                    return parser.instance(template, scope, &arguments);
                }
            }
            parser.simple_declaration(template.declaration, binding.scope, None)?;
            parser.instance(template, binding.scope, &arguments)
        })
    }

    /// If `special` applies, a scope in which its parameters stand for the arguments in their places.
    fn match_specialisation(
        &mut self,
        template: &Template<'a>,
        special: &Specialisation<'a>,
        arguments: &[Argument<'a>],
    ) -> Result<Option<usize>, Problem> {
        let scope = self.scopes.child(template.scope);
        for (pattern, argument) in special.arguments.parts(true).into_iter().zip(arguments) {
            if special.parameters.contains(&pattern.peek()) {
                self.scopes
                    .declare(scope, pattern.peek(), argument.entity.clone());
            }
        }
        let own = self
            .bind(
                template.parameters,
                template.scope,
                special.arguments,
                scope,
            )?
            .arguments?;
        let agree = own
            .iter()
            .map(|it| &it.label)
            .eq(arguments.iter().map(|it| &it.label));
        Ok(agree.then_some(scope))
    }

    /// What reading `template` declared in `scope`. A struct's name gains its `arguments`.
    fn instance(
        &self,
        template: &Template<'a>,
        scope: usize,
        arguments: &[Argument<'a>],
    ) -> Result<Entity<'a>, Problem> {
        let Some(mut entity) = self.scopes.member(scope, template.name).cloned() else {
            let message = format!("`{}` has no definition for these arguments", template.name);
            return Err(template.declaration.at().unreadable(message));
        };
        if let Entity::Type(qualified) = &mut entity
            && let Type::Record(record) = &mut qualified.ty
            && record.name == template.name
        {
            let labels: Vec<&str> = arguments.iter().map(|it| it.label.as_str()).collect();
            Arc::make_mut(record).name += &labels.join("x");
        }
        Ok(entity)
    }
}

/// Moves to the name of the struct, alias or `constexpr` variable that a template declares.
fn to_name(mut cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    if matches!(cursor.peek(), "struct" | "class" | "union" | "using") {
        cursor.skip(1);
        return Some(cursor);
    }
    // A variable's name is the last before its value or its arguments.
    let end = cursor
        .rest
        .iter()
        .position(|token| matches!(token.text, "=" | "<" | "("))?;
    let specifiers = cursor.skip(end.saturating_sub(1));
    let is_constexpr = specifiers.iter().any(|token| token.text == "constexpr");
    (is_constexpr && cursor.look(1) != "(").then_some(cursor)
}
