//! Building IR with AMD's real compiler, behind the adapter that `.ci/install` leaves. `tests/ir` runs what it makes.

use std::fs;
use std::process::Command;

use hrx_test_support::{Package, Random, checkout, fails, missing, run};

use crate::stand_in::{read, share_workers};

/// A package whose build script builds the folder `kernels`, with these files of `tests/ir/kernels`.
fn package(files: &[&str]) -> Option<Package> {
    if !checkout().join("target/tools/loom/libloomc.so").exists() {
        missing("AMD's Loom compiler, from .ci/install");
        return None;
    }
    let package = Package::empty();
    share_workers(&package);
    for file in files {
        let text = fs::read(checkout().join("tests/ir/kernels").join(file)).unwrap();
        package.write(&format!("kernels/{file}"), text);
    }
    Some(package)
}

fn script(package: &Package) -> Command {
    let mut command = crate::stand_in::script(package);
    command.env("HRX_TEST_FILES", "kernels");
    command.env(
        "HRX_LOOM_LIBRARY",
        checkout().join("target/tools/loom/libloomc.so"),
    );
    command
}

fn objects(package: &Package) -> Vec<Vec<u8>> {
    let files = package.cached("objects").into_iter();
    files.map(|path| fs::read(path).unwrap()).collect()
}

#[test]
fn a_builds_files_link_and_give_the_same_bytes_from_two_folders() {
    let files = ["combine.loom", "saxpy.loom", "steps.loom"];
    let (Some(first), Some(second)) = (package(&files), package(&files)) else {
        return;
    };
    // As Windows would save it.
    let text = read(&second, "kernels/saxpy.loom").replace('\n', "\r\n");
    second.write("kernels/saxpy.loom", format!("\u{feff}{text}"));
    for package in [&first, &second] {
        package.write("hrx.toml", "config = { \"combine.mode\" = 1 }");
        assert!(run(&mut script(package)).contains("steps.loom"));
    }
    assert!(objects(&first).len() == 1 && objects(&first) == objects(&second));
    let bindings = read(&first, "out/hrx/kernels.rs");
    assert!(bindings.contains("struct Saxpy") && bindings.contains("struct Combine"));
    assert!(bindings.contains("the kernel is not given `%rows`"));
    assert_eq!(bindings, read(&second, "out/hrx/kernels.rs"));

    first.edit("kernels/steps.loom", "scalar.ori", "scalar.xori");
    run(&mut script(&first));
    assert_eq!(objects(&first).len(), 2);
}

#[test]
fn a_diagnostic_points_at_its_file_and_line() {
    let Some(package) = package(&["combine.loom", "steps.loom"]) else {
        return;
    };
    fails(
        &mut script(&package),
        &["`combine.mode` has no value", "kernels/combine.loom:1:1"],
    );
    package.write("hrx.toml", "config = { \"combine.mode\" = 2 }");
    fails(
        &mut script(&package),
        &["`combine.mode` is 2, which breaks `range(%value, 0, 1)`"],
    );

    package.write("hrx.toml", "config = { \"combine.mode\" = 0 }");
    for (right, wrong, message) in [
        (
            "scalar.addi",
            "scalar.plus",
            "unknown op 'scalar.plus' [PARSE/006]",
        ),
        ("scalar.addi", "scalar.addf", "[TYPE/"),
        (
            "%value, %amount : i32",
            "%value, %amount] : i32",
            "unexpected",
        ),
    ] {
        package.edit("kernels/steps.loom", right, wrong);
        fails(&mut script(&package), &[message, "kernels/steps.loom:5:"]);
        package.edit("kernels/steps.loom", wrong, right);
    }
}

#[test]
fn an_error_that_makes_the_parser_crash_is_still_shown() {
    let Some(package) = package(&[]) else { return };
    let example = checkout().join("examples/softmax-ir/kernels/softmax.loom");
    let text = fs::read_to_string(example).unwrap();
    package.write(
        "kernels/softmax.loom",
        text.replace("%first = view.load", "%first = view.lode"),
    );
    package.write("hrx.toml", "config = { \"softmax.columns\" = 64 }");
    fails(
        &mut script(&package),
        &["unknown op 'view.lode'", "kernels/softmax.loom:21:12"],
    );
}

