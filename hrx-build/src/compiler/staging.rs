//! The rewritten files that a compiler reads, and the way back from them to the user's text.

use std::fs;
use std::path::Path;

use super::Message;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::tokenize;
use crate::source::{Edit, Place, SourceFile, Sources};

/// What becomes of one attribute within `[[...]]`.
pub(super) enum Rewrite {
    Keep,
    Remove,
    /// Removes it, and puts this text before the brackets.
    Before(String),
}

pub(crate) struct StagedFile {
    pub(super) name: String,
    pub(super) text: String,
    /// From each of these offsets on, the text stands for that place, and matches it for that many bytes.
    /// Ascending.
    anchors: Vec<(usize, Place, usize)>,
    /// Whether it is the user's file, or one of hrx's own.
    verbatim: bool,
}

impl StagedFile {
    /// A file of hrx's own making.
    pub(super) fn generated(name: &str) -> Self {
        Self {
            name: name.into(),
            text: String::new(),
            anchors: Vec::new(),
            verbatim: false,
        }
    }

    /// Errors in what is appended from now on are reported at `place`.
    pub(super) fn blame(&mut self, place: Place) {
        self.anchors.push((self.text.len(), place, 0));
    }

    pub(super) fn write_to(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.name);
        let parent = path
            .parent()
            .filter(|parent| *parent != folder)
            .map_or(Ok(()), fs::create_dir_all);
        parent
            .and_then(|()| fs::write(&path, &self.text))
            .map_err(|error| Diagnostic::io("write", &path, &error))
    }

    fn place(&self, line: usize, column: usize) -> Option<Place> {
        let line_start: usize = self
            .text
            .split_inclusive('\n')
            .take(line.checked_sub(1)?)
            .map(str::len)
            .sum();
        let offset = line_start + column.saturating_sub(1);
        let &(start, place, copied) =
            self.anchors[..self.anchors.partition_point(|anchor| anchor.0 <= offset)].last()?;
        Some(Place {
            offset: place.offset + (offset - start).min(copied) as u32,
            ..place
        })
    }

    /// Appends the user's `text` from `place`. What is appended next is blamed on its end.
    fn copy(&mut self, text: &str, place: Place) {
        self.anchors.push((self.text.len(), place, text.len()));
        self.text += text;
    }
}

pub(crate) struct Staged<'a> {
    sources: &'a Sources,
    /// The last is the one to compile.
    pub(super) files: Vec<StagedFile>,
}

