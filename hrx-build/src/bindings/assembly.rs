//! Joins a block's bindings with the bytes of its bundles.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::model::Bindings;
use super::tokens::{allow_lints, parse, section};
use crate::object::bundle::Embedding;

/// Where C++ that was written in a Rust file starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct InlineOrigin<'a> {
    /// From the package root.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
}

impl Bindings {
    /// All of the Rust. Each of `bundles` comes with an expression for a reference to its bytes.
    pub fn assemble<'a>(
        &self,
        hrx: &str,
        origin: InlineOrigin<'_>,
        bundles: impl IntoIterator<Item = (&'a Embedding, TokenStream)>,
    ) -> TokenStream {
        let hrx = parse(hrx);
        let sources = self.sources.document().map(|document| {
            let section = section(".hrxsrc", ".hrxsrc");
            let size = document.len();
            quote! {
                #[used]
                #section
                static __HRX_SOURCES: [u8; #size] = *#hrx::__private::bytes(#document);
            }
        });
        let section = section(".hip_fatbin", ".hip_fat");
        let statics = bundles
            .into_iter()
            .enumerate()
            .map(|(index, (bundle, bytes))| {
                let name = format_ident!("__HRX_BUNDLE_{index}");
                let size = bundle.size();
                quote! {
                    #section
                    static #name: #hrx::__private::Pages<#size> = #hrx::__private::Pages(*#bytes);
                }
            });
        let definitions = self
            .definitions
            .iter()
            .map(|definition| parse(&definition.rust));
        let items = parse(&self.items);
        let internals = parse(&self.internals);
        let allow = allow_lints();
        let InlineOrigin { file, line } = origin;
        quote! {
            #(#definitions)*
            #items
            #allow
            const _: () = {
                // A binding can hide a function, but no constant or tuple struct of the user's that has its name.
                fn on() {}
                fn grid() {}
                fn variant() {}
                fn value() {}
                const __HRX_FILE: &str = #file;
                const __HRX_LINE: u32 = #line;
                #(#statics)*
                #sources
                #internals
            };
        }
    }
}
