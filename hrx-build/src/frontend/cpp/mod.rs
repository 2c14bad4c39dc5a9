//! Reads the signatures and contracts of kernels from C++.
//!
//! The `preprocessor` makes tokens, and finds every header. The `parser` reads declarations and skips
//! function bodies. Both do their `arithmetic` with C++'s types. They follow the C++ that signatures
//! are usually written in, which is all that an editor gets. All that they conclude is put to the
//! compiler, as is what they cannot follow, and its answers override them.

mod arithmetic;
mod builtin;
mod cuda;
mod parser;
mod preprocessor;
#[cfg(test)]
mod tests;

use super::reading::{FrontEnd, Input, Reading};
use crate::dialect::lexer::Arena;

pub(super) struct Cpp;

impl FrontEnd for Cpp {
    fn read(&self, input: &Input<'_>) -> Reading {
        let arena = Arena::default();
        let mut unit = preprocessor::run(input, &arena);
        let mut parsed = parser::parse(&unit, input);
        parsed.inquiry.conditions = unit.conditions;
        parsed.inquiry.attributes = unit.attributes;
        let complete = unit.problems.is_empty();
        for (file, edit) in parsed.edits {
            unit.sources.files[file as usize].edits.push(edit);
        }
        parsed
            .advice
            .extend(cuda::dropped_code(&unit.sources, input));
        Reading {
            advice: parsed.advice,
            sources: unit.sources,
            interface: parsed.interface,
            inquiry: parsed.inquiry,
            problems: if complete {
                parsed.problems
            } else {
                unit.problems
            },
            warnings: Vec::new(),
            complete,
        }
    }
}
