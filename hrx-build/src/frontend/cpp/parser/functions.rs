//! Calls in integer expressions. A function may declare integers, and then returns.

use std::rc::Rc;

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;

use super::head::next_statement;
use super::operands::Call;
use super::scope::{Entity, Function};
use super::state::Parser;
use super::templates::split_default;
use super::values::Asking;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Kind, Token};
use crate::frontend::cpp::builtin;
use crate::interface::Type;
use crate::source::Problem;

/// What a function returns, not yet evaluated.
pub(super) struct Return<'a> {
    pub(super) value: Cursor<'a>,
    /// With the function's parameters and locals.
    pub(super) scope: usize,
}

/// The name that a parameter's declaration ends in, if it has one.
pub(super) fn parameter_name<'a>(parameter: &Cursor<'a>) -> Option<&'a str> {
    match parameter.rest {
        [_, .., last] if last.kind == Kind::Name => Some(last.text),
        _ => None,
    }
}

impl<'a> Parser<'a> {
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
        let [result @ .., name] = &head.rest[..open] else {
            return;
        };
        let Some(list) = head.within(&head.rest[open..]).enter("(") else {
            return;
        };
        if result.last().is_none_or(|token| token.text == "::") {
            return;
        }
        let is_constexpr = result
            .iter()
            .any(|token| matches!(token.text, "constexpr" | "consteval"));
        let is_built_in =
            matches!(name.text, "min" | "max") || builtin::named_type(name.text).is_some();
        let mut overloads = match self.scopes.member(scope, name.text) {
            Some(Entity::Functions(earlier)) => earlier.clone(),
            None if is_constexpr || !is_built_in => Vec::new(),
            Some(Entity::Variable(_) | Entity::Value { .. } | Entity::Unusable(_))
                if is_constexpr =>
            {
                Vec::new()
            }
            _ => return,
        };
        overloads.push(Rc::new(Function {
            name,
            result: head.within(result),
            parameters: list.parts(true),
            body: head.within(body),
            template,
            scope,
            is_constexpr,
        }));
        self.scopes
            .declare(scope, name.text, Entity::Functions(overloads));
    }

    /// The value of a call. In a contract, the compiler is asked for the same call on sample arguments.
    pub(super) fn call(
        &mut self,
        call: &Call<'a>,
        arguments: &[Typed],
        asking: Asking,
    ) -> Result<Typed, Problem> {
        let function = self.choose_overload(call, arguments)?;
        if asking != Asking::Constants {
            return self.follow(&function, arguments, asking);
        }
        let value = self.follow(&function, arguments, Asking::Names)?;
        self.confirm_by_samples(
            call.callee,
            arguments,
            &[("", value.clone())],
            |parser, samples| Ok(vec![parser.follow(&function, samples, Asking::Names)?]),
        )?;
        Ok(value)
    }

    /// The one overload that takes so many arguments, or else the one that takes their very types.
    fn choose_overload(
        &mut self,
        call: &Call<'a>,
        arguments: &[Typed],
    ) -> Result<Rc<Function<'a>>, Problem> {
        let mut viable = call.overloads.clone();
        viable.retain(|function| function.parameters.len() == arguments.len());
        if let [only] = &viable[..] {
            return Ok(only.clone());
        }
        let exact = viable.iter().find(|function| {
            let mut pairs = function.parameters.iter().zip(arguments);
            function.template.is_empty()
                && pairs.all(|(parameter, argument)| {
                    let ty = self.integer_type(*parameter, function.scope);
                    ty == Some(argument.ty()) || ty == Some(argument.ty().promoted())
                })
        });
        // The samples show whether the last is as good as C++'s choice.
        let guess = viable.last().filter(|function| function.is_constexpr);
        exact.or(guess).cloned().ok_or_else(|| {
            let name = call.overloads[0].name.text;
            call.callee[0].at.unreadable(format!("hrx cannot choose an overload of `{name}` for these arguments; cast them to the types that it takes"))
        })
    }

    fn follow(
        &mut self,
        function: &Function<'a>,
        arguments: &[Typed],
        asking: Asking,
    ) -> Result<Typed, Problem> {
        let result = self.nested(function.name.at, |parser| {
            parser.enter(function, arguments, asking)
        })?;
        let value = self.expression(result.value, result.scope, asking)?;
        let ty = self.integer_type(function.result, result.scope);
        Ok(converted(value, ty))
    }

    /// Reads `function` up to its `return`.
    pub(super) fn enter(
        &mut self,
        function: &Function<'a>,
        arguments: &[Typed],
        asking: Asking,
    ) -> Result<Return<'a>, Problem> {
        let mut body = function.body;
        let scope = self.scopes.child(function.scope);
        self.count_instantiation(body.at())?;
        self.note_followed(function);
        for parameter in split(function.template, true) {
            let (declaration, _) = split_default(parameter);
            if let Some(name) = declaration.last() {
                let problem = name
                    .at
                    .unreadable("hrx cannot follow a function's template parameter");
                self.scopes
                    .declare(scope, name.text, Entity::Unusable(problem));
            }
        }
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            if let Some(name) = parameter_name(parameter) {
                let ty = self.integer_type(*parameter, scope);
                self.scopes
                    .declare(scope, name, Entity::local(converted(argument.clone(), ty)));
            }
        }
        loop {
            let at = body.at();
            let mut statement = next_statement(&mut body).head;
            if statement.eat("return") {
                return Ok(Return {
                    value: statement,
                    scope,
                });
            } else if statement.peek() != "static_assert"
                && !self.declare_locals(statement, scope, asking)?
            {
                return Err(at.unreadable(
                    "hrx can follow only declarations of integers, and then a `return`",
                ));
            }
        }
    }

    /// Whether `statement` declares integers, each with its value.
    fn declare_locals(
        &mut self,
        mut statement: Cursor<'a>,
        scope: usize,
        asking: Asking,
    ) -> Result<bool, Problem> {
        let specifiers = self.specifiers(&mut statement, scope)?;
        loop {
            let declared = self.declarator(&mut statement, &specifiers, scope)?;
            let ty = declared.ty.ty;
            // An invalid type may be `auto`.
            let is_integer = ty.integer().is_some() || matches!(ty, Type::Invalid(_));
            let Some(name) = declared.name.filter(|_| is_integer && statement.eat("=")) else {
                return Ok(false);
            };
            let tokens = statement.until_comma(true);
            let value = self.expression(statement.within(tokens), scope, asking)?;
            self.scopes.declare(
                scope,
                name.text,
                Entity::local(converted(value, ty.integer())),
            );
            if !statement.eat(",") {
                return Ok(true);
            }
        }
    }

    /// The integer type that a declaration starts with, if it is one and is known.
    pub(super) fn integer_type(
        &mut self,
        mut declaration: Cursor<'a>,
        scope: usize,
    ) -> Option<IntegerType> {
        self.specifiers(&mut declaration, scope)
            .ok()?
            .base
            .ty
            .integer()
    }
}

fn converted(value: Typed, ty: Option<IntegerType>) -> Typed {
    match ty {
        Some(ty) => value.convert(ty),
        None => value,
    }
}
