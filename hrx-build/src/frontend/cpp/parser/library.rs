//! The templates of hrx's own headers that signatures are written with.

use super::Parser;
use super::scope::{Entity, GLOBAL};
use super::types::{MAX_TYPE_BYTES, Qualified};
use crate::dialect::cursor::{Cursor, split};
use crate::frontend::cpp::expression::Expression;
use crate::interface::{Scalar, Type};
use crate::source::Problem;

/// Each but the first three also has a form that ends in `_t`.
const NAMES: [&str; 10] = [
    "buffer",
    "array",
    "numeric_limits",
    "conditional",
    "make_signed",
    "make_unsigned",
    "remove_const",
    "remove_cv",
    "underlying_type",
    "type_identity",
];

pub(super) fn has(name: &str) -> bool {
    NAMES.contains(&name.trim_end_matches("_t"))
}

impl<'a> Parser<'a> {
    /// The instance of the template `name`, which [`has`] knows.
    pub(super) fn library(
        &mut self,
        name: &str,
        list: Cursor<'a>,
        scope: usize,
    ) -> Result<Entity<'a>, Problem> {
        let (stem, unknown) = (
            name.trim_end_matches("_t"),
            list.at()
                .problem(format!("hrx cannot work out this `{name}`")),
        );
        let arguments = Vec::from_iter(
            split(list.rest, true)
                .into_iter()
                .map(|tokens| list.within(tokens)),
        );
        let chosen = match (stem, &arguments[..]) {
            ("conditional", &[condition, yes, no]) => {
                if self.constant(condition, scope)? != 0 {
                    yes
                } else {
                    no
                }
            }
            ("array", &[element, _]) | (_, &[element]) => element,
            _ => return Err(unknown),
        };
        let (Qualified { ty, constant }, members) =
            (self.type_id(chosen, scope)?, self.scopes.child(GLOBAL));
        let result = match (stem, ty, &arguments[..]) {
            // `loom::type::buffer<T>` is passed as a pointer is.
            ("buffer", ty, _) => {
                return Ok(Entity::Type(
                    Type::Pointer {
                        to: Box::new(ty),
                        constant,
                    }
                    .into(),
                ));
            }
            ("array", Type::Scalar(element), &[_, count]) => {
                let count = self.bounded(count, scope, 1, MAX_TYPE_BYTES / element.size())?;
                let ty = Type::Vector {
                    element,
                    count,
                    align: element.size(),
                };
                return Ok(Entity::Type(ty.into()));
            }
            (
                "numeric_limits",
                Type::Scalar(Scalar::Integer {
                    bytes: bytes @ ..16,
                    signed,
                }),
                _,
            ) => {
                let greatest = (1i128 << (8 * bytes - u8::from(signed))) - 1;
                let least = if signed { -greatest - 1 } else { 0 };
                for (name, value) in [("max", greatest), ("min", least), ("lowest", least)] {
                    self.scopes.declare(
                        members,
                        name,
                        Entity::Value(Expression::Constant(value), None),
                    );
                }
                return Ok(Entity::Traits(members, unknown));
            }
            ("make_signed" | "make_unsigned", Type::Scalar(Scalar::Integer { bytes, .. }), _) => {
                Qualified {
                    ty: Type::Scalar(Scalar::Integer {
                        bytes,
                        signed: stem == "make_signed",
                    }),
                    constant,
                }
            }
            ("underlying_type", Type::Enum(enumeration), _) => {
                Type::Scalar(enumeration.underlying).into()
            }
            ("remove_const" | "remove_cv", ty, _) => ty.into(),
            ("conditional" | "type_identity", ty, _) => Qualified { ty, constant },
            _ => return Err(unknown),
        };
        if name != stem {
            return Ok(Entity::Type(result));
        }
        self.scopes.declare(members, "type", Entity::Type(result));
        Ok(Entity::Traits(members, unknown))
    }
}
