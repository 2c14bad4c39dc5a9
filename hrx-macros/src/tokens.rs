//! Tokens that are not Rust: C++, and the values of options.

use std::path::PathBuf;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

/// A place in a Rust file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    /// From 1.
    pub(crate) line: usize,
    /// From 1, in characters.
    pub(crate) column: usize,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    pub(crate) fn start_of(span: Span) -> Self {
        let span = span.unwrap();
        Self {
            line: span.line(),
            column: span.column(),
        }
    }

    pub(crate) fn end_of(span: Span) -> Self {
        Self::start_of(span.unwrap().end().into())
    }

    /// Where `text` ends if it starts here.
    pub(crate) fn after(self, text: &str) -> Self {
        match text.rsplit_once('\n') {
            Some((_, last)) => Self {
                line: self.line + text.matches('\n').count(),
                column: last.chars().count() + 1,
            },
            None => Self {
                column: self.column + text.chars().count(),
                ..self
            },
        }
    }
}

/// The file on disk that `span` lies in.
pub(crate) fn file_of(span: Span) -> Option<PathBuf> {
    span.unwrap().local_file()
}

/// What is within the invisible group that `macro_rules!` puts around a fragment that it substitutes.
pub(crate) fn substituted(token: &TokenTree) -> Option<TokenStream> {
    within(token, Delimiter::None)
}

pub(crate) fn within(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

/// The tokens, without any invisible group around all of them.
pub(crate) fn unwrapped(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    match &tokens[..] {
        [only] => substituted(only).map_or(tokens, unwrapped),
        _ => tokens,
    }
}

/// Whether `token` is this name or this one character of punctuation.
pub(crate) fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(punct) => text.len() == 1 && text.starts_with(punct.as_char()),
        _ => false,
    }
}

/// The items between commas. With `angles`, a comma within `<...>` does not count.
pub(crate) fn split(tokens: TokenStream, angles: bool) -> Vec<TokenStream> {
    let mut items = vec![TokenStream::new()];
    let mut depth = 0u32;
    for token in tokens {
        if angles && is(&token, "<") {
            depth += 1;
        } else if is(&token, ">") {
            depth = depth.saturating_sub(1);
        }
        match items.last_mut() {
            Some(item) if depth > 0 || !is(&token, ",") => item.extend([token]),
            _ => items.push(TokenStream::new()),
        }
    }
    items.retain(|item| !item.is_empty());
    items
}
