//! What preprocessing gives the parser.

use std::collections::HashMap;

use crate::dialect::lexer::Token;
use crate::source::{Place, Problem, Sources};

#[derive(Default)]
pub(crate) struct Unit<'a> {
    pub(crate) sources: Sources,
    pub(crate) tokens: Vec<Token<'a>>,
    /// The C++ of each `instance` option.
    pub(crate) instances: Vec<Vec<Token<'a>>>,
    /// The template arguments of each instance that the compiler found.
    pub(crate) found_instances: Vec<Vec<Token<'a>>>,
    /// The C++ of each `export` option.
    pub(crate) exports: Vec<Vec<Token<'a>>>,
    /// The signature that `#[hrx::kernel(file = ...)]` expects.
    pub(crate) declaration: Option<Vec<Token<'a>>>,
    /// As the inquiry's.
    pub(crate) conditions: HashMap<Place, bool>,
    pub(crate) attributes: HashMap<Place, Vec<String>>,
    /// The macros with no parameters that an `#if` arm defined for good, and what each expands to.
    pub(crate) conditional_macros: Vec<(Token<'a>, Vec<Token<'a>>)>,
    /// The conditions that the compiler may see otherwise, and can be asked about at the source's end.
    pub(crate) guesses: Vec<Guess<'a>>,
    pub(crate) problems: Vec<Problem>,
}

/// A condition that asks what only the compiler knows.
pub(crate) struct Guess<'a> {
    /// With all that hrx knows filled in.
    pub(crate) condition: Vec<Token<'a>>,
    pub(crate) holds: bool,
    pub(crate) at: Place,
    /// The offset of its `#endif`.
    pub(crate) end: u32,
}
