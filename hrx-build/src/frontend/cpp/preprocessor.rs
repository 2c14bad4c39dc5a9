//! Follows directives: conditions, includes and `#pragma pack`.
//!
//! A compiler is later given the files found here and no others, so the cache key covers every header
//! that it reads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::expression::{self, Expression, Names};
use super::macros::Macros;
use super::parser::builtin;
use super::{Input, MAX_DEPTH};
use crate::dialect::cursor::Cursor;
use crate::dialect::headers;
use crate::dialect::lexer::{Arena, Kind, Token, spell, tokenize};
use crate::request::Source;
use crate::source::{Edit, INLINE_NAME, Origin, Place, Problem, SourceFile, Sources};
use crate::storage::files::read_text;

#[derive(Default)]
pub(super) struct Unit<'a> {
    pub(super) sources: Sources,
    pub(super) tokens: Vec<Token<'a>>,
    /// The C++ of each `instance` option.
    pub(super) instances: Vec<Vec<Token<'a>>>,
    /// The signature that `#[hrx::kernel(file = ...)]` expects.
    pub(super) declaration: Option<Vec<Token<'a>>>,
    /// The macros with no parameters that an `#if` arm defined for good, and what each expands to.
    pub(super) conditional_macros: Vec<(Token<'a>, Vec<Token<'a>>)>,
    /// The conditions that the compiler may see otherwise, and can be asked about at the source's end.
    pub(super) guesses: Vec<Guess<'a>>,
    pub(super) problems: Vec<Problem>,
}

/// A condition that asks what only the compiler knows.
pub(super) struct Guess<'a> {
    /// With all that hrx knows filled in.
    pub(super) condition: Vec<Token<'a>>,
    pub(super) holds: bool,
    pub(super) at: Place,
    /// The offset of its `#endif`.
    pub(super) end: u32,
}

struct Preprocessor<'a, 'i> {
    input: &'i Input<'i>,
    unit: Unit<'a>,
    macros: Macros<'a>,
    tokens: Vec<Rc<[Token<'a>]>>,
    by_path: HashMap<PathBuf, usize>,
    once: HashSet<usize>,
    /// The files being read, outermost first.
    stack: Vec<usize>,
    /// The saved limits of `#pragma pack`, and last the current one.
    packs: Vec<u8>,
    /// The macros that were defined within an `#if`.
    conditional: BTreeMap<&'a str, Token<'a>>,
    /// How many `#if`s are open in the files that included this one.
    conditional_includes: usize,
}

/// One open `#if`.
#[derive(Clone, Copy)]
struct Branch {
    active: bool,
    taken: bool,
    /// It asked what only the compiler knows, which may then take another arm than we do.
    doubtful: bool,
    /// How many guesses came before it.
    guesses: usize,
}

pub(super) fn run<'a>(input: &Input<'_>, arena: &'a Arena) -> Unit<'a> {
    let mut state = Preprocessor {
        input,
        unit: Unit::default(),
        macros: Macros::new(arena),
        tokens: Vec::new(),
        by_path: HashMap::new(),
        once: HashSet::new(),
        stack: Vec::new(),
        packs: vec![0],
        conditional: BTreeMap::new(),
        conditional_includes: 0,
    };
    if let Err(problem) = state.run() {
        state.unit.problems.push(problem);
    }
    state.unit
}

impl<'a> Preprocessor<'a, '_> {
    fn run(&mut self) -> Result<(), Problem> {
        let Input {
            source,
            options,
            macros,
            root,
            ..
        } = self.input;
        let definitions = String::from_iter(
            macros
                .iter()
                .map(|(name, value)| format!("#define {name} {value}\n")),
        );
        let definitions = self.add(Origin::Options, None, definitions);
        self.read(definitions)?;
        // As with nvcc, such a file need not include the runtime's header.
        let is_hip = matches!(source, Source::File { path, .. } if path.extension().is_some_and(|it| it == "cu" || it == "hip"));
        let headers = is_hip
            .then_some("hip/hip_runtime.h")
            .into_iter()
            .chain(options.headers.iter().map(String::as_str));
        let includes = String::from_iter(headers.map(|header| format!("#include \"{header}\"\n")));
        let first = self.add(Origin::Options, Some("hrx-options.h".into()), includes);
        self.unit.sources.root = first;
        self.read(first)?;

        let main = match source {
            Source::Inline(text) => self.add(
                Origin::Inline,
                Some(INLINE_NAME.into()),
                format!("{text}\n"),
            ),
            Source::File { path, .. } => self.load(&root.join(path), Place::default())?,
        };
        let files = &mut self.unit.sources.files;
        let include = format!(
            "#include <{}>\n",
            files[main].staged.as_deref().unwrap_or_default()
        );
        files[first].text += &include;
        self.read(main)?;

        // An include guard, for one, no longer says what it did.
        self.unit.guesses.retain(|guess| {
            !guess
                .condition
                .iter()
                .any(|token| self.macros.is_defined(token.text))
        });
        for name in std::mem::take(&mut self.conditional).into_values() {
            let body = self.expanded(&[name]).ok();
            self.unit
                .conditional_macros
                .extend(body.map(|body| (name, body)));
        }
        for (_, text) in &options.instances {
            let tokens = self.expand_text(Origin::Options, text)?;
            self.unit.instances.push(tokens);
        }
        if let Source::File {
            declaration: Some(text),
            ..
        } = source
        {
            self.unit.declaration = Some(self.expand_text(Origin::Inline, text)?);
        }
        Ok(())
    }

