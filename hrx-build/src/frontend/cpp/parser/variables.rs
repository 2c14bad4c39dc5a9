//! Typedefs, fields, tables and constants.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;

use super::layout::Member;
use super::scope::Entity;
use super::state::Parser;
use super::types::{Declarator, Specifiers};
use crate::dialect::attribute::Attribute;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Kind, Token, squeeze};
use crate::interface::{Scalar, Type};
use crate::request::number::Value;
use crate::source::Problem;

impl<'a> Parser<'a> {
    /// Reads each declarator, and the structs and enums that are defined among the specifiers.
    pub(super) fn variables(
        &mut self,
        mut cursor: Cursor<'a>,
        scope: usize,
        members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        let start = cursor;
        let mut specifiers = self.specifiers(&mut cursor, scope)?;
        let specifier_tokens = cursor.since(start);
        let mut fields = members.filter(|_| !specifiers.is_static && !specifiers.is_typedef);
        if let Some(fields) = &mut fields
            && cursor.rest.is_empty()
            && specifiers.is_anonymous
        {
            fields.push(Member::dissolving(specifiers.base.ty, cursor.at()));
            return Ok(());
        }
        if cursor.peek() == ":" {
            return Err(cursor
                .at()
                .unreadable("only the compiler can place a bit-field"));
        }
        let is_constructor = cursor.peek() == "(" && !matches!(cursor.look(1), "*" | "&");
        while !cursor.rest.is_empty() && !is_constructor {
            let declared = self.declarator(&mut cursor, &specifiers, scope)?;
            let is_variable = |name: &&Token<'_>| name.text != "operator" && cursor.peek() != "(";
            let Some(name) = declared.name.filter(is_variable) else {
                break;
            };
            if cursor.peek() == ":" {
                return Err(name
                    .at
                    .unreadable("only the compiler can place a bit-field"));
            }
            cursor.eat("=");
            let value = cursor.until_comma(true);
            if fields.is_none() && !specifiers.is_typedef && !self.options.variables.is_empty() {
                self.note_global(name, &declared.ty, specifier_tokens, scope);
            }
            if specifiers.is_typedef {
                self.typedef(name.text, declared, &mut specifiers, scope);
            } else if let Some(fields) = &mut fields {
                fields.push(self.field(name, declared, value, scope)?);
            } else if matches!(declared.ty.ty, Type::Array(..)) {
                self.declare_variable(name.text, declared.ty.ty, value, scope);
            } else if let Some(value) = self.config(&declared) {
                self.scopes.declare(scope, name.text, Entity::local(value));
            } else if declared.ty.constant && !value.is_empty() {
                let constant =
                    self.named_constant(name, &declared.ty.ty, Cursor::new(value, name.at), scope);
                self.scopes.declare(scope, name.text, constant);
            }
            cursor.eat(",");
        }
        Ok(())
    }

    fn typedef(
        &mut self,
        name: &'a str,
        declared: Declarator<'a>,
        specifiers: &mut Specifiers<'a>,
        scope: usize,
    ) {
        let mut aliased = declared.ty;
        if let Some(tag) = specifiers.tag
            && matches!(aliased.ty, Type::Invalid(_))
            && !aliased.constant
        {
            // `typedef struct S T;` before the definition, which will declare `S`.
            if tag != name {
                self.scopes
                    .declare(scope, name, Entity::Forward { scope, tag });
            }
            return;
        }
        aliased.ty = self.aligned_alias(aliased.ty, &declared.attributes, scope);
        if matches!(aliased.ty, Type::Record(_) | Type::Enum(_))
            && let Some(tag) = specifiers.tag.take()
        {
            // In `typedef struct tag {...} name`, `name` is what programs call the type.
            aliased.ty = aliased.ty.renamed(name);
            self.alias(scope, tag, aliased.ty.clone().into());
            specifiers.base.ty = aliased.ty.clone();
        }
        self.alias(scope, name, aliased);
    }

