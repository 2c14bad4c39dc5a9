//! A package with the stand-in library beside its kernel, and this executable as its build script.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use hrx::Kernel;
use hrx::prelude::*;
use hrx_test_support::{Package, checkout, shared_library};

pub(crate) const LIBRARY: &str = "loom/libloomc.so";

pub(crate) const KERNEL: &str = "#include <loomcxx/kernel.h>

[[loom::kernel, loom::workgroup_size(64, 1, 1), hrx::items(n)]]
void add(short step, [[hrx::len(n)]] int* values, unsigned n, bool twice) {
    unsigned i = loom::kernel::workgroup::id.x * 64u + loom::kernel::workitem::id.x;
    if (i < n) values[i] += twice ? 2 * step : step;
}
";

kernel! {
    #![targets("gfx1151")]
    #include <hip/hip_runtime.h>

    // `KERNEL` with the arguments that Loom would give it: a word for each narrow constant.
    __global__ [[loom::workgroup_size(64, 1, 1)]]
    void add(int step, int* values, unsigned n, unsigned twice) {
        unsigned i = blockIdx.x * 64u + threadIdx.x;
        if (i < n) values[i] += twice ? 2 * step : step;
    }
}

static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| of_revision(&[]));

/// The library, with the macros of `types.h` that choose a later revision.
pub(crate) fn of_revision(macros: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut text: String = macros.iter().map(|it| format!("#define {it}\n")).collect();
    text += &format!(
        "#include {:?}\n",
        checkout().join("native/loomc/stand_in.cpp")
    );
    fs::write(folder.path().join("library.cpp"), text).unwrap();
    shared_library(&folder.path().join("library.cpp"))
}

/// Spares each test the building of the program in which libloomc runs.
pub(crate) fn share_workers(package: &Package) {
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loom-workers");
    fs::create_dir_all(&shared).unwrap();
    std::os::unix::fs::symlink(shared, package.cache.join("workers")).unwrap();
}

pub(crate) fn install(package: &Package) {
    share_workers(package);
    package.write(LIBRARY, &*BYTES);
    package.write("loom/version", "0.1.0");
    package.write("loom/object.hsaco", Add::code_object("gfx1151").unwrap());
}

pub(crate) fn package(source: &str) -> Package {
    let package = Package::empty();
    install(&package);
    package.write("kernel.cpp", source);
    package
}

/// Changes the first letter of each of `names`, wherever the library spells it.
pub(crate) fn hide(package: &Package, names: &[&str]) {
    let mut bytes = fs::read(package.root.join(LIBRARY)).unwrap();
    for name in names {
        while let Some(at) = bytes
            .windows(name.len())
            .position(|window| window == name.as_bytes())
        {
            bytes[at] = b'_';
        }
    }
    package.write(LIBRARY, bytes);
}

pub(crate) fn read(package: &Package, path: &str) -> String {
    fs::read_to_string(package.root.join(path)).unwrap_or_default()
}

/// What the library was asked. It must have got back every handle.
pub(crate) fn calls(package: &Package) -> Vec<String> {
    let mut calls: Vec<_> = read(package, "loom/calls")
        .lines()
        .map(String::from)
        .collect();
    assert_eq!(
        calls.pop().as_deref(),
        Some("all released"),
        "after {calls:#?}"
    );
    calls
}

pub(crate) fn script(package: &Package) -> Command {
    let mut command = package.command(env::current_exe().unwrap());
    command
        .args(["--ignored", "--exact", "stand_in::main", "--nocapture"])
        .env("HRX_TEST_SCRIPT", "1");
    command
        .env("CARGO_MANIFEST_DIR", &package.root)
        .env("OUT_DIR", package.root.join("out"));
    command.env("HRX_LOOM_LIBRARY", package.root.join(LIBRARY));
    command
}

#[test]
#[ignore = "the other tests run it"]
fn main() {
    if env::var_os("HRX_TEST_SCRIPT").is_some() {
        let mut build = hrx_build::Build::new();
        if let Ok(template) = env::var("HRX_TEST_INSTANCE") {
            build.instance("instance", &template);
        }
        if let Ok(choice) = env::var("HRX_TEST_COMPILER") {
            build.compiler(&choice);
        }
        build.files(fs::exists("more").unwrap().then_some("more"));
        build
            .file(env::var("HRX_TEST_FILES").unwrap_or("kernel.cpp".into()))
            .compile("kernels");
    }
}
