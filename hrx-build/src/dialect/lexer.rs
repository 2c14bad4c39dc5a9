//! Splits C++ into tokens. Users build this unoptimised, so it indexes bytes and allocates nothing per
//! token.

use std::cell::OnceCell;

use crate::source::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Number,
    /// A string or character literal.
    Quoted,
    Symbol,
    /// The effect of `#pragma pack` on what follows: a limit on alignment, or 0.
    Pack(u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) kind: Kind,
    pub(crate) at: Place,
    pub(crate) starts_line: bool,
    pub(crate) spaced: bool,
    /// A macro's name met within its own expansion, which is never expanded again.
    pub(crate) frozen: bool,
    /// It came out of a macro, so its place is not where the compiler meets it.
    pub(crate) expanded: bool,
}

impl Token<'_> {
    pub(crate) fn start(&self) -> usize {
        self.at.offset as usize
    }

    /// Whether it is the `#` that starts a directive.
    pub(crate) fn starts_directive(&self) -> bool {
        self.starts_line && self.text == "#"
    }

    pub(crate) fn end(&self) -> usize {
        self.start() + self.text.len()
    }
}

/// The tokens' text, spaced as it was written.
pub(crate) fn spell(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text += token.text;
    }
    text
}

/// The tokens as one line of C++ that has just these tokens, whatever macros brought them together.
pub(crate) fn spell_apart(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    let mut previous: Option<&Token<'_>> = None;
    for token in tokens {
        // The lexer leaves operators such as `>>` and `+=` in pieces, which must stay together.
        let touches = |before: &Token<'_>| {
            before.at.file == token.at.file && before.end() == token.start()
                || before.at == token.at && !token.spaced && before.kind == Kind::Symbol
        };
        if previous.is_some_and(|before| !touches(before)) {
            text.push(' ');
        }
        text += &token.text.replace('\n', " ");
        previous = Some(token);
    }
    text
}

/// The tokens' text with no spaces, for comparing two spellings of them.
pub(crate) fn squeeze(tokens: &[Token<'_>]) -> String {
    tokens.iter().map(|token| token.text).collect()
}

/// The name of the directive that `line` is, if that is `#if`, `#else`, `#endif` or one of their kin.
pub(crate) fn conditional_directive<'t, 'a>(line: &'t [Token<'a>]) -> Option<&'t Token<'a>> {
    let [hash, name, ..] = line else { return None };
    let is_conditional = matches!(
        name.text,
        "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif"
    );
    (hash.starts_directive() && is_conditional).then_some(name)
}

/// `>>` is left as two tokens, since it may close two templates.
pub(crate) fn tokenize(text: &str, file: u32) -> Vec<Token<'_>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let length = bytes.len();
    let mut at = 0;
    let mut starts_line = true;
    let mut spaced = true;
    while at < length {
        let start = at;
        let next = if at + 1 < length { bytes[at + 1] } else { 0 };
        let kind = match (bytes[at], next) {
            (b' ' | b'\t' | b'\r' | 0x0b | 0x0c | b'\n', _) => {
                starts_line |= bytes[at] == b'\n';
                at += 1;
                None
            }
            (b'\\', _)
                if text[at + 1..]
                    .trim_start_matches([' ', '\t'])
                    .starts_with('\n') =>
            {
                at = skip_past(text, at, "\n");
                None
            }
            (b'/', b'/') => {
                while at < length && (bytes[at] != b'\n' || bytes[at - 1] == b'\\') {
                    at += 1;
                }
                None
            }
            (b'/', b'*') => {
                at = skip_past(text, at + 2, "*/");
                None
            }
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => {
                at = number_end(bytes, at + 1);
                Some(Kind::Number)
            }
            (b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., _) => {
                while at < length
                    && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
                {
                    at += 1;
                }
                if at < length
                    && bytes[at] == b'"'
                    && matches!(&text[start..at], "R" | "LR" | "uR" | "UR" | "u8R")
                {
                    let body = skip_past(text, at, "(");
                    let closing = format!("){}\"", text[at + 1..body].trim_end_matches('('));
                    at = skip_past(text, body, &closing);
                    Some(Kind::Quoted)
                } else {
                    Some(Kind::Name)
                }
            }
            (quote @ (b'"' | b'\''), _) => {
                at += 1;
                while at < length && bytes[at] != quote && bytes[at] != b'\n' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at = if at >= length {
                    length
                } else {
                    at + usize::from(bytes[at] == quote)
                };
                Some(Kind::Quoted)
            }
            pair => {
                at += match pair {
                    (b'.', b'.') if text[at..].starts_with("...") => 3,
                    (b':', b':')
                    | (b'#', b'#')
                    | (b'&', b'&')
                    | (b'|', b'|')
                    | (b'<', b'<')
                    | (b'-', b'>') => 2,
                    (b'=' | b'!' | b'<' | b'>', b'=') => 2,
                    _ => 1,
                };
                Some(Kind::Symbol)
            }
        };
        if let Some(kind) = kind {
            let place = Place {
                file,
                offset: start as u32,
            };
            tokens.push(Token {
                text: &text[start..at],
                kind,
                at: place,
                starts_line,
                spaced,
                frozen: false,
                expanded: false,
            });
            starts_line = false;
        }
        spaced = kind.is_none();
    }
    tokens
}

fn skip_past(text: &str, from: usize, closing: &str) -> usize {
    text[from..]
        .find(closing)
        .map_or(text.len(), |found| from + found + closing.len())
}

fn number_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() {
        match bytes[at] {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => {}
            b'+' | b'-' if matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P') => {}
            b'\'' if bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) => {}
            _ => break,
        }
        at += 1;
    }
    at
}

/// Owns the text that tokens borrow, while more is added.
#[derive(Default)]
pub(crate) struct Arena(OnceCell<Box<(String, Arena)>>);

impl Arena {
    /// Stores `text` at `tail`, and moves `tail` on.
    pub(crate) fn keep<'a>(tail: &mut &'a Self, text: String) -> &'a str {
        let (text, next) = &**tail.0.get_or_init(|| Box::new((text, Self::default())));
        *tail = next;
        text
    }
}

impl Drop for Arena {
    /// In a loop, as recursion would overflow the stack.
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
    }
}
