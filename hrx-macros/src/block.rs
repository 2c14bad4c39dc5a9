//! `kernel! { ... }`

use hrx_build::__private::Source;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::Result;

use crate::cpp::printer;
use crate::cpp::text::{Anchor, Text};
use crate::options::apply::Settings;
use crate::options::conditions::{ANSWERS, Conditions};
use crate::output::expansion::Expansion;
use crate::tokens::{Position, is, split, substituted, unwrapped, within};

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let tokens = unwrapped(input);
    let (conditions, tokens) = take_answers(&tokens)?;
    let mut settings = Settings::new(conditions);
    let mut rest = tokens;
    let mut options_end = None;
    let mut is_enabled = true;
    while let Some((list, after)) = inner_attribute(rest) {
        for setting in settings.read(list)? {
            match setting.name.as_str() {
                // A `//!` comment, which is part of the C++.
                "doc" => continue,
                "cfg" => is_enabled &= settings.conditions.holds(&setting.value),
                _ => settings.apply(&setting, ""),
            }
        }
        if !is_comment(&rest[2]) {
            options_end = Some(Position::end_of(rest[2].span()));
        }
        rest = after;
    }
    let hrx = settings.hrx();
    if let Some(retry) = settings
        .conditions
        .ask(|answers| quote!(#hrx::prelude::kernel! { #![#answers] #(#tokens)* }))
    {
        return Ok(retry);
    } else if !is_enabled {
        return Ok(TokenStream::new());
    }

    let mut expansion = Expansion::new(settings, Span::call_site());
    expansion.input = tokens.iter().cloned().collect();
    let rest = unwrapped(rest.iter().cloned());
    if let [word, equals, path @ ..] = &rest[..]
        && is(word, "file")
        && is(equals, "=")
    {
        let [path] = &split(path.iter().cloned().collect(), false)[..] else {
            return Err(syn::Error::new(equals.span(), "expected one path"));
        };
        let path = expansion.settings.strings.require(path)?;
        expansion.subject = path.span;
        return Ok(expansion.run(Source::File {
            path: path.value.into(),
            declaration: None,
        }));
    }
    if let Some(string) = expansion
        .settings
        .strings
        .read(&rest.iter().cloned().collect())?
    {
        expansion.text.push_string(&string);
    } else if let Some((source, start)) = source_text(&expansion.input, options_end) {
        expansion.text.line = start.line;
        // Tokens that were all written here say nothing of where another macro was invoked.
        let written = std::mem::take(&mut expansion.input);
        expansion.text.push(&source, Anchor::Source(written, start));
    } else {
        expansion.text = printed(&rest)?;
    }
    let source = Source::Inline(expansion.text.cpp.clone());
    Ok(expansion.run(source))
}

fn printed(tokens: &[TokenTree]) -> Result<Text> {
    let mut text = Text::default();
    text.line = Position::start_of(Span::call_site()).line;
    printer::print(tokens, &mut text)?;
    Ok(text)
}

/// What is within the `#![...]` that `tokens` start with, and the tokens after it.
fn inner_attribute(tokens: &[TokenTree]) -> Option<(TokenStream, &[TokenTree])> {
    let [hash, bang, brackets, rest @ ..] = tokens else {
        return None;
    };
    let brackets = substituted(brackets)
        .and_then(|inner| inner.into_iter().next())
        .unwrap_or(brackets.clone());
    let list = within(&brackets, Delimiter::Bracket)?;
    (is(hash, "#") && is(bang, "!")).then_some((list, rest))
}

fn is_comment(brackets: &TokenTree) -> bool {
    let first = within(brackets, Delimiter::Bracket).and_then(|list| list.into_iter().next());
    first.is_some_and(|name| is(&name, "doc"))
}

/// Takes off the answers that an earlier expansion of this same invocation put first.
fn take_answers(tokens: &[TokenTree]) -> Result<(Conditions, &[TokenTree])> {
    match inner_attribute(tokens) {
        Some((list, rest))
            if list
                .clone()
                .into_iter()
                .next()
                .is_some_and(|name| is(&name, ANSWERS)) =>
        {
            let (conditions, _) = Conditions::take_from(list)?;
            Ok((conditions, rest))
        }
        _ => Ok((Conditions::default(), tokens)),
    }
}

/// The macro's input after the options, as it was written, and where that starts. `None` if the
/// invocation's text is unknown, or is not what the macro was given.
fn source_text(input: &TokenStream, options_end: Option<Position>) -> Option<(String, Position)> {
    let invocation = Span::call_site().source_text()?;
    let open = invocation.find(['{', '(', '['])? + 1;
    let body = invocation
        .trim_end_matches([';', ' ', '\n'])
        .strip_suffix(['}', ')', ']'])?;
    // rustc's own lexer read this text before, and is quicker than one that is unoptimised.
    let written: proc_macro::TokenStream = body.get(open..)?.parse().ok()?;
    let squeeze = |text: String| text.replace([' ', '\n'], "");
    if squeeze(written.to_string()) != squeeze(input.to_string()) {
        return None;
    }
    let mut at = Position::start_of(Span::call_site());
    for (offset, letter) in body.char_indices() {
        if options_end.map_or(offset == open, |end| at == end) {
            return Some((body[offset..].into(), at));
        }
        at = at.after(&body[offset..][..letter.len_utf8()]);
    }
    None
}
