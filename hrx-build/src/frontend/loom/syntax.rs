//! Groups tokens into operations.
//!
//! Each of Loom's operations has a syntax of its own, and line breaks mean nothing. But each starts with its
//! results and a dotted name, so one that hrx does not know can be passed over.

use std::fmt;

use super::lexer::{Kind, Token};
use crate::source::{Place, Problem};

/// `%a, %b = dialect.name ...`
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    /// The tokens before the name.
    head: &'a [Token<'a>],
    pub(super) name: &'a str,
    pub(super) at: Place,
    /// The tokens after the name, regions included.
    pub(super) rest: &'a [Token<'a>],
}

/// `%name: type`
#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub(super) name: &'a str,
    pub(super) at: Place,
    /// The type's first word, such as `i32` or `view`.
    pub(super) ty: &'a str,
}

/// `range(%n, 1, 64)`
#[derive(Clone, Copy)]
pub(super) struct Predicate<'a> {
    pub(super) name: &'a str,
    pub(super) at: Place,
    arguments: &'a [Token<'a>],
}

/// The operations of a file or a region.
pub(super) fn operations<'a>(tokens: &'a [Token<'a>]) -> Vec<Operation<'a>> {
    let mut operations = Vec::new();
    let mut end = tokens.len();
    for (index, token) in tokens.iter().enumerate().rev() {
        if token.kind != Kind::Word || !token.text.contains('.') {
            continue;
        }
        if let Some(start) = start_of_operation(&tokens[..index]) {
            operations.push(Operation {
                head: &tokens[start..index],
                name: token.text,
                at: token.at,
                rest: &tokens[index + 1..end],
            });
            end = start;
        }
    }
    operations.reverse();
    operations
}

/// Where the operation starts whose name follows `before`. `None` if the word there is a type or a value.
fn start_of_operation(before: &[Token<'_>]) -> Option<usize> {
    match before {
        [.., last] if [":", ",", "->", "to"].iter().any(|it| last.is(it)) => None,
        [.., result, equals] if equals.is("=") => {
            if result.kind != Kind::Value {
                return None;
            }
            let mut start = before.len() - 2;
            while let [.., result, comma] = &before[..start]
                && result.kind == Kind::Value
                && comma.is(",")
            {
                start -= 2;
            }
            Some(start)
        }
        _ => Some(before.len()),
    }
}

/// The names of the values among `tokens`, outside any brackets.
pub(super) fn values<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a str> {
    let values = tokens.iter().filter(|token| token.kind == Kind::Value);
    values.map(|token| token.text)
}

/// The contents of the first group that `bracket` opens.
pub(super) fn group<'a>(tokens: &'a [Token<'a>], bracket: &str) -> Option<&'a [Token<'a>]> {
    let group = tokens.iter().find(|token| token.is(bracket))?;
    Some(&group.inner)
}

/// The tokens after the first `word`.
pub(super) fn after<'a>(tokens: &'a [Token<'a>], word: &str) -> Option<&'a [Token<'a>]> {
    let index = tokens.iter().position(|token| token.is(word))?;
    Some(&tokens[index + 1..])
}

/// The first symbol outside any brackets.
pub(super) fn symbol<'a>(tokens: &'a [Token<'a>]) -> Option<&'a Token<'a>> {
    tokens.iter().find(|token| token.kind == Kind::Symbol)
}

/// The first token in `keyword(...)`.
pub(super) fn clause<'a>(tokens: &'a [Token<'a>], keyword: &str) -> Option<&'a Token<'a>> {
    after(tokens, keyword)?.first()?.inner.first()
}

/// The number in `{key = 16}`.
pub(super) fn attribute(tokens: &[Token<'_>], key: &str) -> Option<i128> {
    super::lexer::integer(after(group(tokens, "{")?, key)?.get(1)?.text)
}

/// Reads `%a: i32, %b: buffer`.
pub(super) fn arguments<'a>(tokens: &'a [Token<'a>]) -> Result<Vec<Argument<'a>>, Problem> {
    let parts = tokens.split(|token| token.is(","));
    let argument = |part: &'a [Token<'a>]| match part {
        [name, colon, ty, ..] if name.kind == Kind::Value && colon.is(":") => Ok(Argument {
            name: name.text,
            at: name.at,
            ty: ty.text,
        }),
        _ => Err(part[0].at.problem("expected `%name: type`")),
    };
    parts
        .filter(|part| !part.is_empty())
        .map(argument)
        .collect()
}

/// The predicates in the first `[...]` of `tokens`.
pub(super) fn predicates<'a>(tokens: &'a [Token<'a>]) -> Vec<Predicate<'a>> {
    let parts = group(tokens, "[")
        .unwrap_or_default()
        .split(|token| token.is(","));
    let predicate = |part: &'a [Token<'a>]| match part {
        [name, arguments] => Some(Predicate {
            name: name.text,
            at: name.at,
            arguments: &arguments.inner,
        }),
        _ => None,
    };
    parts.filter_map(predicate).collect()
}

/// The predicates of a `where` clause among `tokens`.
pub(super) fn where_clause<'a>(tokens: &'a [Token<'a>]) -> Vec<Predicate<'a>> {
    predicates(after(tokens, "where").unwrap_or_default())
}

impl<'a> Operation<'a> {
    pub(super) fn results(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        values(self.head)
    }

    /// The contents of each `{...}`.
    pub(super) fn regions(&self) -> impl DoubleEndedIterator<Item = &'a [Token<'a>]> + use<'a> {
        let regions = self.rest.iter().filter(|token| token.is("{"));
        regions.map(|token| &token.inner[..])
    }

    /// The names that it defines for its regions, as in `%i = [...]` and `(%sum = %zero : f32)`.
    pub(super) fn region_arguments(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let lists = self.rest.iter().filter(|token| token.is("("));
        let entries = lists.flat_map(|list| list.inner.split(|token| token.is(",")));
        entries.chain([self.rest]).filter_map(|entry| match entry {
            [name, next, ..] if name.kind == Kind::Value && (next.is("=") || next.is(":")) => {
                Some(name.text)
            }
            _ => None,
        })
    }

    /// The type after `:`.
    pub(super) fn ty(&self) -> &'a str {
        self.word_after(":")
    }

    pub(super) fn word_after(&self, word: &str) -> &'a str {
        let next = after(self.rest, word).and_then(<[_]>::first);
        next.map_or("", |token| token.text)
    }
}

impl<'a> Predicate<'a> {
    /// Each is a value or a number.
    pub(super) fn arguments(&self) -> impl Iterator<Item = &'a Token<'a>> + use<'a> {
        self.arguments.iter().filter(|token| !token.is(","))
    }
}

impl fmt::Display for Predicate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = self.arguments().map(|token| match token.kind {
            Kind::Value => format!("%{}", token.text),
            _ => token.text.to_owned(),
        });
        write!(
            f,
            "{}({})",
            self.name,
            spelled.collect::<Vec<_>>().join(", ")
        )
    }
}

impl fmt::Display for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}: {}", self.name, self.ty)
    }
}
