//! The front door for build scripts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::pipeline::output::{Embedding, Output};
use crate::pipeline::{self, parallel};
use crate::request::options::{Math, Options, Variant, is_identifier};
use crate::request::project::Project;
use crate::request::{Request, Source, manifest};
use crate::storage::digest::sha256;
use crate::storage::files::write_atomically;

const EXTENSIONS: [&str; 6] = ["cpp", "cc", "cxx", "hip", "cu", "c++"];

/// Compiles files of kernels from a build script, for `hrx::include_kernels!`.
///
/// Each file is compiled by itself, in parallel within cargo's limit on jobs. Paths start at the package
/// root. What is not set here comes from `hrx.toml`.
#[derive(Clone, Debug, Default)]
pub struct Build {
    inputs: Vec<PathBuf>,
    options: Options,
}

impl Build {
    /// A build with no file.
    pub fn new() -> Self {
        Self::default()
    }

    fn set(&mut self, change: impl FnOnce(&mut Options)) -> &mut Self {
        change(&mut self.options);
        self
    }

    /// Adds a file.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.inputs.push(path.as_ref().into());
        self
    }

    /// Adds several files.
    pub fn files(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Adds every `.cpp`, `.cc`, `.cxx`, `.c++`, `.hip` and `.cu` file in a folder and below it.
    pub fn folder(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.file(path)
    }

    /// Adds a folder in which `#include` looks.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.set(|options| options.includes.push(folder.as_ref().into()))
    }

    /// Includes a header ahead of each file.
    pub fn header(&mut self, name: &str) -> &mut Self {
        self.set(|options| options.headers.push(name.into()))
    }

    /// Defines a macro. With `None` its value is 1.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.set(|options| {
            options
                .defines
                .push((name.into(), value.into().unwrap_or("1").into()))
        })
    }

    /// Sets the GPUs to build for, in place of `gfx1151`.
    pub fn targets(&mut self, targets: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.set(|options| {
            options.targets = targets
                .into_iter()
                .map(|target| target.as_ref().into())
                .collect()
        })
    }

    /// Builds a kernel template under `name`: `instance("scale_f32", "scale<float>")`.
    pub fn instance(&mut self, name: &str, template: &str) -> &mut Self {
        self.set(|options| options.instances.push((name.into(), template.into())))
    }

    /// Builds every kernel once more with these macros, with `name` added to its own.
    pub fn variant<'a>(
        &mut self,
        name: &str,
        defines: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> &mut Self {
        let defines = defines
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        self.set(|options| {
            options.variants.push(Variant {
                name: name.into(),
                defines,
            })
        })
    }

    /// Uses an existing Rust type for a C++ struct or enum, and checks its layout:
    /// `bind("Params", "crate::Params")`.
    pub fn bind(&mut self, name: &str, rust_path: &str) -> &mut Self {
        self.set(|options| options.binds.push((name.into(), rust_path.into())))
    }

    /// Gives a value to a `[[loom::config("key")]]` declaration.
    pub fn config(&mut self, key: &str, value: &str) -> &mut Self {
        self.set(|options| options.configs.push((key.into(), value.into())))
    }

    /// Chooses the compiler, as `compiler` in `hrx.toml` does: `clang`, for one, where a kernel needs it.
    /// `HRX_COMPILER` overrides it, and `hrx.lock` must agree.
    pub fn compiler(&mut self, choice: &str) -> &mut Self {
        self.set(|options| options.compiler = Some(choice.into()))
    }

    /// Sets the language standard: `c++17`, `c++20`, `c++23`, or the default, `c++26`.
    pub fn std(&mut self, standard: &str) -> &mut Self {
        self.set(|options| options.std = Some(standard.into()))
    }

    /// Sets how freely floating-point arithmetic may be changed.
    pub fn math(&mut self, math: Math) -> &mut Self {
        self.set(|options| options.math = Some(math))
    }

    /// Sets clang's optimisation level, from 0 to the default, 3. Cargo's profile has no effect on it.
    pub fn opt_level(&mut self, level: u32) -> &mut Self {
        self.set(|options| options.opt_level = Some(level))
    }

    /// Sets the lanes in a wave on RDNA: the default, 32, or 64.
    pub fn wavefront_size(&mut self, lanes: u32) -> &mut Self {
        self.set(|options| options.wavefront_size = Some(lanes))
    }

    /// Sets the code object version: 4, 5 or 6. The default is 5, and 6 for generic targets.
    pub fn code_object_version(&mut self, version: u32) -> &mut Self {
        self.set(|options| options.code_object_version = Some(version))
    }

    /// Compresses the embedded bundles. It needs the `zstd` feature, here and on `hrx`.
    pub fn compress(&mut self, compress: bool) -> &mut Self {
        self.set(|options| options.compress = Some(compress))
    }

    /// Sets the path to the `hrx` library, where it is reached through another crate.
    pub fn crate_path(&mut self, path: &str) -> &mut Self {
        self.set(|options| options.crate_path = Some(path.into()))
    }

    /// Makes launching safe. Every pointer then needs an `hrx::len`.
    ///
    /// # Safety
    /// Whatever arguments and grid pass a kernel's contract, the kernel touches only the declared lengths
    /// of its buffers, and writes through no pointer to const.
    pub unsafe fn trusted(&mut self) -> &mut Self {
        self.set(|options| options.trusted = true)
    }

    /// Builds the bindings that `hrx::include_kernels!(name)` includes. On failure it prints every error
    /// and exits.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprint!("{error}");
            process::exit(1);
        }
    }

    /// As [`Self::compile`], but returns the errors.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        self.build(name)
            .unwrap_or_else(|error| Err(Error(vec![error])))
    }

    fn build(&self, name: &str) -> Result<Result<(), Error>> {
        let (mut outputs, hrx, folder) = self.run(name)?;
        for variable in BTreeSet::from_iter(outputs.iter().flat_map(|output| &output.variables)) {
            println!("cargo::rerun-if-env-changed={variable}");
        }
        BTreeSet::from_iter(outputs.iter().flat_map(|output| &output.files))
            .into_iter()
            .try_for_each(|path| watch(path))?;
        let diagnostics =
            Diagnostic::distinct(outputs.iter().map(|output| &output.diagnostics[..]));
        if outputs.iter().any(Output::failed) {
            return Ok(Err(Error(diagnostics)));
        }
        diagnostics
            .iter()
            .for_each(|warning| warn(&warning.to_string()));
        outputs.retain(|output| !output.kernels.is_empty());
        self.reconcile(&mut outputs)?;
        write(&outputs, &hrx, &folder, name).map(Ok)
    }

    /// Makes the files' bindings fit one module: a type that several define is kept once.
    fn reconcile(&self, outputs: &mut [Output]) -> Result<()> {
        let (mut types, mut kernels) = (BTreeMap::new(), BTreeSet::new());
        let clash = |what: &str| {
            Diagnostic::error(format!(
                "two files define {what}; rename one, or give each file its own `Build`"
            ))
        };
        for output in outputs {
            for (name, definition) in std::mem::take(&mut output.types) {
                match types.insert(name.clone(), definition.clone()) {
                    None => output.types.push((name, definition)),
                    Some(earlier) if earlier == definition => {}
                    Some(_) => return Err(clash(&format!("`{name}` differently"))),
                }
            }
            for name in BTreeSet::from_iter(output.kernels.iter().cloned()) {
                kernels
                    .replace(name)
                    .map_or(Ok(()), |name| Err(clash(&format!("the kernel `{name}`"))))?;
            }
        }
        match self
            .options
            .instances
            .iter()
            .find(|instance| !kernels.contains(&instance.0))
        {
            Some((name, template)) => Err(Diagnostic::error(format!(
                "no file has the template for `{name} = {template}`"
            ))),
            None if kernels.is_empty() => Err(Diagnostic::error(
                "no file has a kernel; mark a function `__global__` or `[[loom::kernel]]`",
            )),
            None => Ok(()),
        }
    }

    /// Each file's output, the path to the `hrx` library, and the folder to write to.
    fn run(&self, name: &str) -> Result<(Vec<Output>, String, PathBuf)> {
        let variable = |name| {
            let outside = || {
                Diagnostic::error(format!(
                    "{name} is not set; `Build` belongs in a build script"
                ))
            };
            env::var_os(name).map(PathBuf::from).ok_or_else(outside)
        };
        let (root, folder) = (
            variable("CARGO_MANIFEST_DIR")?,
            variable("OUT_DIR")?.join("hrx"),
        );
        if !is_identifier(&name.replace('-', "_")) {
            return Err(Diagnostic::error(format!(
                "{name:?} cannot name bindings; use letters, digits, `_` and `-`"
            )));
        }
        let mut files = Vec::new();
        for input in &self.inputs {
            collect(&root.join(input), &mut files, 0)?;
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(file.clone()));
        if files.is_empty() {
            return Err(Diagnostic::error(
                "there is no file to compile; add one with `file` or `folder`",
            ));
        }
        let hrx = self
            .options
            .crate_path
            .clone()
            .unwrap_or_else(|| manifest::crate_path(&root));
        let project = Project::load(&root, Some(&folder));
        let options = Options {
            shared: files.len() > 1,
            ..self.options.clone()
        };
        let outputs = parallel::map(&files, |path| {
            let source = Source::File {
                path: path.clone(),
                declaration: None,
            };
            let request = Request {
                source,
                options: options.clone(),
                item: None,
                hrx: hrx.clone(),
                bindings_only: false,
            };
            pipeline::run(&request, project.clone(), |message| {
                warn(&format!("hrx: {message}"))
            })
        });
        Ok((outputs, hrx, folder))
    }
}

