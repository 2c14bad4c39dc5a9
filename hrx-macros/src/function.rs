//! `#[hrx::kernel] fn ...`: the Rust signature becomes a C++ one.

use hrx_build::__private::{Item, Source};
use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Error, FnArg, Pat, PatType, Result, ReturnType, Signature, Token, Type, Visibility,
};

use crate::cpp::text::Text;
use crate::cpp::{contract, parameter};
use crate::options::apply::Settings;
use crate::options::conditions::Conditions;
use crate::options::list::Setting;
use crate::output::expansion::Expansion;
use crate::strings::StringValue;
use crate::tokens::{split, unwrapped, within};

const BODY: &str = "the body is one string of C++, or `;` with the option `file = \"...\"`";
const OWN_OPTIONS: &str = "file, workgroup, groups, items, any_grid, shared_bytes, require, ";

/// A function whose body may be missing, and is not Rust.
struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: Option<Group>,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if !input.peek(Token![fn]) && !input.peek(Token![unsafe]) {
            return Err(input.error("`#[hrx::kernel]` goes on a plain `fn`"));
        }
        let signature = input.parse()?;
        let body = match input.parse::<Option<Token![;]>>()? {
            Some(_) => None,
            None => unwrapped([input.parse()?])
                .into_iter()
                .find_map(|token| syn::parse2(token.into()).ok()),
        };
        Ok(Self {
            attributes,
            visibility,
            signature,
            body,
        })
    }
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let function: Function = syn::parse2(item.clone())?;
    let signature = &function.signature;
    check_plain(signature)?;
    let (conditions, options) = Conditions::take_from(options)?;
    let mut expansion = Expansion::new(Settings::new(conditions), signature.ident.span());

    expansion
        .text
        .push_token("__global__ ", signature.ident.span());
    let file = write_options(&options, &mut expansion)?;
    let types = write_parameters(signature, &mut expansion)?;
    let hrx = expansion.settings.hrx();
    if let Some(retry) = expansion
        .settings
        .conditions
        .ask(|answers| quote!(#[#hrx::kernel(#answers, #options)] #item))
    {
        return Ok(retry);
    }
    if let Some(keyword) = signature
        .unsafety
        .filter(|_| expansion.settings.options.trusted)
    {
        let message = "`unsafe(trusted)` makes launching safe; drop it, or this `unsafe`";
        expansion
            .settings
            .errors
            .push(Error::new(keyword.span, message));
    }
    let source = match (&function.body, file) {
        (Some(body), None) => write_body(body, &mut expansion)?,
        (None, Some(file)) => {
            expansion.subject = file.span;
            Source::File {
                path: file.value.into(),
                declaration: Some(expansion.text.cpp.clone()),
            }
        }
        (Some(body), Some(_)) => return Err(Error::new(body.span(), BODY)),
        (None, None) => return Err(Error::new(signature.ident.span(), BODY)),
    };
    expansion.item = Some(function.item());
    expansion.input = quote!(#options #item);
    let bindings = expansion.run(source);
    // This keeps the signature's types in the program, so that their imports count as used and an editor
    // can follow them.
    Ok(quote! {
        #[allow(unused_imports, clippy::wildcard_imports)]
        use #hrx::__private::halves::*;
        #[allow(clippy::type_complexity)]
        const _: ::core::option::Option<(#(#types,)*)> = ::core::option::Option::None;
        #bindings
    })
}

impl Function {
    /// What carries over to the struct.
    fn item(&self) -> Item {
        let is_for_functions = |attribute: &&Attribute| {
            attribute.path().is_ident("inline") || attribute.path().is_ident("must_use")
        };
        let attributes = self.attributes.iter().filter(|it| !is_for_functions(it));
        Item {
            attributes: quote!(#(#attributes)*).to_string(),
            visibility: self.visibility.to_token_stream().to_string(),
        }
    }
}

fn check_plain(signature: &Signature) -> Result<()> {
    if let Some(abi) = &signature.abi {
        Err(Error::new_spanned(
            abi,
            "`#[hrx::kernel]` goes on a plain `fn`",
        ))
    } else if signature.generics.lt_token.is_some() || signature.generics.where_clause.is_some() {
        Err(Error::new_spanned(
            &signature.generics,
            "a kernel takes no generic parameters; build a C++ template with the option `instance`",
        ))
    } else if let Some(variadic) = &signature.variadic {
        Err(Error::new_spanned(variadic, "expected `name: type`"))
    } else if let ReturnType::Type(..) = signature.output {
        Err(Error::new_spanned(
            &signature.output,
            "a kernel returns nothing; write its result to a buffer",
        ))
    } else {
        Ok(())
    }
}

/// Writes the options that are attributes in C++, and applies the others. Returns the option `file`.
fn write_options(options: &TokenStream, expansion: &mut Expansion) -> Result<Option<StringValue>> {
    let Expansion { settings, text, .. } = expansion;
    let mut file = None;
    for setting in settings.read(options.clone())? {
        match setting.name.as_str() {
            "workgroup" => write_attribute("loom::workgroup_size", &setting, text)?,
            "groups" | "items" | "any_grid" | "shared_bytes" | "require" => {
                write_attribute(&format!("hrx::{}", setting.name), &setting, text)?;
            }
            "file" => file = Some(settings.strings.require(&setting.value_or_name())?),
            _ => settings.apply(&setting, OWN_OPTIONS),
        }
    }
    Ok(file)
}

/// Writes `[[name(values)]]`. The values may be in brackets or parentheses.
fn write_attribute(name: &str, setting: &Setting, text: &mut Text) -> Result<()> {
    let tuple = match &unwrapped(setting.value.clone())[..] {
        [only] => within(only, Delimiter::Parenthesis),
        _ => None,
    };
    let values = tuple.map_or_else(|| setting.items(), |tuple| split(tuple, false));
    text.push_token(&format!("[[{name}("), setting.span);
    for (index, value) in values.into_iter().enumerate() {
        text.cpp += if index == 0 { "" } else { ", " };
        contract::write(value, setting.name == "require", text)?;
    }
    text.cpp += ")]] ";
    Ok(())
}

/// Writes the kernel's name and parameters. Returns the type of each, or of its elements.
fn write_parameters(signature: &Signature, expansion: &mut Expansion) -> Result<Vec<Type>> {
    let name = &signature.ident;
    expansion
        .text
        .push_token(&format!("void {}(", name.unraw()), name.span());
    let mut types = Vec::new();
    for input in &signature.inputs {
        let FnArg::Typed(declared) = input else {
            return Err(Error::new_spanned(input, "expected `name: type`"));
        };
        let Some(attributes) = parameter_attributes(declared, &mut expansion.settings)? else {
            continue;
        };
        let Expansion { settings, text, .. } = expansion;
        text.cpp += if types.is_empty() { "" } else { ", " };
        for attribute in &attributes {
            write_parameter_attribute(attribute, text)?;
        }
        let name = match &*declared.pat {
            Pat::Ident(pattern) => Some(&pattern.ident),
            Pat::Wild(_) => None,
            other => return Err(Error::new_spanned(other, "expected a name")),
        };
        types.push(parameter::write(name, &declared.ty, text, &mut settings.options)?.clone());
    }
    expansion
        .text
        .push_token(")", signature.paren_token.span.close());
    Ok(types)
}

/// The attributes that are in force. `None` if a `cfg` leaves the parameter out.
fn parameter_attributes(
    parameter: &PatType,
    settings: &mut Settings,
) -> Result<Option<Vec<Setting>>> {
    let mut attributes = Vec::new();
    for attribute in &parameter.attrs {
        for setting in settings.read(attribute.meta.to_token_stream())? {
            if setting.name != "cfg" {
                attributes.push(setting);
            } else if !settings.conditions.holds(&setting.value) {
                return Ok(None);
            }
        }
    }
    Ok(Some(attributes))
}

fn write_parameter_attribute(attribute: &Setting, text: &mut Text) -> Result<()> {
    let name = match attribute.name.as_str() {
        "doc" | "allow" | "expect" => return Ok(()),
        "len" => "hrx::len",
        "align" => "loom::assume_aligned",
        "write_only" => "hrx::write_only",
        _ => {
            return Err(Error::new(
                attribute.span,
                "a parameter takes `#[len(...)]`, `#[align(...)]`, `#[write_only]` and `#[cfg(...)]`",
            ));
        }
    };
    write_attribute(name, attribute, text)
}

fn write_body(body: &Group, expansion: &mut Expansion) -> Result<Source> {
    let Expansion { settings, text, .. } = expansion;
    let cpp = settings
        .strings
        .read(&body.stream())?
        .ok_or_else(|| Error::new(body.span(), BODY))?;
    // A directive must start its line.
    let is_directive = cpp.value.trim_start_matches([' ', '\t']).starts_with('#');
    text.push_token(if is_directive { " {\n" } else { " {" }, body.span_open());
    text.push_string(&cpp);
    text.push_token("\n}", body.span_close());
    settings
        .options
        .headers
        .insert(0, "hip/hip_runtime.h".into());
    Ok(Source::Inline(text.cpp.clone()))
}
