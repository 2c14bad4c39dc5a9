//! Loom's attributes and spellings in clang's terms.

use std::collections::HashSet;

use super::vectors::Vectors;
use crate::compiler::Job;
use crate::compiler::staging::Rewrite;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::{Kind, Token, spell, tokenize};
use crate::request::options::{Math, Options};
use crate::source::{Edit, Place};

pub(super) struct Dialect<'a> {
    options: &'a Options,
    /// The keys that the source itself defines.
    defined: HashSet<String>,
    pub(super) vectors: Option<Vectors>,
}

impl<'a> Dialect<'a> {
    pub(super) fn new(job: &Job<'a>) -> Result<Self> {
        let mut defined = HashSet::new();
        for file in job
            .sources
            .files
            .iter()
            .filter(|file| file.text.contains("config"))
        {
            let tokens = tokenize(&file.text, 0);
            defined.extend(
                configs(&tokens)
                    .filter(|config| config.end.text != ";")
                    .map(|config| config.key),
            );
        }
        for (key, value) in &job.options.configs {
            if defined.contains(key) {
                return Err(Diagnostic::error(format!(
                    "the source defines the config `{key}`, so no option can"
                )));
            } else if value.is_empty()
                || !value
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
            {
                return Err(Diagnostic::error(format!(
                    "the config `{key}` is `{value}`; it takes a number, `true` or `false`"
                )));
            }
        }
        Ok(Self {
            options: job.options,
            defined,
            vectors: Vectors::needed(job.sources),
        })
    }

    /// An attribute that is kept is unknown to clang, whose warning `explanation` turns into an error. So none
    /// is ignored, and one in a skipped `#if` arm does no harm.
    pub(super) fn rewrite(&self, attribute: &Attribute<'_>) -> Rewrite {
        if attribute.namespace != "loom" {
            let is_entrys = matches!(
                attribute.name,
                "amdgpu_flat_work_group_size" | "amdgpu_waves_per_eu"
            );
            return if is_entrys {
                Rewrite::Remove
            } else {
                Rewrite::Keep
            };
        }
        match attribute.name {
            "kernel" => Rewrite::Before("__global__".into()),
            "workgroup" => Rewrite::Before("__shared__".into()),
            "inline" | "force_inline" => Rewrite::Before("__attribute__((always_inline))".into()),
            "noinline" => Rewrite::Before("__attribute__((noinline))".into()),
            "unroll" if attribute.arguments.is_empty() => {
                Rewrite::Before("_Pragma(\"unroll\")".into())
            }
            "unroll" => Rewrite::Before(format!("__HRX_UNROLL({})", spell(attribute.arguments))),
            "config"
                if attribute.config_key().is_some_and(|key| {
                    self.defined.contains(key) || self.options.config(key).is_some()
                }) =>
            {
                Rewrite::Remove
            }
            // Every function is a device function, and clang schedules loops by itself.
            "device" | "pipeline" | "schedule" => Rewrite::Remove,
            // A permission, which need not be used. Under fast math, a list of them takes the others away.
            "fastmath"
                if self.options.math != Some(Math::Fast) || attribute.arguments.is_empty() =>
            {
                Rewrite::Remove
            }
            // A config's is checked by `edits`. A function's is a promise, outside a template family.
            "where" => Rewrite::Remove,
            // The entry point has these.
            "workgroup_size"
            | "workgroup_count"
            | "workgroup_size_range"
            | "workgroup_count_range"
            | "symbol"
            | "noalias"
            | "assume_aligned" => Rewrite::Remove,
            _ => Rewrite::Keep,
        }
    }

    /// What clang needs changed in `text`, besides attributes.
    pub(super) fn edits(&self, text: &str) -> Vec<Edit> {
        let matters = ["config", "alloca", "bf16", "BF16", "((global"]
            .iter()
            .any(|word| text.contains(word));
        let tokens = if matters || self.vectors.is_some() {
            tokenize(text, 0)
        } else {
            Vec::new()
        };
        let mut edits = self
            .vectors
            .map_or(Vec::new(), |vectors| vectors.edits(&tokens));
        let mut replace = |range, text| edits.push(Edit { range, text });
        for Config {
            key,
            name,
            end,
            conditions,
        } in configs(&tokens)
        {
            if let Some(value) = self.options.config(&key) {
                replace(
                    end.start()..end.start(),
                    format!(" = decltype({name})({value})"),
                );
            }
            let rest = &tokens[tokens.partition_point(|token| token.start() < end.start())..];
            let Some(last) = rest.iter().find(|token| token.text == ";") else {
                continue;
            };
            for Attribute { arguments, .. } in conditions {
                let holds = format!("::loom::predicate::__holds({name}, {})", spell(arguments));
                replace(
                    last.end()..last.end(),
                    format!(" static_assert({holds}, \"the config breaks its `loom::where`\");"),
                );
            }
        }
        for (index, token) in tokens.iter().enumerate() {
            if let Some((start, end)) = allocated(&tokens[index..]) {
                replace(start..start, "__HRX_SITE(".into());
                replace(end..end, ")".into());
            } else if token.text == "global" && text[..token.start()].ends_with("__attribute__((") {
                // As the prelude's `__global__`.
                replace(
                    token.start()..token.end(),
                    "overloadable, always_inline".into(),
                );
            } else if let Some(digits) = bfloat_literal(token) {
                replace(token.start()..token.end(), format!("((__bf16){digits})"));
            }
        }
        edits
    }
}

/// clang lacks the suffix. In a hexadecimal integer it is digits.
fn bfloat_literal<'a>(token: &Token<'a>) -> Option<&'a str> {
    let digits = token
        .text
        .strip_suffix("bf16")
        .or(token.text.strip_suffix("BF16"))?;
    (token.kind == Kind::Number && (!digits.contains(['x', 'X']) || digits.contains(['p', 'P'])))
        .then_some(digits)
}

/// The declaration of a `[[loom::config("key")]]`.
struct Config<'a> {
    key: String,
    name: &'a str,
    /// The semicolon, or the start of its initialiser.
    end: &'a Token<'a>,
    /// Each `loom::where` in the same brackets.
    conditions: Vec<Attribute<'a>>,
}

fn configs<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = Config<'a>> {
    (0..tokens.len()).filter_map(move |start| {
        let mut cursor = Cursor::new(&tokens[start..], Place::default());
        let mut conditions = attribute::standard(&mut cursor)?;
        let key = conditions.iter().find_map(Attribute::config_key)?.into();
        conditions.retain(|attribute| (attribute.namespace, attribute.name) == ("loom", "where"));
        let pair = cursor
            .rest
            .windows(2)
            .find(|pair| matches!(pair[1].text, ";" | "=" | "{"))?;
        Some(Config {
            key,
            name: pair[0].text,
            end: &pair[1],
            conditions,
        })
    })
}

/// Where the argument lies, if `tokens` start with `buffer::alloca<...>(...)`.
fn allocated(tokens: Tokens<'_>) -> Option<(usize, usize)> {
    let mut cursor = Cursor::new(tokens, Place::default());
    ["buffer", "::", "alloca"]
        .iter()
        .all(|text| cursor.eat(text))
        .then(|| cursor.group("<"))??;
    let count = cursor.group("(")?;
    Some((count.first()?.start(), count.last()?.end()))
}
