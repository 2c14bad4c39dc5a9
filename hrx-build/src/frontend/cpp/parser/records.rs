//! Structs and enums, and their layout.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::scope::Entity;
use super::types::{MAX_TYPE_BYTES, Qualified};
use super::{Member, Parser};
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::{Cursor, split};
use crate::dialect::lexer::Token;
use crate::frontend::cpp::MAX_DEPTH;
use crate::frontend::cpp::expression::Expression;
use crate::interface::names::{identifier, upper_camel};
use crate::interface::{Enum, Field, Record, Scalar, Type};
use crate::source::{Place, Problem};

const MAX_FIELDS: usize = 4096;
const NO_FIELD: &str = "a struct with no field cannot cross to Rust; leave the parameter out";

/// Gives a struct or enum with no name that of its alias or field.
pub(super) fn named(ty: Type, name: &str) -> Type {
    match ty {
        Type::Record(record) if record.name.is_empty() => Type::Record(Arc::new(Record {
            name: name.into(),
            ..(*record).clone()
        })),
        Type::Enum(other) if other.name.is_empty() => Type::Enum(Arc::new(Enum {
            name: name.into(),
            ..(*other).clone()
        })),
        Type::Array(element, count) => Type::Array(Box::new(named(*element, name)), count),
        other => other,
    }
}

/// In `typedef struct tag name`, `name` is what programs call the type.
pub(super) fn renamed(mut ty: Type, name: &str) -> Type {
    match &mut ty {
        Type::Record(record) => Arc::make_mut(record).name = name.into(),
        Type::Enum(enumeration) => Arc::make_mut(enumeration).name = name.into(),
        _ => {}
    }
    ty
}

/// Why `ty` cannot be stored where Rust reads it.
pub(super) fn obstacle(ty: &Type, at: Place) -> Option<Problem> {
    match ty {
        Type::Invalid(problem) => Some(problem.clone()),
        Type::Pointer { .. } => Some(at.problem(
            "a pointer inside a struct or buffer cannot cross to Rust; make the buffer a parameter of the kernel, and \
             store an index here",
        )),
        Type::Array(_, 0) => Some(at.problem("an array with no size cannot cross to Rust; give it one")),
        Type::Array(element, _) => obstacle(element, at),
        _ if ty.align() > 256 => Some(at.problem("a type aligned to more than 256 bytes cannot cross to Rust")),
        _ => None,
    }
}

fn depth(ty: &Type) -> usize {
    match ty {
        Type::Record(record) => record.depth,
        Type::Array(element, _) => depth(element),
        _ => 0,
    }
}

/// Places the members as C++ does, and checks that `#[repr(C)]` can do the same.
fn lay_out(mut record: Record, members: Vec<Member>) -> Result<Record, Problem> {
    let (mut end, mut rust_end, mut hasher) = (0u64, 0u64, DefaultHasher::new());
    let (mut placed, limit) = (Vec::new(), record.packed.unwrap_or(u64::MAX));
    for Member {
        mut field,
        at,
        align: wanted,
        packed,
        dissolves,
    } in members
    {
        obstacle(&field.ty, at).map_or(Ok(()), Err)?;
        let align = if packed {
            1
        } else {
            field.ty.align().min(limit)
        }
        .max(wanted.unwrap_or(1));
        field.offset = end.next_multiple_of(align);
        (end, record.align) = (field.offset + field.ty.size(), record.align.max(align));
        record.flattened |= dissolves;
        record.guarded |= field.ty.is_guarded();
        match &field.ty {
            Type::Record(inner) if dissolves => {
                placed.extend(inner.fields.iter().map(|it| {
                    (
                        Field {
                            offset: field.offset + it.offset,
                            ..it.clone()
                        },
                        at,
                    )
                }));
            }
            _ => placed.push((
                Field {
                    wrapper: Some(align),
                    ..field
                },
                at,
            )),
        }
    }
    // Rust packs only whole structs, which may come to the same as packing some members.
    if placed
        .iter()
        .any(|(field, _)| field.ty.align().min(limit) > record.align)
    {
        record.packed = Some(record.align);
    }
    let (mut names, limit) = (HashSet::new(), record.packed.unwrap_or(u64::MAX));
    for (mut field, at) in placed {
        if !names.insert(identifier(&field.name)) || names.len() > MAX_FIELDS {
            return Err(at.problem(format!(
                "`{}` would be a field twice in Rust, or one of over {MAX_FIELDS}",
                field.name
            )));
        }
        let natural = field.ty.align().min(limit);
        let aligns = (natural.ilog2() + 1..=record.align.ilog2()).map(|power| 1 << power);
        let is_early = rust_end.next_multiple_of(natural) < field.offset;
        // The alignment that the source asked for, if that is what moved the field.
        let mut aligns = field.wrapper.into_iter().chain(aligns);
        field.wrapper =
            aligns.find(|&align| is_early && rust_end.next_multiple_of(align) == field.offset);
        if rust_end.next_multiple_of(field.wrapper.unwrap_or(natural)) != field.offset {
            let advice =
                "put the `alignas` or `packed` on the struct, or pad with a member of its own";
            return Err(at.problem(format!(
                "Rust cannot place `{}` at offset {}; {advice}",
                field.name, field.offset
            )));
        }
        rust_end = field.offset + field.ty.size().next_multiple_of(field.wrapper.unwrap_or(1));
        record.depth = record.depth.max(1 + depth(&field.ty));
        (&field.name, field.ty.shape(), field.offset).hash(&mut hasher);
        record.fields.push(field);
    }
    record.size = end.next_multiple_of(record.align);
    record.align.hash(&mut hasher);
    record.fingerprint = hasher.finish();
    if record.fields.is_empty() {
        Err(record.at.problem(NO_FIELD))
    } else if record.size > MAX_TYPE_BYTES || record.depth > MAX_DEPTH {
        Err(record.at.problem(format!(
            "a struct may be at most 1 GiB, and {MAX_DEPTH} structs deep"
        )))
    } else if record.packed.is_some_and(|limit| record.align > limit) {
        Err(record
            .at
            .problem("a Rust struct cannot be both packed and aligned; drop one of the two"))
    } else {
        Ok(record)
    }
}