    fn field(
        &mut self,
        name: &Token<'a>,
        declared: Declarator<'a>,
        default: Tokens<'a>,
        scope: usize,
    ) -> Result<Member, Problem> {
        self.declare_variable(name.text, declared.ty.ty.clone(), &[], scope);
        let owner = self.scopes.owner(scope);
        let holder = owner.rsplit("::").next().unwrap_or_default();
        let optional = self.is_optional_field(holder, name.text)
            || declared
                .attributes
                .iter()
                .any(|it| it.is("hrx", "optional"))
            || matches!(
                squeeze(default).trim_matches(['{', '}']),
                "nullptr" | "NULL" | "0"
            );
        if optional {
            self.optional_fields
                .insert((holder.into(), name.text.into()));
        }
        Ok(Member {
            name: name.text.into(),
            optional,
            stored: Vec::new(),
            ty: declared.ty.ty.named(name.text),
            at: name.at,
            align: self.alignment(&declared.attributes, scope)?,
            packed: declared.attributes.iter().any(|it| it.name == "packed"),
        })
    }

    /// Whether the option `optional` names this field of this struct.
    pub(super) fn is_optional_field(&mut self, holder: &str, field: &str) -> bool {
        let is_named = self
            .options
            .optionals
            .iter()
            .any(|named| named.0 == holder && named.1 == field);
        if is_named {
            self.optional_holders.insert(holder.into());
        }
        is_named
    }

    /// Declares what `sizeof` may measure. A table with no size takes that of its `value`.
    fn declare_variable(&mut self, name: &'a str, mut ty: Type, value: Tokens<'a>, scope: usize) {
        if let Type::Array(element, count @ 0) = &mut ty
            && let [open, values @ .., _] = value
            && open.text == "{"
            && matches!(**element, Type::Scalar(_) | Type::Enum(_))
        {
            *count = split(values, false).len() as u64;
        }
        // A type of the same name can still be reached, as in `struct point point;`.
        let known = self.scopes.lookup(scope, name);
        let is_free = known.is_none_or(|known| matches!(known, Entity::Functions(_)));
        if is_free && !matches!(ty, Type::Array(_, 0)) {
            self.scopes.declare(scope, name, Entity::Variable(ty));
        }
    }

    /// The integer that the options give to a `[[loom::config("key")]]`.
    fn config(&self, declared: &Declarator<'_>) -> Option<Typed> {
        let key = declared.attributes.iter().find_map(Attribute::config_key)?;
        let ty = match &declared.ty.ty {
            Type::Invalid(_) => IntegerType::I64,
            known => known.integer()?,
        };
        Some(Typed::constant(self.options.config(key)?.parse().ok()?, ty))
    }

    fn named_constant(
        &mut self,
        name: &Token<'a>,
        ty: &Type,
        mut value: Cursor<'a>,
        scope: usize,
    ) -> Entity<'a> {
        let value = value.enter("{").unwrap_or(value);
        if let Some(float) = float_literal(value.rest, ty) {
            return Entity::Float(float);
        }
        // An invalid type may be `auto`.
        if ty.integer().is_none() && !matches!(ty, Type::Invalid(_)) {
            return Entity::Unusable(
                name.at
                    .unreadable(format!("`{}` is not an integer", name.text)),
            );
        }
        Entity::Value {
            value: self
                .constant(value, scope)
                .map(|value| value.stored_as(ty.integer())),
            path: self.scopes.path(scope, name.text),
        }
    }
}

/// The value of a decimal floating-point literal, with its sign, in a variable of the type `ty`.
pub(super) fn float_literal(tokens: Tokens<'_>, ty: &Type) -> Option<Value> {
    if !matches!(tokens, [only] | [_, only] if only.kind == Kind::Number) {
        return None;
    }
    let text = squeeze(tokens);
    let literal = match text.strip_suffix(['f', 'F']) {
        Some(digits) => Value::F32(digits.parse().ok()?),
        None if text.contains(['.', 'e', 'E']) => Value::F64(text.parse().ok()?),
        None => return None,
    };
    match (ty, literal) {
        (Type::Scalar(Scalar::F32), Value::F64(value)) => Some(Value::F32(value as f32)),
        (Type::Scalar(Scalar::F64), Value::F32(value)) => Some(Value::F64(value.into())),
        (Type::Scalar(Scalar::F32 | Scalar::F64) | Type::Invalid(_), _) => Some(literal),
        _ => None,
    }
}
