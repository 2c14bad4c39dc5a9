//! The option `specialize`: values that are fixed when a kernel is compiled, and chosen when the program runs.

use std::fmt;
use std::str::FromStr;

use hrx_contract::IntegerType;

use super::name::is_identifier;
use super::variant::Variant;

/// One such value, written `TILE: u32 = 16 in 8..=64`. A name in quotes is a config's.
#[derive(Clone, Debug)]
pub struct Declared {
    pub(crate) name: String,
    pub(crate) is_config: bool,
    pub(crate) ty: IntegerType,
    pub(crate) default: i128,
    pub(crate) least: i128,
    pub(crate) greatest: i128,
}

fn number(text: &str) -> Option<i128> {
    match text.trim() {
        "false" => Some(0),
        "true" => Some(1),
        digits => digits.replace(['_', ' '], "").parse().ok(),
    }
}

impl Declared {
    fn read(text: &str) -> Option<Self> {
        let (name, rest) = text.rsplit_once(':')?;
        let (ty, rest) = rest.split_once('=')?;
        let ty = IntegerType::from_name(ty.trim()).filter(|ty| ty.bits <= 64)?;
        let rest = rest.replace(' ', "");
        let (default, least, greatest) = match rest.split_once("in") {
            Some((default, range)) => {
                let (least, greatest) = range.split_once("..=")?;
                (default, number(least)?, number(greatest)?)
            }
            None => (rest.as_str(), ty.min(), ty.max()),
        };
        let name = name.trim();
        Some(Self {
            name: name.trim_matches('"').into(),
            is_config: name.starts_with('"'),
            ty,
            default: number(default)?,
            least,
            greatest,
        })
    }

    pub(crate) fn allows(&self, value: i128) -> bool {
        (self.least..=self.greatest).contains(&value)
    }

    /// The name of its field in Rust.
    pub(crate) fn field(&self) -> String {
        self.name.to_lowercase().replace(['.', '-'], "_")
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if !is_identifier(&self.field()) || !self.is_config && !is_identifier(&self.name) {
            Err(format!(
                "in `specialize({self})`: the name is no macro's or config's"
            ))
        } else if !(self.ty.holds(self.least)
            && self.ty.holds(self.greatest)
            && self.allows(self.default))
        {
            Err(format!(
                "in `specialize({self})`: the default must lie in the range, and the range in the type"
            ))
        } else {
            Ok(())
        }
    }
}

impl FromStr for Declared {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::read(text).ok_or_else(|| {
            "expected `NAME: u32 = 16` or `NAME: u32 = 16 in 8..=64`, for an integer or a `bool`, with literals".into()
        })
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name,
            ty,
            default,
            least,
            greatest,
            ..
        } = self;
        let quote = if self.is_config { "\"" } else { "" };
        write!(
            f,
            "{quote}{name}{quote}: {ty} = {default} in {least}..={greatest}"
        )
    }
}

pub(crate) fn defaults(declared: &[Declared]) -> Vec<i128> {
    declared.iter().map(|it| it.default).collect()
}

/// Such as `TILE = 16, DEPTH = 8`.
pub(crate) fn label(declared: &[Declared], values: &[i128]) -> String {
    let pairs = declared
        .iter()
        .zip(values)
        .map(|(it, value)| format!("{} = {value}", it.name));
    pairs.collect::<Vec<_>>().join(", ")
}

/// The values of a label , if it has just these names, each in its range.
pub(crate) fn read_label(declared: &[Declared], label: &str) -> Option<Vec<i128>> {
    let pairs: Vec<_> = label
        .split(',')
        .map(|pair| pair.split_once('='))
        .collect::<Option<_>>()?;
    let value = |it: &Declared| {
        let (_, value) = pairs.iter().find(|(name, _)| name.trim() == it.name)?;
        number(value).filter(|value| it.allows(*value))
    };
    declared
        .iter()
        .map(value)
        .collect::<Option<_>>()
        .filter(|_| pairs.len() == declared.len())
}

/// The build with these `values`. That of the defaults has no name.
pub(crate) fn variant(declared: &[Declared], values: &[i128]) -> Variant {
    let mut variant = Variant {
        values: values.into(),
        ..Variant::default()
    };
    for (it, value) in declared.iter().zip(values) {
        let list = if it.is_config {
            &mut variant.configs
        } else {
            &mut variant.defines
        };
        let is_truth = it.is_config && it.ty == IntegerType::BOOL;
        let text = if is_truth {
            (*value != 0).to_string()
        } else {
            value.to_string()
        };
        list.push((it.name.clone(), text));
    }
    if values != defaults(declared) {
        let numbers = values
            .iter()
            .map(|value| value.to_string().replace('-', "m"));
        variant.name = numbers.collect::<Vec<_>>().join("_");
    }
    variant
}