impl<'a> Parser<'a> {
    /// Reads from `struct`, `class` or `union` to the end of its definition or name.
    pub(super) fn record(
        &mut self,
        cursor: &mut Cursor<'a>,
        outer: usize,
    ) -> Result<Type, Problem> {
        let (keyword, mut attributes) = (cursor.skip(1)[0], Vec::new());
        attribute::read(cursor, &mut attributes);
        if cursor.peek() != "{" && !matches!(cursor.look(1), "{" | ":" | "final") {
            return Ok(self.elaborated(cursor, outer));
        }
        let name = cursor.name().map(|name| name.text);
        self.record_body(cursor, keyword, name, attributes, outer)
    }

    /// Reads what follows the name.
    pub(super) fn record_body(
        &mut self,
        cursor: &mut Cursor<'a>,
        keyword: Token<'a>,
        name: Option<&'a str>,
        mut attributes: Vec<Attribute<'a>>,
        outer: usize,
    ) -> Result<Type, Problem> {
        cursor.eat("final");
        let (at, scope, mut members) =
            (keyword.at, self.scopes.named_child(outer, name), Vec::new());
        let is_anonymous = name.is_none() && cursor.peek() == "{";
        while cursor.eat(":") || cursor.eat(",") {
            members.extend(self.base(cursor, outer, scope));
        }
        while !matches!(cursor.peek(), "{" | "") {
            cursor.step();
        }
        let body = cursor.group("{").unwrap_or_default();
        attribute::read(cursor, &mut attributes);

        let pack = self.pack;
        let guarded = keyword.text == "class"
            || body
                .iter()
                .any(|token| matches!(token.text, "private" | "protected"));
        if guarded {
            self.scopes.hide(scope);
        }
        let read = self.declarations(body, scope, Some(&mut members));
        let (text, is_packed) = (
            name.unwrap_or_default(),
            attributes.iter().any(|it| it.name == "packed"),
        );
        for member in &mut members {
            // A member's own struct with no name was named after the member alone.
            if let Type::Record(inner) = &mut member.field.ty
                && inner.name == member.field.name
            {
                Arc::make_mut(inner).name = format!("{text}{}", upper_camel(&member.field.name));
            }
        }
        let record = read.and_then(|()| {
            if keyword.text == "union" && !(is_anonymous && cursor.rest.is_empty()) {
                return Err(
                    at.problem("a union cannot cross to Rust; use a struct, or an array of bytes")
                );
            }
            let packed = if is_packed {
                Some(1)
            } else {
                Some(u64::from(pack)).filter(|&limit| limit > 0)
            };
            let mut align = self.alignment(&attributes, outer)?.unwrap_or(1);
            if keyword.text == "union" {
                // Rust sees the first of its largest members.
                for member in &members {
                    obstacle(&member.field.ty, member.at).map_or(Ok(()), Err)?;
                    align = align.max(member.field.ty.align().min(packed.unwrap_or(u64::MAX)));
                }
                members.sort_by_key(|member| std::cmp::Reverse(member.field.ty.size()));
                members.truncate(1);
            }
            let empty = Record {
                name: text.into(),
                owner: self.scopes.owner(outer),
                at,
                fields: Vec::new(),
                flattened: false,
                guarded,
                size: 0,
                align,
                packed,
                fingerprint: 0,
                depth: 1,
                scope,
            };
            lay_out(empty, members)
        });
        let (ty, entity) = match record {
            Ok(record) => (Type::Record(Arc::new(record)), None),
            Err(problem) => (
                Type::Invalid(problem.clone()),
                Some(Entity::Traits(scope, problem)),
            ),
        };
        self.scopes.declare(
            outer,
            text,
            entity.unwrap_or_else(|| Entity::Type(ty.clone().into())),
        );
        Ok(ty)
    }

