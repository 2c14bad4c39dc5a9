//! Structs, classes and unions.

use std::sync::Arc;

use super::layout::{self, Member};
use super::scope::Entity;
use super::state::Parser;
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::Token;
use crate::interface::names::upper_camel;
use crate::interface::{Record, Type};
use crate::source::Problem;

impl<'a> Parser<'a> {
    /// Reads from `struct`, `class` or `union` to the end of its definition or name.
    pub(super) fn record(&mut self, cursor: &mut Cursor<'a>, outer: usize) -> Type {
        let keyword = cursor.skip(1)[0];
        let mut attributes = Vec::new();
        attribute::read(cursor, &mut attributes);
        if cursor.peek() != "{" && !matches!(cursor.look(1), "{" | ":" | "final") {
            return self.elaborated(cursor, outer);
        }
        let name = cursor.name().map(|name| name.text);
        self.record_body(cursor, keyword, name, attributes, outer)
    }

    /// Reads what follows the name, and declares that in `outer`.
    pub(super) fn record_body(
        &mut self,
        cursor: &mut Cursor<'a>,
        keyword: Token<'a>,
        name: Option<&'a str>,
        mut attributes: Vec<Attribute<'a>>,
        outer: usize,
    ) -> Type {
        cursor.eat("final");
        let scope = self.scopes.named_child(outer, name);
        let mut members = Vec::new();
        while cursor.eat(":") || cursor.eat(",") {
            members.extend(self.base(cursor, outer, scope));
        }
        while !matches!(cursor.peek(), "{" | "") {
            cursor.step();
        }
        let body = cursor.group("{").unwrap_or_default();
        attribute::read(cursor, &mut attributes);

        let name = name.unwrap_or_default();
        let mut record = Record::new(name, self.scopes.owner(outer), keyword.at, scope);
        record.guarded = keyword.text == "class"
            || body
                .iter()
                .any(|token| matches!(token.text, "private" | "protected"));
        record.packed = match self.pack {
            _ if attributes.iter().any(|it| it.name == "packed") => Some(1),
            0 => None,
            limit => Some(limit.into()),
        };
        if record.guarded {
            self.scopes.hide(scope);
        }
        let read = self.declarations(body, scope, Some(&mut members));
        let is_empty = read.is_ok() && members.is_empty();
        let laid_out = read.and_then(|()| {
            record.align = self.alignment(&attributes, outer)?.unwrap_or(1);
            name_inner_records(&mut members, name);
            if keyword.text != "union" {
                layout::lay_out(record, members)
            } else {
                let is_anonymous = name.is_empty() && cursor.rest.is_empty();
                union(record, members, is_anonymous)
            }
        });
        match laid_out {
            Ok(record) => {
                let ty = Type::Record(Arc::new(record));
                self.scopes
                    .declare(outer, name, Entity::Type(ty.clone().into()));
                ty
            }
            Err(obstacle) => {
                let ty = Type::Invalid(obstacle.clone());
                self.scopes.declare(
                    outer,
                    name,
                    Entity::Traits {
                        scope,
                        obstacle,
                        is_empty,
                    },
                );
                ty
            }
        }
    }

    /// Reads one base class of the struct whose names are in `scope`. One with no field takes no room.
    fn base(&mut self, cursor: &mut Cursor<'a>, outer: usize, scope: usize) -> Option<Member> {
        let at = cursor.at();
        let mut is_virtual = false;
        while matches!(
            cursor.peek(),
            "public" | "protected" | "private" | "virtual"
        ) {
            is_virtual |= cursor.skip(1)[0].text == "virtual";
        }
        let base = self.name(cursor, outer);
        if let Some(inherited) = base.as_ref().ok().and_then(Entity::scope) {
            self.scopes.open(scope, inherited);
        }
        let ty = match base {
            Ok(Entity::Type(base)) if matches!(base.ty, Type::Record(_)) && !is_virtual => base.ty,
            Ok(Entity::Traits { is_empty: true, .. }) if !is_virtual => return None,
            Ok(Entity::Traits { obstacle, .. }) | Err(obstacle) => Type::Invalid(obstacle),
            Ok(_) => {
                Type::Invalid(at.problem("this base class cannot cross to Rust; make it a field"))
            }
        };
        Some(Member::dissolving(ty, at))
    }

    /// The type in `struct Name`, which a later definition may complete.
    pub(super) fn elaborated(&mut self, cursor: &mut Cursor<'a>, scope: usize) -> Type {
        let at = cursor.at();
        let name = cursor.peek();
        match self.name(cursor, scope) {
            Ok(Entity::Type(found)) => found.ty,
            Ok(Entity::Traits { obstacle, .. }) => Type::Invalid(obstacle),
            _ => Type::Invalid(at.unreadable(format!(
                "`{name}` is not defined here; define it before this use"
            ))),
        }
    }
}

/// A member's own struct with no name was named after the member alone. This adds the outer name.
fn name_inner_records(members: &mut [Member], outer: &str) {
    for member in members {
        if let Type::Record(inner) = &mut member.ty
            && inner.name == member.name
        {
            Arc::make_mut(inner).name = format!("{outer}{}", upper_camel(&member.name));
        }
    }
}

fn union(mut record: Record, members: Vec<Member>, is_anonymous: bool) -> Result<Record, Problem> {
    for member in &members {
        let align = member.ty.align().min(record.packed.unwrap_or(u64::MAX));
        record.align = record.align.max(align);
    }
    let members = if is_anonymous {
        layout::largest(members)?
    } else {
        layout::overlaid(members, record.at)?
    };
    layout::lay_out(record, members)
}
