//! C++ text, and the way back from a place in it to the Rust file.

use hrx_build::__private::Location;
use proc_macro::{Span, TokenStream, TokenTree};

/// A line and a column, both from 1.
pub(crate) type Position = (usize, usize);

pub(crate) fn position(span: Span) -> Position {
    (span.line(), span.column())
}

/// What a stretch of the text came from.
#[derive(Clone)]
pub(crate) enum Anchor {
    /// All of it stands for one token.
    Token(Span),
    /// It is the source of these tokens, which starts at this position.
    Source(TokenStream, Position),
    /// It is the contents of a string literal, which start at this position.
    Literal(Span, Position),
}

#[derive(Default)]
pub(crate) struct Text {
    pub(crate) cpp: String,
    /// The line of the Rust file on which it starts.
    pub(crate) line: usize,
    /// By ascending offset.
    anchors: Vec<(usize, Anchor)>,
}

impl Text {
    pub(crate) fn push(&mut self, cpp: &str, anchor: Anchor) {
        self.anchors.push((self.cpp.len(), anchor));
        self.cpp += cpp;
    }

    pub(crate) fn push_token(&mut self, cpp: &str, span: Span) {
        self.push(cpp, Anchor::Token(span));
    }

    /// Adds `value`, the contents of the string literal `token`.
    pub(crate) fn push_literal(&mut self, value: &str, token: &TokenTree) {
        let (line, column) = position(token.span());
        let opening = token.to_string().find('"').unwrap_or(0) + 1;
        self.line = line;
        self.push(
            value,
            Anchor::Literal(token.span(), (line, column + opening)),
        );
    }

    /// The token at `location`. Stable Rust cannot point into a literal, so for one of those this also
    /// gives the place in the Rust file `file`.
    pub(crate) fn locate(&self, location: &Location, file: &str) -> (Span, Option<Location>) {
        let before = &self.anchors[..self
            .anchors
            .partition_point(|anchor| anchor.0 <= location.offset)];
        let Some((start, anchor)) = before.last() else {
            return (Span::call_site(), None);
        };
        let passed = self
            .cpp
            .get(*start..location.offset)
            .unwrap_or(&self.cpp[*start..]);
        let advance = |(line, column): Position| match passed.rsplit_once('\n') {
            Some((_, last)) => (
                line + passed.matches('\n').count(),
                last.chars().count() + 1,
            ),
            None => (line, column + passed.chars().count()),
        };
        match anchor {
            Anchor::Token(span) => (*span, None),
            Anchor::Source(tokens, origin) => (
                token_at(tokens.clone(), advance(*origin)).unwrap_or_else(Span::call_site),
                None,
            ),
            Anchor::Literal(span, origin) => {
                let ((line, column), mut inside) = (advance(*origin), location.clone());
                if !passed.contains('\n') {
                    inside.excerpt = " ".repeat(origin.1.saturating_sub(1))
                        + self.cpp[*start..].lines().next().unwrap_or_default();
                }
                (
                    *span,
                    Some(Location {
                        file: Some(file.into()),
                        line,
                        column,
                        ..inside
                    }),
                )
            }
        }
    }
}

/// The last token or bracket that starts at or before `wanted`.
fn token_at(tokens: TokenStream, wanted: Position) -> Option<Span> {
    match tokens
        .into_iter()
        .take_while(|token| position(token.span()) <= wanted)
        .last()?
    {
        TokenTree::Group(group) if position(group.span_close()) <= wanted => {
            Some(group.span_close())
        }
        TokenTree::Group(group) => token_at(group.stream(), wanted).or(Some(group.span_open())),
        token => Some(token.span()),
    }
}
