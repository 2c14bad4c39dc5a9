//! What surrounds a kernel's source: its package, `hrx.toml`, `hrx.lock` and the environment.

use std::env;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::request::flag::{Flag, SANITIZERS};
use crate::request::manifest::Document;
use crate::request::options::Options;
use crate::request::target::Target;

const KEYS: &str = "compiler, targets, include, define, config, std, math, flags, cuda-arch, rocm, spills, opt-level, wavefront-size, \
                    code-object-version and compress";

/// The settings that all kernels of a package share.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The package's folder.
    pub root: PathBuf,
    pub(crate) defaults: Options,
    /// From the block, or else from `hrx.toml`.
    pub(crate) compiler: Option<String>,
    /// The `hrx.lock` in force.
    pub lock: Option<PathBuf>,
    /// The `OUT_DIR` of its build script, whose path differs from one build to the next.
    pub(crate) out_dir: Option<PathBuf>,
    /// The files read so far. A change to one must start the build again.
    pub(crate) files: Vec<PathBuf>,
    /// Likewise for variables.
    pub(crate) variables: Vec<&'static str>,
}

/// The nearest `name` from `root` up to its workspace.
fn find(root: &Path, name: &str) -> Option<PathBuf> {
    let last = root
        .ancestors()
        .position(|folder| folder.join("Cargo.lock").exists())
        .unwrap_or(0);
    root.ancestors()
        .take(last + 1)
        .map(|folder| folder.join(name))
        .find(|path| path.exists())
}

impl Project {
    /// Reads the project around the package at `root`. A build that writes into `output`, within another
    /// workspace, is of a dependency, and obeys that workspace's lock.
    pub fn load(root: &Path, output: Option<&Path>) -> Result<Self> {
        let outer = output.and_then(|output| {
            output
                .ancestors()
                .find(|folder| folder.join("Cargo.lock").exists())
        });
        let outer = outer
            .filter(|outer| !root.starts_with(outer))
            .map(|outer| outer.join("hrx.lock"));
        let lock = outer
            .filter(|lock| lock.exists())
            .or_else(|| find(root, "hrx.lock"));
        let mut project = Self {
            root: root.into(),
            out_dir: env::var_os("OUT_DIR").map(PathBuf::from),
            files: lock.iter().cloned().collect(),
            lock,
            ..Self::default()
        };
        if let Some(path) = find(root, "hrx.toml") {
            project.read_settings(&path)?;
            project.files.push(path);
        }
        Ok(project)
    }

    fn read_settings(&mut self, path: &Path) -> Result<()> {
        let file = Document::read(path)?;
        let folder = path.parent().unwrap_or(path);
        let options = &mut self.defaults;
        for (key, value) in &file.table()? {
            let invalid = |message| file.error(value.span().start, message);
            match key.get_ref().as_ref() {
                "compiler" => {
                    let choice = file.string(value)?;
                    let is_path = choice.contains(['/', '\\']);
                    self.compiler = Some(if is_path {
                        folder.join(choice).display().to_string()
                    } else {
                        choice
                    });
                }
                "targets" => {
                    for target in file.list(value)? {
                        let name = file.string(target)?;
                        Target::parse(&name)
                            .map_err(|message| file.error(target.span().start, message))?;
                        options.targets.push(name);
                    }
                }
                "include" => {
                    for include in file.list(value)? {
                        options.includes.push(folder.join(file.string(include)?));
                    }
                }
                "define" => options.defines = file.pairs(value)?,
                "config" => options.configs = file.pairs(value)?,
                "std" => options.std = Some(file.string(value)?),
                "math" => options.math = Some(file.string(value)?.parse().map_err(invalid)?),
                "flags" => {
                    for flag in file.list(value)? {
                        let text = file.string(flag)?;
                        Flag::parse(&text)
                            .map_err(|message| file.error(flag.span().start, message))?;
                        options.flags.push(text);
                    }
                }
                "cuda-arch" => options.cuda_arch = Some(file.number(value)?),
                "rocm" => options.rocm = Some(file.switch(value)?),
                "spills" => options.spills = Some(file.string(value)?.parse().map_err(invalid)?),
                "opt-level" => options.opt_level = Some(file.number(value)?),
                "wavefront-size" => options.wavefront_size = Some(file.number(value)?),
                "code-object-version" => options.code_object_version = Some(file.number(value)?),
                "compress" => options.compress = Some(file.switch(value)?),
                other => {
                    return Err(file.error(
                        key.span().start,
                        format!("unknown key `{other}`; the keys are {KEYS}"),
                    ));
                }
            }
        }
        Ok(())
    }

    /// A variable that the result depends on. Empty counts as unset.
    pub(crate) fn variable(&mut self, name: &'static str) -> Option<String> {
        if !self.variables.contains(&name) {
            self.variables.push(name);
        }
        env::var_os(name)
            .map(|value| value.to_string_lossy().into_owned())
            .filter(|value| !value.is_empty())
    }

    /// Whether `hrx.toml` or the environment asks for ROCm's own headers.
    pub fn wants_rocm(&mut self) -> bool {
        self.complete(Options::default())
            .is_ok_and(|options| options.rocm == Some(true))
    }

    /// `own`, completed from the environment and `hrx.toml`.
    pub(crate) fn complete(&mut self, mut own: Options) -> Result<Options> {
        self.compiler = own.compiler.clone().or(self.compiler.take());
        if own.targets.is_empty()
            && let Some(list) = self.variable("HRX_TARGETS")
        {
            for name in list.split([',', ';', ' ']).filter(|name| !name.is_empty()) {
                Target::parse(name)
                    .map_err(|cause| Diagnostic::error(format!("in HRX_TARGETS: {cause}")))?;
                own.targets.push(name.into());
            }
        }
        if own.rocm.is_none() {
            own.rocm = self.variable("HRX_ROCM_HEADERS").map(|value| value != "0");
        }
        if self
            .variable("HRX_SANITIZE")
            .is_some_and(|value| value != "0")
        {
            own.flags
                .push(format!("-fsanitize={}", SANITIZERS.join(",")));
        }
        own.includes = own
            .includes
            .iter()
            .map(|folder| self.root.join(folder))
            .collect();
        let options = own.over(&self.defaults);
        match options.includes.iter().find(|folder| !folder.is_dir()) {
            Some(folder) => Err(Diagnostic::error(format!(
                "the include folder {} does not exist",
                folder.display()
            ))),
            None => Ok(options),
        }
    }
}
