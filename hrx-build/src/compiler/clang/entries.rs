//! The file that clang is given: the user's source, then an entry point for each kernel.
//!
//! To clang, the user's kernel is an inline device function. The entry point calls it, and carries the
//! symbol and the geometry, so namespaces and templates need no mangled name. Its parameter types are
//! deduced from the kernel, and asserted to be what the parser read.

use crate::compiler::Job;
use crate::compiler::confirmation::{Writer, emit};
use crate::compiler::staging::StagedFile;
use crate::interface::Kernel;

pub(super) const NAME: &str = "hrx-entries.cpp";

pub(super) fn write(job: &Job<'_>, needs_numeric: bool) -> StagedFile {
    let mut writer = Writer::new(NAME);
    let root = job.sources.files[job.sources.root]
        .staged
        .as_deref()
        .unwrap_or_default();
    let numeric = if needs_numeric {
        "#include <loomcxx/numeric.h>\n"
    } else {
        ""
    };
    emit!(
        writer,
        "#include <hrx/prelude.h>\n{numeric}#include <{root}>\n#pragma clang force_cuda_host_device end"
    );
    emit!(writer, "#pragma clang diagnostic ignored \"-Weverything\"");
    writer.constants(&job.interface.constants);
    for (index, kernel) in job.interface.kernels.iter().enumerate() {
        entry(&mut writer, index, kernel);
    }
    writer.file
}

fn entry(writer: &mut Writer, index: usize, kernel: &Kernel) {
    let Kernel {
        callee,
        symbol,
        parameters,
        geometry,
        ..
    } = kernel;
    let (mut declared, mut passed) = (Vec::new(), Vec::new());
    for (position, (parameter, ty)) in parameters.iter().zip(writer.parameters(kernel)).enumerate()
    {
        let (name, buffer) = (
            format!("__a{position}"),
            parameter.buffer.clone().unwrap_or_default(),
        );
        declared.push(format!(
            "{ty} {}{name}",
            if buffer.unaliased {
                "__restrict__ "
            } else {
                ""
            }
        ));
        passed.push(buffer.align.map_or(name.clone(), |align| {
            format!("({ty})__builtin_assume_aligned((const void*){name}, {align})")
        }));
    }

    let mut attributes = match (geometry.workgroup, geometry.workgroup_range) {
        (Some([x, y, z]), _) => format!("__HRX_WORKGROUP({x}, {y}, {z})"),
        (None, range) => {
            let greatest = range.map(|range| {
                range
                    .iter()
                    .fold(1u32, |items, axis| items.saturating_mul(axis[1]))
            });
            format!(
                "__HRX_MOST_ITEMS({})",
                greatest
                    .into_iter()
                    .chain(geometry.most_items)
                    .fold(1024, u32::min)
            )
        }
    };
    if !geometry.waves.is_empty() {
        attributes += &format!(
            " __HRX_WAVES({})",
            Vec::from_iter(geometry.waves.iter().map(u32::to_string)).join(", ")
        );
    }
    let head = format!(
        "{attributes} __HRX_ENTRY void __hrx_entry{index}({})",
        declared.join(", ")
    );
    emit!(
        writer,
        "{head} asm(\"{symbol}\");\n{head} {{ {callee}({}); }}",
        passed.join(", ")
    );
}
