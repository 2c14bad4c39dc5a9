//! The names in integer expressions: constants, parameters, casts and `sizeof`.

use super::Parser;
use super::scope::{Entity, GLOBAL};
use super::types::is_type_keyword;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Token, spell};
use crate::frontend::cpp::expression::{self, Expression, Names};
use crate::frontend::cpp::preprocessor::{Guess, Unit};
use crate::interface::{Constant, Scalar, Type};
use crate::source::Problem;

/// `value` as C++ converts it to `ty`.
pub(super) fn convert(value: i128, ty: &Type) -> i128 {
    match *ty {
        Type::Scalar(Scalar::Bool) => (value != 0).into(),
        Type::Scalar(Scalar::Integer {
            bytes: bytes @ ..16,
            signed,
        }) => {
            let unused = 128 - 8 * u32::from(bytes);
            if signed {
                value << unused >> unused
            } else {
                ((value as u128) << unused >> unused) as i128
            }
        }
        _ => value,
    }
}

/// `None` for a floating-point type. A parameter is left exact, since the point of a contract is that nothing
/// wraps.
pub(super) fn cast(value: Expression, ty: &Type) -> Option<Expression> {
    match (ty, value) {
        (Type::Scalar(Scalar::F16 | Scalar::Bf16 | Scalar::F32 | Scalar::F64), _) => None,
        (_, Expression::Constant(value)) => Some(Expression::Constant(convert(value, ty))),
        (_, value) => Some(value),
    }
}

struct InScope<'p, 'a>(&'p mut Parser<'a>, usize);

impl<'a> Names<'a> for InScope<'_, 'a> {
    fn operand(
        &mut self,
        cursor: &mut Cursor<'a>,
        depth: usize,
    ) -> Result<Option<Expression>, Problem> {
        let (at, scope, mut ahead) = (cursor.at(), self.1, *cursor);
        let (ty, operand) = match cursor.peek() {
            "(" => match ahead.group("(").map(|inside| cursor.within(inside)) {
                Some(inside) if self.0.starts_type(inside, scope) => {
                    *cursor = ahead;
                    (
                        self.0.type_id(inside, scope)?.ty,
                        expression::unary(cursor, self, depth)?,
                    )
                }
                _ => return Ok(None),
            },
            word @ ("sizeof" | "alignof") => {
                cursor.skip(1);
                let inside = cursor
                    .group("(")
                    .ok_or_else(|| cursor.unexpected("a type in parentheses"))?;
                return match self.0.measured(cursor.within(inside), scope)? {
                    Type::Invalid(problem) => Err(problem),
                    ty => Ok(Some(Expression::Constant(
                        if word == "sizeof" {
                            ty.size()
                        } else {
                            ty.align()
                        }
                        .into(),
                    ))),
                };
            }
            "static_cast" => {
                cursor.skip(1);
                let inside = cursor.group("<").unwrap_or_default();
                (
                    self.0.type_id(cursor.within(inside), scope)?.ty,
                    expression::unary(cursor, self, depth)?,
                )
            }
            word if is_type_keyword(word) => (
                self.0.specifiers(cursor, scope)?.base.ty,
                expression::unary(cursor, self, depth)?,
            ),
            _ => match self.0.name(cursor, scope) {
                Ok(Entity::Type(to)) => (to.ty, expression::unary(cursor, self, depth)?),
                Ok(Entity::Value(value, path)) => {
                    if let (Expression::Constant(value), Some(path), true) =
                        (&value, path, self.0.in_kernel)
                    {
                        let label = path[2..].into();
                        self.0.constants.insert(
                            path.clone(),
                            Constant {
                                path,
                                label,
                                value: *value,
                                at,
                            },
                        );
                    }
                    // As in `numeric_limits<int>::max()`.
                    if (cursor.peek(), cursor.look(1)) == ("(", ")") {
                        cursor.skip(2);
                    }
                    return Ok(Some(value));
                }
                found => {
                    let name = ahead.rest[..ahead.rest.len() - cursor.rest.len()]
                        .last()
                        .map_or("", |name| name.text);
                    return self.0.call(found, name, cursor, scope).map(Some);
                }
            },
        };
        cast(operand, &ty)
            .map(Some)
            .ok_or_else(|| at.problem("expected an integer"))
    }
}

impl<'a> Parser<'a> {
    /// Reads all of `cursor`.
    pub(super) fn expression(
        &mut self,
        mut cursor: Cursor<'a>,
        scope: usize,
    ) -> Result<Expression, Problem> {
        self.nested(cursor.at(), |parser| {
            let depth = parser.depth;
            let value = expression::parse(&mut cursor, &mut InScope(parser, scope), depth)?;
            cursor.finish().map(|()| value)
        })
    }

