//! What an earlier release stored still opens.

use std::fs;

use hrx_test_support::{checkout, run};

use crate::workshop::{GENERIC, Workshop, archive_path};

/// The sample is the sections and the archive of a program with two blocks. They go into a new host program here.
#[test]
fn a_split_program_of_version_1_opens() {
    let shop = need!(Workshop::new());
    let sample = checkout().join("tests/formats/split-1");
    let mut source = String::from("int main(void) { return 0; }\n");
    for (section, name) in [
        (".hrxinfo", "manifests"),
        (".hrxsrc", "sources"),
        (".rocm_kpack_ref", "marker"),
    ] {
        shop.write(
            name,
            fs::read(sample.join(format!("{name}.section"))).unwrap(),
        );
        source += &format!(
            "__asm__(\".section {section},\\\"a\\\"\\n{name}: .incbin \\\"{name}\\\"\");\n"
        );
    }
    for index in 0..2 {
        let wrapper = format!(".ascii \\\"HIPK\\\"\\n.long 1\\n.quad marker, {index}");
        source += &format!("__asm__(\".section .hipFatBinSegment,\\\"aw\\\"\\n{wrapper}\");\n");
    }
    shop.write("sample.c", source);
    let program = format!("{GENERIC}/app.exe");
    shop.write(&program, "");
    shop.run(&format!("clang sample.c -o {program}"));
    shop.write(
        &archive_path("gfx1151"),
        fs::read(sample.join("app_gfx1151.kpack")).unwrap(),
    );
    for artifact in ["generic", "gfx1151"] {
        shop.write(
            &format!("out/app_{artifact}/artifact_manifest.txt"),
            "kpack/stage\n",
        );
    }

    assert!(
        shop.run(&format!("cargo-hrx inspect --brief {program}"))
            .contains(" gfx1151 saxpy")
    );
    assert!(
        shop.run("cargo-hrx verify --artifacts-dir out")
            .contains("the tree serves gfx1151\n")
    );

    shop.write("Cargo.toml", "package.name = 'app'");
    shop.write("native/libloomc.so", "");
    shop.write(
        "hrx.toml",
        include_str!("../../../tests/formats/split-1/hrx.toml"),
    );
    shop.run("git init -q");
    let capture = format!(
        "cargo-hrx capture --binary {program} --native native --output record.json -- true"
    );
    let refusal = String::from_utf8(shop.output(&capture).stderr).unwrap();
    assert!(
        refusal.contains("src/main.rs of the package app has been removed"),
        "{refusal}"
    );
    assert!(
        !refusal.contains("hrx.toml"),
        "the checksum has changed: {refusal}"
    );
}

#[test]
fn every_sample_is_opened_by_a_test() {
    let mut search = std::process::Command::new("git");
    let tests = run(search.current_dir(checkout()).args([
        "grep",
        "--untracked",
        "-h",
        "formats/",
        "--",
        "*.rs",
    ]));
    for entry in fs::read_dir(checkout().join("tests/formats")).unwrap() {
        let name = format!("formats/{}", entry.unwrap().file_name().display());
        assert!(tests.contains(&name), "no test opens tests/{name}");
    }
}
