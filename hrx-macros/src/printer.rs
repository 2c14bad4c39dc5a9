//! C++ from tokens alone, for input that has no source text: in an editor, or made by another macro.
//!
//! Tokens have lost their comments, and may have lost their lines. Where they have, the end of a
//! directive is found from its grammar.

use proc_macro::{Delimiter, Group, Ident, Literal, Spacing, Span, TokenTree};

use crate::text::{Text, position};
use crate::tokens::{flatten, is, string_value};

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

pub(crate) fn to_string(tokens: &[TokenTree]) -> String {
    let mut text = Text::default();
    print(tokens, &mut text);
    text.cpp.trim().into()
}

pub(crate) fn print(mut tokens: &[TokenTree], text: &mut Text) {
    while let Some(start) = tokens.iter().position(|token| is(token, "#")) {
        print_line(&tokens[..start], text);
        let (directive, rest) = tokens[start..].split_at(directive_length(&tokens[start..]));
        tokens = rest;
        match directive {
            [.., TokenTree::Group(attribute)]
                if directive.len() <= 3 && attribute.delimiter() == Delimiter::Bracket =>
            {
                let comment = attribute
                    .stream()
                    .into_iter()
                    .last()
                    .and_then(|literal| string_value(&literal));
                comment
                    .iter()
                    .flat_map(|comment| comment.lines())
                    .for_each(|line| text.cpp += &format!("\n//{}", line.trim_end_matches('\\')));
            }
            [hash, word, name @ ..] if is(word, "include") => {
                text.push_token("\n#include ", hash.span());
                name.iter()
                    .for_each(|part| text.push_token(&part.to_string(), part.span()));
            }
            [hash, word, name, parameters, body @ ..]
                if is(word, "define") && takes_parameters(name, parameters, body) =>
            {
                text.push_token(&format!("\n#define {name}{parameters} "), hash.span());
                print_line(body, text);
            }
            _ => {
                text.cpp.push('\n');
                print_line(directive, text);
            }
        }
        text.cpp.push('\n');
    }
    print_line(tokens, text);
}

fn print_line(tokens: &[TokenTree], text: &mut Text) {
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Parenthesis => ["(", ")"],
                    Delimiter::Bracket => ["[", "]"],
                    _ => ["{", "}"],
                };
                text.push_token(open, group.span_open());
                print(&flatten(group.stream()), text);
                text.push_token(close, group.span_close());
            }
            _ => text.push_token(&token.to_string(), token.span()),
        }
        if tokens
            .get(index + 1)
            .is_some_and(|next| !are_joined(token, next))
        {
            text.cpp.push(' ');
        }
    }
}

/// Whether two of Rust's tokens are parts of one of C++'s.
fn are_joined(token: &TokenTree, next: &TokenTree) -> bool {
    match (token, next) {
        // As in `1.f` and `.5`.
        _ if is(token, ".") || is(next, ".") => true,
        (TokenTree::Punct(first), _) if first.spacing() == Spacing::Joint => true,
        // A macro's body keeps only Rust's own operators joined, which `++` and `<=>` are not.
        (TokenTree::Punct(first), TokenTree::Punct(second))
            if have_places(first.span(), second.span()) =>
        {
            position(first.span().end()) == position(second.span())
        }
        // `a - -b` then fails to compile, where `- -i` would silently do nothing.
        _ => ["+", "-"]
            .iter()
            .any(|sign| is(token, sign) && is(next, sign)),
    }
}

fn have_places(first: Span, second: Span) -> bool {
    position(first) != position(second)
}

fn takes_parameters(name: &TokenTree, next: &TokenTree, body: &[TokenTree]) -> bool {
    let is_list =
        matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis);
    let (name, next) = (name.span(), next.span());
    is_list
        && if have_places(name, next) {
            position(name.end()) == position(next)
        } else {
            !body.is_empty()
        }
}

