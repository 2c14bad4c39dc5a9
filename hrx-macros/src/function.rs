//! `#[hrx::kernel] fn ...`: the Rust signature becomes a C++ one.

use hrx_build::__private::{Item, Options, Source};
use proc_macro::{Delimiter, Span, TokenStream};

use crate::expansion::Expansion;
use crate::options::{self, Setting};
use crate::text::Text;
use crate::tokens::{Error, Reader, Result, flatten, string_value};
use crate::{parameter, printer};

const BODY: &str = "the body is one string of C++, or `;` with the option `file = \"...\"`";

pub(crate) fn expand(settings: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let mut reader = Reader::new(flatten(function), Span::call_site());
    let mut attributes = reader.attributes();
    attributes.retain(|attribute| {
        !["inline", "must_use"]
            .iter()
            .any(|name| Reader::within(attribute).eat(name))
    });
    let attributes = attributes
        .iter()
        .map(|attribute| format!("#{attribute}\n"))
        .collect();
    let item = Item {
        attributes,
        visibility: reader.visibility(),
    };
    let (keyword, is_unsafe) = (reader.span(), reader.eat("unsafe"));
    if !reader.eat("fn") {
        return Err(reader.error("`#[hrx::kernel]` goes on a plain `fn`"));
    }
    let (name, name_span) = reader.name()?;
    let generic =
        "a kernel takes no generic parameters; build a C++ template with the option `instance`";
    let parameters = reader
        .group(Delimiter::Parenthesis)
        .ok_or_else(|| reader.error(generic))?;

    let (mut options, mut text, mut file, mut errors) =
        (Options::default(), Text::default(), None, Vec::new());
    text.push_token("__global__ ", name_span);
    for setting in options::list(Reader::new(flatten(settings), Span::call_site()))? {
        match setting.name.as_str() {
            "workgroup" => attribute("loom::workgroup_size", &setting, 3, &mut text),
            "groups" => attribute("loom::workgroup_count", &setting, 3, &mut text),
            "items" => attribute("hrx::items", &setting, 0, &mut text),
            "require" => attribute("hrx::require", &setting, 0, &mut text),
            "file" => file = Some((setting.string()?, setting.value.span())),
            _ => errors.extend(
                setting
                    .apply(&mut options, "file, workgroup, groups, items, require, ")
                    .err(),
            ),
        }
    }
    if is_unsafe && options.trusted {
        errors.push(Error(
            keyword,
            "`unsafe(trusted)` makes launching safe; drop it, or this `unsafe`".into(),
        ));
    }
    text.push_token(&format!("void {name}("), name_span);
    let mut types = TokenStream::new();
    for (index, declaration) in Reader::within(&parameters)
        .split(true)
        .into_iter()
        .enumerate()
    {
        text.cpp += if index == 0 { "" } else { ", " };
        types.extend(parameter::translate(declaration, &mut text, &mut options)?);
    }
    text.push_token(")", parameters.span_close());

    let (source, subject) = match (reader.group(Delimiter::Brace), file) {
        (Some(body), None) => {
            let literal = <[_; 1]>::try_from(flatten(body.stream()))
                .ok()
                .and_then(|[only]| Some((string_value(&only)?, only)));
            let (cpp, literal) = literal.ok_or_else(|| Error(body.span(), BODY.into()))?;
            text.push_token(
                if cpp.starts_with('#') { " {\n" } else { " {" },
                body.span_open(),
            );
            text.push_literal(&cpp, &literal);
            text.push_token("\n}", body.span_close());
            options.headers.insert(0, "hip/hip_runtime.h".into());
            (Source::Inline(text.cpp.clone()), name_span)
        }
        (None, Some((path, span))) if reader.eat(";") => (
            Source::File {
                path: path.into(),
                declaration: Some(text.cpp.clone()),
            },
            span,
        ),
        (Some(body), _) => return Err(Error(body.span(), BODY.into())),
        _ if reader.eat("-") => {
            return Err(reader.error("a kernel returns nothing; write its result to a buffer"));
        }
        _ => return Err(reader.error(BODY)),
    };
    let expansion = Expansion {
        source,
        options,
        item: Some(item),
        text,
        subject,
        errors,
    };
    let mut tokens = parameter::mention(types, &expansion.hrx());
    tokens.extend(expansion.run());
    Ok(tokens)
}

/// Writes `[[name(values)]]`, with ones added up to `least` values.
fn attribute(name: &str, setting: &Setting, least: usize, text: &mut Text) {
    let mut value = setting.value.clone();
    let tuple = value
        .group(Delimiter::Parenthesis)
        .filter(|_| value.rest().is_empty());
    let items = tuple.map_or_else(
        || setting.items(),
        |tuple| Reader::within(&tuple).split(false),
    );
    text.push_token(&format!("[[{name}("), setting.span);
    for index in 0..items.len().max(least) {
        text.cpp += if index == 0 { "" } else { ", " };
        match items.get(index) {
            Some(item) => printer::print_expression(item.rest(), text),
            None => text.cpp += "1",
        }
    }
    text.cpp += ")]] ";
}
