//! The constants that the option `export` brings from C++.

use hrx_contract::IntegerType;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::model::Definition;
use super::tokens::{allow_lints, ident, number};
use crate::interface::Export;
use crate::request::number::Value;

pub(super) fn define(export: &Export) -> Definition {
    let (documentation, value) = match export.value {
        Some(value) => ("A constant of the kernels' source.", value),
        None => (
            "A constant of the kernels' source. Only a build with a compiler knows its type and value.",
            Value::Integer(1, IntegerType::U32),
        ),
    };
    let name = ident(&export.name);
    let ty = rust_type(value);
    let value = rust_value(value);
    let allow = allow_lints();
    let rust = quote! {
        #[doc = #documentation]
        #allow
        pub const #name: #ty = #value;
    };
    Definition {
        name: export.name.clone(),
        rust: rust.to_string(),
    }
}

fn rust_type(value: Value) -> TokenStream {
    match value {
        Value::Integer(_, ty) => {
            let name = ident(&ty.to_string());
            quote!(#name)
        }
        Value::F32(_) => quote!(f32),
        Value::F64(_) => quote!(f64),
    }
}

fn rust_value(value: Value) -> TokenStream {
    let literal = match value {
        Value::Integer(value, IntegerType::BOOL) => {
            let value = value != 0;
            return quote!(#value);
        }
        Value::Integer(value, _) => number(value),
        Value::F32(value) if value.is_finite() => Literal::f32_suffixed(value),
        Value::F64(value) if value.is_finite() => Literal::f64_suffixed(value),
        Value::F32(value) => {
            let bits = value.to_bits();
            return quote!(f32::from_bits(#bits));
        }
        Value::F64(value) => {
            let bits = value.to_bits();
            return quote!(f64::from_bits(#bits));
        }
    };
    quote!(#literal)
}
