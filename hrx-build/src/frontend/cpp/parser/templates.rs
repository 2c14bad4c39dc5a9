//! Templates of structs, aliases and kernels. An instance is read by binding the parameters in a new
//! scope and reading the declaration again.

use std::rc::Rc;
use std::sync::Arc;

use super::Parser;
use super::scope::Entity;
use super::types::Qualified;
use crate::dialect::attribute;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Kind, spell};
use crate::frontend::cpp::expression::Expression;
use crate::interface::Type;
use crate::interface::names::upper_camel;
use crate::source::Problem;

#[derive(Clone)]
pub(super) struct Template<'a> {
    name: &'a str,
    parameters: Tokens<'a>,
    declaration: Cursor<'a>,
    scope: usize,
    /// Those with the fewest parameters first.
    specialisations: Vec<Specialisation<'a>>,
}

#[derive(Clone)]
struct Specialisation<'a> {
    /// The names of its parameters. Each is one whole argument.
    parameters: Vec<&'a str>,
    arguments: Cursor<'a>,
    /// What follows the arguments.
    definition: Cursor<'a>,
}

/// A template's arguments, bound to its parameters' names.
pub(super) struct Binding<'a> {
    pub(super) scope: usize,
    /// Each argument as part of a Rust name, such as `F32`, and itself.
    arguments: Vec<(String, Entity<'a>)>,
}

