//! The texts that one compilation reads, and places within them.

use std::ops::Range;
use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Location, Severity};

/// The name under which a compiler sees C++ that was written in a Rust file.
pub(crate) const INLINE_NAME: &str = "hrx-inline.cpp";

/// A byte of one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) file: u32,
    pub(crate) offset: u32,
}

/// An error at a place.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) at: Place,
    pub(crate) message: String,
    /// The source may be right, and only be beyond the front end. A compiler may have the answer.
    pub(crate) is_unreadable: bool,
}

impl Problem {
    pub(crate) fn into_unreadable(self) -> Self {
        Self {
            is_unreadable: true,
            ..self
        }
    }

    /// The same problem, once no compiler can be asked about it.
    pub(crate) fn into_mistake(self) -> Self {
        Self {
            is_unreadable: false,
            ..self
        }
    }
}

impl Place {
    /// For a problem that is in no text.
    pub(crate) const NOWHERE: Self = Self {
        file: u32::MAX,
        offset: 0,
    };

    /// A mistake in the source.
    pub(crate) fn problem(self, message: impl Into<String>) -> Problem {
        Problem {
            at: self,
            message: message.into(),
            is_unreadable: false,
        }
    }

    /// Something that the front end cannot follow.
    pub(crate) fn unreadable(self, message: impl Into<String>) -> Problem {
        Problem {
            is_unreadable: true,
            ..self.problem(message)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The text that a macro passed.
    Inline,
    /// Text made from the options.
    Options,
    Disk(PathBuf),
}

/// A place by its file's origin, which unlike the file's number is the same each time a source is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    origin: Origin,
    offset: u32,
}

/// Replaces a range of a text. Line breaks within the range are kept.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
    /// Where an error within `text` is reported, if not at the range.
    pub(crate) blame: Option<Place>,
}

impl Edit {
    pub(crate) fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            range,
            text: text.into(),
            blame: None,
        }
    }

    pub(crate) fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(offset..offset, text)
    }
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
    /// What the front end needs changed. For one, each `#include` that was followed gets the staged name.
    pub(crate) edits: Vec<Edit>,
}

/// Which headers C++ gets, beside the user's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Library {
    /// hrx's, with a few small ones for the standard library. Every function is a device function.
    #[default]
    Minimal,
    /// hrx's, the whole standard library, and the host APIs of HIP and CUDA. Host code is left out.
    Standard,
    /// ROCm's own, and the whole standard library.
    Rocm,
}

/// A file that `#embed` names.
#[derive(Debug)]
pub(crate) struct Resource {
    pub(crate) path: PathBuf,
    pub(crate) staged: String,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub(crate) library: Library,
    pub(crate) resources: Vec<Resource>,
    /// For each file of the option `link`, the one that includes the options' headers and then it.
    pub(crate) linked_roots: Vec<usize>,
    pub(crate) files: Vec<SourceFile>,
    /// Whether the staged files are Loom's IR, to be linked, and not C++.
    pub(crate) is_ir: bool,
    /// The file that includes the options' headers and then the user's source. In IR, that source.
    pub(crate) root: usize,
    /// Where a header was looked for and not found. One that appears there changes the result.
    pub(crate) absent: Vec<PathBuf>,
    /// Those of hrx's own headers that are included before anything that could tell if they came first.
    pub(crate) leading_headers: Vec<String>,
}

impl Sources {
    pub(crate) fn site(&self, at: Place) -> Option<Site> {
        let origin = self.files.get(at.file as usize)?.origin.clone();
        Some(Site {
            origin,
            offset: at.offset,
        })
    }

    pub(crate) fn diagnostic(&self, severity: Severity, at: Place, message: &str) -> Diagnostic {
        let location = self.files.get(at.file as usize).and_then(|file| {
            let name = match file.origin {
                Origin::Inline => None,
                Origin::Disk(_) => Some(file.shown.as_str()),
                Origin::Options => return None,
            };
            Some(Location::find(name, &file.text, at.offset as usize))
        });
        Diagnostic::new(severity, message, location)
    }

    pub(crate) fn error(&self, problem: &Problem) -> Diagnostic {
        self.diagnostic(Severity::Error, problem.at, &problem.message)
    }
}
