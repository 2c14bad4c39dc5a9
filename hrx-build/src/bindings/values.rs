//! The struct that the option `specialize` gives each kernel.

use std::collections::BTreeMap;

use hrx_contract::IntegerType;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Block;
use super::candidate::{self, Candidate};
use super::model::{Code, Style};
use super::tokens::{allow_lints, ident, number};
use crate::interface::names::upper_camel;
use crate::object::Made;
use crate::request::values::{Declared, defaults, read_label};

/// One build of a kernel, with an expression for its `Entry`.
pub(super) struct Embedded<'a> {
    pub(super) build: &'a Made,
    pub(super) entry: TokenStream,
}

/// `Self { ... }`, as an expression or a pattern.
fn literal(declared: &[Declared], values: &[i128]) -> TokenStream {
    let fields = declared.iter().zip(values).map(|(it, &value)| {
        let name = ident(&it.field());
        let is_true = value != 0;
        let value = number(value);
        if it.ty == IntegerType::BOOL {
            quote!(#name: #is_true)
        } else {
            quote!(#name: #value)
        }
    });
    quote!(Self { #(#fields),* })
}

pub(super) fn write(
    block: &Block<'_>,
    kernels: &BTreeMap<&str, Vec<Embedded<'_>>>,
    style: &Style,
    code: &mut Code,
) {
    let declared = &block.options.specialized;
    let hrx = &style.hrx;
    let ranges = declared.iter().map(
        |Declared {
             name,
             least,
             greatest,
             ..
         }| {
            let [least, greatest] = [*least, *greatest].map(Literal::i128_suffixed);
            quote!((#name, #least, #greatest))
        },
    );
    let recipe = block.recipe.unwrap_or_default();
    code.internals.extend(quote! {
        static __HRX_RECIPE: #hrx::__private::Recipe = #hrx::__private::Recipe::new(&[#(#ranges),*], #hrx::__private::with_jit!(#recipe));
    });
    for (position, kernel) in block.builds[0].interface.kernels.iter().enumerate() {
        if let Some(builds) = kernels.get(kernel.name.as_str()) {
            write_struct(&kernel.name, declared, builds, style, code);
            write_candidate(&kernel.name, position, block, builds, style, code);
        }
    }
}

fn write_struct(
    kernel: &str,
    declared: &[Declared],
    builds: &[Embedded<'_>],
    style: &Style,
    code: &mut Code,
) {
    let Style {
        hrx, visibility, ..
    } = style;
    let owner = upper_camel(kernel);
    let name = format_ident!("{owner}Values");
    let documentation = format!("The values that choose a build of [`{owner}`].");
    let fields = declared.iter().map(|it| {
        let documentation = format!("`{it}`");
        let name = ident(&it.field());
        let ty = ident(&it.ty.to_string());
        quote!(#[doc = #documentation] pub #name: #ty)
    });
    let allow = allow_lints();
    code.items.extend(quote! {
        #[doc = #documentation]
        #allow
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #visibility struct #name { #(#fields),* }
    });
    let default = literal(declared, &defaults(declared));
    let embedded = builds.iter().map(|it| literal(declared, &it.build.values));
    code.internals.extend(quote! {
        impl ::core::default::Default for #name {
            fn default() -> Self { #default }
        }
        impl #name {
            #[doc = "The builds that the program holds."]
            pub const EMBEDDED: &'static [Self] = &[#(#embedded),*];
            #[doc = "Finds this build, or with the feature `jit` compiles it, and gives its contract. A launch does so too."]
            #[doc = "\n# Errors\nA value is out of its range, or the build is not embedded and cannot be made."]
            pub fn build(self) -> #hrx::Result<&'static #hrx::Contract> {
                #hrx::Candidate::entry(self).map(#hrx::__private::Entry::contract)
            }
        }
    });
}

fn write_candidate(
    kernel: &str,
    position: usize,
    block: &Block<'_>,
    builds: &[Embedded<'_>],
    style: &Style,
    code: &mut Code,
) {
    let declared = &block.options.specialized;
    let fields = declared.iter().map(|it| ident(&it.field()));
    let numbers = quote!(&[#(self.#fields as i128),*]);
    let patterns = builds.iter().map(|it| literal(declared, &it.build.values));
    let entries = builds.iter().map(|it| &it.entry);
    let find = |label: &str| {
        let values = read_label(declared, label)?;
        let found = builds.iter().find(|it| it.build.values == values)?;
        Some((literal(declared, &values), &found.build.objects[..]))
    };
    let candidate = Candidate {
        ty: &format_ident!("{}Values", upper_camel(kernel)),
        kernel,
        label: quote!(__HRX_RECIPE.label(#numbers)),
        entry: quote! {
            #[allow(unreachable_patterns)]
            match self {
                #(#patterns => ::core::result::Result::Ok(#entries),)*
                _ => __HRX_RECIPE.entry::<Self>(#position, #numbers),
            }
        },
        find: &find,
    };
    candidate::write(&candidate, block.tunings, style, code);
}
