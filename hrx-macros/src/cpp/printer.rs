//! C++ from tokens alone, for input that has no source text: in an editor, or made by another macro.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::{Expr, LitStr, Result, UnOp};

use super::directives::{self, have_places};
use super::text::Text;
use crate::tokens::{Position, is, within};

pub(crate) fn to_string(tokens: TokenStream) -> Result<String> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut text = Text::default();
    print(&tokens, &mut text)?;
    Ok(text.cpp.trim().into())
}

pub(crate) fn print(mut tokens: &[TokenTree], text: &mut Text) -> Result<()> {
    while let Some(start) = tokens.iter().position(|token| is(token, "#")) {
        print_line(&tokens[..start], text)?;
        let (directive, rest) = tokens[start..].split_at(directives::length(&tokens[start..])?);
        text.cpp.push('\n');
        print_directive(directive, text)?;
        text.cpp.push('\n');
        tokens = rest;
    }
    print_line(tokens, text)
}

fn print_directive(directive: &[TokenTree], text: &mut Text) -> Result<()> {
    match directive {
        // A doc comment, which reaches a macro as `#[doc = "..."]` or `#![doc = "..."]`.
        [_, brackets] | [_, _, brackets] if within(brackets, Delimiter::Bracket).is_some() => {
            let last =
                within(brackets, Delimiter::Bracket).and_then(|inner| inner.into_iter().last());
            let comment = last.and_then(|last| syn::parse2::<LitStr>(last.into()).ok());
            let comment = comment.map(|comment| comment.value()).unwrap_or_default();
            let lines: Vec<&str> = comment
                .lines()
                .map(|line| line.trim_end_matches('\\'))
                .collect();
            text.cpp += &format!("//{}", lines.join("\n//"));
        }
        [hash, word, name @ ..] if is(word, "include") => {
            text.push_token("#include ", hash.span());
            for part in name {
                text.push_token(&part.to_string(), part.span());
            }
        }
        [hash, word, name, parameters, body @ ..]
            if is(word, "define") && directives::takes_parameters(name, parameters, body) =>
        {
            text.push_token(&format!("#define {name}{parameters} "), hash.span());
            print_line(body, text)?;
        }
        _ => print_line(directive, text)?,
    }
    Ok(())
}

pub(super) fn print_line(tokens: &[TokenTree], text: &mut Text) -> Result<()> {
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => print_group(group, text)?,
            _ => text.push_token(&token.to_string(), token.span()),
        }
        if tokens
            .get(index + 1)
            .is_some_and(|next| !are_joined(token, next))
        {
            text.cpp.push(' ');
        }
    }
    Ok(())
}

fn print_group(group: &Group, text: &mut Text) -> Result<()> {
    let [open, close] = match group.delimiter() {
        Delimiter::Parenthesis => ["(", ")"],
        Delimiter::Bracket => ["[", "]"],
        Delimiter::Brace => ["{", "}"],
        Delimiter::None if needs_parentheses(group.stream()) => ["(", ")"],
        Delimiter::None => ["", ""],
    };
    let inside: Vec<TokenTree> = group.stream().into_iter().collect();
    text.push_token(open, group.span_open());
    print(&inside, text)?;
    text.push_token(close, group.span_close());
    Ok(())
}

/// Whether a fragment that `macro_rules!` substituted is an expression that an operator beside it could
/// take apart. A type or a path must stay bare.
fn needs_parentheses(fragment: TokenStream) -> bool {
    match syn::parse2(fragment) {
        Ok(Expr::Unary(unary)) => !matches!((unary.op, *unary.expr), (UnOp::Neg(_), Expr::Lit(_))),
        Ok(Expr::Binary(_) | Expr::Assign(_) | Expr::Cast(_) | Expr::Reference(_)) => true,
        _ => false,
    }
}

/// Whether two of Rust's tokens are parts of one of C++'s.
fn are_joined(token: &TokenTree, next: &TokenTree) -> bool {
    match (token, next) {
        // As in `1.f` and `.5`.
        _ if is(token, ".") || is(next, ".") => true,
        // A macro's body keeps only Rust's own operators joined, which `++` and `<=>` are not.
        (TokenTree::Punct(first), TokenTree::Punct(second))
            if have_places(first.span(), second.span()) =>
        {
            Position::end_of(first.span()) == Position::start_of(second.span())
        }
        // `a - -b` then fails to compile, where `- -i` would silently do nothing.
        (TokenTree::Punct(first), TokenTree::Punct(second)) => {
            let is_doubled_sign =
                "+-".contains(first.as_char()) && first.as_char() == second.as_char();
            first.spacing() == Spacing::Joint || is_doubled_sign
        }
        _ => false,
    }
}
