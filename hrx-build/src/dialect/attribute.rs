//! Attributes in every spelling: `[[a::b(x)]]`, `__attribute__((b(x)))`, `alignas(x)` and HIP's macros.

use super::cursor::{Cursor, Tokens, split};
use crate::source::Place;

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    /// `loom`, `hrx`, or empty.
    pub(crate) namespace: &'a str,
    /// Without the underscores around GNU's names.
    pub(crate) name: &'a str,
    pub(crate) arguments: Tokens<'a>,
    pub(crate) at: Place,
    /// All of it, without the brackets.
    pub(crate) tokens: Tokens<'a>,
}

fn attribute<'a>(tokens: Tokens<'a>, mut namespace: &'a str) -> Option<Attribute<'a>> {
    let mut cursor = Cursor::new(tokens, Place::default());
    if cursor.look(1) == "::" {
        namespace = cursor.skip(2)[0].text;
    }
    let name = cursor.name()?;
    let arguments = cursor.group("(").unwrap_or_default();
    Some(Attribute {
        namespace,
        name: name.text.trim_matches('_'),
        arguments,
        at: name.at,
        tokens,
    })
}

/// Reads one `[[...]]`, if it is next.
pub(crate) fn standard<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<Attribute<'a>>> {
    if cursor.peek() != "[" || cursor.look(1) != "[" {
        return None;
    }
    let outer = cursor.group("[")?;
    let mut inner = cursor.within(cursor.within(outer).group("[")?);
    let namespace = if inner.peek() == "using" && inner.look(2) == ":" {
        inner.skip(3)[1].text
    } else {
        ""
    };
    Some(
        split(inner.rest, false)
            .into_iter()
            .filter_map(|tokens| attribute(tokens, namespace))
            .collect(),
    )
}

/// Reads all the attributes that are next, and says whether there was one.
pub(crate) fn read<'a>(cursor: &mut Cursor<'a>, into: &mut Vec<Attribute<'a>>) -> bool {
    let before = cursor.rest.len();
    loop {
        let start = cursor.rest;
        match cursor.peek() {
            "[" if cursor.look(1) == "[" => into.extend(standard(cursor).unwrap_or_default()),
            "__attribute__" | "__attribute" => {
                cursor.skip(1);
                let outer = cursor.group("(").unwrap_or_default();
                let list = cursor.within(outer).group("(").unwrap_or_default();
                into.extend(
                    split(list, false)
                        .into_iter()
                        .filter_map(|tokens| attribute(tokens, "")),
                );
            }
            "alignas" | "_Alignas" | "__align__" | "__launch_bounds__" | "__global__" => {
                if cursor.skip(1)[0].text != "__global__" {
                    cursor.group("(");
                }
                into.extend(attribute(&start[..start.len() - cursor.rest.len()], ""));
            }
            _ => return cursor.rest.len() < before,
        }
    }
}

/// Every attribute among the tokens of `cursor`.
pub(crate) fn all(mut cursor: Cursor<'_>) -> Vec<Attribute<'_>> {
    let mut attributes = Vec::new();
    while !cursor.rest.is_empty() {
        if !read(&mut cursor, &mut attributes) {
            cursor.skip(1);
        }
    }
    attributes
}

impl<'a> Attribute<'a> {
    /// The `key` of `loom::config("key")`.
    pub(crate) fn config_key(&self) -> Option<&'a str> {
        let literal = self
            .arguments
            .first()
            .filter(|_| (self.namespace, self.name) == ("loom", "config"))?;
        Some(literal.text.trim_matches('"'))
    }

    pub(crate) fn is(&self, namespace: &str, name: &str) -> bool {
        self.namespace == namespace && self.name == name
    }

    pub(crate) fn marks_kernel(&self) -> bool {
        self.is("loom", "kernel") || self.is("", "global")
    }

    /// Whether it is one of hrx's own, which no compiler knows.
    pub(crate) fn is_hrx(&self) -> bool {
        self.namespace == "hrx"
            && (KERNEL_ATTRIBUTES.contains(&self.name) || POINTER_ATTRIBUTES.contains(&self.name))
    }

    /// Whether its arguments are part of a contract.
    pub(crate) fn has_contract(&self) -> bool {
        let is_geometry = match self.namespace {
            "loom" => LOOM_CONTRACT_ATTRIBUTES.contains(&self.name),
            _ => GNU_CONTRACT_ATTRIBUTES.contains(&self.name),
        };
        !self.arguments.is_empty() && (self.is_hrx() || is_geometry)
    }
}

/// hrx's attributes of a kernel.
pub(crate) const KERNEL_ATTRIBUTES: [&str; 5] =
    ["items", "groups", "any_grid", "shared_bytes", "require"];

/// hrx's attributes of a pointer.
pub(crate) const POINTER_ATTRIBUTES: [&str; 3] = ["len", "optional", "write_only"];

const LOOM_CONTRACT_ATTRIBUTES: [&str; 7] = [
    "kernel",
    "symbol",
    "assume_aligned",
    "workgroup_size",
    "workgroup_count",
    "workgroup_size_range",
    "workgroup_count_range",
];

/// Without the underscores of `__launch_bounds__`.
pub(crate) const GNU_CONTRACT_ATTRIBUTES: [&str; 4] = [
    "launch_bounds",
    "reqd_work_group_size",
    "amdgpu_flat_work_group_size",
    "amdgpu_waves_per_eu",
];

/// `names` as a list in a message.
pub(crate) fn listed(names: &[&str]) -> String {
    match names {
        [others @ .., last] => format!("`{}` and `{last}`", others.join("`, `")),
        [] => String::new(),
    }
}
