//! `capture` and `attest` on a workspace that cargo builds, and that is edited behind cargo's back.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, SystemTime};

use hrx_test_support::{Package, fails, run, tool};
use serde_json::{Value, json};

use crate::hrx;

const MAIN: &str = r#"mod other;
#[hrx::kernel(workgroup = 1, groups = 1)]
fn written(#[len(1)] out: &mut [i32]) { "*out = 1;" }
fn main() { println!("{}", inner::name()) }
"#;
const INNER: &str = r#"hrx::prelude::kernel! { #![compiler("local-clang"), include("near", "../shared")] file = "kernel.hip" }
pub fn name() -> String { <Filed as hrx::Kernel>::code_object("gfx1151").unwrap().len().to_string() }
"#;

fn capture(package: &Package, command: &[&str]) -> Command {
    let _ = fs::remove_file(package.root.join("../record.json"));
    let mut capture = hrx(package, "capture --output ../record.json --binary");
    capture
        .arg(Package::target().join("debug/stale"))
        .arg("--")
        .args(command);
    capture
}

fn record(package: &Package) -> Value {
    serde_json::from_slice(&fs::read(package.root.join("../record.json")).unwrap()).unwrap()
}

fn write_dated(package: &Package, name: &str, text: &str, time: SystemTime) {
    package.write(name, text);
    let file = File::options().write(true).open(package.root.join(name));
    file.unwrap().set_modified(time).unwrap();
}

#[test]
fn a_stale_binary_gets_no_evidence() {
    let clang = need!(tool("clang"));
    let dependency = "[dependencies]\nhrx-kernel.path = '$HRX'";
    let package = Package::new(
        "stale",
        &format!("{dependency}\ninner = {{ package = 'stale-inner', path = 'inner' }}"),
    );
    package.manifest("inner/Cargo.toml", "stale-inner", dependency);
    package.write("src/main.rs", MAIN);
    package.write("src/other.rs", "");
    package.write("hrx.toml", "");
    // Another bundle, which takes the name `local-clang` from the first.
    let other_rocm = package.root.join("..");
    package.write(
        "../llvm/bin/clang",
        format!("#!/bin/sh\nexec '{}' \"$@\"", clang.display()),
    );
    package.write("../llvm/bin/ld.lld", "");
    package.write("inner/src/lib.rs", INNER);
    package.write("inner/near/.keep", "");
    package.write(
        "inner/kernel.hip",
        "#include \"value.h\"\n__global__ void filed(int* out) { *out = VALUE; }",
    );
    package.write("shared/value.h", "#define VALUE 2\n");
    run(package.command("git").args(["init", "-q"]));
    run(&mut hrx(&package, "lock --also local-clang"));
    run(&mut package.cargo("build"));

    let build = [env!("CARGO"), "build"];
    run(&mut capture(&package, &build));
    run(&mut hrx(&package, "attest ../record.json"));
    let both = record(&package);
    assert_eq!(both["format_version"], 2);
    assert!(both["native_hashes"]["zig"].is_string());
    assert_eq!(both["other_compilers"].as_array().unwrap().len(), 1);
    let binary = fs::read(Package::target().join("debug/stale")).unwrap();
    let binary = object::File::parse(&binary[..]).unwrap();
    let sources = object::Object::section_by_name(&binary, ".hrxsrc").unwrap();
    let sources =
        String::from_utf8_lossy(object::ObjectSection::data(&sources).unwrap()).into_owned();
    assert!(
        !sources.contains("\"/"),
        "it has an absolute path: {sources}"
    );

    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    for (name, text, message) in [
        (
            "src/main.rs",
            &*MAIN.replace("= 1;", "= 3;"),
            "src/main.rs of the package stale has changed",
        ),
        (
            "shared/value.h",
            "#define VALUE 4\n",
            "../shared/value.h of the package stale-inner has changed",
        ),
        (
            "hrx.toml",
            "math = 'fast'",
            "hrx.toml of the package stale has changed",
        ),
        (
            "inner/near/value.h",
            "#define VALUE 5\n",
            "near/value.h of the package stale-inner has appeared",
        ),
    ] {
        let original = fs::read_to_string(package.root.join(name));
        write_dated(&package, name, text, long_ago);
        fails(&mut hrx(&package, "attest ../record.json"), &[message]);
        let kept = record(&package).to_string();
        fails(
            &mut capture(&package, &build),
            &["the binary is stale", message],
        );
        package.write("../record.json", kept);
        match original {
            // Line ends make no difference.
            Ok(text) => write_dated(&package, name, &text.replace('\n', "\r\n"), long_ago),
            Err(_) => fs::remove_file(package.root.join(name)).unwrap(),
        }
    }
    run(&mut capture(&package, &["true"]));
    package.write("src/other.rs", "// Rust alone");
    fails(
        &mut capture(&package, &["true"]),
        &["other.rs is newer than the binary"],
    );

    // The dependency is frozen, and then its compiler goes away.
    package.write("inner/near/value.h", "#define VALUE 2\n");
    package.edit("inner/src/lib.rs", ", \"../shared\"", "");
    run(hrx(&package, "freeze").current_dir(package.root.join("inner")));
    let mut without = capture(&package, &build);
    run(without.env("ROCM_PATH", &other_rocm));
    assert_eq!(
        record(&package)["absent_compilers"],
        json!([both["other_compilers"][0]["bundle_sha256"]])
    );
    run(&mut hrx(&package, "attest ../record.json"));
}
