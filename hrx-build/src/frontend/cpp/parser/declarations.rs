//! The contents of a namespace or a struct.

use super::head::{Head, Statement, next_statement};
use super::layout::Member;
use super::scope::{Entity, Qualified};
use super::state::{Declaration, Parser};
use crate::dialect::attribute;
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::Kind;
use crate::interface::Type;
use crate::source::{Library, Place, Problem};

impl<'a> Parser<'a> {
    /// Reads the contents of a namespace or, with `members`, of a struct.
    pub(super) fn declarations(
        &mut self,
        tokens: Tokens<'a>,
        scope: usize,
        mut members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        let mut cursor = Cursor::new(tokens, Place::default());
        while let Some(first) = cursor.rest.first() {
            match (first.text, cursor.look(1)) {
                (";", _) => {
                    cursor.skip(1);
                    if let Kind::Pack(limit) = first.kind {
                        self.pack = limit;
                    }
                }
                ("public" | "private" | "protected", ":") => {
                    cursor.skip(2);
                }
                ("_Pragma", "(") => {
                    cursor.skip(1);
                    cursor.group("(");
                }
                ("namespace", _) | ("inline", "namespace") => self.namespace(&mut cursor, scope)?,
                ("extern", _) if cursor.look(2) == "{" => {
                    cursor.skip(2);
                    let inside = cursor.group("{").unwrap_or_default();
                    self.nested(first.at, |parser| parser.declarations(inside, scope, None))?;
                }
                _ => {
                    let statement = next_statement(&mut cursor);
                    if members.is_none() && self.unit.sources.library != Library::Minimal {
                        self.outermost.push(statement.all);
                    }
                    let outcome = self.statement(&statement, scope, members.as_deref_mut());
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
        let at = cursor.at();
        let is_inline = cursor.eat("inline");
        cursor.skip(1);
        attribute::read(cursor, &mut Vec::new());
        if cursor.look(1) == "=" {
            let alias = cursor.skip(2)[0].text;
            if let Ok(entity) = self.name(cursor, outer) {
                self.scopes.declare(outer, alias, entity);
            }
            return Ok(());
        }
        let mut scope = outer;
        while let Some(name) = cursor.name() {
            scope = self.scopes.namespace(scope, name.text);
            cursor.eat("::");
        }
        if is_inline {
            self.scopes.open(outer, scope);
        }
        let inside = cursor.group("{").unwrap_or_default();
        self.nested(at, |parser| parser.declarations(inside, scope, None))
    }

    fn statement(
        &mut self,
        statement: &Statement<'a>,
        scope: usize,
        members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        let mut cursor = statement.head;
        let is_template = cursor.eat("template");
        let template = if is_template { cursor.group("<") } else { None };
        let head = Head::read(cursor);
        let uses_dynamic_memory = self.note_dynamic_memory(statement, cursor, head.as_ref());
        match (&head, statement.all.last()) {
            // Explicit instantiations and specialisations add no kernel of their own.
            (Some(head), _)
                if head.is_kernel() && is_template && template.is_none_or(<[_]>::is_empty) =>
            {
                return Ok(());
            }
            (Some(head), Some(last)) if head.is_kernel() => {
                let home = match members {
                    Some(_) => self.scopes.child(scope),
                    None => self.home(cursor, head, scope),
                };
                self.kernels.push(Declaration {
                    index: self.kernels.len(),
                    start: statement.head.at(),
                    last,
                    template,
                    head: cursor,
                    defined: statement.body.is_some(),
                    opening: statement
                        .body
                        .and_then(|_| statement.all.get(statement.head.rest.len())),
                    scope: home,
                    is_at_home: home == scope,
                    uses_dynamic_memory,
                });
                *self.kernel_ends.entry(last.at).or_default() += 1;
                if let Some(passed) = &mut self.scopes.kernels_passed {
                    *passed = self.kernels.len();
                }
                return Ok(());
            }
            (Some(head), _)
                if statement.body.is_none()
                    && cursor.rest.iter().all(|token| token.text != "=") =>
            {
                self.prototypes.insert(head.name.text);
            }
            (Some(head), _) if statement.body.is_some() && members.is_none() => {
                self.helpers.insert(head.name.text);
            }
            _ => {}
        }
        if let Some(body) = statement.body {
            self.declare_function(template.unwrap_or_default(), cursor, body, scope);
        } else if is_template {
            self.declare_template(template.unwrap_or_default(), cursor, scope);
        } else {
            self.simple_declaration(cursor, scope, members)?;
        }
        Ok(())
    }

    /// The namespace of the function that `cursor` declares in `scope`, which may be as `void a::f()`.
    fn home(&mut self, cursor: Cursor<'a>, head: &Head<'a>, scope: usize) -> usize {
        let end = cursor
            .rest
            .iter()
            .position(|token| std::ptr::eq(head.name, token));
        let before = &cursor.rest[..end.unwrap_or(0)];
        let qualifiers = before
            .rchunks_exact(2)
            .take_while(|pair| pair[1].text == "::" && pair[0].text != "void");
        let Some((_, qualifier)) = before[before.len() - 2 * qualifiers.count()..].split_last()
        else {
            return scope;
        };
        let namespace = self.name(&mut cursor.within(qualifier), scope);
        namespace
            .ok()
            .and_then(|entity| entity.scope())
            .unwrap_or(scope)
    }

    /// Reads a declaration that is no template and has no function's body.
    pub(super) fn simple_declaration(
        &mut self,
        cursor: Cursor<'a>,
        scope: usize,
        members: Option<&mut Vec<Member>>,
    ) -> Result<(), Problem> {
        match cursor.peek() {
            "static_assert" | "friend" | "~" | "operator" | "explicit" => Ok(()),
            "using" => self.using(cursor, scope),
            _ => self.variables(cursor, scope, members),
        }
    }

    fn using(&mut self, mut cursor: Cursor<'a>, scope: usize) -> Result<(), Problem> {
        let last = cursor.rest[cursor.rest.len() - 1].text;
        cursor.skip(1);
        if cursor.eat("namespace") || cursor.eat("enum") {
            if let Some(opened) = self.name(&mut cursor, scope)?.scope() {
                self.scopes.open(scope, opened);
            }
        } else if cursor.rest.iter().any(|token| token.text == "=") {
            self.alias_declaration(cursor, scope);
        } else if let Ok(entity) = self.name(&mut cursor, scope) {
            self.scopes.declare(scope, last, entity);
        }
        Ok(())
    }

    /// Reads `Name = Type`.
    fn alias_declaration(&mut self, mut cursor: Cursor<'a>, scope: usize) {
        let name = cursor.skip(1)[0].text;
        let mut attributes = Vec::new();
        attribute::read(&mut cursor, &mut attributes);
        cursor.eat("=");
        if let Some(traits) = self.traits(cursor, scope) {
            return self.scopes.declare(scope, name, traits);
        }
        let ty = self
            .type_id(cursor, scope)
            .and_then(|ty| self.attributed(ty, &attributes, scope));
        self.alias(
            scope,
            name,
            ty.unwrap_or_else(|problem| Type::Invalid(problem).into()),
        );
    }

    pub(super) fn alias(&mut self, scope: usize, name: &'a str, mut aliased: Qualified) {
        aliased.ty = aliased.ty.named(name);
        self.scopes.declare(scope, name, Entity::Type(aliased));
    }
}
