//! One parameter of a Rust signature, as C++.

use hrx_build::__private::Options;
use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

use crate::text::Text;
use crate::tokens::{Error, Reader, Result, is, rust};
use crate::{options, printer};

/// Each Rust scalar, its C++ type, and the stem of HIP's vectors of it, with its size.
const SCALARS: [(&str, &str, &str, usize); 15] = [
    ("bool", "bool", "", 1),
    ("i8", "signed char", "char", 1),
    ("u8", "unsigned char", "uchar", 1),
    ("i16", "short", "short", 2),
    ("u16", "unsigned short", "ushort", 2),
    ("i32", "int", "int", 4),
    ("u32", "unsigned", "uint", 4),
    ("i64", "long long", "longlong", 8),
    ("u64", "unsigned long long", "ulonglong", 8),
    ("i128", "__int128_t", "", 16),
    ("u128", "__uint128_t", "", 16),
    ("f16", "_Float16", "__half", 2),
    ("bf16", "__bf16", "__hip_bfloat16", 2),
    ("f32", "float", "float", 4),
    ("f64", "double", "double", 8),
];

const TYPES: &str = "a parameter is a scalar, a struct, a vector such as `Align16<[f32; 4]>`, `&[T]`, `&mut [T]`, or an \
                     `Option` of a slice";

/// Writes the parameter to `text`. Returns its element type and a comma, for [`mention`].
pub(crate) fn translate(
    mut reader: Reader,
    text: &mut Text,
    options: &mut Options,
) -> Result<TokenStream> {
    for attribute in reader.attributes() {
        for setting in options::list(Reader::within(&attribute))? {
            let name = match setting.name.as_str() {
                "doc" | "allow" | "expect" => continue,
                "len" => "hrx::len",
                "align" => "loom::assume_aligned",
                "write_only" => "hrx::write_only",
                _ => {
                    return Err(Error(
                        setting.span,
                        "a parameter takes `#[len(...)]`, `#[align(...)]` and `#[write_only]`"
                            .into(),
                    ));
                }
            };
            text.push_token(&format!("[[{name}("), setting.span);
            printer::print_expression(setting.value.rest(), text);
            text.cpp += ")]] ";
        }
    }
    reader.eat("mut");
    let (name, name_span) = reader.name()?;
    let name = if name == "_" { String::new() } else { name };
    if !reader.eat(":") {
        return Err(reader.error("expected `name: type`"));
    }
    let span = reader.span();
    if let Some(inner) = argument_of("Option", &reader) {
        text.push_token("[[hrx::optional]] ", span);
        reader = inner;
    }
    let is_slice = reader.eat("&");
    if is_slice {
        if reader.eat("'") {
            reader.name()?;
        }
        text.push_token(if reader.eat("mut") { "" } else { "const " }, span);
        let slice = reader
            .clone()
            .group(Delimiter::Bracket)
            .map(|slice| Reader::within(&slice))
            .filter(|inner| !inner.rest().iter().any(|token| is(token, ";")));
        reader = slice
            .or_else(|| argument_of("DeviceSlice", &reader))
            .ok_or_else(|| reader.error(TYPES))?;
    }
    let (element, extents) = element(reader.clone(), is_slice, options)?;
    text.push_token(&element, reader.span());
    let declarator = match is_slice {
        false => format!(" {name}"),
        true if extents.is_empty() => format!("* {name}"),
        true => format!(" (*{name}){extents}"),
    };
    text.push_token(&declarator, name_span);
    Ok(reader.rest().iter().cloned().chain(rust(",")).collect())
}

/// The `T` of `path::to::name<T>`.
fn argument_of(name: &str, reader: &Reader) -> Option<Reader> {
    let (path, [_, inner @ .., _]) = reader
        .rest()
        .split_at(reader.rest().iter().position(|token| is(token, "<"))?)
    else {
        return None;
    };
    is(path.last()?, name).then(|| Reader::new(inner.to_vec(), reader.span()))
}

/// The element and the length of `[T; N]`.
fn array(reader: &Reader) -> Option<(Reader, String)> {
    let inside = Reader::within(&reader.clone().group(Delimiter::Bracket)?);
    let (element, length) = inside
        .rest()
        .split_at(inside.rest().iter().position(|token| is(token, ";"))?);
    Some((
        Reader::new(element.to_vec(), inside.span()),
        printer::to_string(&length[1..]),
    ))
}

fn scalar(reader: &Reader) -> Option<&'static (&'static str, &'static str, &'static str, usize)> {
    SCALARS
        .iter()
        .find(|scalar| reader.rest().last().is_some_and(|last| is(last, scalar.0)))
}

/// HIP's vector that has the layout of the array in `reader`, aligned to `align` if that is given.
fn vector(reader: &Reader, align: Option<usize>) -> Option<String> {
    let (element, count) = array(reader)?;
    let (&(_, _, stem, size), count) = (scalar(&element)?, count.parse::<usize>().ok()?);
    let own = if count == 3 { size } else { size * count };
    (!stem.is_empty() && (1..=4).contains(&count) && own == align.unwrap_or(size))
        .then(|| format!("{stem}{count}"))
}

/// The C++ type, and the `[N]` that follow its declarator.
fn element(reader: Reader, may_be_array: bool, options: &mut Options) -> Result<(String, String)> {
    let aligned = (1..=5).map(|power| 1 << power).find_map(|align| {
        vector(
            &argument_of(&format!("Align{align}"), &reader)?,
            Some(align),
        )
    });
    if let Some(vector) = aligned.or_else(|| vector(&reader, None)) {
        return Ok((vector, String::new()));
    } else if let Some((inner, length)) = array(&reader) {
        if !may_be_array {
            return Err(reader
                .error("C++ cannot pass an array by value; put it in a struct, or take a slice"));
        }
        return element(inner, true, options)
            .map(|(name, extents)| (name, format!("[{length}]{extents}")));
    }
    let is_path = reader
        .rest()
        .iter()
        .all(|token| matches!(token, TokenTree::Ident(_)) || is(token, ":"));
    let path = String::from_iter(reader.rest().iter().map(ToString::to_string));
    let name = path
        .rsplit(':')
        .next()
        .unwrap_or_default()
        .trim_start_matches("r#");
    match scalar(&reader) {
        _ if !is_path || name.is_empty() => Err(reader.error(TYPES)),
        Some(scalar) => Ok((scalar.1.into(), String::new())),
        None if matches!(name, "usize" | "isize") => Err(reader.error(format!(
            "`{name}` has the host's size; write `u32`, `u64` or a signed one"
        ))),
        None => {
            options
                .binds
                .extend(path.contains(':').then(|| (name.into(), path.clone())));
            Ok((name.into(), String::new()))
        }
    }
}

/// Keeps the signature's types in the program, so that their imports count as used and an editor can
/// follow them.
pub(crate) fn mention(types: TokenStream, hrx: &str) -> TokenStream {
    let mut tokens = rust(&format!(
        "#[allow(unused_imports, clippy::wildcard_imports)] use {hrx}::__private::halves::*;
        #[allow(clippy::type_complexity)] const _: ::core::option::Option<"
    ));
    tokens.extend([TokenTree::from(Group::new(Delimiter::Parenthesis, types))]);
    tokens.extend(rust("> = ::core::option::Option::None;"));
    tokens
}
