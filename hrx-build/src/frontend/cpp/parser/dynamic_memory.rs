//! Finds the kernels that use an `extern __shared__` array, by name: their own, or one that they
//! reach through the functions and structs declared before them.

use super::head::{Head, Statement};
use super::state::Parser;
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::Kind;

const MACRO: &str = "HIP_DYNAMIC_SHARED";

impl<'a> Parser<'a> {
    /// Whether `statement` declares or uses such an array. If so, what it declares is noted as a user.
    /// `declaration` is the statement after its template parameters.
    pub(super) fn note_dynamic_memory(
        &mut self,
        statement: &Statement<'a>,
        declaration: Cursor<'a>,
        head: Option<&Head<'a>>,
    ) -> bool {
        let users = &self.dynamic_memory_users;
        let names_user =
            !users.is_empty() && statement.all.iter().any(|token| users.contains(token.text));
        if !names_user && !declares_array(statement.all) {
            return false;
        }
        let name = match head {
            _ if matches!(declaration.peek(), "struct" | "class") => Some(declaration.look(1)),
            Some(head) if head.name.text == MACRO => head.list.rest.last().map(|name| name.text),
            Some(head) => Some(head.name.text),
            None => {
                let mut pairs = declaration.rest.windows(2);
                let array = pairs.rfind(|pair| pair[0].kind == Kind::Name && pair[1].text == "[");
                array.map(|pair| pair[0].text)
            }
        };
        self.dynamic_memory_users.extend(name);
        true
    }
}

fn declares_array(tokens: Tokens<'_>) -> bool {
    let mut is_extern = false;
    let mut is_shared = false;
    for token in tokens {
        match token.text {
            "extern" => is_extern = true,
            "__shared__" => is_shared = true,
            MACRO => return true,
            ";" | "{" => (is_extern, is_shared) = (false, false),
            _ => {}
        }
        if is_extern && is_shared {
            return true;
        }
    }
    false
}
