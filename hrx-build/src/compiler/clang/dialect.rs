//! Loom's attributes in clang's terms, and clang's messages in Loom's.

use std::collections::HashSet;

use crate::compiler::staging::Rewrite;
use crate::compiler::{Job, Message};
use crate::cpp::attribute::{self, Attribute};
use crate::cpp::cursor::{Cursor, Tokens};
use crate::cpp::lexer::{Token, spell, tokenize};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::source::{Edit, Place};

pub(super) struct Dialect<'a> {
    /// The values that the options give.
    configs: &'a [(String, String)],
    /// The keys that the source itself defines.
    defined: HashSet<String>,
}

impl<'a> Dialect<'a> {
    pub(super) fn new(job: &Job<'a>) -> Result<Self> {
        let mut defined = HashSet::new();
        for file in job.sources.files.iter().filter(|file| file.text.contains("config")) {
            let tokens = tokenize(&file.text, 0);
            defined.extend(configs(&tokens).filter(|config| config.end.text != ";").map(|config| config.key));
        }
        for (key, value) in &job.options.configs {
            if defined.contains(key) {
                return Err(Diagnostic::error(format!(
                    "the source defines the config `{key}`, so no option can"
                )));
            } else if value.is_empty()
                || !value.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
            {
                return Err(Diagnostic::error(format!(
                    "the config `{key}` is `{value}`; it takes a number, `true` or `false`"
                )));
            }
        }
        Ok(Self { configs: &job.options.configs, defined })
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.configs.iter().find(|config| config.0 == key).map(|config| &*config.1)
    }

    /// An attribute that is kept is unknown to clang, whose warning [`explain`] turns into an error. So none
    /// is ignored, and one in a skipped `#if` arm does no harm.
    pub(super) fn rewrite(&self, attribute: &Attribute<'_>) -> Rewrite {
        if attribute.namespace != "loom" {
            return Rewrite::Keep;
        }
        match attribute.name {
            "kernel" => Rewrite::Before("__global__".into()),
            "workgroup" => Rewrite::Before("__shared__".into()),
            "inline" | "force_inline" => Rewrite::Before("__attribute__((always_inline))".into()),
            "noinline" => Rewrite::Before("__attribute__((noinline))".into()),
            "unroll" if attribute.arguments.is_empty() => Rewrite::Before("_Pragma(\"unroll\")".into()),
            "unroll" => Rewrite::Before(format!("__HRX_UNROLL({})", spell(attribute.arguments))),
            "config"
                if key(attribute)
                    .is_some_and(|key| self.defined.contains(&key) || self.value(&key).is_some()) =>
            {
                Rewrite::Remove
            }
            // Every function is a device function, and clang schedules loops by itself.
            "device" | "pipeline" | "schedule" => Rewrite::Remove,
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

    /// Gives each config its value, and wraps the count of each `buffer::alloca` for `<loomcxx/buffer.h>`.
    pub(super) fn edits(&self, text: &str) -> Vec<Edit> {
        let tokens =
            if text.contains("config") || text.contains("alloca") { tokenize(text, 0) } else { Vec::new() };
        let insert = |at: usize, text: String| Edit { range: at..at, text };
        let values = configs(&tokens).filter_map(|Config { key, name, end }| {
            Some(insert(end.start(), format!(" = decltype({name})({})", self.value(&key)?)))
        });
        let counts = (0..tokens.len()).filter_map(|start| allocated(&tokens[start..]));
        let wrappers =
            counts.flat_map(|(start, end)| [insert(start, "__HRX_SITE(".into()), insert(end, ")".into())]);
        values.chain(wrappers).collect()
    }
}

/// The declaration of a `[[loom::config("key")]]`.
struct Config<'a> {
    key: String,
    name: &'a str,
    /// The semicolon, or the start of its initialiser.
    end: &'a Token<'a>,
}

fn key(attribute: &Attribute<'_>) -> Option<String> {
    let literal = attribute
        .arguments
        .first()
        .filter(|_| (attribute.namespace, attribute.name) == ("loom", "config"))?;
    Some(literal.text.trim_matches('"').into())
}

fn configs<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = Config<'a>> {
    (0..tokens.len()).filter_map(move |start| {
        let mut cursor = Cursor::new(&tokens[start..], Place::default());
        let key = attribute::standard(&mut cursor)?.iter().find_map(key)?;
        let pair = cursor.rest.windows(2).find(|pair| matches!(pair[1].text, ";" | "=" | "{"))?;
        Some(Config { key, name: pair[0].text, end: &pair[1] })
    })
}

