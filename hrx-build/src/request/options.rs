//! What the user can choose, the same at every front door.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Result};
use crate::request::flag::Flag;
use crate::request::name::is_identifier;
use crate::request::number::{Number, Value};
use crate::request::target::Target;
use crate::request::values::Declared;
use crate::request::variant::Variant;

/// How freely the compiler may treat floating-point arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Math {
    /// Every operation rounds as IEEE 754 says.
    Strict,
    /// As `Strict`, but `a * b + c` within one expression may round once.
    #[default]
    Contract,
    /// Operations may also be reordered and approximated.
    Fast,
    /// As `Contract`, but across statements too, which is hipcc's default.
    Hipcc,
}

impl std::str::FromStr for Math {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "strict" => Ok(Self::Strict),
            "contract" => Ok(Self::Contract),
            "hipcc" => Ok(Self::Hipcc),
            "fast" => Ok(Self::Fast),
            _ => Err(format!(
                "`math` is `{name}`; it takes \"strict\", \"contract\", \"hipcc\" or \"fast\""
            )),
        }
    }
}

/// As the option spells it.
impl fmt::Display for Math {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What a kernel that spills registers to memory does to a build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spills {
    /// Nothing.
    Allow,
    /// It gets a warning.
    #[default]
    Warn,
    /// It is an error.
    Deny,
}

impl std::str::FromStr for Spills {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "allow" => Ok(Self::Allow),
            "warn" => Ok(Self::Warn),
            "deny" => Ok(Self::Deny),
            _ => Err(format!(
                "`spills` is `{name}`; it takes \"allow\", \"warn\" or \"deny\""
            )),
        }
    }
}

/// As the option spells it.
impl fmt::Display for Spills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The options of one block. Each is described on the setter of [`Build`](crate::Build) of its name.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Options {
    pub trusted: bool,
    pub compiler: Option<String>,
    pub targets: Vec<String>,
    pub defines: Vec<(String, String)>,
    pub includes: Vec<PathBuf>,
    pub headers: Vec<String>,
    /// The only kernels to build, beside `instances`. None means all.
    pub kernels: Vec<String>,
    /// Each kernel with a pointer of it.
    pub optionals: Vec<(String, String)>,
    pub instances: Vec<(String, String)>,
    pub variants: Vec<Variant>,
    pub specialized: Vec<Declared>,
    pub binds: Vec<(String, String)>,
    /// The names among `binds` that a Rust signature implied, which need not match a type.
    pub implied_binds: Vec<String>,
    pub configs: Vec<(String, String)>,
    /// The configs that the block itself names, which its IR must declare. `hrx.toml`'s may be for others.
    pub own_configs: Vec<String>,
    /// More files, for their functions and variables, and in IR their templates and configs.
    pub links: Vec<PathBuf>,
    /// More files of IR, whose kernels are built too.
    pub more_files: Vec<PathBuf>,
    pub constants: Vec<(String, Number)>,
    pub exports: Vec<(String, String)>,
    pub variables: Vec<String>,
    pub indirect: bool,
    pub rocm: Option<bool>,
    pub spills: Option<Spills>,
    pub std: Option<String>,
    pub math: Option<Math>,
    pub flags: Vec<String>,
    pub cuda_arch: Option<u32>,
    pub opt_level: Option<u32>,
    pub wavefront_size: Option<u32>,
    pub code_object_version: Option<u32>,
    pub compress: Option<bool>,
    pub crate_path: Option<String>,
    /// Several files are built with these options, so an instance's template may be in another.
    pub shared: bool,
}

fn ensure(condition: bool, message: impl FnOnce() -> String) -> Result<()> {
    if condition {
        Ok(())
    } else {
        Err(Diagnostic::error(message()))
    }
}

impl Options {
    /// Fills in from `defaults` what is not set here.
    pub(crate) fn over(mut self, defaults: &Self) -> Self {
        if self.targets.is_empty() {
            self.targets.clone_from(&defaults.targets);
        }
        for (own, inherited) in [
            (&mut self.defines, &defaults.defines),
            (&mut self.configs, &defaults.configs),
        ] {
            *own = overlay(inherited, own);
        }
        self.includes.extend_from_slice(&defaults.includes);
        self.std = self.std.or(defaults.std.clone());
        self.math = self.math.or(defaults.math);
        self.flags = [&defaults.flags[..], &self.flags].concat();
        self.cuda_arch = self.cuda_arch.or(defaults.cuda_arch);
        self.rocm = self.rocm.or(defaults.rocm);
        self.spills = self.spills.or(defaults.spills);
        self.opt_level = self.opt_level.or(defaults.opt_level);
        self.wavefront_size = self.wavefront_size.or(defaults.wavefront_size);
        self.code_object_version = self.code_object_version.or(defaults.code_object_version);
        self.compress = self.compress.or(defaults.compress);
        self
    }

    /// These options as they apply to IR. A config may take its value from a `constant`.
    pub(crate) fn for_ir(mut self) -> Self {
        for variant in &mut self.variants {
            variant.configs = std::mem::take(&mut variant.defines);
        }
        for declared in &mut self.specialized {
            declared.is_config = true;
            self.own_configs.push(declared.name.clone());
        }
        let of_variants = self
            .variants
            .iter_mut()
            .flat_map(|variant| &mut variant.configs);
        for (name, value) in self.configs.iter_mut().chain(of_variants) {
            self.own_configs.push(name.clone());
            // A macro's tokens are printed apart, and Rust's numbers may have underscores.
            let number = value.replacen("- ", "-", 1).replace('_', "");
            if number.parse::<f64>().is_ok() {
                *value = number;
            }
            if let Some((_, number)) = self
                .constants
                .iter()
                .find(|(constant, _)| constant == value)
            {
                *value = match number.0 {
                    Value::Integer(integer, _) => integer.to_string(),
                    Value::F32(float) => format!("{float:?}"),
                    Value::F64(float) => format!("{float:?}"),
                };
            }
        }
        self
    }

