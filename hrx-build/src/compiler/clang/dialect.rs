//! Loom's attributes and spellings in clang's terms.

use std::collections::HashSet;

use super::probes;
use super::vectors::Vectors;
use crate::compiler::job::Job;
use crate::compiler::staging::{Lexed, Rewrite};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::attribute::{self, Attribute, GNU_CONTRACT_ATTRIBUTES};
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
        if attribute.has_contract() {
            let before = if attribute.marks_kernel() {
                "__HRX_KERNEL"
            } else {
                ""
            };
            return Rewrite::Call {
                call: probes::echo(attribute.at),
                before: before.into(),
            };
        } else if attribute.namespace != "loom" {
            return Rewrite::Keep;
        }
        match attribute.name {
            "kernel" => Rewrite::Before("__HRX_KERNEL".into()),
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

    /// What clang needs changed in `file`, besides attributes in `[[...]]`.
    pub(super) fn edits(&self, file: &Lexed<'_>) -> Vec<Edit> {
        let tokens = file.tokens;
        let mut edits = self
            .vectors
            .map_or(Vec::new(), |vectors| vectors.edits(tokens));
        if file.text.contains("config") {
            self.config_edits(tokens, &mut edits);
        }
        for (index, token) in tokens.iter().enumerate() {
            let (before, rest) = tokens.split_at(index);
            let previous = before.last().map_or("", |token| token.text);
            let own = token.start()..token.end();
            match token.text {
                "buffer" => edits.extend(allocation_site(rest).into_iter().flatten()),
                // As the prelude's `__global__`.
                "global" if file.text[..token.start()].ends_with("__attribute__((") => {
                    edits.push(Edit::replace(
                        own,
                        "overloadable, always_inline, host, device",
                    ));
                }
                // A system header could not echo its attributes, so it only loses its warnings.
                "system_header" if matches!(previous, "GCC" | "clang") => {
                    edits.push(Edit::replace(own, "diagnostic ignored \"-Weverything\""));
                }
                _ if token.kind == Kind::Number => {
                    edits.extend(
                        bfloat_literal(token)
                            .map(|digits| Edit::replace(own, format!("((__bf16){digits})"))),
                    );
                }
                // The others are in `[[...]]`, or are being defined.
                _ if !matches!(previous, "::" | "define") => edits.extend(gnu_echo(rest)),
                _ => {}
            }
        }
        edits
    }

    /// Gives each config its value, and checks its conditions.
    fn config_edits(&self, tokens: Tokens<'_>, edits: &mut Vec<Edit>) {
        for Config {
            key,
            name,
            end,
            conditions,
        } in configs(tokens)
        {
            if let Some(value) = self.options.config(&key) {
                edits.push(Edit::insert(
                    end.start(),
                    format!(" = decltype({name})({value})"),
                ));
            }
            let rest = &tokens[tokens.partition_point(|token| token.start() < end.start())..];
            let Some(last) = rest.iter().find(|token| token.text == ";") else {
                continue;
            };
            for Attribute { arguments, .. } in conditions {
                let holds = format!("::loom::predicate::__holds({name}, {})", spell(arguments));
                let check =
                    format!(" static_assert({holds}, \"the config breaks its `loom::where`\");");
                edits.push(Edit::insert(last.end(), check));
            }
        }
    }
}

/// Turns `__launch_bounds__(`, or one of its kin, into an echo of its arguments.
fn gnu_echo(tokens: Tokens<'_>) -> Option<Edit> {
    let [name, open, ..] = tokens else {
        return None;
    };
    let is_contract = open.text == "("
        && name.text != "launch_bounds"
        && GNU_CONTRACT_ATTRIBUTES.contains(&name.text.trim_matches('_'));
    is_contract.then(|| Edit::replace(name.start()..open.end(), probes::echo(name.at)))
}

/// clang lacks the suffix. In a hexadecimal integer it is digits.
fn bfloat_literal<'a>(token: &Token<'a>) -> Option<&'a str> {
    let digits = token
        .text
        .strip_suffix("bf16")
        .or(token.text.strip_suffix("BF16"))?;
    let is_float = !digits.contains(['x', 'X']) || digits.contains(['p', 'P']);
    is_float.then_some(digits)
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

/// If `tokens` start with `buffer::alloca<...>(...)`, marks its argument as one site of allocation.
fn allocation_site(tokens: Tokens<'_>) -> Option<[Edit; 2]> {
    let mut cursor = Cursor::new(tokens, Place::default());
    if !["buffer", "::", "alloca"]
        .iter()
        .all(|text| cursor.eat(text))
    {
        return None;
    }
    cursor.group("<")?;
    let count = cursor.group("(")?;
    Some([
        Edit::insert(count.first()?.start(), "__HRX_SITE("),
        Edit::insert(count.last()?.end(), ")"),
    ])
}
