//! Keeps a source's macros, such as `N` or `T`, out of hrx's headers, which use those names too.
//!
//! Each header that the source includes gets a file of its name, which clang finds first. That file hides
//! the macros, includes the real header, and brings them back.

use std::collections::BTreeSet;

use crate::compiler::job::Job;
use crate::compiler::staging::StagedFile;
use crate::dialect::headers;
use crate::request::name::is_identifier;
use crate::source::Library;

/// What follows `#keyword` on each line of `text` that has that directive.
fn operands<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| {
        Some(
            line.trim_start()
                .strip_prefix('#')?
                .trim_start()
                .strip_prefix(keyword)?
                .trim_start(),
        )
    })
}

pub(super) fn files(sources: &[StagedFile], job: &Job<'_>) -> Vec<StagedFile> {
    let in_files = sources
        .iter()
        .flat_map(|file| operands(&file.text, "define"));
    let in_options = job.defines.iter().map(|(name, _)| name.as_str());
    let mut names: BTreeSet<&str> = in_files
        .chain(in_options)
        .map(headers::macro_name)
        .collect();
    names.retain(|name| is_identifier(name) && !headers::sees_macro(name));
    if job.sources.library == Library::Rocm {
        // The prelude includes headers of ROCm's, which take settings such as OCML_BASIC_ROUNDED_OPERATIONS.
        names.retain(|name| !(name.contains('_') && **name == name.to_uppercase()));
    }
    if names.is_empty() {
        return Vec::new();
    }
    let mut hide = String::new();
    let mut restore = String::new();
    for name in names {
        hide += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        restore += &format!("#pragma pop_macro(\"{name}\")\n");
    }

    let included = sources
        .iter()
        .flat_map(|file| operands(&file.text, "include"));
    let mut included: BTreeSet<&str> = included
        .filter_map(|operand| operand.split(['<', '>', '"']).nth(1))
        .collect();
    included.retain(|name| headers::exists(name) && sources.iter().all(|file| file.name != *name));
    if job.sources.library == Library::Rocm {
        included.retain(|name| name.starts_with("hrx/") || name.starts_with("loomcxx/"));
    }
    let shelter = |name| {
        let mut file = StagedFile::generated(name);
        file.text = format!("#pragma clang system_header\n{hide}#include_next <{name}>\n{restore}");
        file
    };
    included.into_iter().map(shelter).collect()
}
