//! `#[derive(Element)]`

use hrx_build::__private::{crate_path, parse};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Result};

use crate::host::package_root;
use crate::tokens::is;

pub(crate) fn expand(item: TokenStream) -> Result<TokenStream> {
    let DeriveInput {
        attrs,
        ident,
        generics,
        data,
        ..
    } = syn::parse2(item)?;
    let not_struct = |span| {
        Error::new(
            span,
            "a kernel can write any bytes, so only a struct can be an `Element`; wrap an integer in one",
        )
    };
    let fields = match data {
        Data::Struct(data) => data.fields,
        Data::Enum(data) => return Err(not_struct(data.enum_token.span)),
        Data::Union(data) => return Err(not_struct(data.union_token.span)),
    };
    if !attrs.iter().any(fixes_layout) {
        return Err(Error::new(
            ident.span(),
            "an `Element` needs `#[repr(C)]`, so that C++ can have the same layout",
        ));
    } else if fields.is_empty() || !generics.params.is_empty() {
        return Err(Error::new(
            ident.span(),
            "an `Element` needs fields, and takes no generic parameters",
        ));
    }
    let hrx = parse(&crate_path(&package_root()));
    let name = ident.unraw().to_string();
    let members = fields.members();
    let types = fields.iter().map(|field| &field.ty);
    Ok(quote!(#hrx::__private::element! { #ident, #name, #(#members: #types),* }))
}

fn fixes_layout(attribute: &Attribute) -> bool {
    let Ok(hints) = attribute.meta.require_list() else {
        return false;
    };
    let mut hints = hints.tokens.clone().into_iter();
    attribute.path().is_ident("repr")
        && hints.any(|hint| is(&hint, "C") || is(&hint, "transparent"))
}
