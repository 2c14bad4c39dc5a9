//! Small pieces of Rust that all of the bindings are written with.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use crate::interface::names::identifier;

/// The Rust for a name from C++.
pub(super) fn ident(name: &str) -> Ident {
    let name = identifier(name.trim_start_matches("r#"));
    match name.strip_prefix("r#") {
        Some(raw) => Ident::new_raw(raw, Span::call_site()),
        None => Ident::new(&name, Span::call_site()),
    }
}

/// A number with no suffix, which takes the type of its place.
pub(super) fn number(value: impl Into<i128>) -> Literal {
    Literal::i128_unsuffixed(value.into())
}

/// Rust that hrx wrote, or that rustc has read before.
pub fn parse(text: &str) -> TokenStream {
    // Within a macro, `proc_macro2` would first read the text itself, unoptimised, which is 40% of an
    // unchanged block's time.
    if proc_macro::is_available()
        && let Ok(tokens) = text.parse::<proc_macro::TokenStream>()
    {
        return tokens.into();
    }
    text.parse().unwrap_or_else(|error| {
        let message = format!("hrx cannot read its bindings: {error}; run `cargo clean`");
        quote! { ::core::compile_error!(#message); }
    })
}

/// Names come from C++, and a program need not use every kernel.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(dead_code, deprecated, nonstandard_style, clippy::all, clippy::pedantic, rustdoc::all)]
    }
}

/// Puts a static in a section of ELF or of PE/COFF, whose names have at most eight bytes. No tool looks at Mach-O.
pub(super) fn section(elf: &str, pe: &str) -> TokenStream {
    quote! {
        #[cfg_attr(any(target_os = "linux", target_os = "freebsd"), unsafe(link_section = #elf))]
        #[cfg_attr(windows, unsafe(link_section = #pe))]
    }
}
