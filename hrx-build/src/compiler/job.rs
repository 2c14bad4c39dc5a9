//! What every compiler is given, and what it gives back.

use super::staging::Staged;
use crate::diagnostic::{Result, Severity};
use crate::interface::Interface;
use crate::request::options::Options;
use crate::request::target::Target;
use crate::source::Sources;
use crate::storage::cache::{Cache, Fields, Reader};
use crate::toolchain::Bundle;

/// One source for one target.
pub(crate) struct Job<'a> {
    pub(crate) sources: &'a Sources,
    /// Empty if the signatures could not be read, and only the compiler's messages are wanted.
    pub(crate) interface: &'a Interface,
    pub(crate) options: &'a Options,
    /// The options' and the variant's.
    pub(crate) defines: &'a [(String, String)],
    pub(crate) target: &'a Target,
}

/// A compiler's message, about a staged file.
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

pub(crate) struct Compiled {
    /// `None` if the source has errors.
    pub(crate) object: Option<Vec<u8>>,
    pub(crate) messages: Vec<Message>,
}

pub(crate) trait Compiler: Sync {
    /// The predefined macros that a source is likely to test.
    fn macros(&self, target: &Target, options: &Options) -> Vec<(String, String)>;

    /// The files to compile: the user's, rewritten, and whatever confirms the signatures.
    fn stage<'a>(&self, job: &Job<'a>) -> Result<Staged<'a>>;

    /// `Err` is for a compiler that could not run, crashed or hung.
    fn compile(
        &self,
        bundle: &Bundle,
        job: &Job<'_>,
        staged: &Staged<'_>,
        cache: &Cache,
    ) -> Result<Compiled>;

    /// Whether its objects take a constant of one or two bytes as four, with the sign extended.
    fn widens_constants(&self) -> bool;
}

impl Compiled {
    pub(super) fn encode(&self) -> Fields {
        let mut fields = Fields::default();
        fields
            .bytes(self.object.as_deref().unwrap_or_default())
            .number(self.messages.len());
        for Message {
            severity,
            text,
            file,
            line,
            column,
        } in &self.messages
        {
            fields
                .number(*severity as usize)
                .text(text)
                .text(file)
                .number(*line)
                .number(*column);
        }
        fields
    }

    pub(super) fn decode(entry: &mut Reader<'_>) -> Option<Self> {
        let object = Some(entry.bytes()?.to_vec()).filter(|object| !object.is_empty());
        let messages = entry.list(|entry| {
            let severity = *Severity::ALL.get(entry.number()?)?;
            Some(Message {
                severity,
                text: entry.text()?.into(),
                file: entry.text()?.into(),
                line: entry.number()?,
                column: entry.number()?,
            })
        })?;
        Some(Self { object, messages })
    }
}