/// Where the argument lies, if `tokens` start with `buffer::alloca<...>(...)`.
fn allocated(tokens: Tokens<'_>) -> Option<(usize, usize)> {
    let mut cursor = Cursor::new(tokens, Place::default());
    ["buffer", "::", "alloca"].iter().all(|text| cursor.eat(text)).then(|| cursor.group("<"))??;
    let count = cursor.group("(")?;
    Some((count.first()?.start(), count.last()?.end()))
}

/// Puts clang's messages about the dialect into the dialect's terms.
pub(super) fn explain(message: Message) -> Message {
    let quoted = |before: &str| Some(message.text.strip_prefix(before)?.split_once('\'')?.0);
    let explained = if let Some(name) = quoted("unknown attribute '") {
        unknown_attribute(name)
    } else if let Some(name) = quoted("use of undeclared identifier '").or(quoted("unknown type name '")) {
        unknown_name(name)
    } else if let Some(header) = quoted("'loomcxx/").filter(|_| message.text.ends_with("file not found")) {
        Some(format!("<loomcxx/{header}> needs libloomc; hrx has no such header for clang"))
    } else {
        advice(&message.text).map(|advice| format!("{}; {advice}", message.text))
    };
    match explained {
        Some(text) if message.severity != Severity::Note => {
            Message { severity: Severity::Error, text, ..message }
        }
        _ => message,
    }
}

fn unknown_attribute(name: &str) -> Option<String> {
    Some(match name.split_once("::")? {
        ("loom", "config") => "this config has no value; give it one with the option `config`".into(),
        ("loom", _) => format!("`{name}` needs libloomc; clang cannot honour it as written"),
        ("hrx", _) => {
            format!("`{name}` is unknown; hrx has `len`, `optional`, `write_only`, `items` and `require`")
        }
        _ => return None,
    })
}

fn unknown_name(name: &str) -> Option<String> {
    Some(if name.starts_with("__builtin_amdgcn_") {
        format!(
            "`{name}` is a builtin of AMD GPUs, if of any; put it under `#ifdef __AMDGCN__`, or name only those in `targets`"
        )
    } else if name.starts_with("__nvvm_") {
        format!(
            "`{name}` is a builtin of NVIDIA GPUs, if of any; put it under `#ifdef __NVPTX__`, or name only those in `targets`"
        )
    } else if name.starts_with("__float8_") {
        format!("under clang, `{name}` needs `#include <loomcxx/numeric.h>`")
    } else if name.starts_with("LOOM_TEMPLATE_") {
        format!("`{name}` needs libloomc; clang has no template families")
    } else {
        return None;
    })
}

fn advice(text: &str) -> Option<&'static str> {
    Some(if text.starts_with("no ") && text.contains(" in namespace 'loom") {
        "if its header is included, this part of Loom needs libloomc"
    } else if text.starts_with("invalid vector element type") && text.contains("float8<") {
        "a vector of 8-bit floats needs libloomc"
    } else if text.starts_with("no matching function for call to 'site_of'") {
        "an `alloca` whose count is no constant expression needs libloomc"
    } else if text.starts_with("no libcall available") {
        "call the function of <cmath>, not its builtin"
    } else {
        return None;
    })
}
