//! `kernel! { ... }`

use hrx_build::__private::{Options, Source};
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::expansion::Expansion;
use crate::text::{Anchor, Position, Text, position};
use crate::tokens::{Reader, Result, flatten, is, string_value};
use crate::{options, printer};

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let (mut reader, mut options) = (
        Reader::new(flatten(input.clone()), Span::call_site()),
        Options::default(),
    );
    let (mut options_end, mut errors) = (None, Vec::new());
    while let [hash, bang, TokenTree::Group(group), ..] = reader.rest()
        && is(hash, "#")
        && is(bang, "!")
    {
        let (settings, end) = (options::list(Reader::within(group))?, group.span().end());
        // A `//!` comment.
        for setting in settings.iter().filter(|setting| setting.name != "doc") {
            errors.extend(setting.apply(&mut options, "").err());
            options_end = Some(end);
        }
        let _ = (
            reader.eat("#"),
            reader.eat("!"),
            reader.group(Delimiter::Bracket),
        );
    }

    let (mut text, mut subject, mut file) = (Text::default(), Span::call_site(), None);
    match reader.rest() {
        [word, equals, ..] if is(word, "file") && is(equals, "=") => {
            let _ = (reader.eat("file"), reader.eat("="));
            (subject, file) = (reader.span(), Some(reader.string()?));
            reader.eat(",");
            reader.finish()?;
        }
        [only] if string_value(only).is_some() => {
            text.push_literal(&string_value(only).unwrap_or_default(), only)
        }
        tokens => match source_text(&input, options_end) {
            Some((source, start)) => {
                text.line = start.0;
                text.push(&source, Anchor::Source(input, start));
            }
            None => {
                text.line = Span::call_site().line();
                printer::print(tokens, &mut text);
            }
        },
    }
    let source = file.map_or_else(
        || Source::Inline(text.cpp.clone()),
        |path| Source::File {
            path: path.into(),
            declaration: None,
        },
    );
    Ok(Expansion {
        source,
        options,
        item: None,
        text,
        subject,
        errors,
    }
    .run())
}

/// The macro's input after the options, as it was written, and where that starts. `None` if the
/// invocation's text is unknown, or is not what the macro was given.
fn source_text(input: &TokenStream, options_end: Option<Span>) -> Option<(String, Position)> {
    let invocation = Span::call_site().source_text()?;
    let open = invocation.find(['{', '(', '['])? + 1;
    let body = invocation
        .trim_end_matches([';', ' ', '\n'])
        .strip_suffix(['}', ')', ']'])?;
    let squeezed = |tokens: &TokenStream| tokens.to_string().replace([' ', '\n'], "");
    if squeezed(&body.get(open..)?.parse().ok()?) != squeezed(input) {
        return None;
    }
    let (mut at, wanted) = (position(Span::call_site()), options_end.map(position));
    for (offset, letter) in body.char_indices() {
        if wanted.map_or(offset == open, |wanted| at == wanted) {
            return Some((body[offset..].into(), at));
        }
        at = if letter == '\n' {
            (at.0 + 1, 1)
        } else {
            (at.0, at.1 + 1)
        };
    }
    None
}
