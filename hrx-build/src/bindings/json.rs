//! The little JSON that a build writes. A serialiser would be compiled for every user.

use std::fmt::Debug;

/// A quoted string, valid in TOML too.
pub fn string(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\0'..' ' | '\x7f' => format!("\\u{:04x}", letter as u32),
        _ => letter.into(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

/// A number, or arrays of numbers, which Rust prints as JSON does.
pub(super) fn numbers(value: Option<impl Debug>) -> String {
    value.map_or("null".into(), |value| format!("{value:?}").replace(' ', ""))
}