impl<'a> Parser<'a> {
    pub(super) fn declare_template(
        &mut self,
        parameters: Tokens<'a>,
        declaration: Cursor<'a>,
        scope: usize,
    ) {
        let mut cursor = declaration;
        if matches!(cursor.peek(), "struct" | "class" | "union" | "using") {
            cursor.skip(1);
        } else {
            // A variable, whose name is the last before its value or its arguments.
            let Some(end) = cursor
                .rest
                .iter()
                .position(|token| matches!(token.text, "=" | "<" | "("))
            else {
                return;
            };
            if cursor
                .skip(end.saturating_sub(1))
                .iter()
                .all(|token| token.text != "constexpr")
                || cursor.look(1) == "("
            {
                return;
            }
        }
        attribute::read(&mut cursor, &mut Vec::new());
        let Some(name) = cursor.name() else { return };
        let names = Vec::from_iter(
            split(parameters, true)
                .into_iter()
                .filter_map(|it| Some(it.last()?.text)),
        );
        let is_simple = |arguments: Tokens<'_>| {
            let mentions =
                |argument: &Tokens<'_>| argument.iter().any(|token| names.contains(&token.text));
            split(arguments, true)
                .iter()
                .all(|argument| argument.len() == 1 || !mentions(argument))
        };
        let template = match (cursor.group("<"), self.scopes.member(scope, name.text)) {
            (None, _) => Template {
                name: name.text,
                parameters,
                declaration,
                scope,
                specialisations: Vec::new(),
            },
            (Some(arguments), Some(Entity::Template(primary)))
                if is_simple(arguments) && matches!(cursor.peek(), "{" | ":" | "final") =>
            {
                let (mut template, arguments) =
                    (Template::clone(primary), cursor.within(arguments));
                template.specialisations.push(Specialisation {
                    parameters: names.clone(),
                    arguments,
                    definition: cursor,
                });
                template
                    .specialisations
                    .sort_by_key(|special| special.parameters.len());
                template
            }
            _ => {
                let problem = name.at.problem(
                    "hrx cannot choose among these specialisations; write the type or value itself",
                );
                return self
                    .scopes
                    .declare(scope, name.text, Entity::Unusable(problem));
            }
        };
        self.scopes
            .declare(scope, name.text, Entity::Template(Rc::new(template)));
    }

    /// Binds `parameters`, declared in `home`, to `arguments`, written in `caller`.
    pub(super) fn bind(
        &mut self,
        parameters: Tokens<'a>,
        home: usize,
        arguments: Cursor<'a>,
        caller: usize,
    ) -> Result<Binding<'a>, Problem> {
        self.count_instantiation(arguments.at())?;
        let (scope, mut labels) = (self.scopes.child(home), Vec::new());
        let mut entities = Vec::new();
        let (parameters, given) = (split(parameters, true), split(arguments.rest, true));
        if given.len() > parameters.len() {
            return Err(arguments
                .at()
                .problem(format!("the template takes {} arguments", parameters.len())));
        }
        for (index, parameter) in parameters.into_iter().enumerate() {
            let equals = parameter.iter().position(|token| token.text == "=");
            let head = &parameter[..equals.unwrap_or(parameter.len())];
            let (argument, written_in) = match (given.get(index), equals) {
                (Some(argument), _) => (arguments.within(argument), caller),
                (None, Some(equals)) => (arguments.within(&parameter[equals + 1..]), scope),
                (None, None) => {
                    return Err(arguments.at().problem(format!(
                        "the template needs an argument for `{}`",
                        spell(head)
                    )));
                }
            };
            let is_type = head
                .first()
                .is_some_and(|first| matches!(first.text, "class" | "typename"));
            let entity = if let Some(traits) = self.traits(argument, written_in) {
                labels.push(upper_camel(&spell(argument.rest)));
                traits
            } else if is_type || self.starts_type(argument, written_in) {
                let ty = self.type_id(argument, written_in)?;
                labels.push(upper_camel(&ty.ty.to_string()));
                Entity::Type(ty)
            } else if let [function] = argument.rest
                && self.helpers.contains(function.text)
                && self
                    .scopes
                    .lookup(written_in, function.text)
                    .is_none_or(|it| matches!(it, Entity::Function(_)))
            {
                labels.push(upper_camel(function.text));
                Entity::Unusable(function.at.problem("expected an integer"))
            } else {
                let value = self.constant(argument, written_in)?;
                labels.push(value.to_string().replace('-', "Minus"));
                Entity::Value(Expression::Constant(value), None)
            };
            entities.push(entity.clone());
            if let Some(name) = head.last().filter(|last| last.kind == Kind::Name) {
                self.scopes.declare(scope, name.text, entity);
            }
        }
        Ok(Binding {
            scope,
            arguments: labels.into_iter().zip(entities).collect(),
        })
    }

    pub(super) fn instantiate(
        &mut self,
        template: &Template<'a>,
        arguments: Cursor<'a>,
        caller: usize,
    ) -> Result<Entity<'a>, Problem> {
        self.nested(arguments.at(), |parser| {
            let Binding { scope, arguments } =
                parser.bind(template.parameters, template.scope, arguments, caller)?;
            let label = Vec::from_iter(arguments.iter().map(|argument| &*argument.0)).join("x");
            for special in &template.specialisations {
                // Its parameters stand for the arguments in their places; it applies if all then agree.
                let inner = parser.scopes.child(template.scope);
                for (pattern, (_, argument)) in split(special.arguments.rest, true)
                    .into_iter()
                    .zip(&arguments)
                {
                    if let Some(name) = pattern
                        .first()
                        .filter(|name| special.parameters.contains(&name.text))
                    {
                        parser.scopes.declare(inner, name.text, argument.clone());
                    }
                }
                let own = parser
                    .bind(
                        template.parameters,
                        template.scope,
                        special.arguments,
                        inner,
                    )?
                    .arguments;
                if own
                    .iter()
                    .map(|it| &it.0)
                    .eq(arguments.iter().map(|it| &it.0))
                {
                    let (mut definition, keyword) =
                        (special.definition, template.declaration.rest[0]);
                    let ty = parser.record_body(
                        &mut definition,
                        keyword,
                        Some(template.name),
                        Vec::new(),
                        inner,
                    );
                    return parser.instance(template, ty.map(|_| ()), inner, &label);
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
            template.declaration.at().problem(format!(
                "`{}` has no definition for these arguments",
                template.name
            ))
        };
        let mut entity = self
            .scopes
            .member(scope, template.name)
            .cloned()
            .ok_or_else(undefined)?;
        if let Entity::Type(Qualified {
            ty: Type::Record(record),
            ..
        }) = &mut entity
            && record.name == template.name
        {
            Arc::make_mut(record).name += label;
        }
        Ok(entity)
    }
}
