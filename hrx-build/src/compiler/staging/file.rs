//! One file that a compiler reads, and the way back from a place in it to the user's text.

use std::fs;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Edit, Place};

pub(crate) struct StagedFile {
    pub(crate) name: String,
    pub(crate) text: String,
    /// By ascending offset.
    anchors: Vec<Anchor>,
    /// Whether it is the user's file, or one of hrx's own.
    pub(super) is_users: bool,
}

/// From `offset` on, the staged text stands for `place`, and matches it for `copied` bytes.
struct Anchor {
    offset: usize,
    place: Place,
    copied: usize,
}

impl StagedFile {
    /// A file of hrx's own making.
    pub(crate) fn generated(name: &str) -> Self {
        Self {
            name: name.into(),
            text: String::new(),
            anchors: Vec::new(),
            is_users: false,
        }
    }

    /// The user's file number `file` with its `edits`. Of two that overlap, the later one is dropped.
    pub(super) fn edited(name: &str, file: u32, text: &str, mut edits: Vec<Edit>) -> Self {
        let mut staged = Self {
            is_users: true,
            ..Self::generated(name)
        };
        let place = |offset| Place {
            file,
            offset: offset as u32,
        };
        let mut done = 0;
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        for edit in edits {
            // A header that is read twice has its edits twice.
            if edit.range.start < done {
                continue;
            }
            staged.copy(&text[done..edit.range.start], place(done));
            if let Some(blame) = edit.blame {
                staged.blame(blame);
            }
            staged.text += &edit.text;
            for line in text[edit.range.clone()].split_inclusive('\n') {
                if let Some(line) = line.strip_suffix('\n') {
                    staged.text += if line.trim_end().ends_with('\\') {
                        "\\\n"
                    } else {
                        "\n"
                    };
                }
            }
            done = edit.range.end;
        }
        staged.copy(&text[done..], place(done));
        staged
    }

    /// Appends the user's `text` from `place`. What is appended next is blamed on its end.
    fn copy(&mut self, text: &str, place: Place) {
        self.anchors.push(Anchor {
            offset: self.text.len(),
            place,
            copied: text.len(),
        });
        self.text += text;
    }

    /// Errors in what is appended from now on are reported at `place`.
    pub(crate) fn blame(&mut self, place: Place) {
        self.copy("", place);
    }

    pub(crate) fn write_to(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.name);
        let failed = |error| Diagnostic::io("write", &path, &error);
        if let Some(parent) = path.parent().filter(|parent| *parent != folder) {
            fs::create_dir_all(parent).map_err(failed)?;
        }
        fs::write(&path, &self.text).map_err(failed)
    }

    /// The line and the column of the byte at `offset`, from 1.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, offset - line_start + 1)
    }

    pub(super) fn place(&self, line: usize, column: usize) -> Option<Place> {
        let earlier_lines = self.text.split_inclusive('\n').take(line.checked_sub(1)?);
        let offset = earlier_lines.map(str::len).sum::<usize>() + column.saturating_sub(1);
        let passed = self
            .anchors
            .partition_point(|anchor| anchor.offset <= offset);
        let anchor = self.anchors[..passed].last()?;
        let within = (offset - anchor.offset).min(anchor.copied);
        Some(Place {
            offset: anchor.place.offset + within as u32,
            ..anchor.place
        })
    }
}
