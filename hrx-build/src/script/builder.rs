//! The options of a build script.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process;

use super::run::run;
use crate::diagnostic::Error;
use crate::request::number::{Number, Value};
use crate::request::options::{Math, Options, Spills};
use crate::request::values::Declared;
use crate::request::variant::Variant;

/// Compiles files of kernels from a build script, for `hrx::include_kernels!`.
///
/// Each C++ file is compiled by itself, in parallel within cargo's limit on jobs. All `.loom` files are
/// linked together. Paths start at the package root. What is not set here comes from `hrx.toml`.
///
/// ```no_run
/// // In `main` of build.rs. The crate then says `hrx::include_kernels!("filters");`.
/// hrx_build::Build::new()
///     .folder("kernels")
///     .targets(["gfx1151", "gfx1100"])
///     .variant("tile16", [("TILE", "16")])
///     .variant("tile32", [("TILE", "32")])
///     .compile("filters");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    inputs: Vec<PathBuf>,
    options: Options,
}

fn declare<T: Into<Number> + Ord>(
    name: &str,
    is_config: bool,
    default: T,
    range: RangeInclusive<T>,
) -> Declared {
    let (least, greatest) = range.into_inner();
    let [(default, ty), (least, _), (greatest, _)] =
        [default, least, greatest].map(|number| match number.into().0 {
            Value::Integer(value, ty) => (value, ty),
            _ => unreachable!("no floating-point type is `Ord`"),
        });
    Declared {
        name: name.into(),
        is_config,
        ty,
        default,
        least,
        greatest,
    }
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

    /// Adds every `.cpp`, `.cc`, `.cxx`, `.c++`, `.hip`, `.cu` and `.loom` file in a folder and below it.
    pub fn folder(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.file(path)
    }

    /// Links a file with the others of its language, without building its own kernels. C++ gives its
    /// functions and variables, and a `.loom` file its functions, templates and configs.
    pub fn link(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set(|options| options.links.push(path.as_ref().into()))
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

    /// Declares a macro, or in IR a config, whose value the program chooses as it runs. Each kernel gets a struct
    /// of such values.
    ///
    /// ```no_run
    /// hrx_build::Build::new().file("gemm.hip").specialize("TILE", 16u32, 8..=64).compile("gemm");
    /// ```
    pub fn specialize<T: Into<Number> + Ord>(
        &mut self,
        name: &str,
        default: T,
        range: RangeInclusive<T>,
    ) -> &mut Self {
        self.set(|options| {
            options
                .specialized
                .push(declare(name, false, default, range))
        })
    }

    /// As [`Self::specialize`], for a `[[loom::config("key")]]`.
    pub fn specialize_config<T: Into<Number> + Ord>(
        &mut self,
        key: &str,
        default: T,
        range: RangeInclusive<T>,
    ) -> &mut Self {
        self.set(|options| options.specialized.push(declare(key, true, default, range)))
    }

    /// Builds every kernel once more with these macros, or in IR these configs, with `name` added to its own.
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
                ..Variant::default()
            })
        })
    }

    /// Uses an existing Rust type for a C++ struct, enum or vector, and checks its layout:
    /// `bind("Params", "crate::Params")`.
    pub fn bind(&mut self, name: &str, rust_path: &str) -> &mut Self {
        self.set(|options| options.binds.push((name.into(), rust_path.into())))
    }

    /// Gives each file a `constexpr` with this name, type and value: `constant("TILE", 16u32)`. Use it
    /// for a number that the script works out, or shares with the crate.
    pub fn constant(&mut self, name: &str, value: impl Into<Number>) -> &mut Self {
        self.set(|options| options.constants.push((name.into(), value.into())))
    }

    /// Makes a `pub const` of a constant or macro of the source, with the type and value that the
    /// compiler gives it: `export("TILE")`, or `export("blur::RADIUS")` for the constant `RADIUS`.
    pub fn export(&mut self, constant: &str) -> &mut Self {
        let name = constant.rsplit("::").next().unwrap_or_default();
        self.set(|options| options.exports.push((name.into(), constant.into())))
    }

    /// Gives a value to a `config.decl @key` in IR, or to a `[[loom::config("key")]]` declaration.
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

    /// Adds one of hipcc's flags, such as `-mcumode`, `-Wall` or `-mllvm -inline-threshold=100`.
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        self.set(|options| options.flags.push(flag.into()))
    }

    /// Defines `__CUDA_ARCH__` on AMD's GPUs too: 800 takes a CUDA file's code for an A100. With 0 it
    /// stays undefined there, as it does by default, and hrx does not warn of that.
    pub fn cuda_arch(&mut self, version: u32) -> &mut Self {
        self.set(|options| options.cuda_arch = Some(version))
    }

    /// Builds this kernel. Once any is named, the files' other kernels are left out.
    pub fn kernel(&mut self, name: &str) -> &mut Self {
        self.set(|options| options.kernels.push(name.into()))
    }

    /// Lets a pointer of a kernel be null, as `[[hrx::optional]]` does: `optional("blur", "mask")`.
    pub fn optional(&mut self, kernel: &str, pointer: &str) -> &mut Self {
        self.set(|options| options.optionals.push((kernel.into(), pointer.into())))
    }

    /// Lets Rust set and read a `__constant__` or `__device__` variable: `variable("gains")` makes the
    /// static `GAINS`.
    pub fn variable(&mut self, name: &str) -> &mut Self {
        self.set(|options| options.variables.push(name.into()))
    }

    /// Gives each kernel the argument `groups`: three counts in device memory, which are its grid. The grid
    /// of the launch is then the most that they may be.
    pub fn indirect(&mut self, indirect: bool) -> &mut Self {
        self.set(|options| options.indirect = indirect)
    }

    /// Builds with the headers and device libraries of the ROCm at `ROCM_PATH`, in place of hrx's own. Use it to
    /// include rocPRIM, hipCUB or rocWMMA.
    pub fn rocm(&mut self, rocm: bool) -> &mut Self {
        self.set(|options| options.rocm = Some(rocm))
    }

    /// Sets what happens when a kernel spills registers to memory. The default is a warning.
    pub fn spills(&mut self, spills: Spills) -> &mut Self {
        self.set(|options| options.spills = Some(spills))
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
        run(&self.inputs, &self.options, name)
    }
}
