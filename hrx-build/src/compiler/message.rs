//! A compiler's message, about a staged file.

use crate::diagnostic::Severity;

pub(crate) struct Message {
    pub(crate) severity: Severity,
    pub(crate) text: String,
    /// Empty if it has no place.
    pub(crate) file: String,
    /// From 1.
    pub(crate) line: usize,
    /// From 1, in bytes.
    pub(crate) column: usize,
}

impl Message {
    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Each error or warning of `messages`, with the notes that follow it.
pub(super) fn with_notes(messages: &[Message]) -> impl Iterator<Item = &[Message]> {
    messages.chunk_by(|_, next| next.severity == Severity::Note)
}
