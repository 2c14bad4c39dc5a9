//! C++ text, and the way back from a place in it to the Rust file.

use hrx_build::Location;
use proc_macro2::{Span, TokenStream, TokenTree};

use crate::strings::{Origin, StringValue};
use crate::tokens::Position;

/// What a stretch of the text came from.
pub(crate) enum Anchor {
    /// All of it stands for one token.
    Token(Span),
    /// It is the source of these tokens, which starts at this position.
    Source(TokenStream, Position),
    /// It is the contents of a string.
    String(Span, Origin),
}

#[derive(Default)]
pub(crate) struct Text {
    pub(crate) cpp: String,
    /// The file in which it was written, if that is not the Rust file.
    pub(crate) file: Option<String>,
    /// The line of its file on which it starts.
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

    pub(crate) fn push_string(&mut self, string: &StringValue) {
        self.line = Position::start_of(string.span).line;
        if let Origin::File(name) = &string.origin {
            self.file = Some(name.clone());
            self.line = 1;
        }
        self.push(
            &string.value,
            Anchor::String(string.span, string.origin.clone()),
        );
    }

    /// The token at `location`. Stable Rust cannot point into a string, so for one of those this also
    /// gives the place in its file. `rust_file` is the name of the one with the macro.
    pub(crate) fn locate(&self, location: &Location, rust_file: &str) -> (Span, Option<Location>) {
        let passed_anchors = self
            .anchors
            .partition_point(|(start, _)| *start <= location.offset);
        let Some((start, anchor)) = self.anchors[..passed_anchors].last() else {
            return (Span::call_site(), None);
        };
        let stretch = &self.cpp[*start..];
        let passed = stretch.get(..location.offset - start).unwrap_or(stretch);
        let (span, file, origin) = match anchor {
            Anchor::Token(span) => return (*span, None),
            Anchor::Source(tokens, origin) => {
                let token = token_at(tokens.clone(), origin.after(passed));
                return (token.unwrap_or_else(Span::call_site), None);
            }
            Anchor::String(span, Origin::Literal(origin)) => (*span, rust_file, *origin),
            Anchor::String(span, Origin::File(name)) => (*span, name.as_str(), Position::START),
            Anchor::String(span, Origin::Elsewhere) => (*span, "<string>", Position::START),
        };
        let mut inside = location.clone();
        inside.file = Some(file.into());
        Position {
            line: inside.line,
            column: inside.column,
        } = origin.after(passed);
        if !passed.contains('\n') {
            let indentation = " ".repeat(origin.column.saturating_sub(1));
            inside.excerpt = indentation + stretch.lines().next().unwrap_or_default();
        }
        (span, Some(inside))
    }
}

/// The last token or bracket that starts at or before `wanted`.
fn token_at(tokens: TokenStream, wanted: Position) -> Option<Span> {
    let starts_before = |span| Position::start_of(span) <= wanted;
    match tokens
        .into_iter()
        .take_while(|token| starts_before(token.span()))
        .last()?
    {
        TokenTree::Group(group) if starts_before(group.span_close()) => Some(group.span_close()),
        TokenTree::Group(group) => token_at(group.stream(), wanted).or(Some(group.span_open())),
        token => Some(token.span()),
    }
}