fn collect(path: &Path, files: &mut Vec<PathBuf>, depth: usize) -> Result<()> {
    if !path.is_dir() {
        let is_source = path
            .extension()
            .is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known));
        files.extend((depth == 0 || is_source).then(|| path.into()));
        return Ok(());
    } else if depth > 32 {
        return Err(Diagnostic::error(format!(
            "{} is over 32 folders deep; is a link going in a circle?",
            path.display()
        )));
    } else if depth == 0 {
        watch(path)?;
    }
    let entries = fs::read_dir(path).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<BTreeSet<_>, _>>()
    });
    let entries = entries.map_err(|error| Diagnostic::io("list", path, &error))?;
    let is_hidden = |entry: &&PathBuf| {
        entry
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    entries
        .iter()
        .filter(|entry| !is_hidden(entry))
        .try_for_each(|entry| collect(entry, files, depth + 1))
}

fn watch(path: &Path) -> Result<()> {
    let line = path.to_str().filter(|path| !path.contains(['\n', '\r']));
    let line = line.ok_or_else(|| {
        Diagnostic::error(format!(
            "cargo cannot watch {path:?}; use a UTF-8 path with no line break"
        ))
    })?;
    println!("cargo::rerun-if-changed={line}");
    Ok(())
}

fn warn(message: &str) {
    message
        .split(['\n', '\r'])
        .for_each(|line| println!("cargo::warning={line}"));
}

fn write(outputs: &[Output], hrx: &str, folder: &Path, name: &str) -> Result<()> {
    // The bundles of this name's last build are of no more use.
    let _ = fs::remove_dir_all(folder.join(name));
    let embed = |bundle: &Embedding| {
        let bytes = bundle.read()?;
        let file = format!("{name}/{}", sha256(&bytes));
        write_atomically(&folder.join(&file), &bytes)?;
        Ok(format!(
            "::core::include_bytes!(::core::concat!(::core::env!(\"OUT_DIR\"), \"/hrx/{file}\"))"
        ))
    };
    let rust = outputs
        .iter()
        .map(|output| output.rust(hrx, ("", 0), embed))
        .collect::<Result<String>>()?;
    write_atomically(&folder.join(format!("{name}.rs")), rust.as_bytes())
}
