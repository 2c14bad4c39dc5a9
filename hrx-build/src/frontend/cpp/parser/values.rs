//! Evaluates integer expressions with C++'s meaning.

use hrx_contract::arithmetic::Typed;
use hrx_contract::expression::Expression;

use super::operands::{Form, Operand, Tree};
use super::state::Parser;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::Token;
use crate::frontend::cpp::arithmetic::{self, Evaluator};
use crate::interface::Constant;
use crate::source::{Place, Problem};

/// Each reading of a value may have this many, which leaves room for both within the runtime's limit.
const MAX_TERMS: usize = 500;

/// What of an expression is put to the compiler.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asking {
    /// Each constant part of it, as in a contract.
    Constants,
    /// Its named constants, as in a function that a contract calls.
    Names,
    /// Nothing, since it is confirmed as part of something else.
    Nothing,
}

impl<'a> Parser<'a> {
    /// The value of all of `cursor`.
    pub(super) fn expression(
        &mut self,
        cursor: Cursor<'a>,
        scope: usize,
        asking: Asking,
    ) -> Result<Typed, Problem> {
        self.nested(cursor.at(), |parser| {
            let tree = parser.tree(cursor, scope);
            let at = cursor.at();
            let mut values = Values {
                parser,
                scope,
                asking,
                at,
            };
            match tree {
                Ok(tree) => values.evaluate(&tree),
                Err(problem) if problem.is_unreadable && asking == Asking::Constants => {
                    if values.parser.is_open(cursor, scope) {
                        return Err(problem.into_mistake());
                    }
                    values.parser.settle(cursor.rest, scope, Err(problem))
                }
                Err(problem) => Err(problem),
            }
        })
    }

    /// The value of an expression in a contract. The compiler confirms or supplies its constants.
    pub(super) fn contract_value(
        &mut self,
        cursor: Cursor<'a>,
        scope: usize,
    ) -> Result<Typed, Problem> {
        // What is still unreadable here has a parameter in it, so no compiler could evaluate it.
        self.expression(cursor, scope, Asking::Constants)
            .map_err(Problem::into_mistake)
    }

    pub(super) fn contract_integer(
        &mut self,
        cursor: Cursor<'a>,
        scope: usize,
    ) -> Result<i128, Problem> {
        let value = self.contract_value(cursor, scope)?.value();
        value.ok_or_else(|| not_constant(cursor))
    }

    /// A constant in a declaration, which is confirmed through what is declared.
    pub(super) fn constant(&mut self, cursor: Cursor<'a>, scope: usize) -> Result<Typed, Problem> {
        let value = self
            .expression(cursor, scope, Asking::Nothing)
            .map_err(Problem::into_unreadable)?;
        match value.value() {
            Some(_) => Ok(value),
            None => Err(not_constant(cursor).into_unreadable()),
        }
    }

    pub(super) fn integer(&mut self, cursor: Cursor<'a>, scope: usize) -> Result<i128, Problem> {
        Ok(self.constant(cursor, scope)?.value().unwrap_or_default())
    }

    pub(super) fn bounded(
        &mut self,
        cursor: Cursor<'a>,
        scope: usize,
        least: u64,
        greatest: u64,
    ) -> Result<u64, Problem> {
        within(self.integer(cursor, scope)?, least, greatest, cursor.at())
    }
}

fn not_constant(cursor: Cursor<'_>) -> Problem {
    cursor.at().problem("this must be a constant")
}

pub(super) fn within(value: i128, least: u64, greatest: u64, at: Place) -> Result<u64, Problem> {
    match u64::try_from(value) {
        Ok(fitting) if (least..=greatest).contains(&fitting) => Ok(fitting),
        _ => Err(at.problem(format!(
            "this is {value}, but must be from {least} to {greatest}"
        ))),
    }
}

/// The evaluation of one expression.
pub(super) struct Values<'p, 'a> {
    pub(super) parser: &'p mut Parser<'a>,
    pub(super) scope: usize,
    pub(super) asking: Asking,
    pub(super) at: Place,
}

