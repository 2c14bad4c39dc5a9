//! Reads one file: follows its directives, and expands the text between them.

use super::state::Preprocessor;
use crate::dialect::headers;
use crate::dialect::lexer::{Kind, Token};
use crate::source::Problem;

/// One open `#if`.
#[derive(Clone, Copy)]
struct Branch {
    active: bool,
    /// This arm or an earlier one is active, or the whole group is skipped.
    taken: bool,
    /// It asked what only the compiler knows, which may then take another arm than we do.
    doubtful: bool,
    /// How many guesses came before it.
    guesses: usize,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn read(&mut self, file: usize) -> Result<(), Problem> {
        let tokens = self.tokens[file].clone();
        let mut branches: Vec<Branch> = Vec::new();
        let mut rest = &tokens[..];
        self.stack.push(file);
        while let Some(first) = rest.first() {
            let is_directive = first.starts_directive();
            let ends = |token: &Token<'_>| token.starts_line && (is_directive || token.text == "#");
            let length = 1 + rest[1..].iter().position(ends).unwrap_or(rest.len() - 1);
            let (piece, after) = rest.split_at(length);
            if is_directive {
                self.directive(&piece[1..], &mut branches)?;
            } else if branches.last().is_none_or(|branch| branch.active) {
                // The root holds only constants from Rust, which no header can tell from its own.
                self.is_leading &= file == self.unit.sources.root;
                self.macros.expand(piece, &mut self.unit.tokens, 0)?;
            }
            rest = after;
        }
        self.stack.pop();
        Ok(())
    }

    fn directive(&mut self, line: &[Token<'a>], branches: &mut Vec<Branch>) -> Result<(), Problem> {
        let Some((name, rest)) = line.split_first() else {
            return Ok(());
        };
        let innermost = branches.last().copied();
        let is_active = innermost.is_none_or(|branch| branch.active);
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let before = Branch {
                    active: false,
                    taken: !is_active,
                    doubtful: !is_active && innermost.is_some_and(|branch| branch.doubtful),
                    guesses: self.unit.guesses.len(),
                };
                branches.push(self.next_arm(before, name, rest)?);
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                if let Some(before) = branches.pop() {
                    branches.push(self.next_arm(before, name, rest)?);
                }
            }
            "endif" => {
                if let Some(branch) = branches.pop() {
                    self.close_guesses(branch.guesses, name);
                }
            }
            "include" if is_active => {
                self.conditional_includes += branches.len();
                self.include(name, rest)?;
                self.conditional_includes -= branches.len();
            }
            "include" if innermost.is_some_and(|branch| branch.doubtful) => self.stage_unread(rest),
            "define" | "undef" if is_active => self.change_macro(name, rest, !branches.is_empty()),
            "embed" if is_active || innermost.is_some_and(|branch| branch.doubtful) => {
                self.embed(rest)?
            }
            "pragma" if is_active => self.pragma(rest),
            _ => {}
        }
        Ok(())
    }

    /// The arm that `directive` starts, after the arm `before` of the same group.
    fn next_arm(
        &mut self,
        before: Branch,
        directive: &Token<'a>,
        line: &[Token<'a>],
    ) -> Result<Branch, Problem> {
        if before.taken || directive.text == "else" {
            return Ok(Branch {
                active: !before.taken,
                taken: true,
                ..before
            });
        }
        let outcome = self.condition(directive, line)?;
        Ok(Branch {
            active: outcome.holds,
            taken: outcome.holds,
            doubtful: before.doubtful || outcome.doubtful,
            ..before
        })
    }

    fn change_macro(&mut self, directive: &Token<'a>, line: &[Token<'a>], within_arm: bool) {
        let Some(name) = line.first() else { return };
        self.is_leading = self.is_leading && !headers::sees_macro(name.text);
        if directive.text == "undef" {
            return self.macros.undefine(name.text);
        }
        self.macros.define(line);
        if within_arm || self.conditional_includes > 0 {
            self.conditional.insert(name.text, *name);
        }
    }

    fn pragma(&mut self, line: &[Token<'a>]) {
        let Some((name, arguments)) = line.split_first() else {
            return;
        };
        let quoted = arguments.get(1).map(|token| token.text.trim_matches('"'));
        match (name.text, quoted) {
            ("once", _) => {
                self.once.insert(name.at.file as usize);
                return;
            }
            ("pack", _) => self.pack(name, arguments),
            ("push_macro", Some(quoted)) => self.macros.push(quoted),
            ("pop_macro", Some(quoted)) => self.macros.pop(quoted),
            _ => {}
        }
        self.is_leading = false;
    }

    fn pack(&mut self, pragma: &Token<'a>, arguments: &[Token<'a>]) {
        let has = |word| arguments.iter().any(|token| token.text == word);
        if has("push") {
            self.packs.extend(self.packs.last().copied());
        } else if has("pop") {
            self.packs.pop();
        }
        let current = self.packs.pop().filter(|_| has("push") || has("pop"));
        let given = arguments.iter().find_map(|token| token.text.parse().ok());
        let limit = given.or(current).unwrap_or(0);
        self.packs.push(limit);
        self.unit.tokens.push(Token {
            kind: Kind::Pack(limit),
            text: ";",
            ..*pragma
        });
    }
}
