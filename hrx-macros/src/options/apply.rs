//! What each option means to a build.

use std::str::FromStr;

use hrx_build::__private::{Options, Target, Variant, crate_path, parse};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, Result};

use super::conditions::Conditions;
use super::constants;
use super::list::{self, Setting};
use crate::cpp::printer;
use crate::host::package_root;
use crate::strings::Strings;
use crate::tokens::{is, unwrapped};

const NAMES: &str = "unsafe(trusted), compiler, targets, define, constant, export, include, header, kernels, optional, variables, indirect, instance, variant, specialize, bind, \
                     config, link, std, math, flags, cuda_arch, rocm, spills, opt_level, wavefront_size, code_object_version, compress and crate";

/// The options of one invocation, as far as they have been read.
pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(crate) conditions: Conditions,
    pub(crate) strings: Strings,
    /// Has rustc confirm each Rust constant that was read.
    pub(crate) assertions: TokenStream,
    /// The structs are still made despite these, so that no other error follows.
    pub(crate) errors: Vec<Error>,
}

/// What a name with no `= value` gets.
#[derive(Clone, Copy)]
enum Omitted {
    Refused,
    One,
    /// The name as it is written, while the pair's name is its last part.
    Itself,
}

impl Settings {
    pub(crate) fn new(conditions: Conditions) -> Self {
        Self {
            options: Options::default(),
            conditions,
            strings: Strings::default(),
            assertions: TokenStream::new(),
            errors: Vec::new(),
        }
    }

    /// The path to the `hrx` library.
    pub(crate) fn hrx_path(&self) -> String {
        self.options
            .crate_path
            .clone()
            .unwrap_or_else(|| crate_path(&package_root()))
    }

    pub(crate) fn hrx(&self) -> TokenStream {
        parse(&self.hrx_path())
    }

    /// The settings of `list` that are in force.
    pub(crate) fn read(&mut self, list: TokenStream) -> Result<Vec<Setting>> {
        list::read(list, &mut self.conditions)
    }

    /// `others` names the settings that the caller takes itself, for the error about an unknown one.
    pub(crate) fn apply(&mut self, setting: &Setting, others: &str) {
        let mut values = Values {
            setting,
            strings: &mut self.strings,
        };
        let outcome = match setting.name.as_str() {
            "constant" => add_constants(setting, &mut self.options, &mut self.assertions),
            _ => values.apply(&mut self.options, others),
        };
        if let Err(error) = outcome {
            self.errors.push(error);
        }
    }
}

fn add_constants(
    setting: &Setting,
    options: &mut Options,
    assertions: &mut TokenStream,
) -> Result<()> {
    for item in setting.items() {
        let constant = constants::read(item)?;
        options.constants.push((constant.name, constant.value));
        assertions.extend(constant.assertion);
    }
    Ok(())
}

/// Reads the values of one setting.
struct Values<'a> {
    setting: &'a Setting,
    strings: &'a mut Strings,
}

