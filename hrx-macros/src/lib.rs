//! The procedural macros of hrx. Use them through the `hrx` library, which documents them.
//!
//! `block` and `function` each read their syntax, with the `options` that both share, into C++ `text`.
//! `expansion` gives it to `hrx-build`, and turns the result into items and into errors on the user's
//! tokens. The crate reads `tokens` itself, since a parser of all Rust would double a user's first build.

mod block;
mod derive;
mod expansion;
mod function;
mod options;
mod parameter;
mod printer;
mod sharing;
mod text;
mod tokens;

use proc_macro::TokenStream;

use crate::tokens::Error;

#[allow(missing_docs)]
#[proc_macro]
pub fn kernel_block(input: TokenStream) -> TokenStream {
    block::expand(input).unwrap_or_else(Error::into_tokens)
}

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    function::expand(options, function).unwrap_or_else(Error::into_tokens)
}

#[allow(missing_docs)]
#[proc_macro]
pub fn include_kernels(name: TokenStream) -> TokenStream {
    expansion::include(name).unwrap_or_else(Error::into_tokens)
}

#[allow(missing_docs)]
#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    derive::expand(item).unwrap_or_else(Error::into_tokens)
}
