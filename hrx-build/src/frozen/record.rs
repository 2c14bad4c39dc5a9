//! One block's file in `hrx-frozen`, and the objects beside it.

use std::fs;
use std::path::{Path, PathBuf};

use super::inputs::Inputs;
use super::kernels;
use super::types::{Types, Writer};
use crate::compiler;
use crate::diagnostic::{Diagnostic, Result};
use crate::object::Made;
use crate::object::placement::Object;
use crate::request::manifest::Document;
use crate::request::spelling::{self, Spelling};
use crate::request::table::{Entry, Table};
use crate::request::target::Target;
use crate::storage::digest::sha256;
use crate::storage::files::write_atomically;
use crate::toolchain::Identity;

const VERSION: u32 = 1;
const HEADING: &str = "# Written by `cargo hrx freeze`. Commit it, and do not edit it.\n";

/// All that a block's objects were made from.
pub(crate) struct Provenance {
    /// The source's path, or the hash of its text.
    pub(crate) source: String,
    pub(crate) compiler: Identity,
    /// The hash of ROCm's headers.
    pub(crate) rocm: Option<String>,
    /// The options in effect, but for the targets.
    pub(crate) settings: Spelling,
    pub(crate) inputs: Inputs,
}

pub(crate) struct Record {
    pub(crate) provenance: Provenance,
    /// Each has no objects yet, but a list of their targets and hashes.
    pub(crate) builds: Vec<(Made, Vec<(String, String)>)>,
}

/// Git and cargo take `.o` for a leftover of a build, and leave it out.
pub(crate) fn object_path(folder: &Path, hash: &str) -> PathBuf {
    folder.join(format!("{}.code", hash.get(..16).unwrap_or(hash)))
}

/// Writes the record at `path`, and its objects into the same folder.
pub(crate) fn write(path: &Path, provenance: &Provenance, builds: &[Made]) -> Result<()> {
    let mut types = Writer::default();
    let mut sections = String::new();
    for build in builds {
        let mut objects = Vec::new();
        for object in &build.objects {
            let hash = sha256(&object.code);
            write_atomically(&object_path(&path.with_file_name(""), &hash), &object.code)?;
            objects.push(
                Table::default()
                    .word("target", &object.target)
                    .word("sha256", hash),
            );
        }
        let table = Table::default()
            .word("name", &build.name)
            .words("values", &build.values)
            .tables("objects", objects);
        sections += &(table.section("[[build]]") + &kernels::write(&build.interface, &mut types));
    }
    let head = Table::default()
        .word("version", VERSION)
        .word("source", &provenance.source)
        .maybe("rocm", provenance.rocm.as_ref());
    let body = [
        head.lines(),
        provenance.compiler.write().section("[compiler]"),
        spelling::write(&provenance.settings).section("[settings]"),
        provenance.inputs.write(),
        types.text,
        sections,
    ]
    .concat();
    write_atomically(path, format!("{HEADING}{}{body}", seal(&body)).as_bytes())
}

/// An edit or a merge could make a contract that the objects do not keep.
fn seal(body: &str) -> String {
    format!("checksum = \"{}\"\n", sha256(body.as_bytes()))
}

impl Record {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let file = Document::read(path)?;
        let table = file.table()?;
        let top = Entry::new(&file, &table);
        top.check_version(VERSION)?;
        let body = file.text().splitn(3, '\n').last().unwrap_or_default();
        if !file.text().contains(&seal(body)) {
            return Err(Diagnostic::error(format!(
                "{} was edited or damaged",
                path.display()
            )));
        }
        let types = Types::read(top)?;
        let build = |it: Entry<'_>| {
            let made = Made {
                name: it.word("name")?,
                values: it.words("values")?,
                interface: kernels::read(it, &types)?,
                objects: Vec::new(),
            };
            Ok((
                made,
                it.tables("objects", |it| Ok((it.word("target")?, it.word("sha256")?)))?,
            ))
        };
        let provenance = Provenance {
            source: top.word("source")?,
            compiler: Identity::read(top.table("compiler")?)?,
            rocm: top.maybe("rocm")?,
            settings: spelling::read(top.table("settings")?)?,
            inputs: Inputs::read(top)?,
        };
        Ok(Self {
            provenance,
            builds: top.tables("build", build)?,
        })
    }
}

/// The object with `hash` in `folder`, held against the kernels of `build`.
pub(crate) fn read_object(
    folder: &Path,
    hash: &str,
    target: &Target,
    build: &Made,
    compiler: &Identity,
) -> Result<Object> {
    let path = object_path(folder, hash);
    let code = fs::read(&path).map_err(|error| Diagnostic::io("read", &path, &error))?;
    if sha256(&code) != hash {
        return Err(Diagnostic::error(format!("{} is damaged", path.display())));
    }
    let widens = compiler::of_kind(compiler.kind).widens_constants();
    Object::new(code, &build.interface.kernels, target, widens)
        .map_err(|problem| Diagnostic::error(problem.message))
}
