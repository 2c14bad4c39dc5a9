//! The brackets of a Rust file, and which of them lie around each place in it. syn cannot give this:
//! within a macro, the text that it parses has no positions.

use crate::tokens::Position;

#[derive(Debug, PartialEq)]
pub(super) enum Kind {
    /// The file, a module, a block, or any other bracket with no meaning to macros.
    Plain,
    /// The rules of `macro_rules! name`.
    Definition(String),
    /// One rule's expansion, or a `$(...)` in it.
    Transcriber,
    /// The input of `name!`.
    Invocation(String),
}

struct Bracket {
    kind: Kind,
    parent: Option<usize>,
}

/// The file itself is bracket 0.
pub(super) struct Brackets {
    all: Vec<Bracket>,
    /// From each of these places on, this is the innermost bracket.
    changes: Vec<(Position, usize)>,
}

impl Brackets {
    pub(super) fn of(source: &str) -> Self {
        let mut brackets = Self {
            all: vec![Bracket {
                kind: Kind::Plain,
                parent: None,
            }],
            changes: Vec::new(),
        };
        let mut innermost = 0;
        let mut at = Position::START;
        let mut rest = source.trim_start_matches('\u{feff}');
        let mut previous = [""; 3];
        while !rest.is_empty() {
            let token;
            (token, rest) = rest.split_at(token_length(rest));
            at = at.after(token);
            if token.trim().is_empty() || token.starts_with("//") || token.starts_with("/*") {
                continue;
            } else if matches!(token, "{" | "(" | "[") {
                let kind = kind_after(previous, brackets.kind(innermost));
                brackets.all.push(Bracket {
                    kind,
                    parent: Some(innermost),
                });
                innermost = brackets.all.len() - 1;
                brackets.changes.push((at, innermost));
            } else if matches!(token, "}" | ")" | "]") {
                innermost = brackets.all[innermost].parent.unwrap_or(0);
                brackets.changes.push((at, innermost));
            }
            previous = [previous[1], previous[2], token];
        }
        brackets
    }

    pub(super) fn kind(&self, bracket: usize) -> &Kind {
        &self.all[bracket].kind
    }

    pub(super) fn innermost(&self, place: Position) -> usize {
        let passed = self.changes.partition_point(|(at, _)| *at <= place);
        self.changes[..passed]
            .last()
            .map_or(0, |(_, bracket)| *bracket)
    }

    /// `bracket`, and then those around it.
    pub(super) fn outwards(&self, bracket: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bracket), |&inner| self.all[inner].parent)
    }
}

/// The kind of a bracket that opens after the tokens `previous`, within one of the kind `outer`.
fn kind_after(previous: [&str; 3], outer: &Kind) -> Kind {
    match previous {
        ["macro_rules", "!", name] => Kind::Definition(name.into()),
        [_, "=", ">"] if matches!(outer, Kind::Definition(_)) => Kind::Transcriber,
        [_, _, "$"] => Kind::Transcriber,
        [_, name, "!"] if name.starts_with(is_word_character) => Kind::Invocation(name.into()),
        _ => Kind::Plain,
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The bytes of the word, comment or literal that `text` starts with, or else of its first character.
fn token_length(text: &str) -> usize {
    let through = |start: usize, end: &str| {
        text[start..]
            .find(end)
            .map_or(text.len(), |at| start + at + end.len())
    };
    let raw = text.trim_start_matches(['b', 'c']).strip_prefix('r');
    match text.as_bytes() {
        [b'/', b'/', ..] => through(2, "\n"),
        [b'/', b'*', ..] => comment_length(text.as_bytes()),
        [b'"', ..] => string_length(text.as_bytes()),
        [b'\'', b'\\', ..=0x7f, ..] => through(3, "'"),
        [b'\'', _, b'\'', ..] => 3,
        _ if raw.is_some_and(|rest| rest.trim_start_matches('#').starts_with('"')) => {
            let body = through(0, "\"");
            let hashes = text[..body].matches('#').count();
            through(body, &format!("\"{}", "#".repeat(hashes)))
        }
        _ if text.starts_with(is_word_character) => {
            text.find(|c| !is_word_character(c)).unwrap_or(text.len())
        }
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

/// Rust's block comments nest.
fn comment_length(text: &[u8]) -> usize {
    let mut depth = 0;
    let mut end = 0;
    while end < text.len() {
        match text[end..] {
            [b'/', b'*', ..] => depth += 1,
            [b'*', b'/', ..] => depth -= 1,
            _ => {
                end += 1;
                continue;
            }
        }
        end += 2;
        if depth == 0 {
            break;
        }
    }
    end
}

fn string_length(text: &[u8]) -> usize {
    let mut end = 1;
    while end < text.len() && text[end] != b'"' {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    text.len().min(end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_comments_and_literals_open_no_scope() {
        let hidden = r####"// {
            /* /* { */ é { */ "{\"{" r#"{"{"# br"\" '{' '\'' '"' '\u{7b}' fn f<'a>(x: &'a u8) { 'é'; }"####;
        let brackets = Brackets::of(&format!("a\n{hidden}\nb\nmod m {{\nc\n}} d"));
        let places = [(1, 1), (4, 1), (6, 1), (7, 3)];
        let [a, b, c, d] =
            places.map(|(line, column)| brackets.innermost(Position { line, column }));
        assert!(a == b && a == d && a != c, "{:?}", brackets.changes);
    }
}
