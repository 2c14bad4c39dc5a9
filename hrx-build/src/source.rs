//! The texts that one compilation reads, and places within them.

use std::ops::Range;
use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Location, Severity};

/// The name under which a compiler sees C++ that was written in a Rust file.
pub(crate) const INLINE_NAME: &str = "hrx-inline.cpp";

/// A byte of one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) file: u32,
    pub(crate) offset: u32,
}

/// An error at a place.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) at: Place,
    pub(crate) message: String,
}

impl Place {
    pub(crate) fn problem(self, message: impl Into<String>) -> Problem {
        Problem {
            at: self,
            message: message.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The text that a macro passed.
    Inline,
    /// Text made from the options.
    Options,
    Disk(PathBuf),
}

/// Replaces a range of a text. Line breaks within the range are kept.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
}

#[derive(Debug)]
pub(crate) struct SourceFile {
    pub(crate) origin: Origin,
    /// The name that a compiler sees: relative, plain, and the same on every machine. `None` if no
    /// compiler sees the text.
    pub(crate) staged: Option<String>,
    /// The name that the user sees.
    pub(crate) shown: String,
    pub(crate) text: String,
    /// Points each `#include` that was followed to the staged name.
    pub(crate) edits: Vec<Edit>,
}

#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub(crate) files: Vec<SourceFile>,
    /// The file that includes the options' headers and then the user's source.
    pub(crate) root: usize,
    /// Where a header was looked for and not found. One that appears there changes the result.
    pub(crate) absent: Vec<PathBuf>,
}

impl Sources {
    pub(crate) fn diagnostic(&self, severity: Severity, at: Place, message: &str) -> Diagnostic {
        let location = self
            .files
            .get(at.file as usize)
            .and_then(|file| match file.origin {
                Origin::Inline => Some(locate(None, &file.text, at.offset as usize)),
                Origin::Disk(_) => Some(locate(Some(&file.shown), &file.text, at.offset as usize)),
                Origin::Options => None,
            });
        Diagnostic {
            severity,
            message: message.into(),
            location,
        }
    }

    pub(crate) fn error(&self, problem: &Problem) -> Diagnostic {
        self.diagnostic(Severity::Error, problem.at, &problem.message)
    }
}

pub(crate) fn locate(file: Option<&str>, text: &str, offset: usize) -> Location {
    let offset = (0..=offset.min(text.len()))
        .rev()
        .find(|&at| text.is_char_boundary(at))
        .unwrap_or(0);
    let (before, after) = text.split_at(offset);
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    Location {
        file: file.map(String::from),
        offset,
        line: before.matches('\n').count() + 1,
        column: before[start..].chars().count() + 1,
        length: after
            .chars()
            .take_while(|&c| c.is_alphanumeric() || c == '_')
            .count()
            .max(1),
        excerpt: text[start..].lines().next().unwrap_or_default().into(),
    }
}
