//! The options that both macros take, each as `name(values)` or `name = value`.

use hrx_build::__private::{Options, Target, Variant};
use proc_macro::{Delimiter, Span};

use crate::printer;
use crate::tokens::{Error, Reader, Result, string_value};

const NAMES: &str = "unsafe(trusted), compiler, targets, define, include, header, instance, variant, bind, config, std, \
                     math, opt_level, wavefront_size, code_object_version, compress and crate";

pub(crate) struct Setting {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) value: Reader,
}

/// The settings of a list.
pub(crate) fn list(reader: Reader) -> Result<Vec<Setting>> {
    let settings = reader.split(false).into_iter().map(|mut item| {
        let (name, span) = item.name()?;
        let value = match item.group(Delimiter::Parenthesis) {
            Some(group) => item.finish().map(|()| Reader::within(&group))?,
            None if item.eat("=") || item.rest().is_empty() => item,
            None => return Err(item.error(format!("expected `{name}(...)` or `{name} = ...`"))),
        };
        Ok(Setting { name, span, value })
    });
    settings.collect()
}

/// A string's contents, or else the tokens as they are written.
fn text(value: &Reader) -> Result<String> {
    match value.rest() {
        [] => Err(value.error("expected a value")),
        [only] if string_value(only).is_some() => value.clone().string(),
        tokens => Ok(printer::to_string(tokens)),
    }
}

/// `NAME = value`, where the name may be a string, `a::B` or `F(x)`, and the value may default.
fn pair(mut item: Reader, default: Option<&str>) -> Result<(String, String)> {
    let mut name = item.string().or_else(|_| item.name().map(|name| name.0))?;
    while item.eat(":") && item.eat(":") {
        name = format!("{name}::{}", item.name()?.0);
    }
    name.extend(
        item.group(Delimiter::Parenthesis)
            .map(|parameters| parameters.to_string()),
    );
    match default {
        _ if item.eat("=") => Ok((name, text(&item)?)),
        Some(value) if item.rest().is_empty() => Ok((name, value.into())),
        _ => Err(item.error(format!("expected `{name} = ...`"))),
    }
}

impl Setting {
    /// The values between commas, which may be in brackets.
    pub(crate) fn items(&self) -> Vec<Reader> {
        let mut value = self.value.clone();
        let bracketed = value
            .group(Delimiter::Bracket)
            .filter(|_| value.rest().is_empty());
        bracketed
            .map_or_else(|| self.value.clone(), |list| Reader::within(&list))
            .split(self.name == "instance")
    }

    pub(crate) fn string(&self) -> Result<String> {
        let mut value = self.value.clone();
        let string = value.string()?;
        value.finish().map(|()| string)
    }

    fn parsed<T: std::str::FromStr>(&self, expected: &str) -> Result<Option<T>> {
        text(&self.value)?.parse().map(Some).map_err(|_| {
            self.value
                .error(format!("`{}` takes {expected}", self.name))
        })
    }

    /// `others` names the settings that the caller takes itself, for the error about an unknown one.
    pub(crate) fn apply(&self, options: &mut Options, others: &str) -> Result<()> {
        let texts = || self.items().iter().map(text).collect::<Result<Vec<_>>>();
        let pairs = |default| {
            self.items()
                .into_iter()
                .map(|item| pair(item, default))
                .collect::<Result<Vec<_>>>()
        };
        match self.name.as_str() {
            "unsafe" if text(&self.value)? == "trusted" => options.trusted = true,
            "trusted" | "unsafe" => return Err(Error(self.span, "write `unsafe(trusted)`".into())),
            "compiler" => options.compiler = Some(self.string()?),
            "targets" => {
                for item in self.items() {
                    Target::parse(&text(&item)?).map_err(|message| item.error(message))?;
                }
                options.targets.extend(texts()?);
            }
            "define" => options.defines.extend(pairs(Some("1"))?),
            "include" => options
                .includes
                .extend(texts()?.into_iter().map(Into::into)),
            "header" => options.headers.extend(texts()?),
            "instance" => options.instances.extend(pairs(None)?),
            "variant" => {
                let mut items = self.items().into_iter();
                let name =
                    text(&items.next().ok_or_else(|| {
                        self.value.error("expected `variant(name, MACRO = value)`")
                    })?)?;
                options.variants.push(Variant {
                    name,
                    defines: items
                        .map(|item| pair(item, Some("1")))
                        .collect::<Result<_>>()?,
                });
            }
            "bind" => options.binds.extend(
                pairs(None)?
                    .into_iter()
                    .map(|(name, path)| (name, path.replace(' ', ""))),
            ),
            "config" => options.configs.extend(pairs(None)?),
            "std" => options.std = Some(text(&self.value)?.replace(' ', "")),
            "math" => options.math = self.parsed("\"strict\", \"contract\" or \"fast\"")?,
            "opt_level" => options.opt_level = self.parsed("a number")?,
            "wavefront_size" => options.wavefront_size = self.parsed("a number")?,
            "code_object_version" => options.code_object_version = self.parsed("a number")?,
            "compress" if self.value.rest().is_empty() => options.compress = Some(true),
            "compress" => options.compress = self.parsed("true or false")?,
            "crate" => options.crate_path = Some(text(&self.value)?.replace(' ', "")),
            other => {
                return Err(Error(
                    self.span,
                    format!("unknown option `{other}`; the options are {others}{NAMES}"),
                ));
            }
        }
        Ok(())
    }
}
