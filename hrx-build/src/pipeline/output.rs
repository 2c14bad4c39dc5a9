//! What the pipeline gives a front door, and its form in the cache.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::bindings::ALLOW;
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::request::options::Item;
use crate::storage::cache::{Cache, Fields, Reader};
use crate::storage::digest::sha256;
use crate::storage::files::read_text;

/// A larger bundle stays in the cache, and is included from there.
const MAX_LITERAL_BYTES: usize = 128 << 10;

/// Where an offload bundle's bytes are.
#[derive(Clone, Debug)]
pub enum Embedding {
    /// At hand, and few enough for a literal.
    Bytes(Vec<u8>),
    /// In this file, of this size.
    File(PathBuf, usize),
}

impl Embedding {
    /// The bundle.
    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.clone()),
            Self::File(path, _) => {
                std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))
            }
        }
    }

    pub(crate) fn new(bundle: Vec<u8>, cache: &Cache) -> Result<Self> {
        if bundle.len() <= MAX_LITERAL_BYTES {
            return Ok(Self::Bytes(bundle));
        }
        Ok(Self::File(
            cache.embedded_path(&cache.embed(&bundle)?),
            bundle.len(),
        ))
    }
}

/// The result of one block.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// Each generated type's name and definition. The files of one `Build` share them.
    pub(crate) types: Vec<(String, String)>,
    /// The names of the kernels.
    pub(crate) kernels: Vec<String>,
    /// The other items that users name. They exist despite errors, as far as they could be read.
    pub(crate) items: String,
    /// What goes in an unnamed scope, beside the bundles.
    pub(crate) internals: String,
    /// One for each variant.
    pub bundles: Vec<Embedding>,
    /// Errors and warnings, each followed by its notes.
    pub diagnostics: Vec<Diagnostic>,
    /// The files whose change must start the build again.
    pub files: Vec<PathBuf>,
    /// Likewise for variables.
    pub variables: Vec<&'static str>,
}

impl Output {
    /// Whether the build must fail.
    pub fn failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Has `choose` remove the definitions of types that exist already. Beside an `item`, the others give
    /// way to the user's types of their names, as an item or an import hides what a glob brings.
    pub fn arrange_types(&mut self, item: Option<&Item>, choose: fn(&mut Vec<String>)) {
        let mut definitions = Vec::from_iter(self.types.drain(..).map(|definition| definition.1));
        choose(&mut definitions);
        let (definitions, imports) = (definitions.concat(), "#[allow(unused_imports)]");
        self.items += &match item
            .zip(self.kernels.first())
            .filter(|_| !definitions.is_empty())
        {
            Some((Item { visibility, .. }, name)) => format!(
                "{ALLOW} mod __hrx_{name} {{ {imports} use super::*; {definitions} }} {imports} {visibility} use __hrx_{name}::*;"
            ),
            None => definitions,
        };
    }

    /// The Rust source. Inline C++ starts at `line` of `file`. `embed` writes an expression for a bundle's bytes.
    pub fn rust(
        &self,
        hrx: &str,
        (file, line): (&str, usize),
        mut embed: impl FnMut(&Embedding) -> Result<String>,
    ) -> Result<String> {
        let mut text = String::from_iter(self.types.iter().map(|definition| definition.1.as_str()))
            + &self.items;
        _ = writeln!(text, "{ALLOW} const _: () = {{");
        // A binding can hide a function, but no constant or tuple struct of the user's that has its name.
        text += "fn on() {} fn grid() {} fn variant() {} fn value() {}";
        _ = writeln!(
            text,
            "const __HRX_FILE: &str = {file:?}; const __HRX_LINE: u32 = {line};"
        );
        for (index, bundle) in self.bundles.iter().enumerate() {
            let size = match bundle {
                Embedding::Bytes(bytes) => bytes.len(),
                Embedding::File(_, size) => *size,
            };
            let (pages, bytes) = (format!("{hrx}::__private::Pages"), embed(bundle)?);
            let section = crate::bindings::section(".hip_fatbin");
            _ = writeln!(
                text,
                "{section} static __HRX_BUNDLE_{index}: {pages}<{size}> = {pages}(*{bytes});"
            );
        }
        Ok(text + &self.internals + "};\n")
    }

