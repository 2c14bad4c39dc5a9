//! Errors and warnings, each with the place in the user's text that caused it.

use std::collections::HashSet;
use std::fmt;
use std::io;
use std::path::Path;

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The build fails.
    Error,
    /// The build goes on.
    Warning,
    /// It explains the diagnostic before it.
    Note,
}

impl Severity {
    /// In the order of their numbers in the cache.
    pub(crate) const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];
}

/// A token of C++.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's name, or `None` in the text that a macro passed.
    pub file: Option<String>,
    /// In bytes from the start of the text.
    pub offset: usize,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// In characters.
    pub length: usize,
    /// The whole line.
    pub excerpt: String,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, .. } = self;
        let gutter = " ".repeat(line.to_string().len());
        // Generated tables can have lines of megabytes.
        let skipped = column.saturating_sub(120);
        let shown =
            String::from_iter(self.excerpt.chars().skip(skipped).take(200)).replace('\t', " ");
        let marks = " ".repeat(column - 1 - skipped) + &"^".repeat(self.length.clamp(1, 80));
        let file = self.file.as_deref().unwrap_or("<kernel>");
        write!(
            f,
            "{gutter}--> {file}:{line}:{column}\n{gutter} |\n{line} | {shown}\n{gutter} | {marks}"
        )
    }
}

/// One message to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// The cause and the fix.
    pub message: String,
    /// Where, if the C++ is at fault.
    pub location: Option<Location>,
}

impl Diagnostic {
    /// An error with no place.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            location: None,
        }
    }

    /// The failure to `action` the file at `path`.
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::error(format!("cannot {action} {}: {error}", path.display()))
    }

    /// Joins the lists of several builds of one text. A message that they repeat is kept once, with its notes.
    pub(crate) fn distinct<'a>(lists: impl Iterator<Item = &'a [Self]>) -> Vec<Self> {
        let (groups, mut seen) = (
            lists.flat_map(|list| list.chunk_by(|_, next| next.severity == Severity::Note)),
            HashSet::new(),
        );
        groups
            .filter(|group| seen.insert(group[0].to_string()))
            .flatten()
            .cloned()
            .collect()
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.location
            .iter()
            .try_for_each(|location| write!(f, "\n{location}"))
    }
}

impl std::error::Error for Diagnostic {}

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Why [`Build::try_compile`](crate::Build::try_compile) failed. It prints every error, each with its
/// file, line and excerpt.
#[derive(Clone)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| {
            let label = match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Note => "note",
            };
            writeln!(f, "{label}: {diagnostic}")
        })
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
