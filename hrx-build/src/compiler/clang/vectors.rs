//! The vectors that clang cannot make or convert. A source that may have them gets the templates of
//! `<loomcxx/numeric.h>` in place of its vector attributes and its `__builtin_convertvector`.

use crate::dialect::attribute;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::{Kind, spell};
use crate::source::{Edit, Place, Sources};

/// Under clang these are classes, of which it makes no vector.
const FLOAT8: [&str; 4] = [
    "__float8_e4m3fn",
    "__float8_e5m2",
    "float8_e4m3fn_t",
    "float8_e5m2_t",
];
const CONVERT: &str = "__builtin_convertvector";

fn names_float8(text: &str) -> bool {
    text.contains("float8_e") && FLOAT8.iter().any(|name| text.contains(name))
}

/// What a source needs rewritten.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vectors {
    /// clang takes a conversion between its two floats of 16 bits for a copy.
    Conversions,
    All,
}

impl Vectors {
    pub(super) fn needed(sources: &Sources) -> Option<Self> {
        let has = |word| sources.files.iter().any(|file| file.text.contains(word));
        if sources.files.iter().any(|file| names_float8(&file.text)) {
            return Some(Self::All);
        }
        (has(CONVERT) && (has("bf16") || has("bfloat16"))).then_some(Self::Conversions)
    }

    pub(super) fn edits(self, tokens: Tokens<'_>) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let cursor = Cursor::new(&tokens[index..], Place::default());
            match token.text {
                "using" | "typedef" if self == Self::All => {
                    edits.extend(alias(
                        cursor,
                        tokens[..index].last().is_some_and(|it| it.text == ">"),
                    ));
                }
                CONVERT => edits.extend(conversion(cursor).into_iter().flatten()),
                _ => {}
            }
        }
        edits
    }
}

/// For `using V = T __attribute__((ext_vector_type(4)));`, and the same as a `typedef`.
fn alias(mut cursor: Cursor<'_>, is_template: bool) -> Option<Edit> {
    let first = &cursor.skip(1)[0];
    let mut attributes = Vec::new();
    let mut words = Vec::new();
    while cursor.peek() != ";" {
        if !attribute::read(&mut cursor, &mut attributes) {
            let word = cursor.skip(1).first()?;
            // A directive may lie within the declaration, or end before its semicolon.
            let is_apart = word.text == "#" || word.starts_line && !attributes.is_empty();
            if is_apart || matches!(word.text, "using" | "typedef" | "{" | "*" | "[") {
                return None;
            }
            words.push(*word);
        }
    }
    let (name, element) = match (first.text, &words[..]) {
        ("using", [name, equals, element @ ..]) if equals.text == "=" => (name, element),
        ("typedef", [element @ .., name]) if split(&words, true).len() == 1 => (name, element),
        _ => return None,
    };
    let ([attribute], element) = (&attributes[..], spell(element)) else {
        return None;
    };
    let template = match attribute.name {
        "ext_vector_type" => "vector_of",
        "vector_size" => "vector_of_bytes",
        _ => return None,
    };
    // No call could deduce a template's element through ours.
    (name.kind == Kind::Name && (!is_template || names_float8(&element))).then(|| {
        Edit::replace(
            first.start()..cursor.rest[0].start(),
            format!(
                "using {} = ::__hrx::{template}<{element}, ({})>",
                name.text,
                spell(attribute.arguments)
            ),
        )
    })
}

/// For `__builtin_convertvector(value, Type)`.
fn conversion(mut cursor: Cursor<'_>) -> Option<[Edit; 3]> {
    let name = &cursor.skip(1)[0];
    let [_, ty] = split(cursor.group("(")?, true)[..] else {
        return None;
    };
    Some([
        Edit::replace(name.start()..name.end(), "::__hrx::convert_vector"),
        Edit::insert(ty.first()?.start(), "::__hrx::identity<"),
        Edit::insert(ty.last()?.end(), ">()"),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::lexer::tokenize;

    #[test]
    fn only_a_plain_alias_of_a_vector_is_rewritten() {
        let rewritten = |text: &str| {
            let text = text.replace('@', "__attribute__((ext_vector_type(4)))");
            Vectors::All
                .edits(&tokenize(&text, 0))
                .into_iter()
                .map(|edit| edit.text)
                .collect::<String>()
        };
        for text in [
            "using V =\n a::T @;",
            "typedef a::T V @;",
            "typedef a::T @ V;",
        ] {
            assert_eq!(
                rewritten(text),
                "using V = ::__hrx::vector_of<a::T, (4)>",
                "{text}"
            );
        }
        for text in [
            "using V = T;",
            "typedef T V @, W;",
            "typedef T @ *V;",
            "using V = T @ __attribute__((aligned(1)));",
            "template <class T> using V = T @;",
            "#define DECLARE using V = T @\nDECLARE;",
            "using V = T @",
        ] {
            assert_eq!(rewritten(text), "", "{text}");
        }
    }
}
