//! Namespaces and the names in them.

use std::collections::HashMap;
use std::rc::Rc;

use super::functions::Function;
use super::templates::Template;
use super::types::Qualified;
use super::{Parser, builtin, library, records};
use crate::dialect::cursor::Cursor;
use crate::frontend::cpp::expression::Expression;
use crate::interface::Type;
use crate::source::Problem;

pub(super) const GLOBAL: usize = 0;

#[derive(Clone)]
pub(super) enum Entity<'a> {
    Type(Qualified),
    /// With its path from the global scope, if it has one.
    Value(Expression, Option<String>),
    Namespace(usize),
    /// A struct that cannot cross, for this reason, but whose members can be named.
    Traits(usize, Problem),
    Template(Rc<Template<'a>>),
    Function(Rc<Function<'a>>),
    /// An alias for the struct of this name, seen from this scope, which is defined later.
    Forward(usize, &'a str),
    /// A field or a table, of which only the size can be asked.
    Variable(Type),
    /// Using it is this error.
    Unusable(Problem),
}

impl Entity<'_> {
    /// Where `entity::name` is looked up.
    pub(super) fn scope(&self) -> Option<usize> {
        match self {
            Self::Namespace(scope) | Self::Traits(scope, _) => Some(*scope),
            Self::Type(Qualified {
                ty: Type::Record(record),
                ..
            }) => Some(record.scope),
            Self::Type(Qualified {
                ty: Type::Enum(enumeration),
                ..
            }) => Some(enumeration.scope),
            _ => None,
        }
    }
}

struct Scope<'a> {
    parent: Option<usize>,
    /// `::a::b`, if generated code can name what is in it.
    path: Option<String>,
    /// `::a::B`, for structs too.
    owner: String,
    names: HashMap<&'a str, Entity<'a>>,
    /// The scopes whose names are visible here too.
    opened: Vec<usize>,
}

pub(super) struct Scopes<'a>(Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    pub(super) fn new() -> Self {
        Self(vec![Scope {
            parent: None,
            path: Some(String::new()),
            owner: String::new(),
            names: HashMap::new(),
            opened: Vec::new(),
        }])
    }

    pub(super) fn child(&mut self, parent: usize) -> usize {
        let owner = self.owner(parent);
        self.0.push(Scope {
            parent: Some(parent),
            path: None,
            owner,
            names: HashMap::new(),
            opened: Vec::new(),
        });
        self.0.len() - 1
    }

    pub(super) fn named_child(&mut self, parent: usize, name: Option<&str>) -> usize {
        let scope = self.child(parent);
        self.0[scope]
            .owner
            .extend(name.into_iter().flat_map(|name| ["::", name]));
        self.0[scope].path = name.and_then(|name| self.path(parent, name));
        scope
    }

    pub(super) fn hide(&mut self, scope: usize) {
        self.0[scope].path = None;
    }

    pub(super) fn owner(&self, scope: usize) -> String {
        self.0[scope].owner.clone()
    }

    pub(super) fn namespace(&mut self, parent: usize, name: &'a str) -> usize {
        if let Some(Entity::Namespace(known)) = self.0[parent].names.get(name) {
            return *known;
        }
        let scope = self.named_child(parent, Some(name));
        self.declare(parent, name, Entity::Namespace(scope));
        scope
    }

    pub(super) fn path(&self, scope: usize, name: &str) -> Option<String> {
        self.0[scope]
            .path
            .as_ref()
            .map(|path| format!("{path}::{name}"))
    }

    pub(super) fn open(&mut self, scope: usize, opened: usize) {
        self.0[scope].opened.push(opened);
    }

    pub(super) fn declare(&mut self, scope: usize, name: &'a str, entity: Entity<'a>) {
        self.0[scope].names.insert(name, entity);
    }

    pub(super) fn member(&self, scope: usize, name: &str) -> Option<&Entity<'a>> {
        let (mut visible, mut index) = (vec![scope], 0);
        while let Some(scope) = visible.get(index).map(|&scope| &self.0[scope]) {
            if let Some(found) = scope.names.get(name) {
                return Some(found);
            }
            let fresh = Vec::from_iter(
                scope
                    .opened
                    .iter()
                    .filter(|opened| !visible.contains(opened)),
            );
            visible.extend(fresh);
            index += 1;
        }
        None
    }

    pub(super) fn lookup(&self, scope: usize, name: &str) -> Option<&Entity<'a>> {
        std::iter::successors(Some(scope), |&scope| self.0[scope].parent)
            .find_map(|scope| self.member(scope, name))
    }
}

impl<'a> Parser<'a> {
    /// Reads a name such as `a::B<int>::c`. It is passed whole even if it is unknown.
    pub(super) fn name(
        &mut self,
        cursor: &mut Cursor<'a>,
        scope: usize,
    ) -> Result<Entity<'a>, Problem> {
        let mut within = cursor.eat("::").then_some(Some(GLOBAL));
        loop {
            cursor.eat("template");
            let token = cursor.name().ok_or_else(|| cursor.unexpected("a name"))?;
            let found = match within {
                None => self.scopes.lookup(scope, token.text),
                Some(inner) => inner.and_then(|inner| self.scopes.member(inner, token.text)),
            };
            let found = match found {
                Some(Entity::Forward(home, tag)) => {
                    self.scopes
                        .lookup(*home, tag)
                        .cloned()
                        .map(|found| match found {
                            Entity::Type(Qualified { ty, .. }) => {
                                Entity::Type(records::renamed(ty, token.text).into())
                            }
                            other => other,
                        })
                }
                other => other.cloned(),
            };
            // hrx's headers are not read; what they declare is known by its last name.
            let found = found.or_else(|| builtin::find(token.text));
            let entity = match found {
                Some(Entity::Template(template)) if cursor.peek() == "<" => {
                    let arguments = cursor.group("<").unwrap_or_default();
                    self.instantiate(&template, cursor.within(arguments), scope)
                        .unwrap_or_else(Entity::Unusable)
                }
                Some(function @ Entity::Function(_)) => (cursor.group("<"), function).1,
                Some(entity) => entity,
                None if cursor.peek() == "<" && library::has(token.text) => {
                    let arguments = cursor.group("<").unwrap_or_default();
                    let arguments = cursor.within(arguments);
                    self.nested(token.at, |parser| {
                        parser.library(token.text, arguments, scope)
                    })?
                }
                None => Entity::Unusable(token.at.problem(format!(
                    "hrx cannot find `{}`, or cannot read its declaration",
                    token.text
                ))),
            };
            if cursor.peek() != "::" || cursor.look(1) == "*" {
                return match entity {
                    Entity::Unusable(problem) => Err(problem),
                    entity => Ok(entity),
                };
            }
            cursor.skip(1);
            within = Some(entity.scope());
        }
    }
}