    /// Stores a result that has no error. It holds while each of `sources` has its text and nothing
    /// appears at `absent`.
    pub(crate) fn store(
        &self,
        cache: &Cache,
        key: &str,
        sources: &[(&Path, &str)],
        absent: &[&Path],
    ) {
        let mut fields = Fields::default();
        fields.number(sources.len());
        for (path, text) in sources {
            fields
                .text(&path.to_string_lossy())
                .text(&sha256(text.as_bytes()));
        }
        fields.number(absent.len());
        absent
            .iter()
            .for_each(|path| _ = fields.text(&path.to_string_lossy()));
        fields.number(self.types.len());
        self.types
            .iter()
            .for_each(|(name, definition)| _ = fields.text(name).text(definition));
        fields.number(self.kernels.len());
        self.kernels.iter().for_each(|name| _ = fields.text(name));
        fields
            .text(&self.items)
            .text(&self.internals)
            .number(self.bundles.len());
        for bundle in &self.bundles {
            match bundle {
                Embedding::Bytes(bytes) => fields.number(0).bytes(bytes),
                Embedding::File(path, size) => fields
                    .number(*size)
                    .text(&path.file_name().unwrap_or_default().to_string_lossy()),
            };
        }
        fields.number(self.diagnostics.len());
        for Diagnostic {
            severity,
            message,
            location,
        } in &self.diagnostics
        {
            fields
                .number(*severity as usize)
                .text(message)
                .number(location.iter().len());
            if let Some(Location {
                file,
                offset,
                line,
                column,
                length,
                excerpt,
            }) = location
            {
                fields
                    .text(file.as_deref().unwrap_or_default())
                    .text(excerpt);
                [offset, line, column, length]
                    .into_iter()
                    .for_each(|number| _ = fields.number(*number));
            }
        }
        cache.write("bindings", key, fields);
    }

    /// The stored result, if it still holds.
    pub(crate) fn load(cache: &Cache, key: &str) -> Option<Self> {
        let entry = cache.read("bindings", key)?;
        let entry = &mut Reader(&entry);
        let files = entry.list(|entry| {
            let path = PathBuf::from(entry.text()?);
            (sha256(read_text(&path).ok()?.as_bytes()) == entry.text()?).then_some(path)
        })?;
        entry.list(|entry| (!Path::new(entry.text()?).is_file()).then_some(()))?;
        let types = entry.list(|entry| Some((entry.text()?.into(), entry.text()?.into())))?;
        let kernels = entry.list(|entry| Some(entry.text()?.into()))?;
        let (items, internals) = (entry.text()?.into(), entry.text()?.into());
        let bundles = entry.list(|entry| match entry.number()? {
            0 => Some(Embedding::Bytes(entry.bytes()?.into())),
            size => {
                let hash = entry.text()?;
                let path = cache.embedded_path(hash);
                (cache.hash_of(&path).ok()? == hash).then_some(Embedding::File(path, size))
            }
        })?;
        let diagnostics = entry.list(|entry| {
            let (severity, message) = (*Severity::ALL.get(entry.number()?)?, entry.text()?.into());
            let mut locations = entry.list(|entry| {
                let (file, excerpt) = (
                    Some(entry.text()?)
                        .filter(|file| !file.is_empty())
                        .map(String::from),
                    entry.text()?.into(),
                );
                Some(Location {
                    file,
                    excerpt,
                    offset: entry.number()?,
                    line: entry.number()?,
                    column: entry.number()?,
                    length: entry.number()?,
                })
            })?;
            Some(Diagnostic {
                severity,
                message,
                location: locations.pop(),
            })
        })?;
        Some(Self {
            types,
            kernels,
            items,
            internals,
            bundles,
            diagnostics,
            files,
            variables: Vec::new(),
        })
    }
}
