//! Strings: literals, and the built-in macros that make one. rustc expands those only after ours, so
//! they are worked out here.

use std::env;
use std::path::Path;

use hrx_build::__private::read_text;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Lit, LitStr, Macro, Result, Token, UnOp};

use crate::host::{package_root, portable_name};
use crate::tokens::{Position, file_of, unwrapped};

pub(crate) struct StringValue {
    pub(crate) value: String,
    pub(crate) span: Span,
    pub(crate) origin: Origin,
}

/// Where a string's characters were written.
#[derive(Clone)]
pub(crate) enum Origin {
    /// In a literal, from this position on.
    Literal(Position),
    /// They are the whole of the file with this name.
    File(String),
    Elsewhere,
}

#[derive(Default)]
pub(crate) struct Strings {
    /// The macros that were read, for rustc to expand too: it then watches their files and variables.
    pub(crate) watched: TokenStream,
}

impl Strings {
    /// The string that all of `tokens` stand for, if they are one.
    pub(crate) fn read(&mut self, tokens: &TokenStream) -> Result<Option<StringValue>> {
        let tokens = unwrapped(tokens.clone());
        // At most `::std::concat!(...)`, so that a block of C++ is not parsed to find out.
        if tokens.len() > 8 {
            return Ok(None);
        }
        let tokens: TokenStream = tokens.into_iter().collect();
        if let Ok(literal) = syn::parse2::<LitStr>(tokens.clone()) {
            return Ok(Some(of_literal(&literal)));
        }
        let Ok(call) = syn::parse2::<Macro>(tokens) else {
            return Ok(None);
        };
        let string = of_macro(&call)?;
        self.watched.extend(quote!(const _: &str = #call;));
        Ok(Some(string))
    }

    pub(crate) fn require(&mut self, tokens: &TokenStream) -> Result<StringValue> {
        self.read(tokens)?
            .ok_or_else(|| Error::new_spanned(tokens, "expected a string"))
    }
}

fn of_literal(literal: &LitStr) -> StringValue {
    let spelling = literal.token().to_string();
    let opening = &spelling[..spelling.find('"').map_or(0, |quote| quote + 1)];
    let start = Position::start_of(literal.span()).after(opening);
    StringValue {
        value: literal.value(),
        span: literal.span(),
        origin: Origin::Literal(start),
    }
}

fn of_macro(call: &Macro) -> Result<StringValue> {
    let span = call.path.span();
    let name = call.path.segments.last().map(|last| last.ident.to_string());
    let arguments = || -> Result<Vec<String>> {
        let parsed = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone())?;
        parsed.iter().map(text_of).collect()
    };
    let first = || {
        arguments()?
            .into_iter()
            .next()
            .ok_or_else(|| Error::new(span, "expected a string"))
    };
    let mut origin = Origin::Elsewhere;
    let value = match name.as_deref() {
        Some("concat") => arguments()?.concat(),
        Some("stringify") => call.tokens.to_string(),
        Some("env") => {
            let variable = first()?;
            env::var(&variable)
                .map_err(|error| Error::new(span, format!("cannot read `{variable}`: {error}")))?
        }
        Some("include_str") => {
            let caller = file_of(span).unwrap_or_else(|| package_root().join("src/lib.rs"));
            let path = caller.parent().unwrap_or(Path::new("")).join(first()?);
            origin = Origin::File(portable_name(&path));
            read_text(&path).map_err(|failure| Error::new(span, failure.message))?
        }
        _ => {
            return Err(Error::new(
                span,
                "hrx can expand only `concat!`, `env!`, `include_str!` and `stringify!` here",
            ));
        }
    };
    Ok(StringValue {
        value,
        span,
        origin,
    })
}

/// What `concat!` makes of one of its arguments.
fn text_of(argument: &Expr) -> Result<String> {
    match argument {
        Expr::Group(group) => text_of(&group.expr),
        Expr::Macro(call) => Ok(of_macro(&call.mac)?.value),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            Ok(format!("-{}", text_of(&unary.expr)?))
        }
        Expr::Lit(literal) => Ok(match &literal.lit {
            Lit::Str(text) => text.value(),
            Lit::Char(letter) => letter.value().into(),
            Lit::Int(number) => number.base10_digits().into(),
            Lit::Float(number) => number.base10_digits().into(),
            other => other.to_token_stream().to_string(),
        }),
        other => Err(Error::new_spanned(other, "expected a literal")),
    }
}
