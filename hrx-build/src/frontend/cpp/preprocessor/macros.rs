//! Macro definitions and their expansion.

use std::collections::HashMap;
use std::rc::Rc;

use crate::dialect::MAX_DEPTH;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::{Arena, Kind, Token, spell, tokenize};
use crate::source::Problem;

/// What all the expansions and includes of one compilation may produce.
const MAX_TOKENS: usize = 8_000_000;

struct Macro<'a> {
    /// `None` for a macro that takes no parentheses.
    parameters: Option<Vec<&'a str>>,
    variadic: bool,
    body: Vec<Token<'a>>,
}

pub(super) struct Macros<'a> {
    definitions: HashMap<&'a str, Rc<Macro<'a>>>,
    /// What `#pragma push_macro` saved of each name.
    saved: HashMap<&'a str, Vec<Option<Rc<Macro<'a>>>>>,
    /// Which first bytes and lengths the names have. Most names are ruled out here, without hashing.
    shapes: [u64; 256],
    /// The macros whose expansions are being read.
    active: Vec<&'a str>,
    produced: usize,
    arena: &'a Arena,
}

/// What is still to be read, last first. `None` ends the innermost active macro.
type Pending<'a> = Vec<Option<Token<'a>>>;

impl<'a> Macros<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self {
            definitions: HashMap::new(),
            saved: HashMap::new(),
            shapes: [0; 256],
            active: Vec::new(),
            produced: 0,
            arena,
        }
    }

    pub(super) fn keep(&mut self, text: String) -> &'a str {
        Arena::keep(&mut self.arena, text)
    }

    /// `line` is what follows `#define`.
    pub(super) fn define(&mut self, line: &[Token<'a>]) {
        let Some((name, mut body)) = line.split_first() else {
            return;
        };
        let mut parameters = None;
        let mut variadic = false;
        if body
            .first()
            .is_some_and(|next| next.text == "(" && !next.spaced)
        {
            let close = body
                .iter()
                .position(|token| token.text == ")")
                .unwrap_or(body.len() - 1);
            let list = &body[..close];
            variadic = list.last().is_some_and(|last| last.text == "...");
            let mut names: Vec<&str> = list
                .iter()
                .filter(|token| token.kind == Kind::Name)
                .map(|token| token.text)
                .collect();
            if variadic && list[list.len() - 2].kind != Kind::Name {
                names.push("__VA_ARGS__");
            }
            (parameters, body) = (Some(names), &body[close + 1..]);
        }
        self.shapes[name.text.as_bytes()[0] as usize] |= 1 << (name.text.len() % 64);
        self.definitions.insert(
            name.text,
            Rc::new(Macro {
                parameters,
                variadic,
                body: body.to_vec(),
            }),
        );
    }

    pub(super) fn clear(&mut self) {
        self.definitions.clear();
    }

    pub(super) fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub(super) fn push(&mut self, name: &'a str) {
        let definition = self.definitions.get(name).cloned();
        self.saved.entry(name).or_default().push(definition);
    }

    pub(super) fn pop(&mut self, name: &'a str) {
        match self.saved.get_mut(name).and_then(Vec::pop) {
            Some(Some(definition)) => {
                self.definitions.insert(name, definition);
            }
            Some(None) => self.undefine(name),
            None => {}
        }
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    fn find(&self, token: &Token<'a>) -> Option<&Rc<Macro<'a>>> {
        let bytes = token.text.as_bytes();
        let possible = matches!(token.kind, Kind::Name)
            && self.shapes[bytes[0] as usize] >> (bytes.len() % 64) & 1 == 1;
        if possible && !token.frozen {
            self.definitions.get(token.text)
        } else {
            None
        }
    }

    /// Counts `tokens` against the limit.
    pub(super) fn charge(&mut self, tokens: usize, blame: &Token<'_>) -> Result<(), Problem> {
        self.produced += tokens + 1;
        if self.produced > MAX_TOKENS {
            return Err(blame.at.problem(format!(
                "macros and includes expand to more than {MAX_TOKENS} tokens"
            )));
        }
        Ok(())
    }

    /// Appends the expansion of `input` to `output`.
    pub(super) fn expand(
        &mut self,
        input: &[Token<'a>],
        output: &mut Vec<Token<'a>>,
        depth: usize,
    ) -> Result<(), Problem> {
        let mut pending = Pending::new();
        let mut rest = input;
        while let Some(mut token) = self.next(&mut pending, &mut rest) {
            let Some(definition) = self.find(&token).cloned() else {
                output.push(token);
                continue;
            };
            token.frozen = self.active.contains(&token.text);
            let upcoming = pending.iter().rev().flatten().next().or(rest.first());
            if token.frozen
                || definition.parameters.is_some() && upcoming.is_none_or(|next| next.text != "(")
            {
                output.push(token);
                continue;
            } else if depth > MAX_DEPTH || self.active.len() > 10 * MAX_DEPTH {
                return Err(token
                    .at
                    .problem(format!("macros are nested more than {MAX_DEPTH} deep")));
            }
            let arguments = self.arguments(&definition, &mut pending, &mut rest);
            let mut replacement = Vec::new();
            self.substitute(
                &definition,
                &definition.body,
                &arguments,
                &mut replacement,
                depth,
            )?;
            self.charge(replacement.len(), &token)?;
            if let Some(first) = replacement.first_mut() {
                first.spaced = token.spaced;
            }
            self.active.push(token.text);
            pending.push(None);
            let replacement = replacement.into_iter().rev();
            pending.extend(replacement.map(|token| {
                Some(Token {
                    expanded: true,
                    ..token
                })
            }));
        }
        Ok(())
    }

    fn next(&mut self, pending: &mut Pending<'a>, rest: &mut &[Token<'a>]) -> Option<Token<'a>> {
        while let Some(item) = pending.pop() {
            match item {
                Some(token) => return Some(token),
                None => _ = self.active.pop(),
            }
        }
        let [first, others @ ..] = *rest else {
            return None;
        };
        *rest = others;
        Some(*first)
    }

    fn arguments(
        &mut self,
        definition: &Macro<'a>,
        pending: &mut Pending<'a>,
        rest: &mut &[Token<'a>],
    ) -> Vec<Vec<Token<'a>>> {
        let Some(parameters) = &definition.parameters else {
            return Vec::new();
        };
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        self.next(pending, rest);
        while let Some(token) = self.next(pending, rest) {
            let gathers_rest = definition.variadic && arguments.len() + 1 >= parameters.len();
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !gathers_rest => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        arguments.push(current);
        arguments.resize(parameters.len(), Vec::new());
        arguments
    }

    fn substitute(
        &mut self,
        definition: &Macro<'a>,
        body: &[Token<'a>],
        arguments: &[Vec<Token<'a>>],
        output: &mut Vec<Token<'a>>,
        depth: usize,
    ) -> Result<(), Problem> {
        let argument = |token: Option<&Token<'_>>| {
            let name = token?.text;
            Some(
                &arguments[definition
                    .parameters
                    .as_ref()?
                    .iter()
                    .position(|parameter| *parameter == name)?],
            )
        };
        // Whether `##` came just before, and whether its left side had any token.
        let mut index = 0;
        let mut pasting = false;
        let mut has_left = false;
        while let Some(token) = body.get(index) {
            index += 1;
            if token.text == "##" {
                pasting = true;
                continue;
            }
            let start = output.len();
            if let Some(tokens) = argument(body.get(index)).filter(|_| token.text == "#") {
                index += 1;
                output.push(Token {
                    text: self.keep(format!("{:?}", spell(tokens))),
                    kind: Kind::Quoted,
                    ..*token
                });
            } else if let Some(tokens) = argument(Some(token)) {
                if pasting || body.get(index).is_some_and(|next| next.text == "##") {
                    output.extend_from_slice(tokens);
                } else {
                    self.expand(tokens, output, depth + 1)?;
                }
                self.charge(tokens.len(), token)?;
            } else if token.text == "__VA_OPT__" && definition.variadic && depth <= MAX_DEPTH {
                let length = Cursor::new(&body[index..], token.at)
                    .group("(")
                    .map_or(0, <[_]>::len);
                if arguments.last().is_some_and(|rest| !rest.is_empty()) && length > 0 {
                    self.substitute(
                        definition,
                        &body[index + 1..][..length],
                        arguments,
                        output,
                        depth + 1,
                    )?;
                }
                index += length + 2;
            } else {
                output.push(*token);
            }
            let has_right = output.len() > start;
            if has_right {
                output[start].spaced = token.spaced;
            }
            if pasting && has_left {
                self.paste(output, start, definition.variadic)?;
            }
            has_left = has_right || pasting && has_left && !output.is_empty();
            pasting = false;
        }
        Ok(())
    }

    /// Joins the token at `right` to the one before it.
    fn paste(
        &mut self,
        output: &mut Vec<Token<'a>>,
        right: usize,
        variadic: bool,
    ) -> Result<(), Problem> {
        let left = output[right - 1];
        match output.get(right) {
            // GNU's `, ## __VA_ARGS__` drops the comma when there is no argument.
            None if left.text == "," && variadic => _ = output.pop(),
            None => {}
            Some(&second) => {
                self.charge(left.text.len() + second.text.len(), &left)?;
                let joined = tokenize(self.keep([left.text, second.text].concat()), 0);
                let joined = joined.into_iter().map(|token| Token {
                    at: left.at,
                    spaced: token.spaced && left.spaced,
                    ..token
                });
                output.splice(right - 1..=right, joined);
            }
        }
        Ok(())
    }
}