    pub(super) fn constant(&mut self, cursor: Cursor<'a>, scope: usize) -> Result<i128, Problem> {
        match self.expression(cursor, scope)? {
            Expression::Constant(value) => Ok(value),
            _ => Err(cursor
                .at()
                .problem(format!("`{}` is not a constant", spell(cursor.rest)))),
        }
    }

    pub(super) fn bounded(
        &mut self,
        cursor: Cursor<'a>,
        scope: usize,
        least: u64,
        greatest: u64,
    ) -> Result<u64, Problem> {
        let value = self.constant(cursor, scope)?;
        let fitting = u64::try_from(value)
            .ok()
            .filter(|value| (least..=greatest).contains(value));
        fitting.ok_or_else(|| {
            cursor.at().problem(format!(
                "this is {value}, but must be from {least} to {greatest}"
            ))
        })
    }

    pub(super) fn declare_variable(
        &mut self,
        name: &'a str,
        mut ty: Type,
        value: Tokens<'a>,
        scope: usize,
    ) {
        if let (Type::Array(element, count @ 0), [open, values @ .., _]) = (&mut ty, value) {
            let is_flat = open.text == "{" && matches!(**element, Type::Scalar(_) | Type::Enum(_));
            *count = if is_flat {
                split(values, false).len() as u64
            } else {
                0
            };
        }
        // A type of the same name can still be reached, as in `struct point point;`.
        if !matches!(ty, Type::Array(_, 0))
            && self
                .scopes
                .lookup(scope, name)
                .is_none_or(|known| matches!(known, Entity::Function(_)))
        {
            self.scopes.declare(scope, name, Entity::Variable(ty));
        }
    }

    /// The operand of `sizeof`: a type, a variable, or an element of one.
    fn measured(&mut self, operand: Cursor<'a>, scope: usize) -> Result<Type, Problem> {
        let mut cursor = operand;
        let Ok(Entity::Variable(mut ty)) = self.name(&mut cursor, scope) else {
            return Ok(self.type_id(operand, scope)?.ty);
        };
        while let Type::Array(element, _) = &ty
            && cursor.group("[").is_some()
        {
            ty = Type::clone(element);
        }
        cursor.finish().map(|()| ty)
    }

    pub(super) fn declare_constant(
        &mut self,
        name: &Token<'a>,
        ty: &Type,
        mut value: Cursor<'a>,
        scope: usize,
    ) {
        // An invalid type may be `auto`.
        let entity = if matches!(
            ty,
            Type::Scalar(Scalar::Bool | Scalar::Integer { .. }) | Type::Enum(_) | Type::Invalid(_)
        ) {
            let value = value
                .group("{")
                .map_or(value, |inside| value.within(inside));
            let known = self
                .constant(value, scope)
                .map(|value| Expression::Constant(convert(value, ty)));
            known.map_or_else(Entity::Unusable, |value| {
                Entity::Value(value, self.scopes.path(scope, name.text))
            })
        } else {
            Entity::Unusable(
                name.at
                    .problem(format!("`{}` is not an integer", name.text)),
            )
        };
        self.scopes.declare(scope, name.text, entity);
    }

    /// Has the compiler confirm the conditions and macros behind contracts, since it may have taken another
    /// arm of an `#if`.
    pub(super) fn confirm_macros(&mut self, unit: &'a Unit<'a>) {
        for Guess {
            condition,
            holds,
            at,
            end,
        } in &unit.guesses
        {
            let end = at.offset.max(*end);
            let arms = &unit.sources.files[at.file as usize].text[at.offset as usize..end as usize];
            let is_used = self
                .attribute_tokens
                .range((at.file, at.offset)..(at.file, end))
                .next()
                .is_some();
            if is_used
                || ["hrx::", "loom::workgroup_"]
                    .iter()
                    .any(|attribute| arms.contains(attribute))
            {
                let label = spell(condition);
                let path = format!("\n#if {label}\n1\n#else\n0\n#endif\n");
                self.constants.insert(
                    path.clone(),
                    Constant {
                        path,
                        label,
                        value: (*holds).into(),
                        at: *at,
                    },
                );
            }
        }
        for (name, body) in &unit.conditional_macros {
            let is_used = body.iter().any(|token| {
                self.attribute_tokens
                    .contains(&(token.at.file, token.at.offset))
            });
            if let Some(Ok(value)) =
                is_used.then(|| self.constant(Cursor::new(body, name.at), GLOBAL))
            {
                self.constants.insert(
                    name.text.into(),
                    Constant {
                        path: name.text.into(),
                        label: name.text.into(),
                        value,
                        at: name.at,
                    },
                );
            }
        }
    }
}
