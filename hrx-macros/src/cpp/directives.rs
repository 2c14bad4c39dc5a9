//! Finds where a preprocessor directive ends among Rust's tokens, which have no line breaks.
//!
//! A token that was written on the directive's line says so. One that `macro_rules!` substituted says
//! only where its caller wrote it, so the line's own text must tell whether it ends in a `$name`. With no
//! lines at all, as in an editor, the end is found from the directive's grammar.

use std::fs;

use proc_macro2::{Delimiter, Span, TokenTree};
use syn::{Error, Result};

use crate::tokens::{Position, file_of, is, within};

/// These start a declaration, so they are not the value of a macro that has none.
const DECLARERS: [&str; 9] = [
    "__global__",
    "__device__",
    "template",
    "struct",
    "enum",
    "typedef",
    "using",
    "namespace",
    "constexpr",
];

/// Whether two tokens have places of their own, and not that of a whole invocation.
pub(super) fn have_places(first: Span, second: Span) -> bool {
    Position::start_of(first) != Position::start_of(second)
}

/// How many of `tokens`, which start with `#`, make the directive.
pub(super) fn length(tokens: &[TokenTree]) -> Result<usize> {
    let word = tokens.get(1).map(ToString::to_string).unwrap_or_default();
    let length = match word.as_str() {
        "include" if tokens.get(2).is_some_and(|open| is(open, "<")) => {
            let close = tokens.iter().position(|token| is(token, ">"));
            close.map_or(tokens.len(), |close| close + 1)
        }
        "include" | "ifdef" | "ifndef" | "elifdef" | "elifndef" | "undef" | "!" => 3,
        "if" | "elif" | "define" | "pragma" | "error" | "warning" | "line"
            if have_places(tokens[0].span(), tokens[1].span()) =>
        {
            length_by_line(tokens, &word)?
        }
        _ => length_by_grammar(tokens, &word),
    };
    Ok(length.min(tokens.len()))
}

/// Whether `#define name` is followed by a list of parameters, and not by a value in parentheses.
pub(super) fn takes_parameters(name: &TokenTree, next: &TokenTree, body: &[TokenTree]) -> bool {
    let start = Position::start_of(next.span());
    if within(next, Delimiter::Parenthesis).is_none() {
        return false;
    } else if !have_places(name.span(), next.span()) {
        return !body.is_empty();
    } else if Position::end_of(name.span()) == start {
        return true;
    }
    // The name may be substituted, as in `#define $name(x)`.
    let Some(line) = lines_from(next.span()).and_then(|lines| lines.into_iter().next()) else {
        return false;
    };
    let before: String = line.chars().take(start.column - 1).collect();
    before.rsplit_once("define").is_some_and(|(_, name)| {
        name.trim_start().starts_with('$') && !name.trim_start().contains(' ')
    })
}

/// The line on which `span` starts, and those after it.
fn lines_from(span: Span) -> Option<Vec<String>> {
    let text = fs::read_to_string(file_of(span)?).ok()?;
    let earlier = Position::start_of(span).line.checked_sub(1)?;
    Some(text.lines().skip(earlier).map(String::from).collect())
}

fn without_comment(line: &str) -> &str {
    let code = line.split("//").next().unwrap_or_default().trim();
    match code
        .strip_suffix("*/")
        .and_then(|code| code.rsplit_once("/*"))
    {
        Some((before, _)) => before.trim_end(),
        None => code,
    }
}

fn length_by_line(tokens: &[TokenTree], word: &str) -> Result<usize> {
    let hash = tokens[0].span();
    let start = Position::start_of(hash);
    let file = hash.unwrap().file();
    let is_on_line = |token: &TokenTree| {
        Position::start_of(token.span()).line == start.line && token.span().unwrap().file() == file
    };
    // A repetition brings the same `#` again.
    let candidates = tokens[1..].iter().take_while(|token| {
        !is(token, "#") || is_on_line(token) && have_places(hash, token.span())
    });
    let own = candidates
        .enumerate()
        .filter(|(_, token)| is_on_line(token))
        .last()
        .map_or(1, |(index, _)| index + 2);

    let is_substituted = |token: &TokenTree| !is_within_invocation(token.span());
    let Some(lines) = lines_from(hash) else {
        let goes_on = tokens.get(own).is_some_and(is_substituted);
        return Ok(if goes_on {
            own.max(length_by_grammar(tokens, word))
        } else {
            own
        });
    };
    let end = Position::end_of(tokens[own - 1].span());
    let Some((line, later)) = lines
        .get(end.line - start.line..)
        .and_then(<[_]>::split_first)
    else {
        return Ok(own);
    };
    let rest: String = line.chars().skip(end.column - 1).collect();
    let ends_in_repetition =
        line.contains("$(") && without_comment(&rest).ends_with(['*', '+', '?']);
    if !ends_in_repetition {
        return Ok(own + without_comment(&rest).matches('$').count());
    }
    let next_line = later
        .iter()
        .map(|line| without_comment(line))
        .find(|line| !line.is_empty());
    if next_line.is_some_and(|line| line.starts_with('$')) {
        return Err(Error::new(
            hash,
            "hrx cannot tell where this directive ends, since one substitution follows another; put the repetition in parentheses",
        ));
    }
    let is_from_elsewhere = |token: &&TokenTree| is_substituted(token) && !is(token, "#");
    Ok(own + tokens[own..].iter().take_while(is_from_elsewhere).count())
}

fn is_within_invocation(span: Span) -> bool {
    let site = Span::call_site();
    let lines = Position::start_of(site).line..=Position::end_of(site).line;
    span.unwrap().file() == site.unwrap().file() && lines.contains(&Position::start_of(span).line)
}

fn length_by_grammar(tokens: &[TokenTree], word: &str) -> usize {
    match word {
        "if" | "elif" | "error" | "warning" | "line" => 2 + expression_length(&tokens[2..]),
        "define" if tokens.len() > 2 => 3 + expression_length(&tokens[3..]),
        "pragma" => {
            3 + usize::from(matches!(
                tokens.get(3),
                Some(TokenTree::Literal(_) | TokenTree::Group(_))
            ))
        }
        _ => 2,
    }
}

/// An expression ends where a name or literal follows an operand.
fn expression_length(tokens: &[TokenTree]) -> usize {
    let mut after_operand = false;
    for (index, token) in tokens.iter().enumerate() {
        let is_word = matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        let is_attribute = within(token, Delimiter::Bracket)
            .is_some_and(|inner| inner.to_string().starts_with('['));
        let is_declarer = DECLARERS.iter().any(|word| is(token, word));
        if is_word && after_operand || is_attribute || is_declarer || is(token, "#") {
            return index;
        }
        let is_prefix = ["defined", "unsigned", "long"]
            .iter()
            .any(|word| is(token, word));
        after_operand = !matches!(token, TokenTree::Punct(_)) && !is_prefix;
    }
    tokens.len()
}
