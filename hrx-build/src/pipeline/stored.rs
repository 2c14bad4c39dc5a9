//! A block's output in the cache, so that an unchanged block is neither read nor compiled.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::output::Output;
use crate::bindings::model::{Bindings, Definition};
use crate::bindings::sources::SourceRecord;
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::object::bundle::Embedding;
use crate::source::{Origin, Sources};
use crate::storage::cache::{Cache, Fields, Reader};
use crate::storage::files::{read_bytes, read_text};

const SHELF: &str = "bindings";

/// What a block read from disk. Its output holds while these stay as they are.
#[derive(Default)]
pub(super) struct Inputs<'a> {
    /// The text of each file.
    pub(super) files: BTreeMap<&'a Path, &'a str>,
    /// The bytes of each that `#embed` names.
    pub(super) resources: BTreeMap<&'a Path, &'a [u8]>,
    /// Where no file was.
    absent: BTreeSet<&'a Path>,
}

impl<'a> Inputs<'a> {
    pub(super) fn add(&mut self, sources: &'a Sources) {
        for file in &sources.files {
            if let Origin::Disk(path) = &file.origin {
                self.files.insert(path, &file.text);
            }
        }
        for resource in &sources.resources {
            self.resources.insert(&resource.path, &resource.bytes);
        }
        self.absent
            .extend(sources.absent.iter().map(PathBuf::as_path));
    }
}

pub(super) fn store(cache: &Cache, key: &str, inputs: &Inputs<'_>, output: &Output) {
    let files: Vec<_> = inputs.files.iter().collect();
    let resources: Vec<_> = inputs.resources.iter().collect();
    let absent: Vec<_> = inputs.absent.iter().collect();
    let bindings = &output.bindings;
    let mut fields = Fields::default();
    fields
        .list(&files, |fields, (path, text)| {
            // Unoptimised, as macros are, a hash of the text would take far longer than comparing it.
            fields.text(&path.to_string_lossy()).text(text)
        })
        .list(&resources, |fields, (path, bytes)| {
            fields.text(&path.to_string_lossy()).bytes(bytes)
        })
        .list(&absent, |fields, path| fields.text(&path.to_string_lossy()))
        .list(&bindings.definitions, |fields, it| {
            fields.text(&it.name).text(&it.rust)
        })
        .list(&bindings.kernels, |fields, name| fields.text(name))
        .list(&bindings.bound, |fields, name| fields.text(name))
        .text(&bindings.items)
        .text(&bindings.internals)
        .text(&bindings.sources.compiler)
        .list(&bindings.sources.files, |fields, file| fields.text(file))
        .list(&output.bundles, write_bundle)
        .list(&output.diagnostics, write_diagnostic);
    cache.write(SHELF, key, fields);
}

/// The stored output, if it still holds.
pub(super) fn load(cache: &Cache, key: &str) -> Option<Output> {
    let entry = cache.read(SHELF, key)?;
    let entry = &mut Reader(&entry);
    let mut files = entry.list(|entry| {
        let path = PathBuf::from(entry.text()?);
        (read_text(&path).ok()? == entry.text()?).then_some(path)
    })?;
    files.extend(entry.list(|entry| {
        let path = PathBuf::from(entry.text()?);
        (read_bytes(&path).ok()? == entry.bytes()?).then_some(path)
    })?);
    if entry
        .list(Reader::text)?
        .into_iter()
        .any(|absent| Path::new(absent).is_file())
    {
        return None;
    }
    let bindings = Bindings {
        definitions: entry.list(|entry| {
            Some(Definition {
                name: entry.string()?,
                rust: entry.string()?,
            })
        })?,
        kernels: entry.list(Reader::string)?,
        bound: entry.list(Reader::string)?,
        items: entry.string()?,
        internals: entry.string()?,
        sources: SourceRecord {
            compiler: entry.string()?,
            files: entry.list(Reader::string)?,
            ..SourceRecord::default()
        },
    };
    Some(Output {
        bindings,
        bundles: entry.list(|entry| read_bundle(entry, cache))?,
        diagnostics: entry.list(read_diagnostic)?,
        files,
        variables: Vec::new(),
    })
}

/// A size of 0 stands before bytes, and any other before the hash of a file.
fn write_bundle<'f>(fields: &'f mut Fields, bundle: &Embedding) -> &'f mut Fields {
    match bundle {
        Embedding::Bytes(bytes) => fields.number(0).bytes(bytes),
        Embedding::File(path, size) => fields
            .number(*size)
            .text(&path.file_name().unwrap_or_default().to_string_lossy()),
    }
}

fn read_bundle(entry: &mut Reader<'_>, cache: &Cache) -> Option<Embedding> {
    let size = entry.number()?;
    if size == 0 {
        return Some(Embedding::Bytes(entry.bytes()?.into()));
    }
    let hash = entry.text()?;
    let path = cache.embedded_path(hash);
    (cache.hash_of(&path).ok()? == hash).then_some(Embedding::File(path, size))
}

fn write_diagnostic<'f>(fields: &'f mut Fields, diagnostic: &Diagnostic) -> &'f mut Fields {
    fields
        .number(diagnostic.severity as usize)
        .text(&diagnostic.message);
    fields.optional(&diagnostic.location, |fields, at| {
        fields
            .optional(&at.file, |fields, file| fields.text(file))
            .number(at.offset)
            .number(at.line)
            .number(at.column)
            .number(at.length)
            .text(&at.excerpt)
    })
}

fn read_diagnostic(entry: &mut Reader<'_>) -> Option<Diagnostic> {
    let severity = *Severity::ALL.get(entry.number()?)?;
    let message = entry.text()?;
    let location = entry.optional(|entry| {
        Some(Location {
            file: entry.optional(Reader::string)?,
            offset: entry.number()?,
            line: entry.number()?,
            column: entry.number()?,
            length: entry.number()?,
            excerpt: entry.string()?,
        })
    })?;
    Some(Diagnostic::new(severity, message, location))
}
