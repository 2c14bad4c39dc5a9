//! The file that clang is given: the user's source, what is asked about it, and an entry point for each
//! kernel.
//!
//! To clang, the user's kernel is an inline device function. The entry point calls it, and carries the
//! symbol and the geometry, so namespaces and templates need no mangled name. Its parameter types are
//! deduced from the kernel, and asserted to be what the parser read.

use super::{arms, probes, report};
use crate::compiler::confirmation::{Writer, emit};
use crate::compiler::job::Job;
use crate::compiler::staging::StagedFile;
use crate::interface::{Geometry, Kernel, Passing};
use crate::source::Library;

pub(super) const NAME: &str = "hrx-entries.cpp";

const MAX_WORKGROUP_ITEMS: u32 = 1024;

/// A file that includes the prelude, and then the file number `root`.
fn start(name: &str, job: &Job<'_>, root: usize, needs_numeric: bool) -> Writer {
    let mut writer = Writer::new(name);
    emit!(writer, "#include <hrx/prelude.h>");
    if needs_numeric {
        emit!(writer, "#include <loomcxx/numeric.h>");
    }
    emit!(
        writer,
        "#include <{}>",
        job.sources.files[root]
            .staged
            .as_deref()
            .unwrap_or_default()
    );
    writer
}

pub(super) fn linked_name(index: usize) -> String {
    format!("hrx-linked-{index}.cpp")
}

/// What clang is given for a file of the option `link`.
pub(super) fn linked(job: &Job<'_>, index: usize, needs_numeric: bool) -> StagedFile {
    start(
        &linked_name(index),
        job,
        job.sources.linked_roots[index],
        needs_numeric,
    )
    .file
}

pub(super) fn write(job: &Job<'_>, needs_numeric: bool) -> StagedFile {
    let mut writer = start(NAME, job, job.sources.root, needs_numeric);
    emit!(writer, "#pragma clang diagnostic ignored \"-Weverything\"");
    probes::echo_declaration(job.sources, &mut writer);
    emit!(
        writer,
        "{}__HRX_SAY({})",
        arms::roll_call(job.sources),
        report::END
    );
    probes::at_end(job.inquiry, &mut writer);
    if job.sources.library == Library::Minimal {
        emit!(writer, "#pragma clang force_cuda_host_device end");
    }
    for variable in &job.interface.variables {
        writer.variable(variable);
    }
    for (index, kernel) in job.interface.kernels.iter().enumerate() {
        entry(&mut writer, index, kernel);
    }
    writer.file
}

fn entry(writer: &mut Writer, index: usize, kernel: &Kernel) {
    let types = writer.parameters(kernel);
    let mut declared = Vec::new();
    let mut passed = Vec::new();
    for (position, (parameter, ty)) in kernel.parameters.iter().zip(types).enumerate() {
        let name = format!("__a{position}");
        let buffer = parameter.buffer.clone().unwrap_or_default();
        let restrict = if buffer.unaliased {
            "__restrict__ "
        } else {
            ""
        };
        declared.push(format!("{ty} {restrict}{name}"));
        passed.push(match buffer.align {
            Some(align) => format!("({ty})__builtin_assume_aligned((const void*){name}, {align})"),
            None => name,
        });
    }
    let mut prologue = "";
    if kernel
        .parameters
        .last()
        .is_some_and(|last| last.passing == Passing::IndirectGrid)
    {
        declared.push("const unsigned* __groups".into());
        prologue = "if (!::__hrx::enter_indirect_grid(__groups)) return; ";
    }
    let attributes = attributes(&kernel.geometry);
    let head = format!(
        "{attributes} __HRX_ENTRY void __hrx_entry{index}({})",
        declared.join(", ")
    );
    emit!(writer, "{head} asm(\"{}\");", kernel.symbol);
    emit!(
        writer,
        "{head} {{ {prologue}{}({}); }}",
        kernel.callee,
        passed.join(", ")
    );
}

fn attributes(geometry: &Geometry) -> String {
    let mut attributes = match geometry.workgroup {
        Some([x, y, z]) => format!("__HRX_WORKGROUP({x}, {y}, {z})"),
        None => format!("__HRX_MOST_ITEMS({})", most_items(geometry)),
    };
    if !geometry.waves.is_empty() {
        let waves: Vec<String> = geometry.waves.iter().map(u32::to_string).collect();
        attributes += &format!(" __HRX_WAVES({})", waves.join(", "));
    }
    attributes
}

fn most_items(geometry: &Geometry) -> u32 {
    let by_range = geometry.workgroup_range.map(|range| {
        range
            .iter()
            .fold(1u32, |items, [_, greatest]| items.saturating_mul(*greatest))
    });
    by_range
        .into_iter()
        .chain(geometry.most_items)
        .fold(MAX_WORKGROUP_ITEMS, u32::min)
}
