//! Finds headers, and gives each the name under which a compiler will see it.

use std::path::{Component, Path, PathBuf};

use super::state::Preprocessor;
use crate::dialect::lexer::{Token, spell};
use crate::dialect::{MAX_DEPTH, headers};
use crate::source::{Edit, Library, Origin, Place, Problem};
use crate::storage::files::read_text;

/// The operand of an `#include`.
pub(super) struct HeaderName {
    name: String,
    /// Between quotes, not angle brackets.
    quoted: bool,
}

impl HeaderName {
    pub(super) fn read(operand: &[Token<'_>]) -> Option<Self> {
        match operand {
            [only] => Some(Self {
                name: only.text.strip_prefix('"')?.strip_suffix('"')?.into(),
                quoted: true,
            }),
            [open, name @ .., close] if open.text == "<" && close.text == ">" => Some(Self {
                name: spell(name),
                quoted: false,
            }),
            _ => None,
        }
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn include(
        &mut self,
        directive: &Token<'a>,
        operand: &[Token<'a>],
    ) -> Result<(), Problem> {
        let header = match HeaderName::read(operand) {
            None => HeaderName::read(&self.expanded(operand)?),
            direct => direct,
        };
        let header = header.ok_or_else(|| directive.at.problem("expected \"FILE\" or <FILE>"))?;
        let at = operand[0].at;
        let Some(path) = self.find(&header, at) else {
            self.include_own(header, at);
            return Ok(());
        };
        let file = self.load(&path, at)?;
        self.redirect(operand, file);
        if self.once.contains(&file) {
            return Ok(());
        } else if self.stack.len() > MAX_DEPTH {
            return Err(self.too_deep(file, at));
        }
        self.macros.charge(self.tokens[file].len(), directive)?;
        self.read(file)
    }

    /// A header that is not on disk is hrx's, the compiler's or the standard library's. None of those is read.
    fn include_own(&mut self, HeaderName { name, quoted }: HeaderName, at: Place) {
        if headers::exists(&name) {
            if self.is_leading {
                self.unit.sources.leading_headers.push(name);
            }
        } else if name.starts_with("loomcxx/") {
            // libloomc has it, and clang says that it does not.
        } else if self
            .input
            .library
            .is_some_and(|least| !quoted || least > Library::Minimal)
        {
            let library = &mut self.unit.sources.library;
            *library = Library::Standard.max(*library);
        } else {
            let advice = if quoted {
                "paths start at the including file, or at the package root; `include` adds a folder"
            } else {
                "`include` adds a folder, and code for the host belongs under `#ifndef __HRX__`"
            };
            self.unit
                .problems
                .push(at.problem(format!("'{name}' file not found; {advice}")));
        }
    }

    fn too_deep(&self, file: usize, at: Place) -> Problem {
        let cycle_start = self.stack.iter().rposition(|&open| open == file);
        let chain: Vec<&str> = self.stack[cycle_start.unwrap_or(self.stack.len() - 3)..]
            .iter()
            .chain([&file])
            .map(|&open| self.unit.sources.files[open].shown.as_str())
            .collect();
        let chain = chain.join(" -> ");
        at.problem(format!(
            "includes form a cycle, or nest over {MAX_DEPTH} deep: {chain}; add `#pragma once`"
        ))
    }

    pub(super) fn has_include(&mut self, operand: &[Token<'_>]) -> bool {
        self.stage(operand).is_some()
            || HeaderName::read(operand).is_some_and(|header| headers::exists(&header.name))
    }

    /// Stages a header, and those that it names, in case the compiler takes an arm that we skip.
    pub(super) fn stage_unread(&mut self, operand: &[Token<'a>]) {
        let mut waiting = vec![operand.to_vec()];
        while let Some(operand) = waiting.pop() {
            let known_files = self.tokens.len();
            let Some(file) = self.stage(&operand).filter(|&file| file >= known_files) else {
                continue;
            };
            for line in self.tokens[file].chunk_by(|_, next| !next.starts_line) {
                if let [hash, word, operand @ ..] = line
                    && hash.text == "#"
                    && word.text == "include"
                {
                    waiting.push(operand.to_vec());
                }
            }
        }
    }

    /// Makes the header that `operand` names available to the compiler, without reading it.
    fn stage(&mut self, operand: &[Token<'_>]) -> Option<usize> {
        let path = self.find(&HeaderName::read(operand)?, operand[0].at)?;
        let file = self.load(&path, operand[0].at).ok()?;
        self.redirect(operand, file);
        Some(file)
    }

    pub(super) fn find(&mut self, header: &HeaderName, from: Place) -> Option<PathBuf> {
        let beside = match &self.unit.sources.files[from.file as usize].origin {
            Origin::Disk(path) => path.parent().unwrap_or(path),
            _ => self.input.root,
        };
        let included = self.input.options.includes.iter().map(PathBuf::as_path);
        // A toolkit's folder is named for its libraries, such as cuBLAS. Its runtime's headers need its own compiler.
        let is_toolkit = |folder: &Path| {
            folder.join("crt/host_config.h").is_file() || folder.join("hip/amd_detail").is_dir()
        };
        let is_ours = headers::exists(&header.name) || header.name.starts_with("hip/");
        let folders = header
            .quoted
            .then_some(beside)
            .into_iter()
            .chain(included)
            .filter(|folder| !(is_ours && is_toolkit(folder)));
        let name = header.name.replace('\\', "/");
        let candidates: Vec<PathBuf> = folders.map(|folder| folder.join(&name)).collect();
        for path in candidates {
            if path.is_file() {
                return Some(path);
            }
            self.unit.sources.absent.push(path);
        }
        None
    }

    /// Reads the file at `path`, once, and returns its number.
    pub(super) fn load(&mut self, path: &Path, at: Place) -> Result<usize, Problem> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(&known) = self.by_path.get(&identity) {
            return Ok(known);
        }
        let text = read_text(path).map_err(|error| at.problem(error.message))?;
        let shown = tidy(path.strip_prefix(self.input.root).unwrap_or(path));
        let staged = self.staged_name(path, &shown);
        let index = self.add(Origin::Disk(path.into()), Some(staged), text);
        self.unit.sources.files[index].shown = shown.display().to_string();
        self.by_path.insert(identity, index);
        Ok(index)
    }

    /// The path from the package root where that is plain and the same in every build. Otherwise a
    /// numbered name that shows no folder.
    fn staged_name(&self, path: &Path, shown: &Path) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-+/".contains(c);
        let files = &self.unit.sources.files;
        let name = shown.to_string_lossy().replace('\\', "/");
        let is_generated = self
            .input
            .out_dir
            .is_some_and(|folder| path.starts_with(folder));
        let is_inside = path.starts_with(self.input.root) && !name.starts_with("..");
        let mut others = files.iter().filter_map(|file| file.staged.as_ref());
        let is_taken = others.any(|other| other.eq_ignore_ascii_case(&name))
            || headers::exists(&name)
            || name.starts_with("hrx-");
        if is_inside && !is_generated && !is_taken && name.chars().all(is_plain) {
            return name;
        }
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        format!(
            "hrx-{}/{}",
            files.len(),
            file_name.replace(|c| !is_plain(c), "_")
        )
    }

    /// Makes the compiler read the staged copy of `file` where `operand` names it.
    fn redirect(&mut self, operand: &[Token<'_>], file: usize) {
        let first = operand[0];
        let last = operand[operand.len() - 1];
        let files = &mut self.unit.sources.files;
        let text = format!("<{}>", files[file].staged.as_deref().unwrap_or_default());
        files[first.at.file as usize]
            .edits
            .push(Edit::replace(first.start()..last.end(), text));
    }
}

/// Removes `.`, and `..` where a name comes before it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => {
                tidied.pop();
            }
            _ => tidied.push(part),
        }
    }
    tidied
}
