//! One Rust struct serves every target, so a kernel must be the same to its caller on all of them.

use std::collections::HashSet;

use hrx_contract::expression::Expression;

use super::placement::{Object, Placed};
use crate::interface::{Kernel, Type};
use crate::source::Problem;

/// The kernels of one source as they came out for one target.
#[derive(Clone, Copy)]
pub(crate) struct Build<'a> {
    pub(crate) kernels: &'a [Kernel],
    pub(crate) object: &'a Object,
}

/// One thing that a caller depends on.
#[derive(PartialEq)]
struct Aspect {
    subject: String,
    value: String,
}

/// Fails at the first kernel of `ours` that `theirs` lacks or has otherwise, and shows how they differ.
pub(crate) fn check(ours: Build<'_>, theirs: Build<'_>) -> Result<(), Problem> {
    let our_target = &ours.object.target;
    let their_target = &theirs.object.target;
    for (index, (kernel, placed)) in ours.kernels.iter().zip(&ours.object.placed).enumerate() {
        let name = &kernel.name;
        let Some(other) = theirs
            .kernels
            .get(index)
            .filter(|other| other.name == *name)
        else {
            return Err(kernel.at.problem(format!(
                "every target must have the same kernels, in the same order; {our_target} has `{name}` where {their_target} does not"
            )));
        };
        let other = aspects(other, &theirs.object.placed[index]);
        let mut pairs = aspects(kernel, placed).into_iter().zip(other);
        if let Some((first, second)) = pairs.find(|(first, second)| first != second) {
            return Err(kernel.at.problem(format!(
                "{} of `{name}` must be the same for every target\n  {our_target}: {}\n  {their_target}: {}",
                first.subject, first.value, second.value
            )));
        }
    }
    Ok(())
}

/// The earlier aspects decide which later ones there are, so two lists part where the kernels first do.
fn aspects(kernel: &Kernel, placed: &Placed) -> Vec<Aspect> {
    let mut aspects = Vec::new();
    let mut add = |subject: &str, value: String| {
        aspects.push(Aspect {
            subject: subject.into(),
            value,
        })
    };
    add("the signature", kernel.to_string());
    add("the symbol", kernel.symbol.clone());
    let mut waiting: Vec<&Type> = kernel.parameters.iter().map(|it| &it.ty).collect();
    let mut seen = HashSet::new();
    while let Some(ty) = waiting.pop() {
        if seen.insert(ty.shape()) {
            add(&format!("the type `{ty}`"), layout(ty, &mut waiting));
        }
    }
    for (parameter, slot) in kernel.parameters.iter().zip(&placed.slots) {
        let name = &parameter.name;
        add(&format!("the offset of `{name}`"), or_none(slot.offset));
        if let Some(buffer) = &parameter.buffer {
            add(
                &format!("the length of `{name}`"),
                listed(buffer.len.as_slice()),
            );
            add(&format!("the alignment of `{name}`"), or_none(buffer.align));
            add(
                &format!("`write_only` on `{name}`"),
                buffer.write_only.to_string(),
            );
            add(
                &format!("`__restrict__` on `{name}`"),
                buffer.unaliased.to_string(),
            );
        }
    }
    let geometry = &kernel.geometry;
    add("the workgroup size", or_none(geometry.workgroup));
    add("the workgroup count", or_none(geometry.groups));
    add("`groups`", listed(&geometry.group_counts));
    add(
        "the range of workgroup sizes",
        or_none(geometry.workgroup_range),
    );
    add(
        "the range of workgroup counts",
        or_none(geometry.groups_range),
    );
    add("`items`", listed(&geometry.items));
    add("`any_grid`", geometry.any_grid.to_string());
    add("`shared_bytes`", listed(geometry.shared_bytes.as_slice()));
    add("the requirements", listed(&kernel.requires));
    aspects
}

/// Describes `ty`, and adds the types within it to `inner`.
fn layout<'a>(ty: &'a Type, inner: &mut Vec<&'a Type>) -> String {
    let contents = match ty {
        Type::Record(record) => {
            inner.extend(record.fields.iter().map(|field| &field.ty));
            let fields = record.fields.iter();
            fields
                .map(|field| format!(", {}: {} at {}", field.name, field.ty, field.offset))
                .collect()
        }
        Type::Enum(enumeration) => {
            let values = enumeration.values.iter();
            let values: String = values
                .map(|(name, value)| format!(", {name} = {value}"))
                .collect();
            format!(", over {}{values}", enumeration.underlying)
        }
        Type::Array(element, _) | Type::Pointer { to: element, .. } => {
            inner.push(element);
            String::new()
        }
        _ => String::new(),
    };
    format!("{} bytes, aligned to {}{contents}", ty.size(), ty.align())
}

fn or_none(value: Option<impl std::fmt::Debug>) -> String {
    value.map_or("none".into(), |value| format!("{value:?}"))
}

fn listed(expressions: &[Expression]) -> String {
    let texts: Vec<String> = expressions.iter().map(Expression::to_string).collect();
    if texts.is_empty() {
        "none".into()
    } else {
        texts.join(", ")
    }
}
