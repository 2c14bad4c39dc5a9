//! What a block read from disk, by hashes and by names that are the same on every machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::diagnostic::Result;
use crate::request::project::Project;
use crate::request::table::{Entry, Table};
use crate::source::{Origin, Sources};
use crate::storage::digest::sha256;
use crate::storage::files::{read_bytes, read_text};

#[derive(Default)]
pub(crate) struct Inputs {
    /// Each is hashed as text, so that a checkout's line ends make no difference.
    pub(crate) texts: BTreeMap<String, String>,
    /// Those that `#embed` names.
    pub(crate) bytes: BTreeMap<String, String>,
    /// Where a header was looked for and not found.
    pub(crate) absent: BTreeSet<String>,
}

impl Inputs {
    pub(crate) fn add(&mut self, sources: &Sources, project: &Project) {
        for file in &sources.files {
            if let Origin::Disk(path) = &file.origin {
                self.texts
                    .entry(project.spell(path))
                    .or_insert_with(|| sha256(file.text.as_bytes()));
            }
        }
        for resource in &sources.resources {
            self.bytes
                .entry(project.spell(&resource.path))
                .or_insert_with(|| sha256(&resource.bytes));
        }
        self.absent
            .extend(sources.absent.iter().map(|path| project.spell(path)));
    }

    pub(crate) fn files(&self, project: &Project) -> Vec<PathBuf> {
        self.texts
            .keys()
            .chain(self.bytes.keys())
            .map(|name| project.resolve(name))
            .collect()
    }

    /// Says how the files differ from these, if they do.
    pub(crate) fn difference(&self, project: &Project) -> Option<String> {
        let texts = self.texts.iter().map(|(name, hash)| {
            (
                name,
                hash,
                read_text(&project.resolve(name)).map(String::into_bytes),
            )
        });
        let bytes = self
            .bytes
            .iter()
            .map(|(name, hash)| (name, hash, read_bytes(&project.resolve(name))));
        for (name, hash, found) in texts.chain(bytes) {
            match found {
                Ok(contents) if sha256(&contents) == *hash => {}
                Ok(_) => return Some(format!("{name} has changed")),
                Err(_) => return Some(format!("{name} is missing")),
            }
        }
        let appeared = self
            .absent
            .iter()
            .find(|name| project.resolve(name).is_file())?;
        Some(format!("{appeared} is new, and hides another header"))
    }

    pub(crate) fn write(&self) -> String {
        let hashes = |map: &BTreeMap<String, String>| {
            map.iter().fold(Table::default(), |table, (name, hash)| {
                table.word(name, hash)
            })
        };
        Table::default()
            .words("absent", &self.absent)
            .section("[inputs]")
            + &hashes(&self.texts).section("[inputs.text]")
            + &hashes(&self.bytes).section("[inputs.bytes]")
    }

    pub(crate) fn read(top: Entry<'_>) -> Result<Self> {
        let inputs = top.table("inputs")?;
        let hashes = |key| {
            let table = inputs.table(key)?;
            table
                .keys()
                .map(|name| Ok((name.into(), table.word(name)?)))
                .collect::<Result<_>>()
        };
        Ok(Self {
            texts: hashes("text")?,
            bytes: hashes("bytes")?,
            absent: inputs.words("absent")?.into_iter().collect(),
        })
    }
}
