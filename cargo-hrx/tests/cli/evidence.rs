//! `capture` and `attest`, with a shell script in the place of a build.

use std::fs;
use std::process::Command;

use hrx_test_support::{Package, fails, run, tool};
use serde_json::{Value, json};

use crate::hrx;

const BUILD: &str = "mkdir -p out; echo '#!/bin/sh' > out/app; chmod +x out/app";

fn checkout() -> Package {
    let package = Package::empty();
    for name in [
        "tracked",
        "gone",
        "größe 🦀\u{7f}\"\t",
        "deep/script",
        "../native/libloomc.so",
        "../native/lib/extra",
    ] {
        package.write(name, name);
    }
    package.write(".gitignore", "out\n");
    let commit = "git -c user.name=test -c user.email=test@example.invalid commit -qm first";
    let script = format!(
        "chmod +x deep/script; ln -s tracked link; git init -q; git add .; {commit}; rm gone; echo > untracked"
    );
    run(package.command("sh").args(["-ec", &script]));
    package
}

fn capture(package: &Package, script: &str) -> Command {
    let mut command = hrx(
        package,
        "capture --binary out/app --output out/record.json --native ../native -- sh -c",
    );
    command.arg(script);
    command
}

#[test]
fn the_record_has_every_field_and_pythons_hash() {
    let package = checkout();
    run(capture(&package, BUILD)
        .env("CARGO_PROFILE_RELEASE_LTO", "fat")
        .env("HRX_TARGETS", "gfx1100")
        .env("SECRET", "x"));
    let record: Value =
        serde_json::from_slice(&fs::read(package.root.join("out/record.json")).unwrap()).unwrap();
    let files = &record["source_files"];
    assert_eq!(files.as_object().unwrap().len(), 7);
    assert_eq!(
        [&files["gone"], &files["link"]],
        [&json!({"deleted": true}), &json!({"symlink": "tracked"})]
    );
    assert_eq!(
        [
            &files["deep/script"]["executable"],
            &files["untracked"]["executable"]
        ],
        [true, false]
    );
    assert_eq!(
        record["source_revision"],
        run(package.command("git").args(["rev-parse", "HEAD"])).trim()
    );
    assert_eq!(
        record["compiler_sha256"],
        hrx_build::__private::sha256(b"../native/libloomc.so")
    );
    assert_eq!(record["build_command"], json!(["sh", "-c", BUILD]));
    let environment = &record["build_environment"];
    assert!(environment["CARGO_PROFILE_RELEASE_LTO"] == "fat" && environment["SECRET"].is_null());
    assert_eq!(environment["HRX_TARGETS"], "gfx1100");
    fails(
        &mut capture(&package, "touch out/ran"),
        &["never overwritten"],
    );
    assert!(!package.root.join("out/ran").exists());

    let script =
        "import hashlib, json; files = json.load(open('out/record.json', encoding='utf-8'))['source_files']
print(hashlib.sha256(json.dumps(files, sort_keys=True, separators=(',', ':')).encode()).hexdigest())";
    assert_eq!(
        record["source_tree_sha256"],
        run(package.command(need!(tool("python3"))).args(["-c", script])).trim()
    );
}

#[test]
fn a_doubtful_build_leaves_no_record() {
    for (then, cause) in [
        ("exit 3", "the build failed"),
        ("echo >> tracked", "source file tracked changed"),
        ("touch generated", "source file generated is new"),
        (
            "echo >> ../native/lib/extra",
            "compiler file lib/extra changed",
        ),
        ("rm out/app", "left no executable"),
        ("chmod -x out/app", "is not executable"),
    ] {
        let package = checkout();
        fails(
            &mut capture(&package, &format!("{BUILD}; {then}")),
            &[cause],
        );
        assert!(
            fs::read_dir(package.root.join("out"))
                .unwrap()
                .all(|entry| entry.unwrap().file_name() == "app")
        );
    }
}

#[test]
fn attest_names_each_difference() {
    let package = checkout();
    run(&mut capture(&package, BUILD));
    run(&mut hrx(&package, "attest out/record.json"));
    run(package.command("sh").args([
        "-ec",
        "chmod +x tracked; rm untracked ../native/lib/extra; echo >> out/app",
    ]));
    package.edit(
        "out/record.json",
        "\"source_tree_sha256\": \"",
        "\"source_tree_sha256\": \"0",
    );
    let named = [
        "tracked changed",
        "untracked is missing",
        "lib/extra is missing",
        "app changed",
        "is not the hash",
        "5 diff",
    ];
    fails(&mut hrx(&package, "attest out/record.json"), &named);
}

#[test]
fn a_record_of_each_version_opens() {
    let package = Package::empty();
    package.write("main.rs", "fn main() {}\n");
    package.write(
        "../record.json",
        include_str!("../../../tests/formats/evidence-1.json"),
    );
    package.write("../native/libloomc.so", "compiler\n");
    run(package
        .command("sh")
        .args(["-ec", &format!("git init -q; cd ..; {BUILD}")]));
    run(&mut hrx(
        &package,
        "attest ../record.json --binary ../out/app --native ../native",
    ));
    package.write(
        "../record.json",
        include_str!("../../../tests/formats/evidence-2.json"),
    );
    run(&mut hrx(
        &package,
        "attest ../record.json --binary ../out/app --native ../native",
    ));
    package.write(
        "../record.json",
        include_str!("../../../tests/formats/evidence-1-ir.json"),
    );
    run(&mut hrx(
        &package,
        "attest ../record.json --binary ../out/app --native ../native",
    ));
    package.edit(
        "../record.json",
        "\"format_version\": 1",
        "\"format_version\": 3",
    );
    fails(
        &mut hrx(&package, "attest ../record.json"),
        &["version 3", "update"],
    );
}
