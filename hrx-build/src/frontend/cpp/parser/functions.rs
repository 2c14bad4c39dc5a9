//! Calls in integer expressions. A function may declare integers, and then returns.

use std::rc::Rc;

use super::scope::Entity;
use super::values::cast;
use super::{Parser, builtin, next_declaration};
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Kind, Token};
use crate::frontend::cpp::expression::{self, Expression};
use crate::source::Problem;

pub(super) struct Function<'a> {
    /// Empty for one with no name.
    pub(super) parameters: Vec<&'a str>,
    pub(super) body: Cursor<'a>,
    template: Tokens<'a>,
    scope: usize,
    is_constexpr: bool,
}

impl<'a> Parser<'a> {
    /// Its body is read only if it is called.
    pub(super) fn declare_function(
        &mut self,
        template: Tokens<'a>,
        head: Cursor<'a>,
        body: Tokens<'a>,
        scope: usize,
    ) {
        // Constructors return nothing, and floats would be read as integers.
        let is_other = |token: &Token<'_>| matches!(token.text, ":" | "float" | "double");
        if head.rest.iter().any(is_other) || !body.iter().any(|token| token.text == "return") {
            return;
        }
        let Some(open) = head.rest.iter().rposition(|token| token.text == "(") else {
            return;
        };
        let [before @ .., name] = &head.rest[..open] else {
            return;
        };
        let is_constexpr = before.iter().any(|token| token.text == "constexpr");
        let list = head
            .within(&head.rest[open..])
            .group("(")
            .unwrap_or_default();
        let last = |parameter: Tokens<'a>| match parameter {
            [_, .., last] if last.kind == Kind::Name => last.text,
            _ => "",
        };
        let parameters = split(list, true).into_iter().map(last).collect();
        let function = Entity::Function(Rc::new(Function {
            parameters,
            body: head.within(body),
            template,
            scope,
            is_constexpr,
        }));
        let entity = match self.scopes.member(scope, name.text) {
            _ if before.last().is_none_or(|token| token.text == "::") => return,
            Some(Entity::Type(_) | Entity::Traits(..) | Entity::Template(_)) => return,
            _ if is_constexpr => function,
            Some(Entity::Function(earlier)) if !earlier.is_constexpr => {
                Entity::Unusable(name.at.problem(format!(
                    "hrx cannot choose among the overloads of `{}`",
                    name.text
                )))
            }
            None if !matches!(name.text, "min" | "max") && builtin::find(name.text).is_none() => {
                function
            }
            _ => return,
        };
        self.scopes.declare(scope, name.text, entity);
    }

    /// Reads `function` up to its `return`. Gives what is returned, and the scope to read that in.
    pub(super) fn enter(
        &mut self,
        function: &Function<'a>,
        arguments: &[Expression],
    ) -> Result<(Cursor<'a>, usize), Problem> {
        let (mut body, scope) = (function.body, self.scopes.child(function.scope));
        self.count_instantiation(body.at())?;
        for parameter in split(function.template, true) {
            let Some(name) = parameter
                .split(|token| token.text == "=")
                .next()
                .and_then(<[_]>::last)
            else {
                continue;
            };
            let problem = name
                .at
                .problem("hrx cannot follow a function's template parameter");
            self.scopes
                .declare(scope, name.text, Entity::Unusable(problem));
        }
        for (name, value) in function.parameters.iter().zip(arguments) {
            self.scopes
                .declare(scope, name, Entity::Value(value.clone(), None));
        }
        loop {
            let at = body.at();
            let mut statement = Cursor::new(next_declaration(&mut body).0, at);
            if statement.eat("return") {
                return Ok((statement, scope));
            } else if statement.peek() != "static_assert"
                && !self.declare_locals(statement, scope)?
            {
                return Err(
                    at.problem("hrx can follow only declarations of integers, and then a `return`")
                );
            }
        }
    }

    /// Whether `statement` declares integers, each with its value.
    fn declare_locals(&mut self, mut statement: Cursor<'a>, scope: usize) -> Result<bool, Problem> {
        let specifiers = self.specifiers(&mut statement, scope)?;
        loop {
            let declared = self.declarator(&mut statement, &specifiers, scope)?;
            let Some(name) = declared.name.filter(|_| statement.eat("=")) else {
                return Ok(false);
            };
            let tokens = statement.until_comma(true);
            let value = self.expression(statement.within(tokens), scope)?;
            let Some(value) = cast(value, &declared.ty.ty) else {
                return Ok(false);
            };
            self.scopes
                .declare(scope, name.text, Entity::Value(value, None));
            if !statement.eat(",") {
                return Ok(true);
            }
        }
    }

    pub(super) fn call(
        &mut self,
        callee: Result<Entity<'a>, Problem>,
        name: &str,
        cursor: &mut Cursor<'a>,
        scope: usize,
    ) -> Result<Expression, Problem> {
        let at = cursor.at();
        let Some(list) = cursor.group("(") else {
            return Err(callee
                .err()
                .unwrap_or(at.problem("expected an integer before this")));
        };
        let arguments = split(list, false)
            .into_iter()
            .map(|argument| self.expression(cursor.within(argument), scope));
        match (callee, name, &arguments.collect::<Result<Vec<_>, _>>()?[..]) {
            (Ok(Entity::Function(function)), _, arguments)
                if arguments.len() == function.parameters.len() =>
            {
                let (result, inner) = self.nested(at, |parser| parser.enter(&function, arguments))?;
                self.expression(result, inner)
            }
            (_, "min" | "max", [a, b]) => {
                let first = Expression::binary(if name == "min" { "<" } else { ">" }, a.clone(), b.clone());
                expression::bounded(Expression::choice(first, a.clone(), b.clone()), cursor)
            }
            _ => Err(at.problem(format!(
                "hrx can call `min`, `max` and the source's functions that have no overload, but not `{name}`"
            ))),
        }
    }
}
