//! The program that runs the macros, and the package that it is building.

use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;

/// Parts of the names of the programs in which editors run macros.
const EDITORS: [&str; 3] = ["rust-analyzer", "proc-macro-srv", "intellij-rust"];

pub(crate) fn package_root() -> PathBuf {
    match env::var_os("CARGO_MANIFEST_DIR") {
        Some(folder) => folder.into(),
        None => env::current_dir().unwrap_or_default(),
    }
}

/// An editor expands a macro again at each keystroke, in one process, and needs no code.
pub(crate) fn is_editor() -> bool {
    let program = env::current_exe().unwrap_or_default();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    EDITORS.iter().any(|editor| name.contains(editor))
}

/// Where rustc was told to put its output.
pub(crate) fn output_folder() -> Option<PathBuf> {
    let mut arguments = env::args_os();
    while let Some(argument) = arguments.next() {
        if argument == "--out-dir" {
            return arguments.next().map(PathBuf::from);
        } else if let Some(folder) = argument
            .to_str()
            .and_then(|it| it.strip_prefix("--out-dir="))
        {
            return Some(folder.into());
        }
    }
    None
}

/// `path` by a name that is the same in every checkout.
pub(crate) fn portable_name(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_default();
    let within = path.strip_prefix(package_root()).map(Path::as_os_str);
    let name = within.ok().or(path.file_name()).unwrap_or_default();
    name.to_string_lossy().replace('\\', "/")
}

/// Makes cargo build again when the file changes.
pub(crate) fn watch_file(path: &Path) -> TokenStream {
    let path = path.to_string_lossy();
    quote!(
        const _: &[u8] = ::core::include_bytes!(#path);
    )
}

/// Makes cargo build again when the variable changes.
pub(crate) fn watch_variable(name: &str) -> TokenStream {
    quote!(
        const _: ::core::option::Option<&str> = ::core::option_env!(#name);
    )
}
