//! `#[derive(Element)]`

use proc_macro::{Delimiter, Span, TokenStream};

use crate::expansion::package_root;
use crate::tokens::{Error, Reader, Result, flatten, is, rust};

pub(crate) fn expand(item: TokenStream) -> Result<TokenStream> {
    let mut reader = Reader::new(flatten(item), Span::call_site());
    let has_layout = reader.attributes().iter().any(|attribute| {
        let mut inside = Reader::within(attribute);
        let hints = inside
            .eat("repr")
            .then(|| inside.group(Delimiter::Parenthesis))
            .flatten();
        hints.is_some_and(|hints| {
            hints
                .stream()
                .into_iter()
                .any(|hint| is(&hint, "C") || is(&hint, "transparent"))
        })
    });
    reader.visibility();
    if !reader.eat("struct") {
        return Err(reader.error(
            "a kernel can write any bytes, so only a struct can be an `Element`; wrap an integer in one",
        ));
    }
    let ty = reader
        .rest()
        .first()
        .map(ToString::to_string)
        .unwrap_or_default();
    let (name, span) = reader.name()?;
    if !has_layout {
        return Err(Error(
            span,
            "an `Element` needs `#[repr(C)]`, so that C++ can have the same layout".into(),
        ));
    }
    let body = reader
        .group(Delimiter::Brace)
        .or_else(|| reader.group(Delimiter::Parenthesis));
    let body = body.filter(|body| !body.stream().is_empty());
    let body = body.ok_or_else(|| {
        reader.error("an `Element` needs fields, and takes no generic parameters")
    })?;

    let mut arguments = rust(&format!("{ty}, {name:?}"));
    for (index, mut field) in Reader::within(&body).split(true).into_iter().enumerate() {
        let _ = (field.attributes(), field.visibility());
        arguments.extend(rust(&if body.delimiter() == Delimiter::Brace {
            ",".into()
        } else {
            format!(", {index}:")
        }));
        arguments.extend(field.rest().iter().cloned());
    }
    let mut tokens = rust(&format!(
        "{}::__private::element!",
        hrx_build::__private::crate_path(&package_root())
    ));
    tokens.extend([proc_macro::TokenTree::from(proc_macro::Group::new(
        Delimiter::Brace,
        arguments,
    ))]);
    Ok(tokens)
}
