//! The procedural macros of hrx. Use them through the `hrx` library, which documents them.
//!
//! `block` and `function` each read their syntax, with the `options` that both share, and turn it into
//! `cpp` text. `output` gives that to `hrx-build`, and turns the result into items and into errors on
//! the user's tokens.

mod block;
mod cpp;
mod derive;
mod function;
mod host;
mod include;
mod options;
mod output;
mod strings;
mod tokens;

use proc_macro::TokenStream;

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[allow(missing_docs)]
#[proc_macro]
pub fn kernel_block(input: TokenStream) -> TokenStream {
    finish(block::expand(input.into()))
}

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    finish(function::expand(options.into(), function.into()))
}

#[allow(missing_docs)]
#[proc_macro]
pub fn include_kernels(name: TokenStream) -> TokenStream {
    finish(include::expand(name.into()))
}

#[allow(missing_docs)]
#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    finish(derive::expand(item.into()))
}