impl<'a> Staged<'a> {
    /// The user's files, with hrx's attributes removed and the others as `rewrite` says. It is given
    /// each attribute, and `more` each file's text. Every token stays on its line.
    pub(super) fn new(
        sources: &'a Sources,
        rewrite: &dyn Fn(&Attribute<'_>) -> Rewrite,
        more: &dyn Fn(&str) -> Vec<Edit>,
    ) -> Self {
        let files = sources.files.iter().zip(0..).filter_map(|(file, index)| {
            let name = file.staged.clone()?;
            let mut edits = attribute_edits(&file.text, rewrite);
            edits.extend(
                more(&file.text)
                    .into_iter()
                    .chain(file.edits.iter().cloned()),
            );
            Some(apply(file, index, name, edits))
        });
        Self {
            sources,
            files: files.collect(),
        }
    }

    /// The place that a message is about, and whether it lies in text that the user wrote.
    fn locate(&self, message: &Message) -> Option<(Place, bool)> {
        let file = self
            .files
            .iter()
            .find(|file| file.name == message.file.trim_start_matches("./"))?;
        Some((file.place(message.line, message.column)?, file.verbatim))
    }

    /// Moves each message to the user's text. One in hrx's headers goes to the code that led there.
    pub(super) fn diagnostics(&self, messages: &[Message]) -> Vec<Diagnostic> {
        let groups = messages
            .chunk_by(|_, next| next.severity == Severity::Note)
            .map(|group| {
                let places = || group.iter().filter_map(|message| self.locate(message));
                let is_ours = self.locate(&group[0]).is_some_and(|place| !place.1)
                    && !group[0].text.starts_with("expected");
                (
                    group,
                    places()
                        .find(|place| place.1 && !is_ours)
                        .or(places().next()),
                )
            });
        let groups = Vec::from_iter(groups);
        // Generated code fails wherever the code that it names does.
        let is_users = |place: &Option<(Place, bool)>| place.is_some_and(|place| place.1);
        let user_erred = groups
            .iter()
            .any(|(group, place)| group[0].severity == Severity::Error && is_users(place));
        let (mut diagnostics, mut blamed) = (Vec::new(), Vec::new());
        for (group, place) in groups
            .into_iter()
            .filter(|(_, place)| !user_erred || is_users(place))
        {
            let Message { severity, text, .. } = &group[0];
            match place {
                Some((at, false)) if blamed.contains(&at) => continue,
                Some((at, verbatim)) => {
                    blamed.extend((!verbatim).then_some(at));
                    diagnostics.push(self.sources.diagnostic(*severity, at, text));
                }
                None => diagnostics.push(Diagnostic {
                    severity: *severity,
                    message: text.clone(),
                    location: None,
                }),
            }
            let notes = group[1..]
                .iter()
                .filter_map(|note| Some((note, self.locate(note).filter(|found| found.1)?.0)));
            diagnostics.extend(
                notes
                    .take(4)
                    .map(|(note, at)| self.sources.diagnostic(Severity::Note, at, &note.text)),
            );
        }
        diagnostics
    }
}

/// Directives are rewritten too, since a macro may hold an attribute.
fn attribute_edits(text: &str, rewrite: &dyn Fn(&Attribute<'_>) -> Rewrite) -> Vec<Edit> {
    let tokens = if text.contains("[[") || text.contains("[ [") {
        tokenize(text, 0)
    } else {
        Vec::new()
    };
    let (mut cursor, mut edits) = (Cursor::new(&tokens, Place::default()), Vec::new());
    while let [first, ..] = cursor.rest {
        let Some(attributes) = attribute::standard(&mut cursor) else {
            cursor.skip(1);
            continue;
        };
        let (mut before, mut removals) = (String::new(), Vec::new());
        for attribute in &attributes {
            let ours = attribute.namespace == "hrx"
                && matches!(
                    attribute.name,
                    "len" | "items" | "require" | "optional" | "write_only"
                );
            match if ours {
                Rewrite::Remove
            } else {
                rewrite(attribute)
            } {
                Rewrite::Keep => continue,
                Rewrite::Remove => {}
                Rewrite::Before(text) => before += &(text + " "),
            }
            // An attribute list may have empty items, so the commas can stay.
            let range =
                attribute.tokens[0].start()..attribute.tokens[attribute.tokens.len() - 1].end();
            removals.push(Edit {
                range,
                text: String::new(),
            });
        }
        if removals.len() == attributes.len() {
            let last = &tokens[tokens.len() - cursor.rest.len() - 1];
            edits.push(Edit {
                range: first.start()..last.end(),
                text: before + " ",
            });
        } else {
            edits.push(Edit {
                range: first.start()..first.start(),
                text: before,
            });
            edits.append(&mut removals);
        }
    }
    edits
}

fn apply(file: &SourceFile, index: u32, name: String, mut edits: Vec<Edit>) -> StagedFile {
    let mut staged = StagedFile {
        verbatim: true,
        ..StagedFile::generated(&name)
    };
    let (place, mut done) = (
        |offset| Place {
            file: index,
            offset: offset as u32,
        },
        0,
    );
    edits.sort_by_key(|edit| edit.range.start);
    // A header that is read twice has its edits twice.
    for Edit { range, text } in edits {
        if range.start >= done {
            staged.copy(&file.text[done..range.start], place(done));
            staged.text += &text;
            for line in file.text[range.clone()]
                .split_inclusive('\n')
                .filter(|line| line.ends_with('\n'))
            {
                staged.text += if line.trim_end().ends_with('\\') {
                    "\\\n"
                } else {
                    "\n"
                };
            }
            done = range.end;
        }
    }
    staged.copy(&file.text[done..], place(done));
    staged
}
