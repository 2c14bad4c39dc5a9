//! The file that libloomc is given: the user's source, then each kernel declared once more, with its
//! symbol and its launch contract.
//!
//! Loom compiles a kernel for what its contract says of the grid. What the source leaves open is therefore
//! an argument of a configuration function, so that the object is right for every launch that hrx allows.
//! The kernel is not wrapped as it is for clang, since Loom wants workgroup storage in the kernel's own body.

use super::USE_CLANG;
use crate::compiler::confirmation::{Writer, emit};
use crate::compiler::job::Job;
use crate::compiler::staging::{Rewrite, StagedFile};
use crate::dialect::attribute::Attribute;
use crate::interface::{Constant, Geometry, Kernel, Type};
use crate::source::{Place, Problem};

pub(super) const NAME: &str = "hrx-launches.cpp";

/// What the confirmations are written with, and clang has built in.
const TRAITS: &str = include_str!("traits.h");

pub(super) fn rewrite(attribute: &Attribute<'_>) -> Rewrite {
    match (attribute.namespace, attribute.name) {
        (
            "loom",
            "workgroup_size" | "workgroup_count" | "workgroup_size_range" | "workgroup_count_range",
        ) => Rewrite::Remove,
        ("loom", "kernel") if !attribute.arguments.is_empty() => {
            Rewrite::Before("[[loom::kernel]]".into())
        }
        _ => Rewrite::Keep,
    }
}

pub(super) fn write(job: &Job<'_>) -> Result<StagedFile, Problem> {
    let is_geometry =
        |key: &str| key.contains(".workgroup_size.") || key.contains(".workgroup_count.");
    if let Some((key, _)) = job
        .options
        .configs
        .iter()
        .find(|config| is_geometry(&config.0))
    {
        return Err(Place::default().problem(format!(
            "the config `{key}` would fix a grid that launches are not checked against; \
             use `loom::workgroup_size` or `loom::workgroup_count`, with a macro from `define`"
        )));
    }
    let mut writer = Writer::new(NAME);
    let root = job.sources.files[job.sources.root]
        .staged
        .as_deref()
        .unwrap_or_default();
    emit!(
        writer,
        "#include <{root}>\n#include <loomcxx/kernel.h>\n{TRAITS}"
    );
    writer.constants(
        job.interface
            .constants
            .iter()
            .filter(|it| it.path != Constant::WAVE_SIZE),
    );
    for (index, kernel) in job.interface.kernels.iter().enumerate() {
        check(kernel)?;
        let types: Vec<_> = writer
            .parameters(kernel)
            .iter()
            .map(|name| format!("::{name}"))
            .collect();
        let (path, name) = kernel.callee.rsplit_once("::").unwrap_or_default();
        let namespaces = path.split("::").skip(1);
        writer.file.text.extend(
            namespaces
                .clone()
                .map(|namespace| format!("namespace {namespace} {{ ")),
        );
        let contract = contract(&mut writer, index, &kernel.geometry);
        emit!(
            writer,
            "[[{contract}, loom::symbol(\"{}\")]] void {name}({});",
            kernel.symbol,
            types.join(", ")
        );
        emit!(writer, "{}", "}".repeat(namespaces.count()));
    }
    Ok(writer.file)
}

fn check(kernel: &Kernel) -> Result<(), Problem> {
    if kernel.template.is_some() {
        return Err(kernel.at.problem(format!(
            "libloomc takes no `instance` of a kernel template; build the kernel once for each `variant`, or {USE_CLANG}"
        )));
    }
    match kernel.parameters.iter().find(|it| it.buffer.is_none() && matches!(it.ty, Type::Record(_))) {
        Some(parameter) => Err(parameter.at.problem(format!(
            "libloomc's kernels take no struct by value; pass the fields of `{}` or a pointer to it, or {USE_CLANG}",
            parameter.name
        ))),
        None => Ok(()),
    }
}

/// The attributes, after any configuration function that they name.
fn contract(writer: &mut Writer, index: usize, geometry: &Geometry) -> String {
    let mut open = Vec::new();
    let [count, size] =
        [("count", geometry.groups), ("size", geometry.workgroup)].map(|(what, fixed)| {
            let names = ["x", "y", "z"].map(|axis| format!("__{what}_{axis}"));
            open.extend(
                names
                    .iter()
                    .filter(|_| fixed.is_none())
                    .map(|name| format!("unsigned {name}")),
            );
            fixed
                .map_or(names, |fixed| fixed.map(|extent| extent.to_string()))
                .join(", ")
        });
    if open.is_empty() {
        return format!(
            "loom::kernel, loom::workgroup_count({count}), loom::workgroup_size({size})"
        );
    }
    let name = format!("__hrx_launch{index}");
    let parameters = open.join(", ");
    emit!(
        writer,
        "static ::loom::kernel::configuration {name}({parameters}) {{ return {{{{{count}}}, {{{size}}}}}; }}"
    );
    format!("loom::kernel({name})")
}
