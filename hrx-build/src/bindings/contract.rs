//! The Rust that builds a kernel's contract at run time.

use hrx_contract::{Access, Layout, Parameter};
use proc_macro2::TokenStream;
use quote::quote;

use super::model::{Binding, Part};
use super::tokens::ident;

pub(super) fn rust(binding: &Binding<'_>, hrx: &TokenStream) -> TokenStream {
    let contract = &binding.contract;
    let name = &contract.name;
    let mut calls = quote!(#hrx::Contract::new(#name));
    if contract.symbol != *name {
        let symbol = &contract.symbol;
        calls.extend(quote!(.symbol(#symbol)));
    }
    for (described, part) in contract.parameters.iter().zip(&binding.parts) {
        let continuing = described.continues.then(|| quote!(.continuing()));
        let described = parameter(described, part, hrx);
        calls.extend(quote!(.parameter(#described #continuing)));
    }
    for (setter, axes) in [
        ("workgroup", contract.workgroup),
        ("groups", contract.groups),
    ] {
        if let Some(axes) = axes {
            let setter = ident(setter);
            calls.extend(quote!(.#setter([#(#axes),*])));
        }
    }
    for (setter, range) in [
        ("workgroup_range", contract.workgroup_range),
        ("groups_range", contract.groups_range),
    ] {
        if let Some(range) = range {
            let setter = ident(setter);
            let axes = range.map(|[least, greatest]| quote!([#least, #greatest]));
            calls.extend(quote!(.#setter([#(#axes),*])));
        }
    }
    for (setter, axes) in [
        ("items", &contract.items),
        ("group_counts", &contract.group_counts),
    ] {
        if !axes.is_empty() {
            let setter = ident(setter);
            calls.extend(quote!(.#setter(&[#(#axes),*])));
        }
    }
    if contract.exact_grid {
        calls.extend(quote!(.exact_grid()));
    }
    if contract.any_grid {
        calls.extend(quote!(.any_grid()));
    }
    if let Some(bytes) = &contract.shared_bytes {
        calls.extend(quote!(.shared_bytes(#bytes)));
    }
    let conditions = &contract.requires;
    quote!(#calls #(.require(#conditions))*)
}

/// The layout is that of the part's Rust type, whose name may not be the C++ one.
fn parameter(parameter: &Parameter, part: &Part, hrx: &TokenStream) -> TokenStream {
    let name = &parameter.name;
    let offset = match parameter.offset {
        Some(offset) => quote!(#offset),
        None => quote!(::core::option::Option::None),
    };
    let ty = part.ty.clone().unwrap_or(quote!(u8));
    let head = quote!(#name, #offset, #hrx::Layout::of::<#ty>());
    let Some(buffer) = &parameter.buffer else {
        let mut calls = quote!(#hrx::Parameter::constant(#head));
        if parameter.widened {
            calls.extend(quote!(.widened()));
        }
        if let Some(bytes) = parameter.passed_as {
            calls.extend(quote!(.passed_as(#bytes)));
        }
        for field in &parameter.fields {
            let name = &field.name;
            let offset = field.offset;
            let ty = ident(&field.layout.name);
            calls.extend(quote!(.field(#name, #offset, #hrx::Layout::of::<#ty>())));
        }
        return calls;
    };
    let access = match buffer.access {
        Access::Read => quote!(Read),
        Access::Write => quote!(Write),
        _ => quote!(ReadWrite),
    };
    let mut calls = quote!(#hrx::Parameter::buffer(#head, #hrx::Access::#access));
    if part.leaf.is_table() {
        let Layout {
            name: entry,
            size,
            align,
            ..
        } = &parameter.layout;
        calls = quote!(#hrx::Parameter::table(#name, #offset, #hrx::__private::layout(#entry, #size, #align)));
    }
    if let Some(extent) = &buffer.extent {
        calls.extend(quote!(.extent(#extent)));
    }
    if buffer.align != parameter.layout.align {
        let align = buffer.align;
        calls.extend(quote!(.align(#align)));
    }
    if buffer.optional {
        calls.extend(quote!(.optional()));
    }
    calls
}
