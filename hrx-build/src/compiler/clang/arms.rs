//! Finds out which arm of each `#if` clang takes. Each arm defines a macro, and the end of the source
//! says which of those exist.

use crate::compiler::staging::Lexed;
use crate::dialect::cursor::Tokens;
use crate::dialect::lexer::{Token, conditional_directive, tokenize};
use crate::source::{Edit, Place, Sources};

/// Each conditional directive's name, and its last token.
fn directives<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = (&'a Token<'a>, &'a Token<'a>)> {
    let lines = tokens.chunk_by(|_, next| !next.starts_line);
    lines.filter_map(|line| Some((conditional_directive(line)?, line.last()?)))
}

fn mark(Place { file, offset }: Place) -> String {
    format!("__HRX_ARM_{file}_{offset}")
}

/// Defines a mark after each conditional directive. `#line` keeps the numbers of the lines.
pub(super) fn marks(file: &Lexed<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for tokens in file.tokens.chunk_by(|_, next| !next.starts_line) {
        let end = tokens.last().map_or(counted, Token::end);
        if let Some(next) = renumbering(tokens) {
            line = next.saturating_sub(1);
            counted = end;
        } else if let Some(name) = conditional_directive(tokens) {
            line += file.text[counted..end].matches('\n').count();
            counted = end;
            let text = format!("\n#define {}\n#line {line}\n", mark(name.at));
            edits.push(Edit::insert(end, text));
        }
    }
    edits
}

/// The number that the source's own `#line` gives the next line.
fn renumbering(line: Tokens<'_>) -> Option<usize> {
    match line {
        [hash, name, number, ..] if hash.text == "#" && name.text == "line" => {
            number.text.parse().ok()
        }
        _ => None,
    }
}

/// C++ that says, for each condition of a group that clang reached, whether its arm was ever taken.
pub(super) fn roll_call(sources: &Sources) -> String {
    let mut text = String::new();
    for (file, index) in sources.files.iter().zip(0..) {
        if file.staged.is_none() || !file.text.contains("endif") {
            continue;
        }
        let tokens = tokenize(&file.text, index);
        let mut groups: Vec<Vec<Place>> = Vec::new();
        for (name, _) in directives(&tokens) {
            match name.text {
                "if" | "ifdef" | "ifndef" => groups.push(vec![name.at]),
                "endif" => text += &group_call(&groups.pop().unwrap_or_default(), name.at),
                "else" => {}
                _ => {
                    if let Some(group) = groups.last_mut() {
                        group.push(name.at);
                    }
                }
            }
        }
    }
    text
}

fn group_call(conditions: &[Place], endif: Place) -> String {
    let mut text = format!("#ifdef {}\n", mark(endif));
    for &at in conditions {
        let say = |taken: u8| format!("__HRX_SAY(__arm {} {} {taken})", at.file, at.offset);
        text += &format!(
            "#ifdef {}\n{}\n#else\n{}\n#endif\n",
            mark(at),
            say(1),
            say(0)
        );
    }
    text + "#endif\n"
}
