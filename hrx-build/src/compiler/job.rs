//! What every compiler is given, and what it gives back.

use super::message::Message;
use super::staging::Staged;
use crate::diagnostic::{Result, Severity};
use crate::interface::Interface;
use crate::interface::inquiry::{Inquiry, Report};
use crate::request::options::Options;
use crate::request::target::Target;
use crate::source::Sources;
use crate::storage::cache::{Fields, Reader};
use crate::toolchain::Toolchain;

/// Changes with this crate's code and headers.
pub(crate) const FINGERPRINT: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    env!("HRX_SOURCES"),
    env!("HRX_HEADERS")
);

/// One source for one target.
pub(crate) struct Job<'a> {
    pub(crate) sources: &'a Sources,
    /// Empty if the signatures could not be read, and only the compiler's words are wanted.
    pub(crate) interface: &'a Interface,
    pub(crate) inquiry: &'a Inquiry,
    pub(crate) options: &'a Options,
    /// The options' and the variant's.
    pub(crate) defines: &'a [(String, String)],
    pub(crate) target: &'a Target,
}

pub(crate) trait Compiler: Sync {
    /// The predefined macros that a source is likely to test.
    fn macros(&self, target: &Target, options: &Options) -> Vec<(String, String)>;

    /// The files to compile: the user's, rewritten, and whatever confirms the signatures.
    fn stage<'a>(&self, job: &Job<'a>) -> Result<Staged<'a>>;

    /// `Err` is for a compiler that could not run, crashed or hung.
    fn compile(
        &self,
        toolchain: &Toolchain,
        job: &Job<'_>,
        staged: &Staged<'_>,
    ) -> Result<Compiled>;

    /// Its answers to the job's inquiry, from a [`Compiled::transcript`].
    fn report(&self, _: &str) -> Option<Report> {
        None
    }

    /// Whether its objects take a constant of one or two bytes as four, with the sign extended.
    fn widens_constants(&self) -> bool;
}

#[derive(Default)]
pub(crate) struct Compiled {
    /// `None` if the source has errors.
    pub(crate) object: Option<Vec<u8>>,
    pub(crate) messages: Vec<Message>,
    /// What it said for hrx, and not for the user.
    pub(crate) transcript: String,
}

impl Compiled {
    pub(super) fn encode(&self) -> Fields {
        let mut fields = Fields::default();
        fields.optional(&self.object, |fields, object| fields.bytes(object));
        fields.list(&self.messages, |fields, message| {
            fields
                .number(message.severity as usize)
                .text(&message.text)
                .text(&message.file)
                .number(message.line)
                .number(message.column)
        });
        fields.text(&self.transcript);
        fields
    }

    pub(super) fn decode(entry: &mut Reader<'_>) -> Option<Self> {
        let message = |entry: &mut Reader<'_>| {
            Some(Message {
                severity: *Severity::ALL.get(entry.number()?)?,
                text: entry.string()?,
                file: entry.string()?,
                line: entry.number()?,
                column: entry.number()?,
            })
        };
        Some(Self {
            object: entry.optional(|entry| Some(entry.bytes()?.to_vec()))?,
            messages: entry.list(message)?,
            transcript: entry.string()?,
        })
    }
}
