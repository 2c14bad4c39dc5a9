//! A static for each variable that the option `variables` names.

use proc_macro2::Ident;
use quote::{format_ident, quote};

use super::model::{Code, Style};
use super::tokens::{allow_lints, ident};
use super::types::Types;
use crate::interface::{Type, Variable};

/// `image` names the static that holds the code, if any was compiled.
pub(super) fn write(
    variable: &Variable,
    variant: &str,
    image: Option<&Ident>,
    types: &mut Types<'_>,
    style: &Style,
    code: &mut Code,
) {
    let (element, len) = match &variable.ty {
        Type::Array(element, len) => (&**element, Some(*len as usize)),
        other => (other, None),
    };
    let Some(element) = types.rust(element) else {
        return;
    };
    let ty = len.map_or(element.clone(), |_| quote!([#element]));
    let len = len.unwrap_or(1);
    let name = match variant {
        "" => variable.name.to_uppercase(),
        _ => format!("{}_{variant}", variable.name).to_uppercase(),
    };
    let name = ident(&name);
    // The image is in an unnamed scope, which only an `impl` can reach out of.
    let holder = format_ident!("__HrxImageOf{name}");
    let image = image.map_or(quote!(None), |image| quote!(Some(&#image)));
    let Style {
        hrx, visibility, ..
    } = style;
    let symbol = &variable.symbol;
    let documentation = format!("The kernels' variable `{}`.", variable.name);
    let allow = allow_lints();
    code.items.extend(quote! {
        #allow
        struct #holder;
        #[doc = #documentation]
        #allow
        #visibility static #name: #hrx::Variable<#ty> = unsafe { #hrx::Variable::new(#holder::image, #symbol, #len) };
    });
    code.internals.extend(quote! {
        impl #holder {
            fn image() -> ::core::option::Option<&'static #hrx::__private::Image> {
                ::core::option::Option::#image
            }
        }
    });
}
