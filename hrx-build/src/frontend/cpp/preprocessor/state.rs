//! The state of one run of the preprocessor.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use super::macros::Macros;
use super::unit::Unit;
use crate::dialect::lexer::{Arena, Token, tokenize};
use crate::frontend::reading::Input;
use crate::source::{Origin, Problem, SourceFile};

pub(super) struct Preprocessor<'a, 'i> {
    pub(super) input: &'i Input<'i>,
    pub(super) unit: Unit<'a>,
    pub(super) macros: Macros<'a>,
    /// The tokens of each file.
    pub(super) tokens: Vec<Rc<[Token<'a>]>>,
    pub(super) by_path: HashMap<PathBuf, usize>,
    /// The files with `#pragma once`.
    pub(super) once: HashSet<usize>,
    /// The files being read, outermost first.
    pub(super) stack: Vec<usize>,
    /// The saved limits of `#pragma pack`, and last the current one.
    pub(super) packs: Vec<u8>,
    /// The macros that were defined within an `#if`.
    pub(super) conditional: BTreeMap<&'a str, Token<'a>>,
    /// How many `#if`s are open in the files that included this one.
    pub(super) conditional_includes: usize,
    /// Whether nothing so far could tell if one of hrx's headers had come before it.
    pub(super) is_leading: bool,
}

impl<'a, 'i> Preprocessor<'a, 'i> {
    pub(super) fn new(input: &'i Input<'i>, arena: &'a Arena) -> Self {
        Self {
            input,
            unit: Unit::default(),
            macros: Macros::new(arena),
            tokens: Vec::new(),
            by_path: HashMap::new(),
            once: HashSet::new(),
            stack: Vec::new(),
            packs: vec![0],
            conditional: BTreeMap::new(),
            conditional_includes: 0,
            is_leading: false,
        }
    }

    /// Adds a file, and returns its number.
    pub(super) fn add(&mut self, origin: Origin, staged: Option<String>, text: String) -> usize {
        let index = self.tokens.len();
        let kept = self.macros.keep(text.clone());
        self.tokens.push(tokenize(kept, index as u32).into());
        self.unit.sources.files.push(SourceFile {
            origin,
            staged,
            shown: String::new(),
            text,
            edits: Vec::new(),
        });
        index
    }

    pub(super) fn expanded(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, Problem> {
        let mut output = Vec::new();
        self.macros.expand(tokens, &mut output, 0)?;
        Ok(output)
    }

    /// The tokens of a text that no compiler sees, with the macros that are defined now.
    pub(super) fn expand_text(
        &mut self,
        origin: Origin,
        text: &str,
    ) -> Result<Vec<Token<'a>>, Problem> {
        let file = self.add(origin, None, text.into());
        self.expanded(&self.tokens[file].clone())
    }
}
