//! Keeps a source's macros, such as `N` or `T`, out of hrx's headers, which use those names too.
//!
//! Each header that the source includes gets a file of its name, which clang finds first. That file hides
//! the macros, includes the real header, and brings them back.

use std::collections::BTreeSet;

use crate::compiler::staging::StagedFile;
use crate::dialect::headers;
use crate::request::options::is_identifier;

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

fn macro_name(definition: &str) -> &str {
    definition
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default()
}

pub(super) fn files(sources: &[StagedFile], defines: &[(String, String)]) -> Vec<StagedFile> {
    let defined = sources
        .iter()
        .flat_map(|file| operands(&file.text, "define"));
    let mut names = BTreeSet::from_iter(
        defined
            .chain(defines.iter().map(|define| &*define.0))
            .map(macro_name),
    );
    // These are meant for the headers.
    names.retain(|name| is_identifier(name) && !name.starts_with("__") && *name != "NDEBUG");
    if names.is_empty() {
        return Vec::new();
    }
    // A macro that a header defines must outlast it.
    for definition in headers::texts().flat_map(|text| operands(text, "define")) {
        names.remove(macro_name(definition));
    }
    let hide = String::from_iter(
        names
            .iter()
            .map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n")),
    );
    let restore = String::from_iter(
        names
            .iter()
            .map(|name| format!("#pragma pop_macro(\"{name}\")\n")),
    );

    let included = sources
        .iter()
        .flat_map(|file| operands(&file.text, "include"));
    let included =
        BTreeSet::from_iter(included.filter_map(|operand| operand.split(['<', '>', '"']).nth(1)));
    let ours = included
        .into_iter()
        .filter(|name| headers::exists(name) && sources.iter().all(|file| file.name != *name));
    let shelter = |name| {
        let mut file = StagedFile::generated(name);
        file.text = format!("#pragma clang system_header\n{hide}#include_next <{name}>\n{restore}");
        file
    };
    ours.map(shelter).collect()
}
