//! A contract as JSON, for the manifest in a binary. It is the text that the feature `serde` writes,
//! which every user would have to compile if a build used it.

use std::fmt::Debug;

use crate::contract::Contract;
use crate::parameter::{Access, BufferContract, Field, Layout, Parameter};

/// A quoted string, which is valid in TOML too.
pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '\0'..' ' | '\x7f' => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

/// An array of values that are JSON already.
pub fn array(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    format!("[{}]", items.join(","))
}

/// An object of values that are JSON already.
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let members: Vec<String> = members
        .into_iter()
        .map(|(key, value)| format!("{}:{value}", string(key)))
        .collect();
    format!("{{{}}}", members.join(","))
}

/// A number, or arrays of numbers, which Rust prints as JSON does.
fn numbers(value: Option<impl Debug>) -> String {
    or_null(value.map(|value| format!("{value:?}").replace(' ', "")))
}

fn or_null(value: Option<String>) -> String {
    value.unwrap_or_else(|| "null".into())
}

fn strings(texts: &[String]) -> String {
    array(texts.iter().map(|text| string(text)))
}

/// The whole contract. What version 1 lacks is written only where it is used.
pub fn contract(contract: &Contract) -> String {
    let mut members = vec![
        ("version", contract.version.to_string()),
        ("name", string(&contract.name)),
        ("symbol", string(&contract.symbol)),
        (
            "parameters",
            array(contract.parameters.iter().map(parameter)),
        ),
        ("workgroup", numbers(contract.workgroup)),
        ("groups", numbers(contract.groups)),
        ("workgroup_range", numbers(contract.workgroup_range)),
        ("groups_range", numbers(contract.groups_range)),
        ("items", strings(&contract.items)),
        ("exact_grid", contract.exact_grid.to_string()),
        ("requires", strings(&contract.requires)),
    ];
    if !contract.group_counts.is_empty() {
        members.push(("group_counts", strings(&contract.group_counts)));
    }
    if let Some(bytes) = &contract.shared_bytes {
        members.push(("shared_bytes", string(bytes)));
    }
    if contract.any_grid {
        members.push(("any_grid", "true".into()));
    }
    object(members)
}

fn parameter(parameter: &Parameter) -> String {
    let mut members = vec![
        ("name", string(&parameter.name)),
        ("offset", numbers(parameter.offset)),
        ("layout", layout(&parameter.layout)),
        ("buffer", or_null(parameter.buffer.as_ref().map(buffer))),
    ];
    if parameter.widened {
        members.push(("widened", "true".into()));
    }
    if parameter.passed_as.is_some() {
        members.push(("passed_as", numbers(parameter.passed_as)));
    }
    if !parameter.fields.is_empty() {
        members.push(("fields", array(parameter.fields.iter().map(field))));
    }
    if parameter.continues {
        members.push(("continues", "true".into()));
    }
    if parameter.table {
        members.push(("table", "true".into()));
    }
    object(members)
}

fn buffer(buffer: &BufferContract) -> String {
    let access = match buffer.access {
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite => "read-write",
    };
    object([
        ("access", string(access)),
        ("extent", or_null(buffer.extent.as_deref().map(string))),
        ("align", buffer.align.to_string()),
        ("optional", buffer.optional.to_string()),
    ])
}

fn field(field: &Field) -> String {
    object([
        ("name", string(&field.name)),
        ("offset", field.offset.to_string()),
        ("layout", layout(&field.layout)),
    ])
}

fn layout(layout: &Layout) -> String {
    object([
        ("name", string(&layout.name)),
        ("size", layout.size.to_string()),
        ("align", layout.align.to_string()),
    ])
}
