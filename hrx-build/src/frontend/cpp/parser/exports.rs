//! What the options `export` and `bind` name in the source.

use hrx_contract::arithmetic::Typed;

use super::scope::{Entity, GLOBAL};
use super::state::Parser;
use super::variables::float_literal;
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::spell_apart;
use crate::frontend::cpp::builtin;
use crate::interface::inquiry::Answer;
use crate::interface::{Export, NamedType, Type};
use crate::request::name::is_identifier;
use crate::request::number::Value;
use crate::source::Place;

impl<'a> Parser<'a> {
    pub(super) fn read_exports(&mut self) -> Vec<Export> {
        let mut exports = Vec::new();
        for ((name, text), tokens) in self.options.exports.iter().zip(&self.unit.exports) {
            // Of several files, only some may have it.
            let is_plain_name = text.split("::").all(is_identifier);
            let is_absent = is_plain_name
                && tokens.iter().all(|token| !token.expanded)
                && self.scopes.find_by_suffix(&format!("::{text}")).is_none()
                && self.scopes.lookup(GLOBAL, text).is_none();
            if self.options.shared && is_absent {
                continue;
            }
            let own = self.number(tokens);
            let at = Place::default();
            let value = match self.ask_globally(spell_apart(tokens), at, own) {
                Some(Answer::Number(value)) => Some(value),
                Some(Answer::Unknown) => {
                    let message = format!(
                        "in `export({name})`: `{text}` is no constant integer, `float` or `double`"
                    );
                    self.problems.push(at.problem(message));
                    None
                }
                None if own.is_none() => {
                    self.problems.push(
                        at.unreadable(format!("in `export({name})`: hrx cannot work out `{text}`")),
                    );
                    None
                }
                None => own,
            };
            exports.push(Export {
                name: name.clone(),
                value,
            });
        }
        exports
    }

    fn number(&mut self, tokens: Tokens<'a>) -> Option<Value> {
        let cursor = Cursor::new(tokens, Place::default());
        let mut after_name = cursor;
        if let Ok(Entity::Float(value)) = self.name(&mut after_name, GLOBAL)
            && after_name.rest.is_empty()
        {
            return Some(value);
        }
        match self.constant(cursor, GLOBAL) {
            Ok(value) => integer(&value),
            Err(problem) => float_literal(tokens, &Type::Invalid(problem)),
        }
    }

    pub(super) fn find_named_types(&self) -> Vec<NamedType> {
        let mut found = Vec::new();
        for (name, _) in &self.options.binds {
            let ty = match self
                .scopes
                .find_by_suffix(&format!("::{}", name.trim_start_matches("::")))
            {
                Some(Entity::Type(qualified)) => Some(qualified.ty.clone()),
                Some(Entity::Traits { obstacle, .. }) => Some(Type::Invalid(obstacle.clone())),
                Some(Entity::Forward { .. }) => {
                    Some(Type::Invalid(Place::default().unreadable(name)))
                }
                _ => builtin::named_type(name),
            };
            found.extend(ty.map(|ty| NamedType {
                name: name.clone(),
                ty,
            }));
        }
        found
    }
}

fn integer(value: &Typed) -> Option<Value> {
    Some(Value::Integer(value.value()?, value.ty()))
}
