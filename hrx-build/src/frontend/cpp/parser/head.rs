//! Cuts declarations apart by their brackets alone, with no name looked up.

use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::{Token, spell_apart};

/// One declaration or statement.
pub(super) struct Statement<'a> {
    /// All before its `;` or body.
    pub(super) head: Cursor<'a>,
    /// The body, if it defines a function.
    pub(super) body: Option<Tokens<'a>>,
    pub(super) all: Tokens<'a>,
}

pub(super) fn next_statement<'a>(cursor: &mut Cursor<'a>) -> Statement<'a> {
    let start = *cursor;
    let mut is_function = false;
    let mut has_value = false;
    loop {
        let head = Cursor::new(cursor.since(start), start.at());
        match cursor.peek() {
            "" | ";" => {
                cursor.skip(1);
                return Statement {
                    head,
                    body: None,
                    all: cursor.since(start),
                };
            }
            "template" => {
                cursor.skip(1);
                cursor.group("<");
            }
            "operator" => {
                cursor.skip(1);
                if !cursor.eat("=") {
                    cursor.eat("<");
                }
            }
            "{" if is_function => {
                let body = cursor.group("{");
                // Otherwise it was a constructor's `member{value}`.
                if !matches!(cursor.peek(), "," | "{") {
                    return Statement {
                        head,
                        body,
                        all: cursor.since(start),
                    };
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

/// A function's declaration, in its parts.
pub(super) struct Head<'a> {
    pub(super) name: &'a Token<'a>,
    /// Between the parentheses.
    pub(super) list: Cursor<'a>,
    pub(super) attributes: Vec<Attribute<'a>>,
    pub(super) returns_void: bool,
}

impl<'a> Head<'a> {
    /// `None` if `cursor` declares no function.
    pub(super) fn read(mut cursor: Cursor<'a>) -> Option<Self> {
        let mut attributes = Vec::new();
        let mut name = None;
        let mut list = None;
        let mut returns_void = false;
        while !cursor.rest.is_empty() {
            returns_void |= cursor.peek() == "void";
            if attribute::read(&mut cursor, &mut attributes) {
                continue;
            } else if list.is_some() {
                cursor.step();
            } else if cursor.peek() == "(" {
                list = cursor.enter("(");
            } else {
                name = cursor.name();
                if name.is_none() {
                    cursor.step();
                }
            }
        }
        Some(Self {
            name: name?,
            list: list?,
            attributes,
            returns_void,
        })
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.attributes.iter().any(Attribute::marks_kernel)
    }

    /// The parameters as C++, with no attribute or default.
    pub(super) fn bare_parameters(&self) -> String {
        let mut parameters = Vec::new();
        for mut cursor in self.list.parts(true) {
            let mut words = Vec::new();
            while !matches!(cursor.peek(), "" | "=") {
                if attribute::standard(&mut cursor).is_none() {
                    words.push(cursor.skip(1)[0]);
                }
            }
            parameters.push(spell_apart(&words));
        }
        parameters.join(", ")
    }
}
