//! Reads the signatures of kernels from C++, with no compiler.
//!
//! The `lexer` and the `preprocessor` (with its `macros`) make tokens, and find every header. The `parser`
//! reads declarations and skips function bodies. It understands the C++ that signatures are written
//! in, not all of it; what it concludes is put to the compiler, so a misreading stops the build.

pub(crate) mod expression;
mod macros;
mod parser;
mod preprocessor;

use std::path::Path;

use crate::interface::Interface;
use crate::request::Source;
use crate::request::options::Options;
use crate::source::{Problem, Sources};

/// The deepest nesting of includes, macro arguments, scopes, types and expressions.
const MAX_DEPTH: usize = 100;

pub(crate) struct Input<'a> {
    pub(crate) root: &'a Path,
    pub(crate) source: &'a Source,
    pub(crate) options: &'a Options,
    /// The compiler's own macros, then the user's.
    pub(crate) macros: Vec<(String, String)>,
    pub(crate) wave_size: u32,
}

pub(crate) struct Analysis {
    pub(crate) sources: Sources,
    pub(crate) interface: Interface,
    pub(crate) problems: Vec<Problem>,
    /// False if a header is missing or a limit was passed, so that a compiler has nothing to add.
    pub(crate) complete: bool,
}

pub(crate) fn analyse(input: &Input<'_>) -> Analysis {
    let arena = crate::dialect::lexer::Arena::default();
    let unit = preprocessor::run(input, &arena);
    let (interface, mut problems) = parser::parse(&unit, input);
    let complete = unit.problems.is_empty();
    if !complete {
        problems = unit.problems;
    }
    Analysis {
        sources: unit.sources,
        interface,
        problems,
        complete,
    }
}