    /// Checks every value, and returns the targets.
    pub(crate) fn validate(&self) -> Result<Vec<Target>> {
        self.check_names()?;
        self.check_texts()?;
        self.check_settings()?;
        self.check_specialized()?;
        for flag in &self.flags {
            Flag::parse(flag).map_err(Diagnostic::error)?;
        }
        if self.targets.is_empty() {
            return Ok(vec![Target::default()]);
        }
        let mut targets = Vec::new();
        for name in &self.targets {
            let target = Target::parse(name).map_err(Diagnostic::error)?;
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    /// Those of the block and of each variant.
    fn all_defines(&self) -> impl Iterator<Item = &(String, String)> {
        let of_variants = self.variants.iter().flat_map(|variant| &variant.defines);
        self.defines.iter().chain(of_variants)
    }

    fn check_names(&self) -> Result<()> {
        let mut names: Vec<&str> = Vec::new();
        for (name, _) in self.all_defines() {
            names.extend(name.split('(').next());
        }
        names.extend(
            self.instances
                .iter()
                .chain(&self.exports)
                .map(|(name, _)| name.as_str()),
        );
        names.extend(self.constants.iter().map(|(name, _)| name.as_str()));
        names.extend(self.variables.iter().flat_map(|path| path.split("::")));
        names.extend(self.variants.iter().map(|variant| variant.name.as_str()));
        for name in names {
            ensure(is_identifier(name), || {
                format!("{name:?} is not an identifier")
            })?;
        }
        for path in self
            .binds
            .iter()
            .map(|(_, path)| path)
            .chain(&self.crate_path)
        {
            let mut parts = path.trim_start_matches("::").split("::");
            let is_path = parts.all(|part| is_identifier(part.trim_start_matches("r#")));
            ensure(is_path, || {
                format!("{path:?} is not a Rust path, such as crate::Params")
            })?;
        }
        Ok(())
    }

    /// What is written into C++ must not reach the next line of it.
    fn check_texts(&self) -> Result<()> {
        let pairs = self
            .all_defines()
            .chain(&self.instances)
            .chain(&self.configs)
            .chain(&self.exports);
        for (name, value) in pairs {
            let is_one_line =
                !format!("{name}{value}").contains(['\n', '\r', '\0']) && !value.ends_with('\\');
            ensure(is_one_line, || {
                format!("the value of {name:?} must be one line, with no backslash at its end")
            })?;
        }
        for header in &self.headers {
            ensure(!header.contains(['"', '\n', '\r', '\0']), || {
                format!("{header:?} is not the name of a header")
            })?;
        }
        Ok(())
    }

    fn check_specialized(&self) -> Result<()> {
        for (position, declared) in self.specialized.iter().enumerate() {
            declared.check().map_err(Diagnostic::error)?;
            let is_first = self.specialized[..position]
                .iter()
                .all(|it| it.field() != declared.field());
            ensure(is_first, || {
                format!(
                    "`specialize` has two values that are both `{}` in Rust",
                    declared.field()
                )
            })?;
        }
        ensure(
            self.specialized.is_empty() || self.variants.is_empty() && self.variables.is_empty(),
            || {
                "`specialize` cannot go with `variant` or `variables`; make each variant's macro one more value, and each variable a parameter".into()
            },
        )
    }

    fn check_settings(&self) -> Result<()> {
        let std = self.standard();
        ensure(["c++17", "c++20", "c++23", "c++26"].contains(&std), || {
            format!("`std` is `{std}`; it takes c++17, c++20, c++23 or c++26")
        })?;
        for (name, value, allowed) in [
            ("opt_level", self.opt_level, &[0, 1, 2, 3][..]),
            ("wavefront_size", self.wavefront_size, &[32, 64]),
            ("code_object_version", self.code_object_version, &[4, 5, 6]),
        ] {
            if let Some(value) = value {
                ensure(allowed.contains(&value), || {
                    format!("`{name}` is {value}; it takes one of {allowed:?}")
                })?;
            }
        }
        ensure(
            self.compress != Some(true) || cfg!(feature = "zstd"),
            || "`compress` needs hrx's `zstd` feature; turn it on in Cargo.toml".into(),
        )
    }

    pub(crate) fn config(&self, key: &str) -> Option<&str> {
        let (_, value) = self.configs.iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    pub(crate) fn standard(&self) -> &str {
        self.std.as_deref().unwrap_or("c++26")
    }

    /// The value of `__cplusplus`.
    pub(crate) fn standard_date(&self) -> &'static str {
        match self.standard() {
            "c++17" => "201703L",
            "c++20" => "202002L",
            "c++23" => "202302L",
            _ => "202400L",
        }
    }
}

/// `base` then `top`, with only the last value of each name.
pub(crate) fn overlay(
    base: &[(String, String)],
    top: &[(String, String)],
) -> Vec<(String, String)> {
    let latest: BTreeMap<String, String> = base.iter().chain(top).cloned().collect();
    latest.into_iter().collect()
}