    fn expand_text(&mut self, origin: Origin, text: &str) -> Result<Vec<Token<'a>>, Problem> {
        let file = self.add(origin, None, text.into());
        self.expanded(&self.tokens[file].clone())
    }

    fn expanded(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, Problem> {
        let mut output = Vec::new();
        self.macros.expand(tokens, &mut output, 0).map(|()| output)
    }

    fn add(&mut self, origin: Origin, staged: Option<String>, text: String) -> usize {
        let index = self.tokens.len();
        self.tokens
            .push(tokenize(self.macros.keep(text.clone()), index as u32).into());
        let shown = match &origin {
            Origin::Disk(path) => tidy(path.strip_prefix(self.input.root).unwrap_or(path))
                .display()
                .to_string(),
            _ => String::new(),
        };
        self.unit.sources.files.push(SourceFile {
            origin,
            staged,
            shown,
            text,
            edits: Vec::new(),
        });
        index
    }

    fn load(&mut self, path: &Path, at: Place) -> Result<usize, Problem> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(&known) = self.by_path.get(&identity) {
            return Ok(known);
        }
        let text = read_text(path).map_err(|error| at.problem(error.message))?;
        let staged = staged_name(path, self.input.root, &self.unit.sources);
        let index = self.add(Origin::Disk(path.into()), Some(staged), text);
        self.by_path.insert(identity, index);
        Ok(index)
    }

    fn read(&mut self, file: usize) -> Result<(), Problem> {
        let (tokens, mut branches, mut start) =
            (self.tokens[file].clone(), Vec::<Branch>::new(), 0);
        let is_directive = |token: &Token<'_>| token.starts_line && token.text == "#";
        self.stack.push(file);
        while start < tokens.len() {
            let (directive, mut end) = (is_directive(&tokens[start]), start + 1);
            while end < tokens.len()
                && !(tokens[end].starts_line && (directive || is_directive(&tokens[end])))
            {
                end += 1;
            }
            if directive {
                self.directive(&tokens[start + 1..end], &mut branches)?;
            } else if branches.last().is_none_or(|branch| branch.active) {
                self.macros
                    .expand(&tokens[start..end], &mut self.unit.tokens, 0)?;
            }
            start = end;
        }
        self.stack.pop();
        Ok(())
    }

    fn directive(&mut self, line: &[Token<'a>], branches: &mut Vec<Branch>) -> Result<(), Problem> {
        let Some((name, rest)) = line.split_first() else {
            return Ok(());
        };
        let guesses = self.unit.guesses.len();
        let outer = branches.last().copied().unwrap_or(Branch {
            active: true,
            taken: true,
            doubtful: false,
            guesses,
        });
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let (holds, doubtful) = if outer.active {
                    self.condition(name.text, rest)?
                } else {
                    (false, outer.doubtful)
                };
                branches.push(Branch {
                    active: holds,
                    taken: holds || !outer.active,
                    doubtful,
                    guesses,
                });
            }
            "elif" | "elifdef" | "elifndef" | "else" if branches.pop().is_some() => {
                let (holds, doubtful) = match name.text {
                    _ if outer.taken => (false, false),
                    "else" => (true, false),
                    _ => self.condition(&name.text[2..], rest)?,
                };
                branches.push(Branch {
                    active: holds,
                    taken: holds || outer.taken,
                    doubtful: doubtful || outer.doubtful,
                    ..outer
                });
            }
            "endif" if branches.pop().is_some() => {
                let open = self.unit.guesses[outer.guesses..]
                    .iter_mut()
                    .filter(|guess| guess.end == 0);
                open.for_each(|guess| guess.end = name.at.offset);
            }
            "include" if outer.active => {
                self.conditional_includes += branches.len();
                self.include(name, rest)?;
                self.conditional_includes -= branches.len();
            }
            "include" if outer.doubtful => self.stage_unread(rest),
            "define" if outer.active => {
                self.macros.define(rest);
                if self.conditional_includes + branches.len() > 0 {
                    self.conditional
                        .extend(rest.first().map(|name| (name.text, *name)));
                }
            }
            "undef" if outer.active => rest
                .iter()
                .take(1)
                .for_each(|name| self.macros.undefine(name.text)),
            "pragma" if outer.active => self.pragma(rest),
            _ => {}
        }
        Ok(())
    }

    fn pragma(&mut self, line: &[Token<'a>]) {
        match line {
            [once] if once.text == "once" => _ = self.once.insert(once.at.file as usize),
            [pack, arguments @ ..] if pack.text == "pack" => {
                let has = |word| arguments.iter().any(|token| token.text == word);
                let limit = arguments.iter().find_map(|token| token.text.parse().ok());
                let mut current = self.packs.pop().unwrap_or(0);
                if has("push") {
                    self.packs.push(current);
                } else {
                    current = if has("pop") {
                        self.packs.pop().unwrap_or(0)
                    } else {
                        0
                    };
                }
                self.packs.push(limit.unwrap_or(current));
                self.unit.tokens.push(Token {
                    kind: Kind::Pack(limit.unwrap_or(current)),
                    text: ";",
                    ..*pack
                });
            }
            _ => {}
        }
    }

    /// The condition's value, and whether the compiler may see it otherwise.
    fn condition(&mut self, directive: &str, line: &[Token<'a>]) -> Result<(bool, bool), Problem> {
        let Some(first) = line.first() else {
            return Ok((false, false));
        };
        let word = |text| Token {
            text,
            kind: Kind::Name,
            spaced: true,
            ..*first
        };
        let asked = [word("!"), word("defined"), *first];
        let line = match directive {
            "ifdef" => &asked[1..],
            "ifndef" => &asked[..],
            _ => line,
        };
        let (mut plain, mut index) = (Vec::new(), 0);
        while let Some(token) = line.get(index) {
            let mut cursor = Cursor::new(&line[index + 1..], token.at);
            let value = match token.text {
                "defined" => {
                    let operand = cursor
                        .group("(")
                        .unwrap_or_else(|| cursor.skip(1))
                        .first()
                        .unwrap_or(token);
                    let name = line
                        .iter()
                        .find(|it| it.text == operand.text)
                        .unwrap_or(token);
                    // A reserved name may be one of the compiler's macros.
                    if name.text.starts_with('_') && !self.is_defined(name.text) {
                        plain.extend([
                            word("defined"),
                            Token {
                                spaced: true,
                                ..*name
                            },
                        ]);
                        index = line.len() - cursor.rest.len();
                        continue;
                    }
                    Some(self.is_defined(name.text))
                }
                "__has_include" => cursor.group("(").map(|inside| self.has_include(inside)),
                _ => None,
            };
            plain.push(value.map_or(*token, |value| Token {
                text: if value { "1" } else { "0" },
                kind: Kind::Number,
                ..*token
            }));
            index = line.len() - cursor.rest.len();
        }
        let (condition, mut unknown) = (self.expanded(&plain)?, Unknown { doubtful: false });
        let (holds, doubtful) =
            match expression::parse(&mut Cursor::new(&condition, first.at), &mut unknown, 0) {
                Ok(Expression::Constant(value)) => (value != 0, unknown.doubtful),
                _ => (false, true),
            };
        self.unit.guesses.extend(doubtful.then_some(Guess {
            condition,
            holds,
            at: first.at,
            end: 0,
        }));
        Ok((holds, doubtful))
    }

    fn is_defined(&self, name: &str) -> bool {
        self.macros.is_defined(name) || name.starts_with("__has_")
    }

    fn has_include(&mut self, operand: &[Token<'_>]) -> bool {
        let Some((name, quoted)) = self.header_name(operand) else {
            return false;
        };
        let found = self
            .find(&name, quoted, operand[0].at)
            .and_then(|path| self.load(&path, operand[0].at).ok());
        found
            .inspect(|&file| self.redirect(operand, file))
            .is_some()
            || headers::exists(&name)
    }

    /// The name between quotes or angle brackets, and whether it was quotes.
    fn header_name(&self, operand: &[Token<'_>]) -> Option<(String, bool)> {
        match operand {
            [quoted] => Some((
                quoted.text.strip_prefix('"')?.strip_suffix('"')?.into(),
                true,
            )),
            [open, name @ .., close] if open.text == "<" && close.text == ">" => {
                Some((spell(name), false))
            }
            _ => None,
        }
    }

    fn find(&mut self, name: &str, quoted: bool, from: Place) -> Option<PathBuf> {
        let beside = match &self.unit.sources.files[from.file as usize].origin {
            Origin::Disk(path) => path.parent().unwrap_or(path),
            _ => self.input.root,
        };
        let folders = quoted
            .then_some(beside)
            .into_iter()
            .chain(self.input.options.includes.iter().map(PathBuf::as_path));
        for path in Vec::from_iter(folders.map(|folder| folder.join(name.replace('\\', "/")))) {
            if path.is_file() {
                return Some(path);
            }
            self.unit.sources.absent.push(path);
        }
        None
    }

    /// Makes the compiler read the staged copy of `file` where `operand` names it.
    fn redirect(&mut self, operand: &[Token<'_>], file: usize) {
        let [first, .., last] = [operand[0], operand[operand.len() - 1]];
        let files = &mut self.unit.sources.files;
        let text = format!("<{}>", files[file].staged.as_deref().unwrap_or_default());
        files[first.at.file as usize].edits.push(Edit {
            range: first.start()..last.end(),
            text,
        });
    }

    fn include(&mut self, directive: &Token<'a>, operand: &[Token<'a>]) -> Result<(), Problem> {
        let named = match self.header_name(operand) {
            None => self
                .expanded(operand)
                .map(|tokens| self.header_name(&tokens))?,
            direct => direct,
        };
        let Some((name, quoted)) = named else {
            return Err(directive.at.problem("expected \"FILE\" or <FILE>"));
        };
        let at = operand[0].at;
        let Some(path) = self.find(&name, quoted, at) else {
            if !headers::exists(&name) && !name.starts_with("loomcxx/") {
                let advice = if quoted {
                    "paths start at the including file, or at the package root; `include` adds a folder"
                } else {
                    "`include` adds a folder, and code for the host belongs under `#ifndef __HRX__`"
                };
                self.unit
                    .problems
                    .push(at.problem(format!("'{name}' file not found; {advice}")));
            }
            return Ok(());
        };
        let file = self.load(&path, at)?;
        self.redirect(operand, file);
        if self.once.contains(&file) {
            return Ok(());
        } else if self.stack.len() > MAX_DEPTH {
            let since = self
                .stack
                .iter()
                .rposition(|&open| open == file)
                .unwrap_or(self.stack.len() - 3);
            let chain = self.stack[since..]
                .iter()
                .chain([&file])
                .map(|&open| self.unit.sources.files[open].shown.as_str());
            let chain = Vec::from_iter(chain).join(" -> ");
            return Err(at.problem(format!(
                "includes form a cycle, or nest over {MAX_DEPTH} deep: {chain}; add `#pragma once`"
            )));
        }
        self.macros.charge(self.tokens[file].len(), directive)?;
        self.read(file)
    }

    /// Stages a header, and those that it names, in case the compiler takes an arm that we skip.
    fn stage_unread(&mut self, operand: &[Token<'a>]) {
        let mut waiting = vec![operand.to_vec()];
        while let Some(operand) = waiting.pop() {
            let known = self.tokens.len();
            let path = self
                .header_name(&operand)
                .and_then(|(name, quoted)| self.find(&name, quoted, operand[0].at));
            let Some(file) = path.and_then(|path| self.load(&path, operand[0].at).ok()) else {
                continue;
            };
            self.redirect(&operand, file);
            for line in self.tokens[file]
                .chunk_by(|_, next| !next.starts_line)
                .filter(|_| file >= known)
            {
                if let [hash, word, operand @ ..] = line
                    && (hash.text, word.text) == ("#", "include")
                {
                    waiting.push(operand.to_vec());
                }
            }
        }
    }
}

/// In a condition, a name that is no macro is 0, and the compiler is taken to have what is asked about.
struct Unknown {
    doubtful: bool,
}

impl<'a> Names<'a> for Unknown {
    fn operand(
        &mut self,
        cursor: &mut Cursor<'a>,
        _: usize,
    ) -> Result<Option<Expression>, Problem> {
        let Some(name) = cursor.name() else {
            return Ok(None);
        };
        if name.text == "defined" {
            self.doubtful = true;
            cursor.step();
            return Ok(Some(Expression::Constant(0)));
        }
        self.doubtful |= name.text.starts_with('_');
        let asked = cursor.group("(").is_some();
        Ok(Some(Expression::Constant(
            builtin::constant(name.text).unwrap_or(asked.into()),
        )))
    }
}

/// Removes `.`, and `..` where a name comes before it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part != Component::ParentDir || tidied.file_name().is_none() || !tidied.pop() {
            tidied.push(part);
        }
    }
    tidied
}

/// The path from the package root where that is plain, else a numbered name that shows no folder.
fn staged_name(path: &Path, root: &Path, sources: &Sources) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-+/".contains(c);
    let relative = path
        .strip_prefix(root)
        .ok()
        .map(|relative| tidy(relative).to_string_lossy().replace('\\', "/"));
    let is_free = |name: &String| {
        let taken = sources.files.iter().any(|file| {
            file.staged
                .as_ref()
                .is_some_and(|other| other.eq_ignore_ascii_case(name))
        });
        !taken && !headers::exists(name) && !name.starts_with("hrx-")
    };
    relative
        .filter(|name| name.chars().all(is_plain) && !name.starts_with("..") && is_free(name))
        .unwrap_or_else(|| {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(|c| !is_plain(c), "_");
            format!("hrx-{}/{name}", sources.files.len())
        })
}
