//! Walks over tokens.

use super::lexer::{Kind, Token};
use crate::source::{Place, Problem};

pub(crate) type Tokens<'a> = &'a [Token<'a>];

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub(crate) rest: Tokens<'a>,
    /// Where to point once the tokens have run out.
    last: Place,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(tokens: Tokens<'a>, fallback: Place) -> Self {
        Self {
            rest: tokens,
            last: tokens.last().map_or(fallback, |token| token.at),
        }
    }

    /// A cursor over `tokens`, which came from this one.
    pub(crate) fn within(&self, tokens: Tokens<'a>) -> Self {
        Self::new(tokens, self.at())
    }

    pub(crate) fn at(&self) -> Place {
        self.rest.first().map_or(self.last, |token| token.at)
    }

    /// The text `ahead` tokens on, or nothing.
    pub(crate) fn look(&self, ahead: usize) -> &'a str {
        if ahead < self.rest.len() {
            self.rest[ahead].text
        } else {
            ""
        }
    }

    pub(crate) fn peek(&self) -> &'a str {
        self.look(0)
    }

    pub(crate) fn skip(&mut self, count: usize) -> Tokens<'a> {
        let (taken, rest) = self.rest.split_at(if count < self.rest.len() {
            count
        } else {
            self.rest.len()
        });
        self.rest = rest;
        taken
    }

    /// The tokens that were passed since the cursor was at `start`.
    pub(crate) fn since(&self, start: Self) -> Tokens<'a> {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    /// As [`Self::group`], as a cursor.
    pub(crate) fn enter(&mut self, open: &str) -> Option<Self> {
        let inside = self.group(open)?;
        Some(self.within(inside))
    }

    /// A cursor over each part between commas, as [`split`] finds them.
    pub(crate) fn parts(&self, templates: bool) -> Vec<Self> {
        let parts = split(self.rest, templates).into_iter();
        parts.map(|tokens| self.within(tokens)).collect()
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.skip(usize::from(found));
        found
    }

    pub(crate) fn name(&mut self) -> Option<&'a Token<'a>> {
        let token = self.rest.first().filter(|token| token.kind == Kind::Name)?;
        self.skip(1);
        Some(token)
    }

    pub(crate) fn unexpected(&self, wanted: &str) -> Problem {
        self.at().problem(match self.peek() {
            "" => format!("expected {wanted}"),
            found => format!("expected {wanted}, found `{found}`"),
        })
    }

    pub(crate) fn finish(&self) -> Result<(), Problem> {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(self
                .at()
                .unreadable(format!("hrx cannot read `{}` here", self.peek())))
        }
    }

    /// If `open` is next, passes its group and returns what is inside. An unclosed group runs to the end.
    pub(crate) fn group(&mut self, open: &str) -> Option<Tokens<'a>> {
        if self.peek() != open {
            return None;
        }
        let close = if open == "<" {
            angle_end(self.rest)
        } else {
            group_end(self.rest)
        };
        let inside = &self.rest[1..close];
        self.skip(close + 1);
        Some(inside)
    }

    /// Passes one token, or one bracketed group.
    pub(crate) fn step(&mut self) {
        self.skip(if nesting(self.peek()) > 0 {
            group_end(self.rest) + 1
        } else {
            1
        });
    }

    /// Passes and returns all before the next comma that no bracket encloses.
    pub(crate) fn until_comma(&mut self, templates: bool) -> Tokens<'a> {
        let all = self.rest;
        while !matches!(self.peek(), "" | ",") {
            if templates && self.peek() == "<" && angle_end(self.rest) < self.rest.len() {
                self.group("<");
            } else {
                self.step();
            }
        }
        &all[..all.len() - self.rest.len()]
    }
}

fn nesting(text: &str) -> isize {
    match text.as_bytes() {
        [b'(' | b'[' | b'{'] => 1,
        [b')' | b']' | b'}'] => -1,
        _ => 0,
    }
}

/// The index of the bracket that closes the first token, or the length.
fn group_end(tokens: Tokens<'_>) -> usize {
    let mut depth = 0;
    let mut index = 0;
    while index < tokens.len() {
        depth += nesting(tokens[index].text);
        if depth <= 0 {
            break;
        }
        index += 1;
    }
    index
}

fn angle_end(tokens: Tokens<'_>) -> usize {
    let mut depth = 0;
    let mut index = 0;
    while index < tokens.len() {
        match tokens[index].text {
            "<" => depth += 1,
            ">" if depth == 1 => return index,
            ">" => depth -= 1,
            ";" => break,
            text if nesting(text) > 0 => index += group_end(&tokens[index..]),
            _ => {}
        }
        index += 1;
    }
    tokens.len()
}

/// The parts between commas. With `templates`, angle brackets enclose as well.
pub(crate) fn split(tokens: Tokens<'_>, templates: bool) -> Vec<Tokens<'_>> {
    let mut cursor = Cursor::new(tokens, Place::default());
    let mut parts = Vec::new();
    while !cursor.rest.is_empty() {
        parts.push(cursor.until_comma(templates));
        cursor.skip(1);
    }
    parts
}
