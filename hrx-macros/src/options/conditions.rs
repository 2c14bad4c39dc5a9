//! `cfg` conditions, which only rustc can evaluate.
//!
//! At a condition with no answer, the macro expands to itself twice, under `#[cfg(condition)]` and its
//! opposite, each time with that answer added to its input. rustc keeps one of the two.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{LitBool, Result, Token, parenthesized};

/// The option that carries the answers so far, in the order of the conditions.
pub(crate) const ANSWERS: &str = "__hrx_cfg";

#[derive(Default)]
pub(crate) struct Conditions {
    answers: Vec<bool>,
    /// The text of each condition that was met.
    met: Vec<String>,
    /// The first with no answer.
    open: Option<TokenStream>,
}

impl Conditions {
    /// The answers that a list of options starts with, if any, and the rest of the list.
    pub(crate) fn take_from(options: TokenStream) -> Result<(Self, TokenStream)> {
        let parse = |input: ParseStream<'_>| {
            let mut conditions = Self::default();
            if input
                .cursor()
                .ident()
                .is_some_and(|(name, _)| name == ANSWERS)
            {
                input.parse::<Ident>()?;
                let answers;
                parenthesized!(answers in input);
                while !answers.is_empty() {
                    conditions.answers.push(answers.parse::<LitBool>()?.value);
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok((conditions, input.parse()?))
        };
        parse.parse2(options)
    }

    /// False if it has no answer yet, and then [`Self::ask`] has an expansion.
    pub(crate) fn holds(&mut self, condition: &TokenStream) -> bool {
        let text = condition.to_string();
        let index = self
            .met
            .iter()
            .position(|met| *met == text)
            .unwrap_or(self.met.len());
        if index == self.met.len() {
            self.met.push(text);
        }
        let answer = self.answers.get(index).copied();
        if answer.is_none() && self.open.is_none() {
            self.open = Some(condition.clone());
        }
        answer.unwrap_or(false)
    }

    /// The expansion that asks rustc about a condition, if one is open. `invocation` writes the macro's
    /// invocation again, given the option to put first.
    pub(crate) fn ask(
        &self,
        invocation: impl Fn(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        let condition = self.open.as_ref()?;
        let option = Ident::new(ANSWERS, Span::call_site());
        let earlier = &self.answers;
        let [if_true, if_false] =
            [true, false].map(|answer| invocation(quote!(#option(#(#earlier)* #answer))));
        Some(quote! {
            #[cfg(#condition)]
            #if_true
            #[cfg(not(#condition))]
            #if_false
        })
    }
}
