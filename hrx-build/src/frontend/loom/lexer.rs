//! Splits IR into tokens, with each pair of brackets and its contents as one.

use crate::source::{Place, Problem};

/// Real files stay below 20.
pub(super) const MAX_NESTING: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `%name`
    Value,
    /// `@name`
    Symbol,
    /// A keyword, a type or an operation's name.
    Word,
    /// Also a shape, such as `4xf32`.
    Number,
    String,
    /// `(...)`, `[...]`, `{...}` or `<...>`
    Group,
    Punctuation,
}

#[derive(Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// Without the `%`, the `@` or the quotes. For a group, its opening bracket.
    pub(super) text: &'a str,
    pub(super) at: Place,
    /// A group's contents.
    pub(super) inner: Vec<Token<'a>>,
}

impl Token<'_> {
    /// Whether this is that word, punctuation or opening bracket.
    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Punctuation | Kind::Group) && self.text == text
    }
}

/// `file` is the text's number among the sources.
pub(super) fn tokenize(text: &str, file: u32) -> Result<Vec<Token<'_>>, Problem> {
    let mut lexer = Lexer { text, file, at: 0 };
    lexer.sequence(None, 0)
}

struct Lexer<'a> {
    text: &'a str,
    file: u32,
    at: usize,
}

impl<'a> Lexer<'a> {
    /// The tokens up to the bracket that closes `opened`, or else to the end.
    fn sequence(
        &mut self,
        opened: Option<(u8, Place)>,
        depth: usize,
    ) -> Result<Vec<Token<'a>>, Problem> {
        let bytes = self.text.as_bytes();
        let mut tokens = Vec::new();
        while self.at < bytes.len() {
            let start = self.at;
            let at = Place {
                file: self.file,
                offset: start as u32,
            };
            self.at += 1;
            let mut inner = Vec::new();
            let (kind, range) = match bytes[start..] {
                [b' ' | b'\n' | b'\t' | b'\r', ..] => continue,
                [b'/', b'/', ..] => {
                    self.at = self.text[start..]
                        .find('\n')
                        .map_or(bytes.len(), |length| start + length);
                    continue;
                }
                [b'%', ..] => (Kind::Value, start + 1..self.name()),
                [b'@', ..] => (Kind::Symbol, start + 1..self.name()),
                [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, start..self.name()),
                [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => (Kind::Number, start..self.name()),
                [b'"', ..] => (Kind::String, start + 1..self.string(at)?),
                [b'-', b'>', ..] => {
                    self.at += 1;
                    (Kind::Punctuation, start..self.at)
                }
                [b'#', ..] => (Kind::Punctuation, start..self.name()),
                [bracket @ (b'(' | b'[' | b'{' | b'<'), ..] => {
                    if depth == MAX_NESTING {
                        return Err(
                            at.problem(format!("brackets nest more than {MAX_NESTING} deep"))
                        );
                    }
                    inner = self.sequence(Some((bracket, at)), depth + 1)?;
                    (Kind::Group, start..start + 1)
                }
                [bracket @ (b')' | b']' | b'}' | b'>'), ..] => {
                    return match (opened.map(|(opener, _)| opener), bracket) {
                        (Some(b'('), b')')
                        | (Some(b'['), b']')
                        | (Some(b'{'), b'}')
                        | (Some(b'<'), b'>') => Ok(tokens),
                        _ => Err(at.problem(format!("unexpected `{}`", bracket as char))),
                    };
                }
                [b'!'..=b'~', ..] => (Kind::Punctuation, start..self.at),
                _ => return Err(at.problem("unexpected character")),
            };
            let text = &self.text[range];
            tokens.push(Token {
                kind,
                text,
                at,
                inner,
            });
        }
        match opened {
            Some((bracket, at)) => {
                Err(at.problem(format!("this `{}` is never closed", bracket as char)))
            }
            None => Ok(tokens),
        }
    }

    /// Passes over the rest of a name, and returns its end.
    fn name(&mut self) -> usize {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            match bytes[self.at] {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' => {}
                b'-' if bytes.get(self.at + 1) != Some(&b'>') => {}
                _ => break,
            }
            self.at += 1;
        }
        self.at
    }

    /// Passes over the rest of a string, and returns the place of its closing quote.
    fn string(&mut self, start: Place) -> Result<usize, Problem> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes.get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => self.at += 2,
                Some(_) => self.at += 1,
                None => return Err(start.problem("this string is never closed")),
            }
        }
        self.at += 1;
        Ok(self.at - 1)
    }
}

/// The value of an integer in decimal or hexadecimal, or of `true` or `false`.
pub(super) fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => (-1, digits),
        None => (1, text),
    };
    let magnitude = match (digits, digits.strip_prefix("0x")) {
        ("true", _) => 1,
        ("false", _) => 0,
        (_, Some(hexadecimal)) => u64::from_str_radix(hexadecimal, 16).ok()?,
        _ => digits.parse().ok()?,
    };
    Some(sign * i128::from(magnitude))
}
