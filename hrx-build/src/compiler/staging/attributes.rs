//! Takes out of a file the attributes that a compiler does not know.

use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::{Token, conditional_directive};
use crate::source::{Edit, Place};

/// What becomes of one attribute within `[[...]]`.
pub(crate) enum Rewrite {
    /// hrx's own attributes are removed even so.
    Keep,
    Remove,
    /// Removes it, and puts this text before the brackets.
    Before(String),
    /// Puts `call` in place of its name and `(`, and `before` before the brackets. Its arguments stay.
    Call {
        call: String,
        before: String,
    },
}

/// Directives are rewritten too, since a macro may hold an attribute.
pub(super) fn edits(tokens: Tokens<'_>, rewrite: &dyn Fn(&Attribute<'_>) -> Rewrite) -> Vec<Edit> {
    // An `#if` may lie within the brackets, and must stay.
    let lines = tokens.chunk_by(|_, next| !next.starts_line);
    let kept = lines.filter(|line| conditional_directive(line).is_none());
    let tokens: Vec<Token<'_>> = kept.flatten().copied().collect();

    let mut cursor = Cursor::new(&tokens, Place::default());
    let mut edits = Vec::new();
    while !cursor.rest.is_empty() {
        let start = cursor;
        match attribute::standard(&mut cursor) {
            Some(attributes) => rewrite_list(cursor.since(start), &attributes, rewrite, &mut edits),
            None => {
                cursor.skip(1);
            }
        }
    }
    edits
}

/// `list` is one `[[...]]`.
fn rewrite_list(
    list: Tokens<'_>,
    attributes: &[Attribute<'_>],
    rewrite: &dyn Fn(&Attribute<'_>) -> Rewrite,
    edits: &mut Vec<Edit>,
) {
    let mut before = String::new();
    let mut keeps_brackets = false;
    // What each token of the list becomes. `None` leaves it to go or stay with the brackets.
    let mut fates: Vec<Option<String>> = vec![None; list.len()];
    for attribute in attributes {
        let index = |token: &Token<'_>| list.partition_point(|other| other.start() < token.start());
        let own = &mut fates[index(&attribute.tokens[0])..][..attribute.tokens.len()];
        match rewrite(attribute) {
            Rewrite::Keep if !attribute.is_hrx() => keeps_brackets = true,
            Rewrite::Keep | Rewrite::Remove => own.fill(Some(String::new())),
            Rewrite::Before(text) => {
                own.fill(Some(String::new()));
                before += &format!(" {text}");
            }
            Rewrite::Call { call, before: text } => {
                own.fill(Some(String::new()));
                own[0] = Some(call);
                before += &format!(" {text}");
                let first = index(&attribute.arguments[0]) - index(&attribute.tokens[0]);
                let through_parenthesis = own.iter_mut().zip(attribute.tokens).skip(first);
                for (fate, token) in through_parenthesis.take(attribute.arguments.len() + 1) {
                    *fate = Some(token.text.into());
                }
            }
        }
    }
    edits.push(Edit::insert(list[0].start(), before + " "));
    for (token, fate) in list.iter().zip(fates) {
        // A list may have empty items, so its commas can stay.
        match fate {
            Some(text) if text == token.text => {}
            None if keeps_brackets => {}
            fate => edits.push(Edit::replace(
                token.start()..token.end(),
                fate.unwrap_or_default(),
            )),
        }
    }
}
