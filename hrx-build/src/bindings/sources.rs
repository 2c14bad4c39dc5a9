//! A program's record of the files that each block was built from, which `cargo hrx capture` holds against the tree.

use std::collections::BTreeMap;
use std::env;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hrx_contract::json;

use crate::frozen::inputs::Inputs;
use crate::request::project::Project;
use crate::storage::digest::checksum;
use crate::storage::files::read_text;

/// What one block was built from.
#[derive(Clone, Debug, Default)]
pub struct SourceRecord {
    /// The hash of the compiler bundle. Empty where nothing was compiled.
    pub(crate) compiler: String,
    /// A JSON object for each file.
    pub(crate) files: Vec<String>,
    pub(crate) package: Package,
}

/// What gives files names that are the same in every checkout.
#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    root: PathBuf,
    out_dir: Option<PathBuf>,
    is_packaged: bool,
}

impl Package {
    pub(crate) fn of(project: &Project) -> Self {
        Self {
            root: project.root.clone(),
            out_dir: project.out_dir.clone(),
            is_packaged: project.is_packaged,
        }
    }

    /// The way to `path` from the package. Files that are generated or outside the workspace have none.
    fn name(&self, path: &Path) -> Option<String> {
        if self
            .out_dir
            .as_ref()
            .is_some_and(|folder| path.starts_with(folder))
        {
            return None;
        }
        let (levels, common) = self
            .root
            .ancestors()
            .enumerate()
            .find(|(_, folder)| path.starts_with(folder))?;
        let in_workspace = || {
            common
                .ancestors()
                .any(|folder| folder.join("Cargo.lock").exists())
        };
        if levels > 0 && (self.is_packaged || !in_workspace()) {
            return None;
        }
        let mut parts = vec![".."; levels];
        for part in path.strip_prefix(common).ok()?.components() {
            if part != Component::CurDir {
                parts.push(part.as_os_str().to_str()?);
            }
        }
        Some(parts.join("/"))
    }
}

impl SourceRecord {
    pub(crate) fn new(compiler: &str, inputs: &Inputs, project: &Project) -> Self {
        let mut record = Self {
            compiler: compiler.into(),
            files: Vec::new(),
            package: Package::of(project),
        };
        for (name, hash) in &inputs.texts {
            record.add(&project.resolve(name), "text", json::string(hash));
        }
        for (name, hash) in &inputs.bytes {
            record.add(&project.resolve(name), "bytes", json::string(hash));
        }
        for name in &inputs.absent {
            record.add(&project.resolve(name), "absent", "null".into());
        }
        record
    }

    /// Adds a file that can change while the cached bindings hold: one of Rust, or of settings.
    pub fn add_surrounding(&mut self, path: &Path) {
        // One run of rustc reads each file once, however many blocks it has.
        static SUMS: Mutex<BTreeMap<PathBuf, Option<String>>> = Mutex::new(BTreeMap::new());
        if self.compiler.is_empty() {
            return;
        }
        let mut sums = SUMS.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || read_text(path).ok().map(|text| checksum(text.as_bytes()));
        if let Some(sum) = sums.entry(path.into()).or_insert_with(read) {
            self.add(path, "checksum", format!("\"{sum}\""));
        }
    }

    fn add(&mut self, path: &Path, kind: &str, value: String) {
        if let Some(name) = self.package.name(path) {
            self.files.push(format!(
                r#"{{"name":{},"{kind}":{value}}}"#,
                json::string(&name)
            ));
        }
    }

    /// A NUL ends it, since the linker joins those of all blocks.
    pub(super) fn document(&self) -> Option<String> {
        if self.compiler.is_empty() {
            return None;
        }
        let package = json::string(&env::var("CARGO_PKG_NAME").unwrap_or_default());
        let packaged = self.package.is_packaged;
        let compiler = &self.compiler;
        let files = self.files.join(",");
        let members = format!(
            r#""package":{package},"packaged":{packaged},"compiler":"{compiler}","files":[{files}]"#
        );
        Some(format!("{{\"version\":1,{members}}}\0"))
    }
}
