//! Reading TOML: Cargo's manifests, and the tables of `hrx.toml` and `hrx.lock`.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::storage::files::read_text;

pub(crate) type Value<'a> = Spanned<DeValue<'a>>;

/// A TOML file whose errors point into it.
pub(crate) struct Document {
    name: String,
    text: String,
}

impl Document {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(&path.display().to_string(), read_text(path)?))
    }

    pub(crate) fn new(name: &str, text: String) -> Self {
        Self {
            name: name.into(),
            text,
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn table(&self) -> Result<DeTable<'_>> {
        let table = DeTable::parse(&self.text).map(Spanned::into_inner);
        table
            .map_err(|error| self.error(error.span().map_or(0, |span| span.start), error.message()))
    }

    pub(crate) fn error(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        let location = Location::find(Some(&self.name), &self.text, offset);
        Diagnostic::new(Severity::Error, message, Some(location))
    }

    fn expect<T>(&self, value: &Value<'_>, found: Option<T>, what: &str) -> Result<T> {
        found.ok_or_else(|| self.error(value.span().start, format!("expected {what}")))
    }

    pub(crate) fn string(&self, value: &Value<'_>) -> Result<String> {
        self.expect(
            value,
            value.get_ref().as_str().map(String::from),
            "a string",
        )
    }

    pub(crate) fn number(&self, value: &Value<'_>) -> Result<u32> {
        let number = value
            .get_ref()
            .as_integer()
            .and_then(|digits| u32::from_str_radix(digits.as_str(), digits.radix()).ok());
        self.expect(value, number, "a whole number")
    }

    pub(crate) fn switch(&self, value: &Value<'_>) -> Result<bool> {
        self.expect(value, value.get_ref().as_bool(), "true or false")
    }

    pub(crate) fn list<'a, 'b>(&self, value: &'a Value<'b>) -> Result<&'a [Value<'b>]> {
        self.expect(
            value,
            value.get_ref().as_array().map(|array| &array[..]),
            "a list",
        )
    }

    pub(crate) fn inner<'a, 'b>(&self, value: &'a Value<'b>) -> Result<&'a DeTable<'b>> {
        self.expect(value, value.get_ref().as_table(), "a table")
    }

    /// A table of strings, where numbers and booleans stand for their spelling.
    pub(crate) fn pairs(&self, value: &Value<'_>) -> Result<Vec<(String, String)>> {
        let text = |value: &Value<'_>| match value.get_ref() {
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
                Ok(self.text[value.span()].replace('_', ""))
            }
            _ => self.string(value),
        };
        self.inner(value)?
            .iter()
            .map(|(key, value)| Ok((key.get_ref().to_string(), text(value)?)))
            .collect()
    }
}

/// The path by which the package at `root` knows the `hrx` library.
pub fn crate_path(root: &Path) -> String {
    // A member may inherit the dependency, name and all, from its workspace.
    let renamed = root.ancestors().find_map(|folder| {
        let manifest = Document::read(&folder.join("Cargo.toml"))
            .ok()
            .filter(|it| it.text.contains("hrx-kernel"))?;
        let usual = |line: &str| {
            line.starts_with("hrx-kernel =")
                || line.starts_with("hrx =") && line.contains("hrx-kernel")
        };
        if manifest.text.lines().any(usual) {
            return Some("hrx".into());
        }
        find_rename(&manifest.table().ok()?)
    });
    format!(
        "::{}",
        renamed.as_deref().unwrap_or("hrx").replace('-', "_")
    )
}

fn find_rename(table: &DeTable<'_>) -> Option<String> {
    table
        .iter()
        .filter(|(key, _)| !["patch", "build-dependencies"].contains(&key.get_ref().as_ref()))
        .find_map(|(key, value)| {
            let key = key.get_ref();
            let inner = value.get_ref().as_table()?;
            let package = inner
                .get("package")
                .and_then(|name| name.get_ref().as_str());
            if package == Some("hrx-kernel") {
                Some(key.to_string())
            } else {
                find_rename(inner)
            }
        })
}
