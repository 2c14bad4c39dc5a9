//! Precompiles the headers that a source starts with. Reading them is most of a small kernel's build.

use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::{self, Search};
use crate::compiler::job::Job;
use crate::compiler::process;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Library;
use crate::storage::cache::{Cache, Fields};
use crate::storage::files::write_atomically;
use crate::toolchain::Bundle;

/// The precompiled header for `job`, which is made in the empty folder `scratch` if the cache lacks it.
/// `None` if the source starts with none of hrx's headers, or if its macros break them; the compilation
/// of the source then says how.
pub(super) fn provide(
    bundle: &Bundle,
    job: &Job<'_>,
    search: &Search,
    scratch: &Path,
    cache: &Cache,
) -> Result<Option<PathBuf>> {
    // ROCm's headers take settings from any macro of the source.
    if job.sources.leading_headers.is_empty() || job.sources.library == Library::Rocm {
        return Ok(None);
    }
    let mut text = String::from("#include <hrx/prelude.h>\n");
    for (index, name) in job.sources.leading_headers.iter().enumerate() {
        if !job.sources.leading_headers[..index].contains(name) {
            text += &format!("#include <{name}>\n");
        }
    }
    let arguments = arguments::for_headers(job, search);
    let mut key = Fields::default();
    key.text(&bundle.sha256)
        .text(&text)
        .text(&format!("{arguments:?}"));
    let precompiled = search.own.join("precompiled").join(key.key());
    if cache.is_unchanged(&precompiled) {
        return Ok(Some(precompiled));
    }

    // clang opens this file again to say what included a header, so it must stay.
    let source = precompiled.with_extension("h");
    write_atomically(&source, text.as_bytes())?;
    let made = scratch.join("hrx-precompiled");
    let mut clang = bundle.command("clang");
    clang
        .current_dir(scratch)
        .args(arguments)
        .arg(&source)
        .arg("-o")
        .arg(&made);
    let (succeeded, _) = process::run(&mut clang)?;
    if !succeeded {
        return Ok(None);
    }
    fs::rename(&made, &precompiled)
        .map_err(|error| Diagnostic::io("write", &precompiled, &error))?;
    cache.remember(&precompiled);
    Ok(Some(precompiled))
}
