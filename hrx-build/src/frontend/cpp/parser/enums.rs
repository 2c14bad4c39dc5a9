//! Enums and their enumerators.

use std::sync::Arc;

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;

use super::scope::Entity;
use super::state::Parser;
use crate::dialect::attribute;
use crate::dialect::cursor::Cursor;
use crate::interface::{Enum, Scalar, Type};
use crate::source::Problem;

struct Enumerator<'a> {
    name: &'a str,
    value: Result<i128, Problem>,
}

impl<'a> Parser<'a> {
    /// Reads from `enum` to the end of its definition or name.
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
        let named = cursor.name();
        let at = named.map_or(keyword.at, |name| name.at);
        let name = named.map(|name| name.text);
        let scope = self.scopes.named_child(outer, name);
        let fixed = if cursor.eat(":") {
            Some(self.specifiers(cursor, outer)?.base.ty)
        } else {
            is_scoped.then(|| Type::Scalar(Scalar::of_integer(IntegerType::I32)))
        };
        if !is_scoped {
            self.scopes.open(outer, scope);
        }
        let list = cursor.enter("{").unwrap_or(cursor.within(&[]));
        let home = if is_scoped { scope } else { outer };
        let enumerators =
            self.enumerators(list, fixed.as_ref().and_then(Type::integer), scope, home);

        let ty = match values_and_type(&enumerators, fixed.as_ref()) {
            Ok((values, Some(underlying))) => Type::Enum(Arc::new(Enum {
                name: name.unwrap_or_default().into(),
                owner: self.scopes.owner(outer),
                at,
                underlying: Scalar::of_integer(underlying),
                values,
                scope,
            })),
            Ok((_, None)) => {
                Type::Invalid(at.problem("only an enum over an integer type can cross to Rust"))
            }
            Err(problem) => {
                let names = enumerators.iter().map(|it| it.name).collect();
                self.unread_enums.insert(self.scopes.owner(scope), names);
                Type::Invalid(problem)
            }
        };
        self.scopes.declare(
            outer,
            name.unwrap_or_default(),
            Entity::Type(ty.clone().into()),
        );
        Ok(ty)
    }

    /// Declares each in `scope`. Their paths start at `home`.
    fn enumerators(
        &mut self,
        list: Cursor<'a>,
        fixed: Option<IntegerType>,
        scope: usize,
        home: usize,
    ) -> Vec<Enumerator<'a>> {
        let mut enumerators = Vec::new();
        let mut next = Ok(0);
        for mut item in list.parts(false) {
            let Some(name) = item.name() else { continue };
            attribute::read(&mut item, &mut Vec::new());
            let number = if item.eat("=") {
                self.integer(item, scope)
            } else {
                next
            };
            let value = number.map(|number| {
                let candidates = [
                    IntegerType::I32,
                    IntegerType::U32,
                    IntegerType::I64,
                    IntegerType::U64,
                ];
                let ty = fixed.or(candidates.into_iter().find(|ty| ty.holds(number)));
                Typed::constant(number, ty.unwrap_or(IntegerType::I128))
            });
            let number = value.clone().map(|value| value.value().unwrap_or_default());
            let path = self.scopes.path(home, name.text);
            self.scopes
                .declare(scope, name.text, Entity::Value { value, path });
            next = number.clone().map(|number| number.saturating_add(1));
            enumerators.push(Enumerator {
                name: name.text,
                value: number,
            });
        }
        enumerators
    }
}

type Values = Vec<(String, i128)>;

/// The enumerators' values, and the type under them if that is an integer.
fn values_and_type(
    enumerators: &[Enumerator<'_>],
    fixed: Option<&Type>,
) -> Result<(Values, Option<IntegerType>), Problem> {
    let mut values = Vec::new();
    for Enumerator { name, value } in enumerators {
        values.push((name.to_string(), value.clone()?));
    }
    let underlying = match fixed {
        Some(Type::Invalid(problem)) => return Err(problem.clone()),
        Some(fixed) => fixed.integer(),
        None => [
            IntegerType::U32,
            IntegerType::I32,
            IntegerType::U64,
            IntegerType::I64,
        ]
        .into_iter()
        .find(|ty| values.iter().all(|(_, value)| ty.holds(*value))),
    };
    Ok((values, underlying))
}