    /// Reads one base class of the struct whose names are in `scope`. One with no field takes no room.
    fn base(&mut self, cursor: &mut Cursor<'a>, outer: usize, scope: usize) -> Option<Member> {
        let (at, mut is_virtual) = (cursor.at(), false);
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
            Ok(Entity::Type(Qualified {
                ty: ty @ Type::Record(_),
                ..
            })) if !is_virtual => ty,
            Ok(Entity::Traits(_, problem)) if problem.message == NO_FIELD && !is_virtual => {
                return None;
            }
            Ok(Entity::Traits(_, problem)) | Err(problem) => Type::Invalid(problem),
            Ok(_) => {
                Type::Invalid(at.problem("this base class cannot cross to Rust; make it a field"))
            }
        };
        Some(Member::dissolving(ty, at))
    }

    /// The type in `struct Name`, which a later definition may complete.
    fn elaborated(&mut self, cursor: &mut Cursor<'a>, scope: usize) -> Type {
        let (at, name) = (cursor.at(), cursor.peek());
        match self.name(cursor, scope) {
            Ok(Entity::Type(found)) => found.ty,
            Ok(Entity::Traits(_, problem)) => Type::Invalid(problem),
            _ => Type::Invalid(at.problem(format!(
                "`{name}` is not defined here; define it before this use"
            ))),
        }
    }

    pub(super) fn enumeration(
        &mut self,
        cursor: &mut Cursor<'a>,
        outer: usize,
    ) -> Result<Type, Problem> {
        let keyword = cursor.skip(1)[0];
        let is_scoped = cursor.eat("class") || cursor.eat("struct");
        attribute::read(cursor, &mut Vec::new());
        if !matches!(cursor.peek(), "{" | ":") && !matches!(cursor.look(1), "{" | ":") {
            return Ok(self.elaborated(cursor, outer));
        }
        let name = cursor.name();
        let scope = self.scopes.named_child(outer, name.map(|name| name.text));
        let fixed = if cursor.eat(":") {
            Some(self.specifiers(cursor, outer)?.base.ty)
        } else {
            None
        };
        if !is_scoped {
            self.scopes.open(outer, scope);
        }
        let (mut values, mut next) = (Vec::new(), Ok(0));
        let mut failure = None;
        for tokens in split(cursor.group("{").unwrap_or_default(), false) {
            let mut item = cursor.within(tokens);
            let Some(name) = item.name() else { continue };
            attribute::read(&mut item, &mut Vec::new());
            let value = if item.eat("=") {
                self.constant(item, scope)
            } else {
                next
            };
            let value = value.map(|value| {
                if let Some(ty) = &fixed {
                    super::values::convert(value, ty)
                } else {
                    value
                }
            });
            let path = self
                .scopes
                .path(if is_scoped { scope } else { outer }, name.text);
            let entity = value.clone().map_or_else(Entity::Unusable, |value| {
                Entity::Value(Expression::Constant(value), path)
            });
            self.scopes.declare(scope, name.text, entity);
            match &value {
                Ok(value) => values.push((name.text.to_owned(), *value)),
                Err(problem) => _ = failure.get_or_insert(problem.clone()),
            }
            next = value.map(|value| value.saturating_add(1));
        }
        let fits = |bytes, signed| {
            let scalar = Scalar::Integer { bytes, signed };
            values
                .iter()
                .all(|value| super::values::convert(value.1, &Type::Scalar(scalar)) == value.1)
                .then_some(scalar)
        };
        let underlying = match fixed {
            Some(Type::Scalar(scalar @ (Scalar::Bool | Scalar::Integer { .. }))) => Some(scalar),
            Some(_) => None,
            None if is_scoped => fits(4, true),
            None => fits(4, false)
                .or(fits(4, true))
                .or(fits(8, false))
                .or(fits(8, true)),
        };
        let (at, text) = name.map_or((keyword.at, ""), |name| (name.at, name.text));
        let ty = match (failure, underlying) {
            (Some(problem), _) => Type::Invalid(problem),
            (_, None) => {
                Type::Invalid(at.problem("only an enum over an integer type can cross to Rust"))
            }
            (_, Some(underlying)) => Type::Enum(Arc::new(Enum {
                name: text.into(),
                owner: self.scopes.owner(outer),
                at,
                underlying,
                values,
                scope,
            })),
        };
        self.scopes
            .declare(outer, text, Entity::Type(ty.clone().into()));
        Ok(ty)
    }
}
