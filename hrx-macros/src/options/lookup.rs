//! Finds the definition of a Rust constant. A macro cannot resolve names, so this looks through the
//! crate's files. It may find the wrong one, which rustc then shows.

use std::fs;
use std::path::{Path, PathBuf};

use syn::ItemConst;
use syn::spanned::Spanned;

use crate::host::package_root;
use crate::tokens::{Position, file_of};

const MAX_DEPTH: usize = 16;

/// The `const` that `path` most likely names.
pub(super) fn find(path: &syn::Path) -> Option<ItemConst> {
    let mut segments = path
        .segments
        .iter()
        .rev()
        .map(|segment| segment.ident.to_string());
    let name = segments.next()?;
    let module = segments
        .next()
        .filter(|module| !matches!(module.as_str(), "crate" | "self" | "super"));
    let caller = file_of(path.span()).or_else(|| file_of(proc_macro2::Span::call_site()));
    let line = Position::start_of(proc_macro2::Span::call_site()).line;

    let mut files: Vec<PathBuf> = caller.iter().cloned().collect();
    if let Some(folder) = caller.as_deref().and_then(Path::parent) {
        rust_files(folder, 0, &mut files);
    }
    rust_files(&package_root().join("src"), 0, &mut files);
    let in_module = |file: &PathBuf| {
        let module = module.as_deref()?;
        let text = fs::read_to_string(file).ok()?;
        let is_module =
            file.ends_with(format!("{module}.rs")) || file.ends_with(format!("{module}/mod.rs"));
        let start = if is_module {
            0
        } else {
            text.find(&format!("mod {module} {{"))?
        };
        nearest(&text[start..], &name, 0)
    };
    let anywhere = |file: &PathBuf| nearest(&fs::read_to_string(file).ok()?, &name, line);
    files
        .iter()
        .find_map(in_module)
        .or_else(|| files.iter().find_map(anywhere))
}

fn rust_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        } else if depth < MAX_DEPTH && !path.ends_with("target") {
            rust_files(&path, depth + 1, files);
        }
    }
}

/// Of the constants called `name` in `text`, the one nearest to `line`.
fn nearest(text: &str, name: &str, line: usize) -> Option<ItemConst> {
    let mut found = Vec::new();
    for (start, _) in text.match_indices(&format!("const {name}")) {
        let (before, rest) = text.split_at(start);
        let is_commented = before
            .rsplit('\n')
            .next()
            .is_some_and(|line| line.contains("//"));
        let Some(item) = rest.split_inclusive(';').next().filter(|_| !is_commented) else {
            continue;
        };
        if let Ok(item) = syn::parse_str::<ItemConst>(item)
            && item.ident == name
        {
            found.push((before.lines().count().abs_diff(line), item));
        }
    }
    let (_, item) = found.into_iter().min_by_key(|(distance, _)| *distance)?;
    Some(item)
}
