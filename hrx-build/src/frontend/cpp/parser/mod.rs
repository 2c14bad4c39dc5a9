//! Reads declarations into `scope`s. `types` reads specifiers and declarators, `records` structs and
//! enums, `values` and `functions` integer expressions, and `templates` and `library` their instances.
//! `kernels`, `contracts` and `configuration` put it all together.

pub(super) mod builtin;
mod configuration;
mod contracts;
mod functions;
mod kernels;
mod library;
mod records;
mod scope;
mod templates;
#[cfg(test)]
mod tests;
mod types;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use self::scope::{Entity, GLOBAL, Scopes};
use self::types::{Declarator, Qualified};
use super::expression::Expression;
use super::preprocessor::Unit;
use super::{Input, MAX_DEPTH};
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::Kind;
use crate::interface::{Constant, Field, Interface, Type};
use crate::request::options::Options;
use crate::source::{Place, Problem};

/// Bounds the work of templates and `constexpr` functions that use each other.
const MAX_INSTANTIATIONS: usize = 200_000;

struct Parser<'a> {
    scopes: Scopes<'a>,
    /// The kernels' declarations, to be read once all that they may name is known.
    kernels: Vec<kernels::Declaration<'a>>,
    /// The named constants that kernels' attributes use.
    constants: BTreeMap<String, Constant>,
    /// Where the tokens of those attributes were written.
    attribute_tokens: BTreeSet<(u32, u32)>,
    /// The names of the functions that are no kernels.
    helpers: HashSet<&'a str>,
    options: &'a Options,
    in_kernel: bool,
    pack: u8,
    depth: usize,
    instantiations: usize,
}

pub(super) fn parse(
    unit: &Unit<'_>,
    &Input {
        options, wave_size, ..
    }: &Input<'_>,
) -> (Interface, Vec<Problem>) {
    let mut parser = Parser {
        scopes: Scopes::new(),
        kernels: Vec::new(),
        constants: BTreeMap::new(),
        attribute_tokens: BTreeSet::new(),
        helpers: HashSet::new(),
        options,
        in_kernel: false,
        pack: 0,
        depth: 0,
        instantiations: 0,
    };
    parser.declare_wave_size(wave_size);
    let mut problems = Vec::from_iter(parser.declarations(&unit.tokens, GLOBAL, None).err());
    let kernels = parser.read_kernels(unit, &mut problems);
    parser.confirm_macros(unit);
    (
        Interface {
            kernels,
            constants: parser.constants.into_values().collect(),
        },
        problems,
    )
}

/// One declaration without its `;` or body, and the body if it is a function's.
fn next_declaration<'a>(cursor: &mut Cursor<'a>) -> (Tokens<'a>, Option<Tokens<'a>>) {
    let (all, mut is_function, mut has_value) = (cursor.rest, false, false);
    loop {
        let head = &all[..all.len() - cursor.rest.len()];
        match cursor.peek() {
            "" | ";" => {
                cursor.skip(1);
                return (head, None);
            }
            "template" | "operator" => {
                let is_template = cursor.skip(1)[0].text == "template";
                if is_template {
                    _ = cursor.group("<")
                } else {
                    _ = cursor.eat("=") || cursor.eat("<")
                }
            }
            "{" if is_function => {
                let body = cursor.group("{");
                // Otherwise it was a constructor's `member{value}`.
                if !matches!(cursor.peek(), "," | "{") {
                    return (head, body);
                }
            }
            "decltype" | "sizeof" => {
                cursor.skip(1);
                cursor.group("(");
            }
            _ if attribute::read(cursor, &mut Vec::new()) => {}
            text => {
                has_value |= text == "=";
                is_function |= text == "(" && !has_value;
                cursor.step();
            }
        }
    }
}

/// A field as it is declared, before it has an offset.
#[derive(Clone)]
struct Member {
    field: Field,
    at: Place,
    align: Option<u64>,
    packed: bool,
    /// It is a base or has no name, so its fields count as the outer struct's.
    dissolves: bool,
}

impl Member {
    fn dissolving(ty: Type, at: Place) -> Self {
        let field = Field {
            name: String::new(),
            ty,
            offset: 0,
            wrapper: None,
        };
        Self {
            field,
            at,
            align: None,
            packed: false,
            dissolves: true,
        }
    }
}

impl<'a> Parser<'a> {
    /// Under each name that the headers give it.
    fn declare_wave_size(&mut self, lanes: u32) {
        let value =
            |path: &str| Entity::Value(Expression::Constant(lanes.into()), Some(path.into()));
        let target = ["loom", "target"]
            .into_iter()
            .fold(GLOBAL, |scope, name| self.scopes.namespace(scope, name));
        let subgroup = self.scopes.namespace(target, "subgroup");
        self.scopes.declare(GLOBAL, "warpSize", value("::warpSize"));
        self.scopes
            .declare(subgroup, "size", value(Constant::WAVE_SIZE));
        self.scopes
            .declare(target, "subgroup_size", value(Constant::WAVE_SIZE));
    }

