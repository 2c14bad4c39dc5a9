//! Building the stand-in libraries of `native/`.

use std::fs;
use std::path::Path;

use crate::run;

/// Compiles one C++ file into a shared library, and returns its bytes.
pub fn shared_library(source: &Path) -> Vec<u8> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let library = folder.path().join("library.so");
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .host(&host)
        .target(&host)
        .opt_level(1)
        .debug(false)
        .cargo_metadata(false)
        .out_dir(&folder);
    run(build
        .get_compiler()
        .to_command()
        .args(["-shared", "-pthread", "-o"])
        .arg(&library)
        .arg(source));
    fs::read(library).expect("the compiler's output")
}
