//! A kernel's contract in its two forms: Rust that builds it, and the JSON that tools read from a binary.

use std::fmt::Write;

use super::{Binding, Style, json};
use crate::interface::{Buffer, Geometry, Parameter, Type};
use crate::object::placement::Placed;

fn offsets(binding: &Binding<'_>) -> Vec<Option<u32>> {
    binding.builds.first().map_or_else(
        || Placed::in_order(binding.kernel).offsets,
        |build| build.1.offsets.clone(),
    )
}

fn is_widened(binding: &Binding<'_>, parameter: &Parameter) -> bool {
    binding
        .builds
        .first()
        .is_some_and(|build| build.1.widens(parameter))
}

/// In Rust, and in JSON.
fn access(buffer: &Buffer) -> (&str, &str) {
    match (buffer.constant, buffer.write_only) {
        (true, _) => ("Read", "read"),
        (_, true) => ("Write", "write"),
        _ => ("ReadWrite", "read-write"),
    }
}

fn alignment(parameter: &Parameter, buffer: &Buffer) -> u64 {
    parameter.ty.align().max(buffer.align.unwrap_or(1).into())
}

/// Safe code picks a trusted kernel's grid, and the author vouched only for the one that `items` gives.
fn is_exact(geometry: &Geometry, style: &Style<'_>) -> bool {
    style.trusted && !geometry.items.is_empty()
}

pub(super) fn rust(binding: &Binding<'_>, style: &Style<'_>) -> String {
    let (kernel, hrx) = (binding.kernel, style.hrx);
    let mut text = format!("{hrx}::Contract::new({:?})", binding.name);
    if kernel.symbol != binding.name {
        _ = write!(text, ".symbol({:?})", kernel.symbol);
    }
    for ((parameter, ty), offset) in kernel
        .parameters
        .iter()
        .zip(&binding.types)
        .zip(offsets(binding))
    {
        let offset = offset.map_or("::core::option::Option::None".into(), |offset| {
            format!("{offset}u32")
        });
        let head = format!(
            "{:?}, {offset}, {hrx}::Layout::of::<{}>()",
            parameter.name,
            ty.as_deref().unwrap_or("u8")
        );
        let Some(buffer) = &parameter.buffer else {
            let widened = if is_widened(binding, parameter) {
                ".widened()"
            } else {
                ""
            };
            _ = write!(
                text,
                ".parameter({hrx}::Parameter::constant({head}){widened})"
            );
            continue;
        };
        _ = write!(
            text,
            ".parameter({hrx}::Parameter::buffer({head}, {hrx}::Access::{})",
            access(buffer).0
        );
        text.extend(
            buffer
                .len
                .iter()
                .map(|len| format!(".extent({:?})", len.to_string())),
        );
        text.extend(
            buffer
                .align
                .map(|_| format!(".align({})", alignment(parameter, buffer))),
        );
        text += if buffer.optional { ".optional())" } else { ")" };
    }
    let geometry = &kernel.geometry;
    text.extend(
        geometry
            .workgroup
            .map(|size| format!(".workgroup({size:?})")),
    );
    text.extend(geometry.groups.map(|count| format!(".groups({count:?})")));
    text.extend(
        geometry
            .workgroup_range
            .map(|range| format!(".workgroup_range({range:?})")),
    );
    text.extend(
        geometry
            .groups_range
            .map(|range| format!(".groups_range({range:?})")),
    );
    if !geometry.items.is_empty() {
        _ = write!(
            text,
            ".items(&{:?})",
            Vec::from_iter(geometry.items.iter().map(ToString::to_string))
        );
    }
    text.extend(is_exact(geometry, style).then_some(".exact_grid()"));
    text.extend(
        kernel
            .requires
            .iter()
            .map(|condition| format!(".require({:?})", condition.to_string())),
    );
    text
}

/// As `Element::NAME`.
fn element_name(ty: &Type) -> String {
    match ty {
        Type::Array(element, _) => element_name(element),
        Type::Vector { element, .. } => element.to_string(),
        other => other.to_string(),
    }
}

pub(super) fn json(binding: &Binding<'_>, style: &Style<'_>) -> String {
    let (kernel, geometry) = (binding.kernel, &binding.kernel.geometry);
    let parameters = kernel.parameters.iter().zip(offsets(binding)).map(|(parameter, offset)| {
        let (name, ty) = (json::string(&parameter.name), &parameter.ty);
        let layout = format!(
            r#"{{"name":{},"size":{},"align":{}}}"#,
            json::string(&element_name(ty)),
            ty.size(),
            ty.align()
        );
        let buffer = parameter.buffer.as_ref().map_or("null".into(), |buffer| {
            let extent = buffer.len.as_ref().map_or("null".into(), |len| json::string(&len.to_string()));
            let (access, align, optional) = (access(buffer).1, alignment(parameter, buffer), buffer.optional);
            format!(r#"{{"access":"{access}","extent":{extent},"align":{align},"optional":{optional}}}"#)
        });
        let widened = if is_widened(binding, parameter) { r#","widened":true"# } else { "" };
        format!(
            r#"{{"name":{name},"offset":{},"layout":{layout},"buffer":{buffer}{widened}}}"#,
            json::numbers(offset)
        )
    });
    let expressions =
        |all: &[_]| json::list(all.iter().map(|it| json::string(&ToString::to_string(it))));
    let fields = [
        ("name", json::string(&binding.name)),
        ("symbol", json::string(&kernel.symbol)),
        ("parameters", json::list(parameters)),
        ("workgroup", json::numbers(geometry.workgroup)),
        ("groups", json::numbers(geometry.groups)),
        ("workgroup_range", json::numbers(geometry.workgroup_range)),
        ("groups_range", json::numbers(geometry.groups_range)),
        ("items", expressions(&geometry.items)),
        ("exact_grid", is_exact(geometry, style).to_string()),
        ("requires", expressions(&kernel.requires)),
    ];
    format!(
        "{{\"version\":1{}}}",
        String::from_iter(fields.map(|(key, value)| format!(",\"{key}\":{value}")))
    )
}
