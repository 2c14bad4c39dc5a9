//! A program with both languages, from installing AMD's real Loom compiler to the evidence of its build.

use std::fs;

use hrx_test_support::{Package, checkout, fails, missing, run};
use serde_json::Value;

use crate::hrx;

const MAIN: &str = r#"use hrx::prelude::*;
kernel! { file = "combine.loom" }
#[hrx::kernel(workgroup = 1, groups = 1, unsafe(trusted))]
fn nothing() { "" }

fn main() -> hrx::Result<()> {
    let device = Device::open()?;
    Nothing {}.launch(&device)?;
    let kernel = Combine { amount: 4, values: &mut device.zeros(512)? };
    unsafe { kernel.launch_with(&device, Grid::groups(1)) }
}
"#;

#[test]
fn ir_and_cpp_share_a_lock_and_a_record() {
    let loom = checkout().join("target/tools/loom");
    if !loom.join("libloomc.so").exists() {
        return missing("AMD's Loom compiler, from .ci/install");
    }
    let package = Package::new(
        "both-languages",
        "[dependencies]\nhrx-kernel.path = \"$HRX\"",
    );
    let kernels = checkout().join("tests/ir/kernels");
    for name in ["combine.loom", "steps.loom"] {
        package.write(name, fs::read(kernels.join(name)).unwrap());
    }
    let options = r#"#![link("steps.loom"), config("combine.mode" = 0)] file ="#;
    package.write("src/main.rs", MAIN.replace("file =", options));
    run(package.command("git").args(["init", "-q"]));

    run(hrx(&package, "toolchain install --from").arg(loom));
    assert!(run(&mut hrx(&package, "doctor")).contains("a kernel in IR for gfx1151 ran"));
    run(&mut hrx(&package, "lock"));
    run(&mut package.cargo("run -q"));
    let binary = Package::target().join("debug/both-languages");
    let mut capture = hrx(&package, "capture --output ../record.json --binary");
    run(capture.arg(binary).args(["--", env!("CARGO"), "build"]));
    run(&mut hrx(&package, "attest ../record.json"));

    let record = fs::read(package.root.join("../record.json")).unwrap();
    let record: Value = serde_json::from_slice(&record).unwrap();
    let folder = record["ir_compiler"]["native_directory"].as_str().unwrap();
    assert!(record["native_hashes"]["zig"].is_string());

    package.edit(
        "src/main.rs",
        "launch_with(&device, Grid::groups(1))",
        "launch(&device)",
    );
    fails(
        &mut package.cargo("build"),
        &["the kernel is not given `%rows`; use `launch_with`"],
    );
    fs::write(format!("{folder}/libloomc.so"), "other").unwrap();
    fails(
        &mut hrx(&package, "attest ../record.json"),
        &["compiler file libloomc.so changed"],
    );
}
