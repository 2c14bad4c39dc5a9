//! The compiler echoes the arguments of each attribute of a contract, as its own preprocessor expands
//! them. Where those differ from ours, they take their place.

use super::state::Preprocessor;
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::{Token, squeeze, tokenize};
use crate::source::Place;

impl<'a> Preprocessor<'a, '_> {
    /// `tokens`, with the compiler's arguments for each attribute that it corrected. Notes them all.
    pub(super) fn take_echoes(&mut self, tokens: Vec<Token<'a>>) -> Vec<Token<'a>> {
        let attributes = attribute::all(Cursor::new(&tokens, Place::default()));
        let mut corrected = Vec::new();
        let mut copied = 0;
        for attribute in attributes.iter().filter(|it| it.has_contract()) {
            let echo = self.echo(attribute);
            let arguments = echo.as_deref().unwrap_or(attribute.arguments);
            self.unit
                .attributes
                .entry(attribute.at)
                .or_default()
                .push(squeeze(arguments));
            if let Some(echo) = echo {
                let first = &attribute.arguments[0];
                let length = tokens[copied..]
                    .iter()
                    .take_while(|token| !std::ptr::eq(*token, first))
                    .count();
                corrected.extend_from_slice(&tokens[copied..][..length]);
                corrected.extend(echo);
                copied += length + attribute.arguments.len();
            }
        }
        if copied == 0 {
            return tokens;
        }
        corrected.extend_from_slice(&tokens[copied..]);
        corrected
    }

    fn echo(&mut self, attribute: &Attribute<'_>) -> Option<Vec<Token<'a>>> {
        let echoes = self
            .input
            .answers
            .attributes
            .get(&self.unit.sources.site(attribute.at)?)?;
        let earlier = self.unit.attributes.get(&attribute.at).map_or(0, Vec::len);
        let text = self.macros.keep(echoes.get(earlier)?.clone());
        let at = attribute.arguments[0].at;
        let tokens = tokenize(text, 0).into_iter();
        Some(
            tokens
                .map(|token| Token {
                    at,
                    expanded: true,
                    ..token
                })
                .collect(),
        )
    }
}
