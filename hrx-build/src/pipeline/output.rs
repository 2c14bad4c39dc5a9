//! What the pipeline gives a front door.

use std::path::PathBuf;

use crate::bindings::model::Bindings;
use crate::diagnostic::Diagnostic;
use crate::object::bundle::Embedding;

/// The result of one block.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The Rust.
    pub bindings: Bindings,
    /// One for each variant.
    pub bundles: Vec<Embedding>,
    /// Errors and warnings, each followed by its notes.
    pub diagnostics: Vec<Diagnostic>,
    /// The files whose change must start the build again.
    pub files: Vec<PathBuf>,
    /// Likewise for variables.
    pub variables: Vec<&'static str>,
}

impl Output {
    /// Whether the build must fail.
    pub fn failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}
