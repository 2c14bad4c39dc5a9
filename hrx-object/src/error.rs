//! What can be wrong with a file or a target id.

use std::{fmt, io};

use crate::processor::PROCESSORS;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why bytes or a target id were refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The named part reaches past the end of what holds it.
    Truncated(&'static str),
    /// The input breaks a rule of its format.
    Malformed {
        /// The format or part that was being read.
        what: &'static str,
        /// The rule that is broken.
        reason: &'static str,
    },
    /// The input uses a version or method that this crate does not know.
    Unsupported {
        /// The field that says so.
        what: &'static str,
        /// Its value.
        found: String,
    },
    /// A size or count is over its limit.
    TooLarge {
        /// What was measured.
        what: &'static str,
        /// What the input claims.
        size: u64,
        /// The most that is accepted.
        limit: u64,
    },
    /// A target id names no known processor.
    UnknownProcessor(String),
    /// A target id has a feature that its processor lacks, that is repeated, or that has no sign.
    BadFeature {
        /// The processor of the target id.
        processor: &'static str,
        /// The feature as it was written.
        feature: String,
    },
    /// The data is compressed, and the feature `zstd` is off.
    NeedsZstd,
    /// Reading or writing failed, with this message.
    Io(String),
}

impl Error {
    pub(crate) fn malformed(what: &'static str, reason: &'static str) -> Self {
        Self::Malformed { what, reason }
    }

    pub(crate) fn unsupported(what: &'static str, found: &dyn fmt::Display) -> Self {
        Self::Unsupported {
            what,
            found: found.to_string(),
        }
    }
}

/// Passes `size` on if it is at most `limit`.
pub(crate) fn within(what: &'static str, size: u64, limit: usize) -> Result<usize> {
    let limit = limit as u64;
    if size > limit {
        Err(Error::TooLarge { what, size, limit })
    } else {
        Ok(size as usize)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated(what) => write!(f, "{what} is cut short: the file is truncated or damaged"),
            Self::Malformed { what, reason } => write!(f, "invalid {what}: {reason}"),
            Self::Unsupported { what, found } => write!(f, "unsupported {what} {found}"),
            Self::TooLarge { what, size, limit } => write!(f, "{what} is {size}, over the limit of {limit}"),
            Self::UnknownProcessor(name) => {
                write!(f, "unknown GPU target `{name}`; the known processors are")?;
                PROCESSORS.iter().try_for_each(|processor| write!(f, " {}", processor.name))
            }
            Self::BadFeature { processor, feature } => {
                write!(f, "`{feature}` is not valid for {processor}, which takes ")?;
                f.write_str(match crate::processor::named(processor) {
                    Some(known) if known.has_sramecc() => "`sramecc` and `xnack`, each once, with + or -",
                    Some(known) if known.has_xnack() => "one of `xnack+` and `xnack-`",
                    _ => "no features",
                })
            }
            Self::NeedsZstd => f.write_str(
                "the device code is compressed: build the program with the cargo feature `zstd` of hrx",
            ),
            Self::Io(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}
