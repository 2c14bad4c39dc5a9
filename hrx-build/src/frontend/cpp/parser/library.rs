//! The templates of hrx's own headers that signatures are written with.

use hrx_contract::arithmetic::Typed;

use super::layout::MAX_TYPE_BYTES;
use super::scope::{Entity, GLOBAL, Qualified};
use super::state::Parser;
use crate::dialect::cursor::Cursor;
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
        let stem = name.trim_end_matches("_t");
        let unknown = list
            .at()
            .unreadable(format!("hrx cannot work out this `{name}`"));
        let arguments = list.parts(true);
        let chosen = match (stem, &arguments[..]) {
            ("conditional", &[condition, yes, no]) => {
                if self.integer(condition, scope)? != 0 {
                    yes
                } else {
                    no
                }
            }
            ("array", &[element, _]) | (_, &[element]) => element,
            _ => return Err(unknown),
        };
        let Qualified { ty, constant } = self.type_id(chosen, scope)?;
        let members = self.scopes.child(GLOBAL);
        let traits = Entity::Traits {
            scope: members,
            obstacle: unknown.clone(),
            is_empty: false,
        };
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
            ("numeric_limits", ty, _) => {
                let ty = ty.integer().filter(|ty| ty.bits <= 64).ok_or(unknown)?;
                for (name, value) in [("max", ty.max()), ("min", ty.min()), ("lowest", ty.min())] {
                    self.scopes
                        .declare(members, name, Entity::local(Typed::constant(value, ty)));
                }
                return Ok(traits);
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
        Ok(traits)
    }
}