/// How many of `tokens`, which start with `#`, make the directive.
fn directive_length(tokens: &[TokenTree]) -> usize {
    let word = tokens.get(1).map(ToString::to_string).unwrap_or_default();
    let length = match word.as_str() {
        "include" if tokens.get(2).is_some_and(|open| is(open, "<")) => tokens
            .iter()
            .position(|token| is(token, ">"))
            .map_or(tokens.len(), |close| close + 1),
        "include" | "ifdef" | "ifndef" | "undef" | "!" => 3,
        "if" | "elif" | "define" | "pragma" | "error" | "warning"
            if have_places(tokens[0].span(), tokens[1].span()) =>
        {
            length_by_lines(tokens)
        }
        "if" | "elif" | "error" | "warning" => 2 + expression_length(&tokens[2..]),
        "define" if tokens.len() > 2 => 3 + expression_length(&tokens[3..]),
        "pragma" => {
            3 + usize::from(matches!(
                tokens.get(3),
                Some(TokenTree::Literal(_) | TokenTree::Group(_))
            ))
        }
        _ => 2,
    };
    length.min(tokens.len())
}

/// Within a `macro_rules!` body, what was substituted lies outside the invocation, and ends no line.
fn length_by_lines(tokens: &[TokenTree]) -> usize {
    let site = Span::call_site();
    let is_inside = |span: Span| {
        span.file() == site.file() && (site.line()..=site.end().line()).contains(&span.line())
    };
    let hash = tokens[0].span();
    let is_on_line = |span: Span| span.line() == hash.line() || is_inside(hash) && !is_inside(span);
    tokens
        .iter()
        .take_while(|token| is_on_line(token.span()))
        .count()
}

/// An expression ends where a name or literal follows an operand.
fn expression_length(tokens: &[TokenTree]) -> usize {
    let mut after_operand = false;
    let continues = |token: &&TokenTree| {
        let is_word = matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        let is_attribute = matches!(token, TokenTree::Group(group) if group.to_string().replace(' ', "").starts_with("[["));
        let ends = is_word && after_operand
            || is_attribute
            || is(token, "#")
            || DECLARERS.iter().any(|word| is(token, word));
        after_operand = !matches!(token, TokenTree::Punct(_))
            && !["defined", "unsigned", "long"]
                .iter()
                .any(|word| is(token, word));
        !ends
    };
    tokens.iter().take_while(continues).count()
}

/// A Rust expression as C++: names lose `r#`, and integers their underscores and suffix. Casts go, since a
/// contract's arithmetic is exact.
pub(crate) fn print_expression(tokens: &[TokenTree], text: &mut Text) {
    fn translate_all(tokens: &[TokenTree]) -> impl Iterator<Item = TokenTree> {
        let parts = tokens.split(|token| is(token, "as")).enumerate();
        parts
            .flat_map(|(index, part)| part.iter().skip(index.min(1)))
            .map(translate)
    }
    fn translate(token: &TokenTree) -> TokenTree {
        let spelling = token.to_string();
        let mut translated: TokenTree = match token {
            TokenTree::Group(group) => Group::new(
                group.delimiter(),
                translate_all(&flatten(group.stream())).collect(),
            )
            .into(),
            TokenTree::Ident(_) => {
                Ident::new(spelling.trim_start_matches("r#"), token.span()).into()
            }
            TokenTree::Literal(_) => {
                let digits = spelling
                    .split(['u', 'i'])
                    .next()
                    .unwrap_or_default()
                    .replace('_', "");
                digits
                    .parse::<Literal>()
                    .ok()
                    .filter(|_| spelling.starts_with(|first: char| first.is_ascii_digit()))
                    .map_or(token.clone(), Into::into)
            }
            TokenTree::Punct(_) => token.clone(),
        };
        translated.set_span(token.span());
        translated
    }
    print_line(&Vec::from_iter(translate_all(tokens)), text);
}