impl Values<'_> {
    fn apply(&mut self, options: &mut Options, others: &str) -> Result<()> {
        let Setting { name, span, .. } = self.setting;
        match name.as_str() {
            "unsafe" if self.word()? == "trusted" => options.trusted = true,
            "trusted" | "unsafe" => return Err(Error::new(*span, "write `unsafe(trusted)`")),
            "compiler" => {
                options.compiler = Some(self.strings.require(&self.setting.value_or_name())?.value)
            }
            "targets" => options.targets.extend(self.targets()?),
            "define" => options.defines.extend(self.pairs(Omitted::One)?),
            "export" => options.exports.extend(self.pairs(Omitted::Itself)?),
            "include" => options
                .includes
                .extend(self.texts()?.into_iter().map(Into::into)),
            "header" => options.headers.extend(self.texts()?),
            "instance" => options.instances.extend(self.pairs(Omitted::Refused)?),
            "variant" => options.variants.push(self.variant()?),
            "specialize" => {
                for item in self.setting.items() {
                    let declared = item.to_string().parse();
                    options.specialized.push(
                        declared.map_err(|message: String| Error::new_spanned(item, message))?,
                    );
                }
            }
            "bind" => {
                let pairs = self.pairs(Omitted::Refused)?.into_iter();
                options
                    .binds
                    .extend(pairs.map(|(name, path)| (name, path.replace(' ', ""))));
            }
            "config" => options.configs.extend(self.pairs(Omitted::Refused)?),
            "link" => options
                .links
                .extend(self.texts()?.into_iter().map(Into::into)),
            "std" => options.std = Some(self.word()?),
            "math" => {
                options.math = self.parsed("\"strict\", \"contract\", \"hipcc\" or \"fast\"")?
            }
            "flags" => options.flags.extend(self.texts()?),
            "cuda_arch" => options.cuda_arch = self.parsed("a number")?,
            "kernels" => options.kernels.extend(self.names()?),
            "optional" => options.optionals.extend(self.pointers()?),
            "variables" => options.variables.extend(self.names()?),
            "indirect" => options.indirect = self.switch()?,
            "rocm" => options.rocm = Some(self.switch()?),
            "spills" => options.spills = self.parsed("\"allow\", \"warn\" or \"deny\"")?,
            "opt_level" => options.opt_level = self.parsed("a number")?,
            "wavefront_size" => options.wavefront_size = self.parsed("a number")?,
            "code_object_version" => options.code_object_version = self.parsed("a number")?,
            "compress" => options.compress = Some(self.switch()?),
            "crate" => options.crate_path = Some(self.word()?),
            _ => {
                return Err(Error::new(
                    *span,
                    format!("unknown option `{name}`; the options are {others}{NAMES}"),
                ));
            }
        }
        Ok(())
    }

    /// A string's contents, or else the tokens as they are written.
    fn text(&mut self, value: &TokenStream) -> Result<String> {
        match self.strings.read(value)? {
            Some(string) => Ok(string.value),
            None if value.is_empty() => Err(Error::new(self.setting.span, "expected a value")),
            None => printer::to_string(value.clone()),
        }
    }

    /// The one value, with no spaces.
    fn word(&mut self) -> Result<String> {
        Ok(self.text(&self.setting.value)?.replace(' ', ""))
    }

    fn parsed<T: FromStr>(&mut self, expected: &str) -> Result<Option<T>> {
        let Setting { name, value, .. } = self.setting;
        match self.text(value)?.parse() {
            Ok(parsed) => Ok(Some(parsed)),
            Err(_) => Err(Error::new_spanned(
                value,
                format!("`{name}` takes {expected}"),
            )),
        }
    }

    /// A name alone turns it on.
    fn switch(&mut self) -> Result<bool> {
        Ok(self.setting.value.is_empty() || self.parsed("true or false")? == Some(true))
    }

    fn texts(&mut self) -> Result<Vec<String>> {
        self.setting
            .items()
            .iter()
            .map(|item| self.text(item))
            .collect()
    }

    fn names(&mut self) -> Result<Vec<String>> {
        self.setting
            .items()
            .into_iter()
            .map(|item| self.name(&unwrapped(item.clone())))
            .collect()
    }

    /// Each `kernel.pointer`.
    fn pointers(&mut self) -> Result<Vec<(String, String)>> {
        let mut pointers = Vec::new();
        for (name, item) in self.names()?.iter().zip(self.setting.items()) {
            let Some((kernel, pointer)) = name.split_once('.') else {
                return Err(Error::new_spanned(item, "expected `kernel.pointer`"));
            };
            pointers.push((kernel.into(), pointer.into()));
        }
        Ok(pointers)
    }

    fn targets(&mut self) -> Result<Vec<String>> {
        let names = self.texts()?;
        for (name, item) in names.iter().zip(self.setting.items()) {
            Target::parse(name).map_err(|message| Error::new_spanned(item, message))?;
        }
        Ok(names)
    }

    fn variant(&mut self) -> Result<Variant> {
        let items = self.setting.items();
        let Some((name, defines)) = items.split_first() else {
            return Err(Error::new(
                self.setting.span,
                "expected `variant(name, MACRO = value)`",
            ));
        };
        Ok(Variant {
            name: self.text(name)?,
            defines: defines
                .iter()
                .map(|item| self.pair(item, Omitted::One))
                .collect::<Result<_>>()?,
            ..Variant::default()
        })
    }

    fn pairs(&mut self, omitted: Omitted) -> Result<Vec<(String, String)>> {
        self.setting
            .items()
            .iter()
            .map(|item| self.pair(item, omitted))
            .collect()
    }

    /// `NAME = value`, where the name may be a string, `a::B` or `F(x)`.
    fn pair(&mut self, item: &TokenStream, omitted: Omitted) -> Result<(String, String)> {
        let tokens = unwrapped(item.clone());
        let equals = tokens.iter().position(|token| is(token, "="));
        let name = self.name(&tokens[..equals.unwrap_or(tokens.len())])?;
        match (equals, omitted) {
            (Some(equals), _) => Ok((
                name,
                self.text(&tokens[equals + 1..].iter().cloned().collect())?,
            )),
            (None, Omitted::One) => Ok((name, "1".into())),
            (None, Omitted::Itself) => {
                Ok((name.rsplit("::").next().unwrap_or_default().into(), name))
            }
            (None, Omitted::Refused) => {
                Err(Error::new_spanned(item, format!("expected `{name} = ...`")))
            }
        }
    }

    fn name(&mut self, tokens: &[TokenTree]) -> Result<String> {
        let tokens: TokenStream = tokens.iter().cloned().collect();
        match self.strings.read(&tokens)? {
            Some(string) => Ok(string.value),
            None => Ok(self.text(&tokens)?.replace("r#", "").replace(' ', "")),
        }
    }
}
