//! The values that the names in one function stand for.

use std::collections::HashMap;

use hrx_contract::expression::BinaryOperator;

use super::lexer::{self, Kind, Token};
use super::syntax::{self, Argument, Predicate};
use super::value::{self, Value};

#[derive(Default)]
pub(super) struct Scope<'a> {
    values: HashMap<&'a str, Value>,
    /// What each definition replaced, for when its region ends.
    shadowed: Vec<(&'a str, Option<Value>)>,
}

impl<'a> Scope<'a> {
    pub(super) fn of(arguments: &[Argument<'a>], values: &[Value]) -> Self {
        let names = arguments.iter().map(|argument| argument.name);
        Self {
            values: names.zip(values.iter().cloned()).collect(),
            shadowed: Vec::new(),
        }
    }

    fn get(&self, name: &str) -> Value {
        self.values.get(name).cloned().unwrap_or(Value::UNKNOWN)
    }

    pub(super) fn all(&self, tokens: &[Token<'_>]) -> Vec<Value> {
        syntax::values(tokens).map(|name| self.get(name)).collect()
    }

    pub(super) fn define(&mut self, name: &'a str, value: Value) {
        let before = self.values.insert(name, value);
        self.shadowed.push((name, before));
    }

    /// A point to which [`Self::forget_since`] returns.
    pub(super) fn mark(&self) -> usize {
        self.shadowed.len()
    }

    pub(super) fn forget_since(&mut self, mark: usize) {
        for (name, before) in self.shadowed.drain(mark..).rev() {
            self.values.insert(name, before.unwrap_or(Value::UNKNOWN));
        }
    }

    fn arguments(&self, predicate: &Predicate<'_>) -> Vec<Value> {
        let value = |token: &Token<'_>| match token.kind {
            Kind::Value => self.get(token.text),
            _ => lexer::integer(token.text).map_or(Value::Unfollowed, Value::number),
        };
        predicate.arguments().map(value).collect()
    }

    pub(super) fn conditions(&self, predicate: &Predicate<'_>) -> Vec<Value> {
        value::conditions(predicate, &self.arguments(predicate))
    }

    /// Whether all of `predicates` hold.
    pub(super) fn satisfies(&self, predicates: &[Predicate<'_>]) -> Value {
        let conditions = predicates.iter().flat_map(|it| self.conditions(it));
        conditions.fold(Value::number(1), |all, next| {
            all.with(BinaryOperator::And, &next)
        })
    }

    /// The value `name`, with the bounds that a `range` among `predicates` gives it.
    pub(super) fn narrowed(&self, name: &str, predicates: &[Predicate<'_>]) -> Value {
        let mut value = self.get(name);
        for predicate in predicates.iter().filter(|it| it.name == "range") {
            if let Value::Varying { low, high } = &mut value
                && predicate
                    .arguments()
                    .next()
                    .is_some_and(|first| first.text == name)
                && let [_, least, greatest] = &self.arguments(predicate)[..]
            {
                *low = least.bounds()[0].max(*low);
                *high = greatest.bounds()[1].min(*high);
            }
        }
        value
    }
}
