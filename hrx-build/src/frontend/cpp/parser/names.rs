//! Looks up a name that may be qualified, and may have template arguments.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;

use super::library;
use super::scope::{Entity, GLOBAL};
use super::state::Parser;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::Token;
use crate::frontend::cpp::builtin;
use crate::interface::Constant;
use crate::source::Problem;

/// Where the next part of a name is looked up.
#[derive(Clone, Copy)]
enum Within {
    /// This scope, and those around it.
    Around(usize),
    Only(usize),
    /// One that is unknown, such as `std`.
    Unknown,
}

impl<'a> Parser<'a> {
    /// Declares the size of a wave under each name that the headers give it.
    pub(super) fn declare_wave_size(&mut self, lanes: u32) {
        let value = |ty, path: &str| Entity::Value {
            value: Ok(Typed::constant(lanes.into(), ty)),
            path: Some(path.into()),
        };
        let loom = self.scopes.namespace(GLOBAL, "loom");
        let target = self.scopes.namespace(loom, "target");
        let subgroup = self.scopes.namespace(target, "subgroup");
        let size = value(IntegerType::U32, Constant::WAVE_SIZE);
        self.scopes
            .declare(GLOBAL, "warpSize", value(IntegerType::I32, "::warpSize"));
        self.scopes.declare(subgroup, "size", size.clone());
        self.scopes.declare(target, "subgroup_size", size);
    }

    /// Reads a name such as `a::B<int>::c`. It is passed whole even if it is unknown.
    pub(super) fn name(
        &mut self,
        cursor: &mut Cursor<'a>,
        scope: usize,
    ) -> Result<Entity<'a>, Problem> {
        let mut within = if cursor.eat("::") {
            Within::Only(GLOBAL)
        } else {
            Within::Around(scope)
        };
        loop {
            cursor.eat("template");
            let Some(token) = cursor.name() else {
                return Err(cursor.unexpected("a name").into_unreadable());
            };
            let found = self.find(token, within);
            let entity = self.with_arguments(found, token, cursor, scope)?;
            if cursor.peek() != "::" || cursor.look(1) == "*" {
                return match entity {
                    Entity::Unusable(problem) => Err(problem),
                    entity => Ok(entity),
                };
            }
            cursor.skip(1);
            within = entity.scope().map_or(Within::Unknown, Within::Only);
        }
    }

    fn find(&self, token: &Token<'a>, within: Within) -> Option<Entity<'a>> {
        let declared = match within {
            Within::Around(scope) => self.scopes.lookup(scope, token.text),
            Within::Only(scope) => self.scopes.member(scope, token.text),
            Within::Unknown => None,
        };
        match declared {
            Some(Entity::Forward { scope, tag }) => match self.scopes.lookup(*scope, tag)? {
                Entity::Type(tagged) => {
                    Some(Entity::Type(tagged.ty.clone().renamed(token.text).into()))
                }
                other => Some(other.clone()),
            },
            Some(entity) => Some(entity.clone()),
            // hrx's headers are not read; what they declare is known by its last name.
            None => match builtin::named_type(token.text) {
                Some(ty) => Some(Entity::Type(ty.into())),
                None => builtin::constant(token.text).map(Entity::local),
            },
        }
    }

    /// What `found` comes to with the template arguments that follow it, if it takes any.
    fn with_arguments(
        &mut self,
        found: Option<Entity<'a>>,
        token: &Token<'a>,
        cursor: &mut Cursor<'a>,
        scope: usize,
    ) -> Result<Entity<'a>, Problem> {
        match found {
            Some(Entity::Template(template)) => Ok(match cursor.enter("<") {
                Some(arguments) => self
                    .instantiate(&template, arguments, scope)
                    .unwrap_or_else(Entity::Unusable),
                None => Entity::Template(template),
            }),
            Some(functions @ Entity::Functions(_)) => {
                cursor.group("<");
                Ok(functions)
            }
            Some(entity) => Ok(entity),
            None => {
                if library::has(token.text)
                    && let Some(arguments) = cursor.enter("<")
                {
                    return self.nested(token.at, |parser| {
                        parser.library(token.text, arguments, scope)
                    });
                }
                let message = format!(
                    "hrx cannot find `{}`, or cannot read its declaration",
                    token.text
                );
                Ok(Entity::Unusable(token.at.unreadable(message)))
            }
        }
    }

    /// The struct that all of `cursor` names, if it is one that only holds constants and aliases.
    pub(super) fn traits(&mut self, mut cursor: Cursor<'a>, scope: usize) -> Option<Entity<'a>> {
        let entity = self.name(&mut cursor, scope).ok()?;
        (matches!(entity, Entity::Traits { .. }) && cursor.rest.is_empty()).then_some(entity)
    }
}
