//! One parameter of a Rust signature, as C++.

use hrx_build::__private::Options;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Result, Type};

use super::printer;
use super::text::Text;
use super::types::{argument_of, bare, last_name, literal_length, scalar_of, vector_of};

const TYPES: &str = "a parameter is a scalar, a struct, a vector such as `Align16<[f32; 4]>`, `&[T]`, `&mut [T]`, or an \
                     `Option` of a slice";

/// A C++ type, in the two parts that lie around a declarator.
struct Element {
    name: String,
    /// `[4][2]`
    extents: String,
}

/// Writes the parameter to `text`. Returns its type, or that of its elements.
pub(crate) fn write<'a>(
    name: Option<&Ident>,
    mut ty: &'a Type,
    text: &mut Text,
    options: &mut Options,
) -> Result<&'a Type> {
    let span = ty.span();
    if let Some(inner) = argument_of("Option", ty) {
        text.push_token("[[hrx::optional]] ", span);
        ty = inner;
    }
    let is_slice = matches!(bare(ty), Type::Reference(_));
    if let Type::Reference(reference) = bare(ty) {
        if reference.mutability.is_none() {
            text.push_token("const ", span);
        }
        ty = match bare(&reference.elem) {
            Type::Slice(slice) => &slice.elem,
            other => {
                argument_of("DeviceSlice", other).ok_or_else(|| Error::new_spanned(other, TYPES))?
            }
        };
    }
    let element = element(ty, options)?;
    text.push_token(&element.name, ty.span());
    let plain_name = name
        .map(|name| name.unraw().to_string())
        .unwrap_or_default();
    let declarator = match (is_slice, element.extents.as_str()) {
        (false, "") => format!(" {plain_name}"),
        (false, _) => {
            return Err(Error::new_spanned(
                ty,
                "C++ cannot pass an array by value; put it in a struct, or take a slice",
            ));
        }
        (true, "") => format!("* {plain_name}"),
        (true, extents) => format!(" (*{plain_name}){extents}"),
    };
    text.push_token(&declarator, name.map_or(span, Ident::span));
    Ok(ty)
}

fn element(ty: &Type, options: &mut Options) -> Result<Element> {
    let name = if let Some(vector) = vector_of(ty) {
        vector
    } else if let Some(scalar) = scalar_of(ty) {
        scalar.cpp.into()
    } else if let Type::Array(array) = bare(ty) {
        let length = match literal_length(&array.len) {
            Some(length) => length.to_string(),
            None => printer::to_string(array.len.to_token_stream())?,
        };
        let inner = element(&array.elem, options)?;
        return Ok(Element {
            extents: format!("[{length}]{}", inner.extents),
            ..inner
        });
    } else {
        named(ty, options)?
    };
    Ok(Element {
        name,
        extents: String::new(),
    })
}

/// A struct or an enum, which C++ knows by the last name of its path.
fn named(ty: &Type, options: &mut Options) -> Result<String> {
    let name = last_name(ty).ok_or_else(|| Error::new_spanned(ty, TYPES))?;
    if matches!(name.as_str(), "usize" | "isize") {
        return Err(Error::new_spanned(
            ty,
            format!("`{name}` has the host's size; write `u32`, `u64` or a signed one"),
        ));
    }
    let path: String = bare(ty)
        .to_token_stream()
        .into_iter()
        .map(|token| token.to_string())
        .collect();
    if path.contains(':') {
        options.binds.push((name.clone(), path));
        options.implied_binds.push(name.clone());
    }
    Ok(name)
}
