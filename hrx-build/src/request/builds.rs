//! `hrx-builds.toml`: the builds that a package's runs asked for, and those that won its tunings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;

use super::manifest::Document;
use super::table::{Entry, Table};
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::cache::Cache;
use crate::storage::files::write_atomically;

pub(crate) const NAME: &str = "hrx-builds.toml";
const VERSION: u32 = 1;

/// What one tuning was for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Contest {
    pub kernel: String,
    pub device: String,
    pub shape: String,
}

/// Its fastest build.
#[derive(Clone, Debug)]
pub struct Winner {
    /// A variant's name, or values: `TILE = 16, DEPTH = 8`.
    pub build: String,
    /// That of the object that was timed.
    pub target: String,
    /// Its hash.
    pub object: String,
    /// For the reader.
    pub nanoseconds: u64,
}

/// The file's contents.
#[derive(Clone, Debug, Default)]
pub struct Builds {
    /// Each kernel with values of it.
    pub asked: BTreeSet<(String, String)>,
    /// The latest of each contest.
    pub winners: BTreeMap<Contest, Winner>,
}

impl Builds {
    /// None, if there is no such file.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let file = Document::read(path)?;
        let table = file.table()?;
        let top = Entry::new(&file, &table);
        top.check_version(VERSION)?;
        let asked = top.tables("build", |it| Ok((it.word("kernel")?, it.word("values")?)))?;
        let winners = top.tables("winner", |it| {
            let contest = Contest {
                kernel: it.word("kernel")?,
                device: it.word("device")?,
                shape: it.word("shape")?,
            };
            let winner = Winner {
                build: it.word("build")?,
                target: it.word("target")?,
                object: it.word("object")?,
                nanoseconds: it.word("nanoseconds")?,
            };
            Ok((contest, winner))
        })?;
        Ok(Self {
            asked: asked.into_iter().collect(),
            winners: winners.into_iter().collect(),
        })
    }

    /// Each build that is named, with its kernel.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&String, &String)> {
        let asked = self.asked.iter().map(|(kernel, build)| (kernel, build));
        asked.chain(
            self.winners
                .iter()
                .map(|(contest, winner)| (&contest.kernel, &winner.build)),
        )
    }

    fn text(&self) -> String {
        let mut text = format!(
            "# The builds that this package embeds. Commit it; delete an entry to drop it.\nversion = {VERSION}\n"
        );
        for (kernel, values) in &self.asked {
            text += &Table::default()
                .word("kernel", kernel)
                .word("values", values)
                .section("[[build]]");
        }
        for (contest, winner) in &self.winners {
            text += &Table::default()
                .word("kernel", &contest.kernel)
                .word("device", &contest.device)
                .word("shape", &contest.shape)
                .word("build", &winner.build)
                .word("nanoseconds", winner.nanoseconds)
                .word("target", &winner.target)
                .word("object", &winner.object)
                .section("[[winner]]");
        }
        text
    }

    /// Changes the file of the package at `root`, in turn with other processes. Returns whether it is new.
    pub fn update(root: &Path, change: impl FnOnce(&mut Self)) -> Result<bool> {
        let cache = Cache::locate()?;
        let lock = cache.root().join("builds.lock");
        let _held = fs::create_dir_all(cache.root())
            .and_then(|()| File::create(&lock))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| Diagnostic::io("lock", &lock, &error))?;
        let path = root.join(NAME);
        let is_new = !path.exists();
        let mut builds = Self::read(&path)?;
        change(&mut builds);
        write_atomically(&path, builds.text().as_bytes())?;
        Ok(is_new)
    }
}
