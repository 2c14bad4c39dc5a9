//! The rewritten files that a compiler reads, and its messages about them in the user's terms.

mod attributes;
mod file;

pub(super) use self::attributes::Rewrite;
pub(super) use self::file::StagedFile;
use super::message::{Message, with_notes};
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::attribute::Attribute;
use crate::dialect::cursor::Tokens;
use crate::dialect::lexer::tokenize;
use crate::source::{Edit, Place, Sources};

const MAX_NOTES: usize = 4;

/// One of the user's files.
pub(super) struct Lexed<'a> {
    pub(super) index: u32,
    pub(super) text: &'a str,
    pub(super) tokens: Tokens<'a>,
}

pub(crate) struct Staged<'a> {
    sources: &'a Sources,
    /// The last is the one to compile.
    pub(super) files: Vec<StagedFile>,
}

/// The place in the user's text that a message is about.
#[derive(Clone, Copy)]
struct Origin {
    at: Place,
    /// False if the message is about code that hrx generated for that place.
    is_users: bool,
}

impl<'a> Staged<'a> {
    /// The user's files, with each attribute as `rewrite` says, and with the edits that `more` makes.
    pub(super) fn new(
        sources: &'a Sources,
        rewrite: &dyn Fn(&Attribute<'_>) -> Rewrite,
        more: &dyn Fn(&Lexed<'_>) -> Vec<Edit>,
    ) -> Self {
        let mut files = Vec::new();
        for (file, index) in sources.files.iter().zip(0..) {
            let Some(name) = &file.staged else { continue };
            let tokens = tokenize(&file.text, index);
            // Of edits at one place, those that end what came before must come first.
            let mut edits = more(&Lexed {
                index,
                text: &file.text,
                tokens: &tokens,
            });
            edits.extend(attributes::edits(&tokens, rewrite));
            edits.extend_from_slice(&file.edits);
            files.push(StagedFile::edited(name, index, &file.text, edits));
        }
        Self { sources, files }
    }

    /// The user's files, with only the front end's edits.
    pub(super) fn verbatim(sources: &'a Sources) -> Self {
        let files = sources.files.iter().zip(0..).filter_map(|(file, index)| {
            Some(StagedFile::edited(
                file.staged.as_ref()?,
                index,
                &file.text,
                file.edits.clone(),
            ))
        });
        Self {
            sources,
            files: files.collect(),
        }
    }

    fn locate(&self, message: &Message) -> Option<Origin> {
        let name = message.file.trim_start_matches("./");
        let file = self.files.iter().find(|file| file.name == name)?;
        Some(Origin {
            at: file.place(message.line, message.column)?,
            is_users: file.is_users,
        })
    }

    /// Where a message and its notes belong. One in hrx's headers goes to the code that led there.
    fn origin(&self, group: &[Message]) -> Option<Origin> {
        let mut origins = group.iter().filter_map(|message| self.locate(message));
        let first = origins.next()?;
        let starts_in_generated_code = self.locate(&group[0]).is_some_and(|it| !it.is_users);
        // An unclosed bracket of the user's is missed only in what follows the source.
        let is_unclosed = group[0].text.starts_with("expected");
        if first.is_users || starts_in_generated_code && !is_unclosed {
            return Some(first);
        }
        origins.find(|origin| origin.is_users).or(Some(first))
    }

    fn errors(&self, messages: &[Message]) -> Vec<Option<Origin>> {
        let errors = with_notes(messages).filter(|group| group[0].is_error());
        errors.map(|group| self.origin(group)).collect()
    }

    pub(super) fn only_generated_code_erred(&self, messages: &[Message]) -> bool {
        let errors = self.errors(messages);
        !errors.is_empty()
            && errors
                .iter()
                .all(|origin| origin.is_some_and(|it| !it.is_users))
    }

    /// Moves each message to the user's text.
    pub(super) fn diagnostics(&self, messages: &[Message]) -> Vec<Diagnostic> {
        let is_users = |origin: &Option<Origin>| origin.is_some_and(|it| it.is_users);
        let user_erred = self.errors(messages).iter().any(is_users);
        let mut diagnostics = Vec::new();
        let mut blamed = Vec::new();
        for group in with_notes(messages) {
            let Message { severity, text, .. } = &group[0];
            let origin = self.origin(group);
            // Generated code fails wherever the code that it names does.
            if user_erred && !is_users(&origin) {
                continue;
            }
            match origin {
                Some(Origin {
                    at,
                    is_users: false,
                }) if blamed.contains(&at) => continue,
                Some(Origin { at, is_users }) => {
                    if !is_users {
                        blamed.push(at);
                    }
                    diagnostics.push(self.sources.diagnostic(*severity, at, text));
                }
                None => diagnostics.push(Diagnostic::new(*severity, group[0].with_header(), None)),
            }
            let notes = group[1..].iter().filter_map(|note| {
                let origin = self.locate(note).filter(|origin| origin.is_users)?;
                Some(
                    self.sources
                        .diagnostic(Severity::Note, origin.at, &note.text),
                )
            });
            diagnostics.extend(notes.take(MAX_NOTES));
        }
        diagnostics
    }
}