#[test]
fn a_target_that_cannot_be_built_says_what_to_do() {
    let Some(package) = package(&["wmma.loom"]) else {
        return;
    };
    let build = |targets| {
        let mut command = script(&package);
        command.env("HRX_TARGETS", targets);
        command
    };
    run(&mut build("gfx1100,gfx1151"));
    fails(
        &mut build("gfx90a"),
        &["'gfx90a' is not supported", "`targets`"],
    );
    fails(
        &mut build("gfx1201"),
        &["[TARGET/052]", "kernels/wmma.loom:4:1", "`targets`"],
    );
}

#[test]
fn with_no_libloomc_ir_says_what_to_do_and_docs_get_their_structs() {
    let Some(package) = package(&["saxpy.loom"]) else {
        return;
    };
    let mut without = script(&package);
    without.env_remove("HRX_LOOM_LIBRARY");
    fails(
        &mut without,
        &[
            "IR needs libloomc",
            "HRX_LOOM_LIBRARY",
            "toolchain install --from",
        ],
    );
    run(without.env("DOCS_RS", "1"));
    assert!(
        read(&package, "out/hrx/kernels.rs").contains("struct Saxpy")
            && objects(&package).is_empty()
    );
}

#[test]
fn ir_obeys_the_lock() {
    let Some(package) = package(&["saxpy.loom"]) else {
        return;
    };
    package.write("hrx.lock", include_str!("../formats/hrx-1.lock"));
    fails(
        &mut script(&package),
        &["hrx.lock has none for this host", "cargo hrx lock"],
    );
    package.write("hrx.lock", include_str!("../formats/hrx-1-ir.lock"));
    fails(
        &mut script(&package),
        &["the compiler is not the one in", "locked: 30dc6a98f508"],
    );
}

/// Each kernel's workgroup size is a random calculation. hrx and the compiler both fold it, and a build
/// fails where the object's size is not the one that hrx read.
#[test]
fn integer_operations_mean_what_they_do_to_the_compiler() {
    const OPERATIONS: [&str; 17] = [
        "addi", "subi", "muli", "divsi", "divui", "remsi", "remui", "minsi", "minui", "maxsi",
        "maxui", "andi", "ori", "xori", "shli", "shrsi", "shrui",
    ];
    const RELATIONS: [&str; 10] = [
        "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
    ];
    let Some(package) = package(&[]) else { return };
    let mut random = Random::new(3);
    let mut text = String::new();
    for (number, operation) in OPERATIONS.iter().cycle().take(170).enumerate() {
        let a = random.bits() as i32;
        let b = if operation.starts_with("sh") {
            random.below(32) as i32
        } else {
            random.bits() as i32 >> 12 | 1
        };
        let relation = random.pick(&RELATIONS);
        let extension = random.pick(&["extsi", "extui"]);
        let shift = random.below(24);
        text += &format!(
            "kernel.def @k{number}() {{
               %a = scalar.constant {a} : i32
               %b = scalar.constant {b} : i32
               %result = scalar.{operation} %a, %b : i32
               %holds = scalar.cmpi {relation}, %a, %b : i32
               %low = scalar.trunci %result : i32 to i16
               %extended = scalar.{extension} %low : i16 to i32
               %chosen = scf.select %holds, %result, %extended : i32
               %shift = scalar.constant {shift} : i32
               %shifted = scalar.shrui %chosen, %shift : i32
               %mask = scalar.constant 511 : i32
               %bits = scalar.andi %shifted, %mask : i32
               %index = index.cast %bits : i32 to index
               %one = index.constant 1 : index
               %size = index.add %index, %one : index
               kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
             }} launch() {{
               %item = kernel.workitem.id<x> : index
               kernel.return
             }}\n"
        );
    }
    package.write("kernels/folded.loom", text);
    run(&mut script(&package));
}
