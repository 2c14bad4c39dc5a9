//! The methods for members that no Rust field can be: bit-fields, a union's, and those that Rust cannot place.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::tokens::ident;
use crate::interface::{Field, Scalar, StoredMember, Type};

/// A getter and a setter for `member`, which lies in `field` and is a `ty` in Rust.
pub(super) fn write(
    field: &Field,
    member: &StoredMember,
    ty: &TokenStream,
    hrx: &TokenStream,
) -> TokenStream {
    let storage = ident(&field.name);
    let start = (member.first_bit / 8) as usize;
    let end =
        (member.first_bit + member.width.unwrap_or(8 * member.ty.size())).div_ceil(8) as usize;
    let bytes = quote!(self.#storage[#start..#end]);
    let (get, set, remark) = match member.width {
        Some(width) => {
            let (get, set) = bit_field(member, width as u32, &bytes, ty);
            (
                get,
                set,
                format!(" As in C++, only the low {width} bits are kept."),
            )
        }
        None => {
            let get = quote! {
                let mut __bytes = [0u8; #end - #start];
                __bytes.copy_from_slice(&#bytes);
                <#ty as #hrx::Element>::repair(&mut __bytes);
                unsafe { ::core::mem::transmute::<[u8; #end - #start], #ty>(__bytes) }
            };
            (
                get,
                quote!(#hrx::Element::store(&__value, &mut #bytes);),
                String::new(),
            )
        }
    };
    let getter = ident(&member.name);
    let setter = format_ident!("set_{getter}");
    let about_getter = format!("The member `{}`.", member.name);
    let about_setter = format!("Sets `{}`.{remark}", member.name);
    quote! {
        #[doc = #about_getter]
        pub fn #getter(&self) -> #ty { #get }
        #[doc = #about_setter]
        pub fn #setter(&mut self, __value: #ty) { #set }
    }
}

/// The bodies of the two methods.
fn bit_field(
    member: &StoredMember,
    width: u32,
    bytes: &TokenStream,
    ty: &TokenStream,
) -> (TokenStream, TokenStream) {
    let shift = (member.first_bit % 8) as u32;
    let count = (shift + width).div_ceil(8) as usize;
    let load = quote! {
        let mut __word = [0u8; 16];
        __word[..#count].copy_from_slice(&#bytes);
        let __word = u128::from_le_bytes(__word);
    };
    let scalar = match &member.ty {
        Type::Enum(enumeration) => enumeration.underlying,
        Type::Scalar(scalar) => *scalar,
        _ => Scalar::Bool,
    };
    let wide = match scalar {
        Scalar::Integer { signed: true, .. } => quote!(i128),
        _ => quote!(u128),
    };
    let bits = quote!((((__word << (128 - #shift - #width)) as #wide) >> (128 - #width)));
    let number = match scalar {
        Scalar::Bool => quote!(#bits != 0),
        _ => quote!(#bits as _),
    };
    let (result, given) = match member.ty {
        Type::Enum(_) => (quote!(#ty(#number)), quote!(__value.0)),
        _ => (number, quote!(__value)),
    };
    let set = quote! {
        #load
        let __mask = u128::MAX >> (128 - #width) << #shift;
        let __word = __word & !__mask | (#given as u128) << #shift & __mask;
        #bytes.copy_from_slice(&__word.to_le_bytes()[..#count]);
    };
    (quote!(#load #result), set)
}
