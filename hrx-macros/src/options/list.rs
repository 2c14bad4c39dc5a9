//! The syntax of a list of options: `name`, `name(values)` or `name = value`.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Result, Token, parenthesized, token};

use super::conditions::Conditions;
use crate::tokens::{split, unwrapped, within};

pub(crate) struct Setting {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) value: TokenStream,
}

impl Setting {
    /// The values between commas, which may be in brackets.
    pub(crate) fn items(&self) -> Vec<TokenStream> {
        let bracketed = match &unwrapped(self.value.clone())[..] {
            [only] => within(only, Delimiter::Bracket),
            _ => None,
        };
        split(
            bracketed.unwrap_or_else(|| self.value.clone()),
            self.name == "instance",
        )
    }

    /// What an error about the value points to.
    pub(crate) fn value_or_name(&self) -> TokenStream {
        if self.value.is_empty() {
            return TokenTree::from(Ident::new("_", self.span)).into();
        }
        self.value.clone()
    }
}

/// The settings of `list` whose `#[cfg(...)]` holds, with each `cfg_attr(...)` replaced by its own.
pub(super) fn read(list: TokenStream, conditions: &mut Conditions) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    for item in split(list, false) {
        let (attributes, setting) = setting.parse2(item)?;
        let mut is_enabled = true;
        for attribute in &attributes {
            if !attribute.path().is_ident("cfg") {
                return Err(Error::new_spanned(
                    attribute,
                    "an option takes no attribute but `#[cfg(...)]`",
                ));
            }
            is_enabled &= conditions.holds(&attribute.meta.require_list()?.tokens);
        }
        if is_enabled && setting.name == "cfg_attr" {
            settings.extend(conditional(&setting, conditions)?);
        } else if is_enabled {
            settings.push(setting);
        }
    }
    Ok(settings)
}

fn conditional(cfg_attr: &Setting, conditions: &mut Conditions) -> Result<Vec<Setting>> {
    let items = split(cfg_attr.value.clone(), false);
    let Some((condition, options)) = items.split_first() else {
        return Err(Error::new(
            cfg_attr.span,
            "expected `cfg_attr(condition, options)`",
        ));
    };
    let mut settings = Vec::new();
    if conditions.holds(condition) {
        for option in options {
            settings.extend(read(option.to_token_stream(), conditions)?);
        }
    }
    Ok(settings)
}

fn setting(input: ParseStream<'_>) -> Result<(Vec<Attribute>, Setting)> {
    let attributes = input.call(Attribute::parse_outer)?;
    let name = input.call(Ident::parse_any)?;
    let value = if input.peek(token::Paren) {
        let values;
        parenthesized!(values in input);
        values.parse()?
    } else if input.is_empty() || input.parse::<Option<Token![=]>>()?.is_some() {
        input.parse()?
    } else {
        return Err(input.error(format!("expected `{name}(...)` or `{name} = ...`")));
    };
    Ok((
        attributes,
        Setting {
            name: name.unraw().to_string(),
            span: name.span(),
            value,
        },
    ))
}
