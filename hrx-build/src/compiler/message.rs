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
    /// Its text, and where it lies in a header that was not staged.
    pub(crate) fn with_header(&self) -> String {
        match self.file.rsplit_once("include/") {
            Some((_, header)) => format!("{}\nin <{header}>, line {}", self.text, self.line),
            None => self.text.clone(),
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Each error or warning of `messages`, with the notes that follow it.
pub(super) fn with_notes(messages: &[Message]) -> impl Iterator<Item = &[Message]> {
    messages.chunk_by(|_, next| next.severity == Severity::Note)
}
