//! The trait by which a tuner knows a kernel's builds, and the winners that a program holds.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::model::{Code, Style};
use crate::object::placement::Object;
use crate::request::builds::{self, Builds, Contest, Winner};
use crate::storage::digest::sha256;

/// An expression for one build, and its objects.
pub(super) type Found<'a> = Option<(TokenStream, &'a [Object])>;

pub(super) struct Candidate<'a> {
    pub(super) ty: &'a Ident,
    pub(super) kernel: &'a str,
    /// The bodies of the trait's two methods.
    pub(super) label: TokenStream,
    pub(super) entry: TokenStream,
    /// Finds a build by its label.
    pub(super) find: &'a dyn Fn(&str) -> Found<'a>,
}

pub(super) fn write(candidate: &Candidate<'_>, tunings: &Builds, style: &Style, code: &mut Code) {
    let Candidate {
        ty,
        kernel,
        label,
        entry,
        find,
    } = candidate;
    let mut winners = Vec::new();
    for (Contest { device, shape, .. }, winner) in tunings
        .winners
        .iter()
        .filter(|(it, _)| it.kernel == *kernel)
    {
        let Winner {
            build,
            target,
            object,
            ..
        } = winner;
        let found = find(build);
        let timed = found
            .as_ref()
            .map(|(_, objects)| objects.iter().find(|it| it.target == *target));
        match timed {
            // The program is not built for that device.
            Some(None) => {}
            Some(Some(timed)) if sha256(&timed.code) == *object => {
                winners.extend(found.map(|(build, _)| quote!((#shape, #device, #target, #build))));
            }
            _ => code.advice.push(format!(
                "`{kernel}` has changed since it was tuned for {shape:?} on {device}, so that winner is not used; tune it again, \
                 or delete the entry in {}",
                builds::NAME
            )),
        }
    }
    let hrx = &style.hrx;
    code.internals.extend(quote! {
        impl #hrx::Candidate for #ty {
            const KERNEL: &'static str = #kernel;
            const PACKAGE: ::core::option::Option<#hrx::__private::Package> = #hrx::__private::with_jit!(#hrx::__private::Package {
                root: ::core::env!("CARGO_MANIFEST_DIR"),
                out_dir: ::core::option_env!("OUT_DIR"),
                file: __HRX_FILE,
            });
            const WINNERS: &'static [(&'static str, &'static str, &'static str, Self)] = &[#(#winners),*];
            fn shapes() -> &'static #hrx::__private::Shapes {
                static SHAPES: #hrx::__private::Shapes = #hrx::__private::Shapes::new();
                &SHAPES
            }
            fn label(self) -> ::std::string::String { #label }
            #[inline]
            fn entry(self) -> #hrx::Result<&'static #hrx::__private::Entry> { #entry }
        }
    });
}
