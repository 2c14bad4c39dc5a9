//! This executable, started again as a build script.

use std::process::Command;
use std::{env, fs};

use hrx_test_support::{Package, run};

pub(crate) const KERNEL: &str = "#include <hip/hip_runtime.h>
#include \"step.h\"

// Adds a step.
__global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
void add([[hrx::len(n)]] int* values, unsigned n) {
    unsigned i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) values[i] += STEP;
}
";

#[test]
#[ignore = "the other tests run it"]
fn main() {
    if env::var_os("HRX_TEST_SCRIPT").is_some() {
        hrx_build::Build::new().folder("kernels").compile("kernels");
    }
}

pub(crate) fn package() -> Package {
    let package = Package::empty();
    package.write("kernels/add.cpp", KERNEL);
    package.write("kernels/step.h", "#define STEP 1\n");
    package
}

/// The script, which writes to the folder `out`.
pub(crate) fn script_into(package: &Package, out: &str) -> Command {
    let mut command = package.command(env::current_exe().unwrap());
    command
        .args(["--ignored", "--exact", "script::main", "--nocapture"])
        .env("HRX_TEST_SCRIPT", "1");
    command
        .env("CARGO_MANIFEST_DIR", &package.root)
        .env("OUT_DIR", package.root.join(out));
    command
}

pub(crate) fn script(package: &Package) -> Command {
    script_into(package, "out")
}

/// The generated Rust, which names each bundle by its hash. The record of its sources is left out, since that
/// changes with a file even where the code does not.
pub(crate) fn bindings(package: &Package, out: &str) -> String {
    let rust = fs::read_to_string(package.root.join(out).join("hrx/kernels.rs")).unwrap();
    let Some((before, rest)) = rust.split_once("__HRX_SOURCES") else {
        return rust;
    };
    let (_, after) = rest.split_once("\\0\"").unwrap();
    format!("{before}{after}")
}

pub(crate) fn build(package: &Package) -> String {
    run(&mut script(package));
    bindings(package, "out")
}
