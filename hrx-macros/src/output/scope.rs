//! Works out which module or block an invocation expands into. A macro is not told.
//!
//! Where the invocation is written out, that is the bracket around it. Where it is written in a
//! `macro_rules!`, it is the bracket around that macro's own invocation, which the tokens that were
//! substituted from there lead to.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use proc_macro2::{Span, TokenStream, TokenTree};

use super::brackets::{Brackets, Kind};
use crate::tokens::{Position, file_of};

#[derive(Clone, PartialEq)]
pub(super) struct Place {
    file: PathBuf,
    position: Position,
}

impl Place {
    fn of(span: Span) -> Option<Self> {
        Some(Self {
            file: file_of(span)?,
            position: Position::start_of(span),
        })
    }
}

/// What is known of an invocation without reading any file.
#[derive(Clone)]
pub(super) struct Invocation {
    pub(super) place: Place,
    /// Where its tokens were written, about one for each line.
    tokens: Vec<Place>,
    kernels: Vec<String>,
}

impl Invocation {
    pub(super) fn current(input: &TokenStream, kernels: &[String]) -> Option<Self> {
        let mut invocation = Self {
            place: Place::of(Span::call_site())?,
            tokens: Vec::new(),
            kernels: kernels.into(),
        };
        invocation.add_tokens(input.clone());
        Some(invocation)
    }

    fn add_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            let line = Position::start_of(token.span()).line;
            if self
                .tokens
                .last()
                .is_none_or(|last| last.position.line != line)
            {
                self.tokens.extend(Place::of(token.span()));
            }
            if let TokenTree::Group(group) = token {
                self.add_tokens(group.stream());
            }
        }
    }
}

/// One bracket of one file.
#[derive(Clone, PartialEq)]
pub(super) struct Scope {
    file: PathBuf,
    bracket: usize,
}

pub(super) struct Destination {
    /// The bracket that the invocation is written in.
    pub(super) written_in: Scope,
    /// The one that it expands into, as far as that can be followed.
    pub(super) scope: Scope,
    /// False if a macro on the way may put it in a module of its own.
    pub(super) is_certain: bool,
    /// The invocations of `macro_rules!` on the way, innermost first.
    pub(super) callers: Vec<Scope>,
    /// Tells apart the invocations that one repetition makes. Empty where they may go to different modules.
    pub(super) kernels: Vec<String>,
}

/// The brackets of each file that has been needed.
#[derive(Default)]
pub(super) struct Files(HashMap<PathBuf, Arc<Brackets>>);

impl Files {
    fn brackets(&mut self, file: &PathBuf) -> Arc<Brackets> {
        let read = || Arc::new(Brackets::of(&fs::read_to_string(file).unwrap_or_default()));
        self.0.entry(file.clone()).or_insert_with(read).clone()
    }

    /// The nearest bracket from `bracket` outwards that an expansion does not just drop away.
    fn scope(&mut self, file: &PathBuf, bracket: usize) -> Scope {
        let brackets = self.brackets(file);
        let found = brackets
            .outwards(bracket)
            .find(|&outer| *brackets.kind(outer) != Kind::Transcriber);
        Scope {
            file: file.clone(),
            bracket: found.unwrap_or(0),
        }
    }

    pub(super) fn destination(&mut self, invocation: &Invocation) -> Destination {
        let Place { file, position } = &invocation.place;
        let bracket = self.brackets(file).innermost(*position);
        let mut destination = Destination {
            written_in: Scope {
                file: file.clone(),
                bracket,
            },
            scope: self.scope(file, bracket),
            is_certain: true,
            callers: Vec::new(),
            kernels: Vec::new(),
        };
        loop {
            let brackets = self.brackets(&destination.scope.file);
            let Kind::Definition(name) = brackets.kind(destination.scope.bracket) else {
                break;
            };
            let direct = self.caller(invocation, &destination, Some(name));
            destination.is_certain &= direct.is_some();
            let Some(caller) = direct.or_else(|| self.caller(invocation, &destination, None))
            else {
                break;
            };
            let around = self.brackets(&caller.file).outwards(caller.bracket).nth(1);
            destination.scope = self.scope(&caller.file, around.unwrap_or(0));
            destination.callers.push(caller);
        }
        if !destination.callers.is_empty() {
            let brackets = self.brackets(&destination.scope.file);
            let mut around = brackets.outwards(destination.scope.bracket);
            if around.all(|bracket| *brackets.kind(bracket) == Kind::Plain) {
                destination.kernels.clone_from(&invocation.kernels);
            } else {
                destination.is_certain = false;
            }
        }
        destination
    }

    /// An invocation of the macro `name`, or of any, in which one of the tokens was written.
    fn caller(
        &mut self,
        invocation: &Invocation,
        so_far: &Destination,
        name: Option<&String>,
    ) -> Option<Scope> {
        invocation.tokens.iter().find_map(|Place { file, position }| {
            let brackets = self.brackets(file);
            let scope = |bracket| Scope { file: file.clone(), bracket };
            let around: Vec<usize> = brackets.outwards(brackets.innermost(*position)).collect();
            let is_passed = |&bracket: &usize| scope(bracket) == so_far.scope || so_far.callers.contains(&scope(bracket));
            let is_call = |&&bracket: &&usize| matches!(brackets.kind(bracket), Kind::Invocation(called) if name.is_none_or(|name| name == called));
            let is_inner = around.iter().any(is_passed) || *file == invocation.place.file && around.contains(&so_far.written_in.bracket);
            around.iter().find(is_call).filter(|_| !is_inner).map(|&bracket| scope(bracket))
        })
    }
}