    /// The integer that the options give to a `[[loom::config("key")]]`.
    fn config(&self, declared: &Declarator<'_>) -> Option<Expression> {
        let key = declared.attributes.iter().find_map(Attribute::config_key)?;
        values::cast(
            Expression::Constant(self.options.config(key)?.parse().ok()?),
            &declared.ty.ty,
        )
    }

    /// Runs `read` one level deeper, within the limit.
    fn nested<T>(
        &mut self,
        at: Place,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        if self.depth >= MAX_DEPTH {
            return Err(at.problem(format!(
                "declarations are nested more than {MAX_DEPTH} deep"
            )));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn count_instantiation(&mut self, at: Place) -> Result<(), Problem> {
        self.instantiations += 1;
        if self.instantiations > MAX_INSTANTIATIONS {
            return Err(at.problem(format!(
                "templates and constexpr functions are used over {MAX_INSTANTIATIONS} times"
            )));
        }
        Ok(())
    }

    /// Reads the contents of a namespace or, with `members`, of a struct.
    fn declarations(
        &mut self,
        tokens: Tokens<'a>,
        scope: usize,
        mut members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        let mut cursor = Cursor::new(tokens, Place::default());
        while let Some(first) = cursor.rest.first() {
            match (first.text, cursor.look(1)) {
                (";", _) => {
                    if let Kind::Pack(limit) = cursor.skip(1)[0].kind {
                        self.pack = limit;
                    }
                }
                ("public" | "private" | "protected", ":") => _ = cursor.skip(2),
                ("_Pragma", "(") => _ = (cursor.skip(1), cursor.group("(")),
                ("namespace", _) | ("inline", "namespace") => self.namespace(&mut cursor, scope)?,
                ("extern", _) if cursor.look(2) == "{" => {
                    cursor.skip(2);
                    let inside = cursor.group("{").unwrap_or_default();
                    self.nested(first.at, |parser| parser.declarations(inside, scope, None))?;
                }
                _ => {
                    let (head, body) = next_declaration(&mut cursor);
                    let outcome = self.declaration(
                        Cursor::new(head, first.at),
                        body,
                        scope,
                        members.as_deref_mut(),
                    );
                    // What is not understood matters only in a struct; elsewhere a kernel that needs it says so.
                    if members.is_some() {
                        outcome?;
                    }
                }
            }
        }
        Ok(())
    }

    fn namespace(&mut self, cursor: &mut Cursor<'a>, outer: usize) -> Result<(), Problem> {
        let (at, inline, mut scope) = (cursor.at(), cursor.eat("inline"), outer);
        cursor.skip(1);
        attribute::read(cursor, &mut Vec::new());
        if cursor.look(1) == "=" {
            let alias = cursor.skip(2)[0].text;
            if let Ok(entity) = self.name(cursor, outer) {
                self.scopes.declare(outer, alias, entity);
            }
            return Ok(());
        }
        while let Some(name) = cursor.name() {
            scope = self.scopes.namespace(scope, name.text);
            cursor.eat("::");
        }
        if inline {
            self.scopes.open(outer, scope);
        }
        let inside = cursor.group("{").unwrap_or_default();
        self.nested(at, |parser| parser.declarations(inside, scope, None))
    }

    fn declaration(
        &mut self,
        mut cursor: Cursor<'a>,
        body: Option<Tokens<'a>>,
        scope: usize,
        members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        let whole = cursor;
        let template = cursor.eat("template").then(|| cursor.group("<"));
        if kernels::is_kernel(cursor) {
            // Explicit instantiations and specialisations add no kernel of their own.
            if template.is_none_or(|list| list.is_some_and(|list| !list.is_empty())) {
                let scope = if members.is_some() {
                    self.scopes.child(scope)
                } else {
                    self.home(cursor, scope)
                };
                self.kernels.push(kernels::Declaration {
                    start: whole.at(),
                    template: template.flatten(),
                    head: cursor,
                    defined: body.is_some(),
                    scope,
                });
            }
            return Ok(());
        }
        if body.is_some() && members.is_none() {
            self.helpers.extend(kernels::function_name(cursor));
        }
        match (template, cursor.peek()) {
            (_, _) if body.is_some() => self.declare_function(
                template.flatten().unwrap_or_default(),
                cursor,
                body.unwrap_or_default(),
                scope,
            ),
            (Some(parameters), _) => {
                self.declare_template(parameters.unwrap_or_default(), cursor, scope)
            }
            (_, "static_assert" | "friend" | "~" | "operator" | "explicit") => {}
            (_, "using") => self.using(cursor, scope)?,
            _ => self.variables(cursor, scope, members)?,
        }
        Ok(())
    }

    fn using(&mut self, mut cursor: Cursor<'a>, scope: usize) -> Result<(), Problem> {
        let last = cursor.rest[cursor.rest.len() - 1].text;
        cursor.skip(1);
        if cursor.eat("namespace") || cursor.eat("enum") {
            if let Some(opened) = self.name(&mut cursor, scope)?.scope() {
                self.scopes.open(scope, opened);
            }
        } else if cursor.rest.iter().any(|token| token.text == "=") {
            let (name, mut attributes) = (cursor.skip(1)[0].text, Vec::new());
            attribute::read(&mut cursor, &mut attributes);
            cursor.eat("=");
            if let Some(traits) = self.traits(cursor, scope) {
                self.scopes.declare(scope, name, traits);
                return Ok(());
            }
            let ty = self
                .type_id(cursor, scope)
                .and_then(|ty| self.attributed(ty, &attributes, scope));
            self.alias(
                scope,
                name,
                ty.unwrap_or_else(|problem| Type::Invalid(problem).into()),
            );
        } else if let Ok(entity) = self.name(&mut cursor, scope) {
            self.scopes.declare(scope, last, entity);
        }
        Ok(())
    }

    /// The struct that all of `cursor` names, if it is one that only holds constants and aliases.
    fn traits(&mut self, mut cursor: Cursor<'a>, scope: usize) -> Option<Entity<'a>> {
        self.name(&mut cursor, scope)
            .ok()
            .filter(|entity| matches!(entity, Entity::Traits(..)) && cursor.rest.is_empty())
    }

    fn alias(&mut self, scope: usize, name: &'a str, aliased: Qualified) {
        self.scopes.declare(
            scope,
            name,
            Entity::Type(Qualified {
                ty: records::named(aliased.ty, name),
                ..aliased
            }),
        );
    }

    /// Reads typedefs, constants and fields, and the structs and enums defined among their specifiers.
    fn variables(
        &mut self,
        mut cursor: Cursor<'a>,
        scope: usize,
        mut members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        let mut specifiers = self.specifiers(&mut cursor, scope)?;
        let is_field = members.is_some() && !specifiers.is_static && !specifiers.is_typedef;
        if is_field && cursor.rest.is_empty() && specifiers.is_anonymous {
            let member = Member::dissolving(specifiers.base.ty, cursor.at());
            members
                .into_iter()
                .for_each(|members| members.push(member.clone()));
            return Ok(());
        } else if cursor.peek() == "(" && !matches!(cursor.look(1), "*" | "&") {
            return Ok(());
        }
        while !cursor.rest.is_empty() {
            let mut declared = self.declarator(&mut cursor, &specifiers, scope)?;
            let Some(name) = declared
                .name
                .filter(|name| name.text != "operator" && cursor.peek() != "(")
            else {
                break;
            };
            if cursor.peek() == ":" {
                return Err(name
                    .at
                    .problem("a bit-field cannot cross to Rust; use a whole integer and masks"));
            }
            cursor.eat("=");
            let value = cursor.until_comma(true);
            let is_early = specifiers.is_typedef
                && matches!(declared.ty.ty, Type::Invalid(_))
                && !declared.ty.constant;
            let is_tag = specifiers
                .forward
                .is_some_and(|tag| tag.starts_with(|c: char| c == '_' || c.is_alphabetic()));
            if let Some(tag) = specifiers.forward.filter(|_| is_early && is_tag) {
                // `typedef struct S T;` before the definition, which will declare `S`.
                if tag != name.text {
                    self.scopes
                        .declare(scope, name.text, Entity::Forward(scope, tag));
                }
            } else if specifiers.is_typedef {
                declared.ty.ty = self.aligned_alias(declared.ty.ty, &declared.attributes, scope);
                let is_named = matches!(declared.ty.ty, Type::Record(_) | Type::Enum(_));
                if let Some(tag) = specifiers.forward.filter(|_| is_named && is_tag) {
                    declared.ty.ty = records::renamed(declared.ty.ty, name.text);
                    self.alias(scope, tag, declared.ty.ty.clone().into());
                    (specifiers.base.ty, specifiers.forward) = (declared.ty.ty.clone(), None);
                }
                self.alias(scope, name.text, declared.ty);
            } else if let Some(members) = members.as_deref_mut().filter(|_| is_field) {
                self.declare_variable(name.text, declared.ty.ty.clone(), &[], scope);
                let ty = records::named(declared.ty.ty, name.text);
                members.push(Member {
                    field: Field {
                        name: name.text.into(),
                        ty,
                        offset: 0,
                        wrapper: None,
                    },
                    at: name.at,
                    align: self.alignment(&declared.attributes, scope)?,
                    packed: declared
                        .attributes
                        .iter()
                        .any(|attribute| attribute.name == "packed"),
                    dissolves: false,
                });
            } else if matches!(declared.ty.ty, Type::Array(..)) {
                self.declare_variable(name.text, declared.ty.ty, value, scope);
            } else if let Some(value) = self.config(&declared) {
                self.scopes
                    .declare(scope, name.text, Entity::Value(value, None));
            } else if declared.ty.constant && !value.is_empty() {
                self.declare_constant(name, &declared.ty.ty, Cursor::new(value, name.at), scope);
            }
            cursor.eat(",");
        }
        Ok(())
    }
}
