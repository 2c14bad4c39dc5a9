//! What a program with the feature `jit` holds to compile a block again: its source and settings, and what they read.

use super::unit::Settings;
use crate::frozen::kernels::signature;
use crate::frozen::record::Provenance;
use crate::interface::Interface;
use crate::request::table::Table;
use crate::request::{Source, spelling};

pub(super) fn write(
    settings: Settings<'_>,
    provenance: &Provenance,
    interface: &Interface,
) -> String {
    let Settings {
        request,
        project,
        options,
        ..
    } = settings;
    let source = match &request.source {
        Source::Inline(text) => Table::default().word("text", text),
        Source::File { path, declaration } => Table::default()
            .word("file", project.spell(path))
            .maybe("declaration", declaration.as_ref()),
    };
    let head = source
        .word("signature", signature(interface))
        .maybe("rocm", provenance.rocm.as_ref());
    [
        head.lines(),
        provenance.compiler.write().section("[compiler]"),
        spelling::write(&options.spelling(project)).section("[settings]"),
        provenance.inputs.write(),
    ]
    .concat()
}