impl<'a> Evaluator<Operand<'a>> for Values<'_, 'a> {
    fn operand(&mut self, operand: &Operand<'a>) -> Result<Typed, Problem> {
        let at = operand.tokens[0].at;
        match &operand.form {
            Form::Value(value) => Ok(value.clone()),
            Form::Untyped(_) => self.rust_operand(operand, None),
            Form::Named { value, path: None } => value.clone(),
            Form::Named {
                value,
                path: Some(path),
            } => self.named(value.clone(), path, at),
            Form::Parentheses(tree) | Form::Cpp(tree) => {
                self.deeper(|values| values.evaluate(tree))
            }
            Form::Rust(expected, tree) => self.rust(tree, *expected),
            Form::Cast(ty, tree) => Ok(self.deeper(|values| values.evaluate(tree))?.cast(*ty)),
            Form::Extreme(operator, pair) => {
                let [first, second] = &**pair;
                let first = self.deeper(|values| values.evaluate(first))?;
                let second = self.deeper(|values| values.evaluate(second))?;
                Ok(arithmetic::binary(*operator, first, second))
            }
            Form::Call(call) => {
                let mut arguments = Vec::new();
                for argument in &call.arguments {
                    arguments.push(self.deeper(|values| values.evaluate(argument))?);
                }
                self.parser.call(call, &arguments, self.asking)
            }
            Form::Unreadable(problem) => Err(problem.clone()),
        }
    }

    fn whole(&mut self, tree: &Tree<'a>) -> Option<Result<Typed, Problem>> {
        if self.asking != Asking::Constants || tree.variables().any(|operand| operand.is_open) {
            return None;
        }
        self.asking = Asking::Nothing;
        let own = self.evaluate(tree);
        self.asking = Asking::Constants;
        let mut tokens = Vec::new();
        gather(tree, &mut tokens);
        Some(self.parser.settle(&tokens, self.scope, own))
    }

    fn may_recurse(&self, tree: &Tree<'a>) -> bool {
        let calls = |operand: &Operand<'_>| {
            let mut pairs = operand.tokens.windows(2);
            pairs.any(|pair| {
                pair[1].text == "("
                    && pair[0]
                        .text
                        .ends_with(|last: char| last.is_alphanumeric() || "_>".contains(last))
            })
        };
        self.asking != Asking::Constants && tree.variables().any(calls)
    }

    fn bounded(&self, value: Typed) -> Result<Typed, Problem> {
        if value.size() > MAX_TERMS {
            return Err(self
                .at
                .problem(format!("this expression has more than {MAX_TERMS} terms")));
        }
        Ok(value)
    }
}

impl<'a> Values<'_, 'a> {
    /// Runs `evaluate` one level deeper, so that nested calls and parentheses share one limit.
    pub(super) fn deeper(
        &mut self,
        evaluate: impl FnOnce(&mut Values<'_, 'a>) -> Result<Typed, Problem>,
    ) -> Result<Typed, Problem> {
        let Self {
            scope, asking, at, ..
        } = *self;
        self.parser.nested(at, |parser| {
            evaluate(&mut Values {
                parser,
                scope,
                asking,
                at,
            })
        })
    }

    fn named(
        &mut self,
        own: Result<Typed, Problem>,
        path: &str,
        at: Place,
    ) -> Result<Typed, Problem> {
        if self.parser.in_kernel
            && let Some(value) = own.as_ref().ok().and_then(Typed::value)
        {
            let label = path.trim_start_matches("::").into();
            self.parser.constants.insert(
                path.into(),
                Constant {
                    path: path.into(),
                    label,
                    value,
                    at,
                },
            );
        }
        match self.asking {
            Asking::Names => self.parser.settle_name(path, at, own),
            _ => own,
        }
    }
}

/// Appends the tokens that `tree` was parsed from. Its parentheses are among its operands.
fn gather<'a>(tree: &Tree<'a>, tokens: &mut Vec<Token<'a>>) {
    enum Part<'t, 'a> {
        Tree(&'t Tree<'a>),
        Symbol(&'static str),
    }
    let Some(first) = tree.variables().next() else {
        return;
    };
    let mut waiting = vec![Part::Tree(tree)];
    while let Some(part) = waiting.pop() {
        match part {
            Part::Symbol(text) => tokens.push(Token {
                text,
                spaced: true,
                ..first.tokens[0]
            }),
            Part::Tree(Expression::Constant(_)) => {}
            Part::Tree(Expression::Variable(operand)) => tokens.extend_from_slice(operand.tokens),
            Part::Tree(Expression::Unary(operator, operand)) => {
                waiting.extend([Part::Tree(operand), Part::Symbol(operator.symbol())]);
            }
            Part::Tree(Expression::Binary(operator, operands)) => {
                let [left, right] = &**operands;
                waiting.extend([
                    Part::Tree(right),
                    Part::Symbol(operator.symbol()),
                    Part::Tree(left),
                ]);
            }
            Part::Tree(Expression::Choice(parts)) => {
                let [condition, then, otherwise] = &**parts;
                let question = Part::Symbol("?");
                let colon = Part::Symbol(":");
                waiting.extend([
                    Part::Tree(otherwise),
                    colon,
                    Part::Tree(then),
                    question,
                    Part::Tree(condition),
                ]);
            }
        }
    }
}
