//! The TOML that hrx writes for itself to read. Each value is a word, a table, or a list of either.

use std::fmt::Display;
use std::str::FromStr;

use hrx_contract::json::string as quoted;
use toml::de::{DeTable, DeValue};

use super::manifest::{Document, Value};
use crate::diagnostic::{Diagnostic, Result};

/// A table, as it is written. What is absent, false or empty is left out.
#[derive(Default)]
pub(crate) struct Table(Vec<String>);

fn spell(word: impl Display) -> String {
    let text = word.to_string();
    let is_number = text.parse::<i64>().is_ok_and(|it| it.to_string() == text);
    if is_number || text == "true" {
        text
    } else {
        quoted(&text)
    }
}

impl Table {
    fn with(mut self, key: &str, value: &str) -> Self {
        let is_bare = key
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
        let key = if is_bare { key.into() } else { quoted(key) };
        self.0.push(format!("{key} = {value}"));
        self
    }

    fn list(self, key: &str, items: &[String]) -> Self {
        if items.is_empty() {
            self
        } else {
            self.with(key, &format!("[{}]", items.join(", ")))
        }
    }

    pub(crate) fn word(self, key: &str, word: impl Display) -> Self {
        self.with(key, &spell(word))
    }

    pub(crate) fn maybe(self, key: &str, word: Option<impl Display>) -> Self {
        word.into_iter()
            .fold(self, |table, word| table.word(key, word))
    }

    pub(crate) fn flag(self, key: &str, is_set: bool) -> Self {
        self.maybe(key, is_set.then_some(true))
    }

    pub(crate) fn words(self, key: &str, words: impl IntoIterator<Item: Display>) -> Self {
        self.list(key, &words.into_iter().map(spell).collect::<Vec<_>>())
    }

    pub(crate) fn tables(self, key: &str, tables: impl IntoIterator<Item = Self>) -> Self {
        self.list(
            key,
            &tables.into_iter().map(|it| it.inline()).collect::<Vec<_>>(),
        )
    }

    pub(crate) fn inline(&self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    /// A line for each key.
    pub(crate) fn lines(&self) -> String {
        self.0.iter().map(|line| format!("{line}\n")).collect()
    }

    /// The same under a `header`, such as `[[build]]`.
    pub(crate) fn section(&self, header: &str) -> String {
        format!("\n{header}\n{}", self.lines())
    }
}

/// A table, as it is read.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    file: &'a Document,
    table: &'a DeTable<'a>,
    start: usize,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(file: &'a Document, table: &'a DeTable<'a>) -> Self {
        Self {
            file,
            table,
            start: 0,
        }
    }

    pub(crate) fn invalid(self, key: &str) -> Diagnostic {
        let at = self.table.get(key).map_or(self.start, |it| it.span().start);
        self.file.error(at, format!("`{key}` is missing or wrong"))
    }

    fn parse<T: FromStr>(self, key: &str, value: &Value<'_>) -> Result<T> {
        let word = match value.get_ref() {
            DeValue::String(text) => text.parse().ok(),
            DeValue::Integer(number) if number.radix() == 10 => number.as_str().parse().ok(),
            DeValue::Boolean(flag) => flag.to_string().parse().ok(),
            _ => None,
        };
        word.ok_or_else(|| self.invalid(key))
    }

    fn list(self, key: &str) -> Result<&'a [Value<'a>]> {
        self.table
            .get(key)
            .map_or(Ok(&[]), |list| self.file.list(list))
    }

    fn within(self, value: &'a Value<'a>) -> Result<Self> {
        Ok(Self {
            table: self.file.inner(value)?,
            start: value.span().start,
            ..self
        })
    }

    pub(crate) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.table.keys().map(|key| key.get_ref().as_ref())
    }

    pub(crate) fn word<T: FromStr>(self, key: &str) -> Result<T> {
        self.maybe(key)?.ok_or_else(|| self.invalid(key))
    }

    pub(crate) fn maybe<T: FromStr>(self, key: &str) -> Result<Option<T>> {
        self.table
            .get(key)
            .map(|value| self.parse(key, value))
            .transpose()
    }

    pub(crate) fn flag(self, key: &str) -> Result<bool> {
        Ok(self.maybe(key)?.unwrap_or(false))
    }

    pub(crate) fn words<T: FromStr>(self, key: &str) -> Result<Vec<T>> {
        self.list(key)?
            .iter()
            .map(|value| self.parse(key, value))
            .collect()
    }

    pub(crate) fn table(self, key: &str) -> Result<Self> {
        self.within(self.table.get(key).ok_or_else(|| self.invalid(key))?)
    }

    pub(crate) fn tables<T>(
        self,
        key: &str,
        mut read: impl FnMut(Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.list(key)?
            .iter()
            .map(|value| read(self.within(value)?))
            .collect()
    }

    /// Fails unless this hrx reads the table's `version`.
    pub(crate) fn check_version(self, latest: u32) -> Result<()> {
        if self.word::<u32>("version")? <= latest {
            return Ok(());
        }
        Err(self.file.error(
            0,
            format!("this hrx reads version {latest} of this file; update hrx"),
        ))
    }
}
