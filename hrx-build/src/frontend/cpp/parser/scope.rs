//! Namespaces, and what the names in them stand for.

use std::collections::HashMap;
use std::rc::Rc;

use hrx_contract::arithmetic::Typed;

use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::Token;
use crate::interface::{Parameter, Type};
use crate::request::number::Value;
use crate::source::Problem;

pub(super) const GLOBAL: usize = 0;

#[derive(Clone)]
pub(super) enum Entity<'a> {
    Type(Qualified),
    /// An integer constant, a template's argument, or a function's parameter or local.
    Value {
        value: Result<Typed, Problem>,
        /// From the global scope, if it has one.
        path: Option<String>,
    },
    /// A floating-point constant.
    Float(Value),
    /// One of the kernel whose attributes are being read.
    Parameter(Parameter),
    Namespace(usize),
    /// A struct that cannot cross, but whose members can be named.
    Traits {
        scope: usize,
        obstacle: Problem,
        /// It has no field, and so takes no room as a base.
        is_empty: bool,
    },
    Template(Rc<Template<'a>>),
    /// The overloads of one name.
    Functions(Vec<Rc<Function<'a>>>),
    /// An alias for the struct `tag`, seen from `scope`, which is defined later.
    Forward {
        scope: usize,
        tag: &'a str,
    },
    /// A field or a table, of which only the size can be asked.
    Variable(Type),
    /// Using it is this error.
    Unusable(Problem),
}

impl Entity<'_> {
    /// A value that has no path.
    pub(super) fn local(value: Typed) -> Self {
        Self::Value {
            value: Ok(value),
            path: None,
        }
    }

    /// Where `entity::name` is looked up.
    pub(super) fn scope(&self) -> Option<usize> {
        match self {
            Self::Namespace(scope) | Self::Traits { scope, .. } => Some(*scope),
            Self::Type(qualified) => match &qualified.ty {
                Type::Record(record) => Some(record.scope),
                Type::Enum(enumeration) => Some(enumeration.scope),
                _ => None,
            },
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Qualified {
    pub(super) ty: Type,
    pub(super) constant: bool,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self {
            ty,
            constant: false,
        }
    }
}

/// A template of a struct, an alias or a variable.
#[derive(Clone)]
pub(super) struct Template<'a> {
    pub(super) name: &'a str,
    pub(super) parameters: Tokens<'a>,
    pub(super) declaration: Cursor<'a>,
    pub(super) scope: usize,
    /// Those with the fewest parameters first.
    pub(super) specialisations: Vec<Specialisation<'a>>,
}

#[derive(Clone)]
pub(super) struct Specialisation<'a> {
    /// The names of its parameters. Each is one whole argument.
    pub(super) parameters: Vec<&'a str>,
    pub(super) arguments: Cursor<'a>,
    /// What follows the arguments.
    pub(super) definition: Cursor<'a>,
}

/// A function, none of which is read until it is called.
pub(super) struct Function<'a> {
    pub(super) name: &'a Token<'a>,
    /// All before the name.
    pub(super) result: Cursor<'a>,
    pub(super) parameters: Vec<Cursor<'a>>,
    pub(super) body: Cursor<'a>,
    pub(super) template: Tokens<'a>,
    pub(super) scope: usize,
    pub(super) is_constexpr: bool,
}

#[derive(Default)]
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

pub(super) struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    /// How many declarations of kernels have been passed. `None` once all have.
    pub(super) kernels_passed: Option<usize>,
    /// What that count was when each name was first declared, in any scope.
    first_declared: HashMap<&'a str, usize>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new() -> Self {
        let global = Scope {
            path: Some(String::new()),
            ..Scope::default()
        };
        Self {
            scopes: vec![global],
            kernels_passed: Some(0),
            first_declared: HashMap::new(),
        }
    }

    pub(super) fn child(&mut self, parent: usize) -> usize {
        let owner = self.owner(parent);
        self.scopes.push(Scope {
            parent: Some(parent),
            owner,
            ..Scope::default()
        });
        self.scopes.len() - 1
    }

    pub(super) fn named_child(&mut self, parent: usize, name: Option<&str>) -> usize {
        let scope = self.child(parent);
        if let Some(name) = name {
            self.scopes[scope].owner += &format!("::{name}");
            self.scopes[scope].path = self.path(parent, name);
        }
        scope
    }

    /// Takes away the path of a struct whose members may be private.
    pub(super) fn hide(&mut self, scope: usize) {
        self.scopes[scope].path = None;
    }

    pub(super) fn owner(&self, scope: usize) -> String {
        self.scopes[scope].owner.clone()
    }

    pub(super) fn namespace(&mut self, parent: usize, name: &'a str) -> usize {
        if let Some(Entity::Namespace(known)) = self.scopes[parent].names.get(name) {
            return *known;
        }
        let scope = self.named_child(parent, Some(name));
        self.declare(parent, name, Entity::Namespace(scope));
        scope
    }

    pub(super) fn path(&self, scope: usize, name: &str) -> Option<String> {
        let path = self.scopes[scope].path.as_ref()?;
        Some(format!("{path}::{name}"))
    }

    pub(super) fn open(&mut self, scope: usize, opened: usize) {
        self.scopes[scope].opened.push(opened);
    }

    pub(super) fn declare(&mut self, scope: usize, name: &'a str, entity: Entity<'a>) {
        if let Some(passed) = self.kernels_passed {
            self.first_declared.entry(name).or_insert(passed);
        }
        self.scopes[scope].names.insert(name, entity);
    }

    /// Whether nothing of this name was declared until after the kernel's declaration `index`.
    pub(super) fn is_declared_after(&self, name: &str, index: usize) -> bool {
        self.first_declared
            .get(name)
            .is_some_and(|&passed| passed > index)
    }

    pub(super) fn member(&self, scope: usize, name: &str) -> Option<&Entity<'a>> {
        let mut visible = vec![scope];
        let mut index = 0;
        while let Some(&scope) = visible.get(index) {
            let scope = &self.scopes[scope];
            if let Some(found) = scope.names.get(name) {
                return Some(found);
            }
            for opened in &scope.opened {
                if !visible.contains(opened) {
                    visible.push(*opened);
                }
            }
            index += 1;
        }
        None
    }

    pub(super) fn lookup(&self, scope: usize, name: &str) -> Option<&Entity<'a>> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
            .find_map(|scope| self.member(scope, name))
    }

    /// What is declared at a path that ends in `suffix`, such as `::b::Name`.
    pub(super) fn find_by_suffix(&self, suffix: &str) -> Option<&Entity<'a>> {
        let (owner, name) = suffix.rsplit_once("::")?;
        let mut scopes = self
            .scopes
            .iter()
            .filter(|scope| scope.owner.ends_with(owner));
        scopes.find_map(|scope| scope.names.get(name))
    }
}
