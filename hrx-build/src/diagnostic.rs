//! Errors and warnings, each with the place in the user's text that caused it.

use std::fmt;
use std::io;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The build fails.
    Error,
    /// The build goes on.
    Warning,
    /// It explains the diagnostic before it.
    Note,
    /// A warning that `#![deny(warnings)]` does not turn into an error.
    Advice,
}

impl Severity {
    /// In the order of their numbers in the cache.
    pub(crate) const ALL: [Self; 4] = [Self::Error, Self::Warning, Self::Note, Self::Advice];
}

/// A token in a kernel's source, or in a file of settings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

impl Location {
    /// The token at `offset` of `text`.
    pub(crate) fn find(file: Option<&str>, text: &str, offset: usize) -> Self {
        let mut offset = offset.min(text.len());
        while !text.is_char_boundary(offset) {
            offset -= 1;
        }
        let (before, after) = text.split_at(offset);
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let word = after
            .chars()
            .take_while(|&c| c.is_alphanumeric() || c == '_');
        Self {
            file: file.map(String::from),
            offset,
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            length: word.count().max(1),
            excerpt: text[line_start..].lines().next().unwrap_or_default().into(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, .. } = self;
        let gutter = " ".repeat(line.to_string().len());
        // Generated tables can have lines of megabytes.
        let skipped = column.saturating_sub(120);
        let shown: String = self.excerpt.chars().skip(skipped).take(200).collect();
        let shown = shown.replace('\t', " ");
        let marks = " ".repeat(column - 1 - skipped) + &"^".repeat(self.length.clamp(1, 80));
        let file = self.file.as_deref().unwrap_or("<kernel>");
        write!(
            f,
            "{gutter}--> {file}:{line}:{column}\n{gutter} |\n{line} | {shown}\n{gutter} | {marks}"
        )
    }
}

/// One message to the user. It prints with its file, line and excerpt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// The cause and the fix.
    pub message: String,
    /// Where, if a source is at fault.
    pub location: Option<Location>,
    /// What the system said, if it refused a file or a process. It is never changed, so a panic
    /// cannot leave it half-written.
    cause: Option<Arc<AssertUnwindSafe<io::Error>>>,
    /// Whether a compiler crashed.
    pub(crate) is_crash: bool,
}

impl Diagnostic {
    pub(crate) fn new(
        severity: Severity,
        message: impl Into<String>,
        location: Option<Location>,
    ) -> Self {
        Self {
            severity,
            message: message.into(),
            location,
            cause: None,
            is_crash: false,
        }
    }

    /// An error with no place.
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message, None)
    }

    /// The failure to `action` the file at `path`.
    #[doc(hidden)]
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        let cause = match error.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(error.kind(), error.to_string()),
        };
        Self {
            cause: Some(Arc::new(AssertUnwindSafe(cause))),
            ..Self::error(format!("cannot {action} {}: {error}", path.display()))
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Each error or warning of `diagnostics`, with the notes that follow it.
pub fn with_notes(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &[Diagnostic]> {
    diagnostics.chunk_by(|_, next| next.severity == Severity::Note)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{}\n{location}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Diagnostic {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause.as_deref()?.0)
    }
}

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Why [`Build::try_compile`](crate::Build::try_compile) failed. It prints every error, each with its
/// file, line and excerpt. Its `source` is the first of them.
#[derive(Clone)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl Error {
    /// Every error and warning, each followed by its notes. Use it to report them in a form of your own.
    ///
    /// ```no_run
    /// if let Err(error) = hrx_build::Build::new().folder("kernels").try_compile("kernels") {
    ///     for diagnostic in error.diagnostics() {
    ///         let line = diagnostic.location.as_ref().map(|location| location.line);
    ///         eprintln!("{:?} at {line:?}: {}", diagnostic.severity, diagnostic.message);
    ///     }
    /// }
    /// ```
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for diagnostic in self.diagnostics() {
            let label = match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning | Severity::Advice => "warning",
                Severity::Note => "note",
            };
            writeln!(f, "{label}: {diagnostic}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.diagnostics().iter().find(|it| it.is_error())?)
    }
}
