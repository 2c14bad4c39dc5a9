//! What surrounds a kernel's source: its package, `hrx.toml`, `hrx.lock` and the environment.

use std::env;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::request::flag::{Flag, SANITIZERS};
use crate::request::manifest::Document;
use crate::request::options::Options;
use crate::request::packaging::{self, FROZEN_FOLDER, SETTINGS_COPY};
use crate::request::table::Entry;
use crate::request::target::Target;
use crate::request::workspace::find;

const KEYS: &str = "compiler, targets, include, define, config, std, math, flags, cuda-arch, rocm, spills, opt-level, wavefront-size, \
                    code-object-version and compress";

const OUT_DIR: &str = "$OUT_DIR/";

/// The settings that all kernels of a package share.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The package's folder.
    pub root: PathBuf,
    /// Whether it came out of a `.crate` file.
    pub(crate) is_packaged: bool,
    pub(crate) defaults: Options,
    /// From the block, or else from `hrx.toml`.
    pub(crate) compiler: Option<String>,
    /// The `hrx.toml` in force.
    pub(crate) settings: Option<PathBuf>,
    /// Those of the program that this package is a dependency of.
    outer_targets: Vec<String>,
    /// The `hrx.lock` in force.
    pub lock: Option<PathBuf>,
    /// The `OUT_DIR` of its build script, whose path differs from one build to the next.
    pub(crate) out_dir: Option<PathBuf>,
    /// The files read so far. A change to one must start the build again.
    pub(crate) files: Vec<PathBuf>,
    /// Likewise for variables.
    pub(crate) variables: Vec<&'static str>,
}

impl Project {
    /// Reads the project around the package at `root`. A build that writes into `output`, within another
    /// workspace, is of a dependency, which obeys that workspace's lock and builds for its targets too.
    pub fn load(root: &Path, output: Option<&Path>) -> Result<Self> {
        let outer = output.and_then(|output| {
            output
                .ancestors()
                .find(|folder| folder.join("Cargo.lock").exists())
        });
        let is_packaged = packaging::is_packaged(root);
        // `cargo vendor` puts dependencies within the workspace.
        let outer = outer.filter(|outer| !root.starts_with(outer) || is_packaged && root != *outer);
        let nearest = |name: &str| {
            if is_packaged {
                Some(root.join(name)).filter(|path| path.exists())
            } else {
                find(root, name)
            }
        };
        let outer_file = |name| {
            outer
                .map(|outer| outer.join(name))
                .filter(|path| path.exists())
        };
        let lock = outer_file("hrx.lock").or_else(|| nearest("hrx.lock"));
        let copy = || {
            Some(root.join(FROZEN_FOLDER).join(SETTINGS_COPY))
                .filter(|path| is_packaged && path.exists())
        };
        let settings = nearest("hrx.toml").or_else(copy);
        let mut project = Self {
            root: root.into(),
            is_packaged,
            out_dir: env::var_os("OUT_DIR").map(PathBuf::from),
            files: lock.iter().cloned().collect(),
            lock,
            ..Self::default()
        };
        if project.is_being_packaged() {
            packaging::check(root, settings.as_deref())?;
        } else if let Some(path) = outer_file("hrx.toml") {
            let mut program = Self::default();
            program.read_settings(&path)?;
            project.outer_targets = program.defaults.targets;
            project.files.push(path);
        }
        if let Some(path) = &settings {
            project.read_settings(path)?;
            project.files.push(path.clone());
        }
        project.settings = settings;
        Ok(project)
    }

    pub(crate) fn is_being_packaged(&self) -> bool {
        packaging::is_being_packaged(&self.root)
    }

    /// `path` by a name that is the same on every machine. `None` if it lies outside the package and its `OUT_DIR`.
    pub(crate) fn portable(&self, path: &Path) -> Option<String> {
        let path = self.root.join(path);
        let generated = self
            .out_dir
            .as_ref()
            .and_then(|folder| path.strip_prefix(folder).ok());
        let mut parts = Vec::new();
        for component in generated
            .or(path.strip_prefix(&self.root).ok())?
            .components()
        {
            match component {
                Component::ParentDir => _ = parts.pop()?,
                Component::Normal(name) => parts.push(name.to_str()?),
                _ => {}
            }
        }
        Some(String::from(if generated.is_some() { OUT_DIR } else { "" }) + &parts.join("/"))
    }

    /// The portable name, or else the path as it is.
    pub(crate) fn spell(&self, path: &Path) -> String {
        self.portable(path)
            .unwrap_or_else(|| path.to_string_lossy().into())
    }

    /// The path that [`Self::spell`] gave `name` for.
    pub(crate) fn resolve(&self, name: &str) -> PathBuf {
        match name.strip_prefix(OUT_DIR).zip(self.out_dir.as_ref()) {
            Some((name, folder)) => folder.join(name),
            None => self.root.join(name),
        }
    }

    fn read_settings(&mut self, path: &Path) -> Result<()> {
        let file = Document::read(path)?;
        let table = file.table()?;
        let is_copy = path.ends_with(SETTINGS_COPY);
        let mut package = String::new();
        if is_copy {
            let top = Entry::new(&file, &table);
            top.check_version(1)?;
            package = top.word("package")?;
        }
        let folder = if is_copy {
            &self.root
        } else {
            path.parent().unwrap_or(path)
        };
        let locate = |name: String| {
            let name = Path::new(name.trim_start_matches("./"));
            folder.join(name.strip_prefix(&package).unwrap_or(name))
        };
        let options = &mut self.defaults;
        for (key, value) in &table {
            let invalid = |message| file.error(value.span().start, message);
            match key.get_ref().as_ref() {
                "version" | "package" if is_copy => {}
                "compiler" => {
                    let choice = file.string(value)?;
                    let is_path = choice.contains(['/', '\\']);
                    self.compiler = Some(if is_path {
                        locate(choice).display().to_string()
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
                        options.includes.push(locate(file.string(include)?));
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
        if own.targets.is_empty() && !self.outer_targets.is_empty() {
            own.targets = [&self.defaults.targets[..], &self.outer_targets].concat();
            if self.defaults.targets.is_empty() {
                own.targets.insert(0, Target::default().to_string());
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
