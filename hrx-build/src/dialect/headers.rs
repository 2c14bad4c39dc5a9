//! The headers that give clang Loom's dialect, from this crate's `include`.

use std::fs;
use std::path::PathBuf;

use crate::diagnostic::Result;
use crate::storage::cache::Cache;
use crate::storage::files::write_atomically;

/// Each header's name and text.
static HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The macros that they define, sorted.
static MACROS: &[&str] = include!(concat!(env!("OUT_DIR"), "/macros.rs"));

/// The folder of those that stand in for the standard library.
pub(crate) const MINIMAL: &str = "minimal/";

pub(crate) fn exists(name: &str) -> bool {
    text(name).is_some()
}

pub(crate) fn text(wanted: &str) -> Option<&'static str> {
    let is_wanted = |name: &str| name.trim_start_matches(MINIMAL) == wanted;
    let (_, text) = HEADERS.iter().find(|(name, _)| is_wanted(name))?;
    Some(text)
}

pub(crate) fn defines(name: &str) -> bool {
    MACROS.binary_search(&name).is_ok()
}

/// The name that a macro's `definition` starts with.
pub(crate) fn macro_name(definition: &str) -> &str {
    let mut words = definition.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap_or_default()
}

/// Whether the headers see a source's macro of this name. All others are hidden from them.
pub(crate) fn sees_macro(name: &str) -> bool {
    name.starts_with("__") || name == "NDEBUG" || defines(name)
}

/// Whether the headers may have a function with this everyday name, such as `exp` or `max`.
pub(crate) fn has_function(name: &str) -> bool {
    let spellings = [format!("({name})"), format!(" {name}(")];
    let mut texts = ["cmath", "hrx/hip/integers.h"].into_iter().filter_map(text);
    name.len() <= 10
        && !name.contains('_')
        && texts.any(|text| spellings.iter().any(|it| text.contains(it)))
}

/// Loom's macros that stand in declarations. The parser reads no header of
/// either compiler, so it is told of them.
pub(crate) fn declaration_macros() -> [(String, String); 6] {
    [
        ("LOOM_KERNEL", "[[loom::kernel]]"),
        ("LOOM_DEVICE", ""),
        ("LOOM_CHECK_BENCHMARK(...)", ""),
        ("LOOM_CHECK_CASE(name)", "void name()"),
        ("LOOM_INLINE", "inline"),
        ("LOOM_FORCE_INLINE", "inline"),
    ]
    .map(|(name, value)| (name.into(), value.into()))
}

/// The folder that holds the headers. One that is missing or changed is written again.
pub(crate) fn install(cache: &Cache) -> Result<PathBuf> {
    let folder = cache.root().join("headers").join(env!("HRX_HEADERS"));
    for (name, text) in HEADERS {
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
            write_atomically(&path, text.as_bytes())?;
        }
    }
    Ok(folder)
}
