//! Lets the blocks of one module share a type, which Rust allows only one of them to define.
//!
//! rustc expands all of a crate's macros in one process, so the first to need a type defines it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use proc_macro::Span;

use crate::text::{Position, position};

/// The invocations that wrote each definition, by file.
static OWNERS: Mutex<BTreeMap<(PathBuf, String), Vec<Position>>> = Mutex::new(BTreeMap::new());

/// Removes from `definitions` those that another invocation between the same brackets has written.
pub(crate) fn drop_defined(definitions: &mut Vec<String>) {
    // An editor expands a macro again and again, and puts up with a second definition.
    let is_compiler = env::args_os().any(|argument| argument == "--crate-name");
    let Some(file) = Span::call_site().local_file().filter(|_| is_compiler) else {
        return;
    };
    let (here, mut scopes) = (position(Span::call_site()), None);
    let mut owners = OWNERS.lock().unwrap_or_else(PoisonError::into_inner);
    definitions.retain(|definition| {
        let owners = owners
            .entry((file.clone(), definition.clone()))
            .or_default();
        // The same place again is another use of one `macro_rules!`, or of one file.
        if owners.contains(&here) {
            return true;
        }
        let is_defined = owners.iter().any(|&owner| {
            let scopes = scopes
                .get_or_insert_with(|| Scopes::of(&fs::read_to_string(&file).unwrap_or_default()));
            scopes
                .at(owner)
                .is_some_and(|scope| Some(scope) == scopes.at(here))
        });
        owners.extend((!is_defined).then_some(here));
        !is_defined
    });
}

/// From each of these places on, the innermost open bracket is the one at that offset.
struct Scopes(Vec<(Position, usize)>);

impl Scopes {
    fn of(source: &str) -> Self {
        let (mut changes, mut open) = (Vec::new(), Vec::new());
        let (mut at, mut rest) = ((1, 1), source.trim_start_matches('\u{feff}'));
        changes.extend((!rest.is_empty()).then_some((at, 0)));
        while !rest.is_empty() {
            let token;
            (token, rest) = rest.split_at(token_length(rest));
            at = match token.rsplit_once('\n') {
                Some((_, last)) => (at.0 + token.matches('\n').count(), last.chars().count() + 1),
                None => (at.0, at.1 + token.chars().count()),
            };
            match token {
                "{" | "(" | "[" => open.push(source.len() - rest.len()),
                "}" | ")" | "]" => _ = open.pop(),
                _ => continue,
            }
            changes.push((at, open.last().copied().unwrap_or(0)));
        }
        Self(changes)
    }

    fn at(&self, place: Position) -> Option<usize> {
        Some(
            self.0[..self.0.partition_point(|change| change.0 <= place)]
                .last()?
                .1,
        )
    }
}

/// The bytes of the comment or literal that `text` starts with, or else of its first character.
fn token_length(text: &str) -> usize {
    let through = |start: usize, end: &str| {
        text[start..]
            .find(end)
            .map_or(text.len(), |at| start + at + end.len())
    };
    let bytes = text.as_bytes();
    match bytes {
        [b'/', b'/', ..] => through(2, "\n"),
        [b'/', b'*', ..] => {
            let (mut depth, mut end) = (1, 2);
            while depth > 0 && end < bytes.len() {
                let change = i32::from(bytes[end..].starts_with(b"/*"))
                    - i32::from(bytes[end..].starts_with(b"*/"));
                (depth, end) = (depth + change, end + if change == 0 { 1 } else { 2 });
            }
            end
        }
        [b'r', ..] if text[1..].trim_start_matches('#').starts_with('"') => {
            let body = through(1, "\"");
            through(body, &format!("\"{}", &text[1..body - 1]))
        }
        [b'"', ..] => {
            let mut end = 1;
            while end < bytes.len() && bytes[end] != b'"' {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            text.len().min(end + 1)
        }
        [b'\'', b'\\', ..=0x7f, ..] => through(3, "'"),
        [b'\'', _, b'\'', ..] => 3,
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_comments_and_literals_open_no_scope() {
        let hidden = r####"// {
            /* /* { */ é { */ "{\"{" r#"{"{"# br"\" '{' '\'' '"' '\u{7b}' fn f<'a>(x: &'a u8) { 'é'; }"####;
        let scopes = Scopes::of(&format!("a\n{hidden}\nb\nmod m {{\nc\n}} d"));
        let [a, b, c, d] = [(1, 1), (4, 1), (6, 1), (7, 3)].map(|place| scopes.at(place).unwrap());
        assert!(a == b && a == d && a != c, "{:?}", scopes.0);
    }
}
