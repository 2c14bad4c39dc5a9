//! Errors in the source, and a library that misbehaves.

use hrx_test_support::{fails, run};

use crate::stand_in::{KERNEL, calls, package, script};

#[test]
fn a_diagnostic_keeps_its_file_line_and_column() {
    // The attributes are rewritten, which moves the word in what the library reads.
    for word in ["STAND_IN_ERROR", "STAND_IN_LOWERING"] {
        let package = package(&KERNEL.replace("items(n)]]", &format!("items(n)]] /* {word} */")));
        fails(
            &mut script(&package),
            &[
                &format!("error: {word}\n --> kernel.cpp:3:68"),
                "note: it starts here",
            ],
        );
        assert_eq!(
            calls(&package).contains(&"symbol add".into()),
            word == "STAND_IN_LOWERING"
        );
    }
}

#[test]
fn a_warning_in_a_header_does_not_stop_the_build() {
    let package = package(&format!("#include \"inner/step.h\"\n{KERNEL}"));
    package.write("inner/step.h", "\n// STAND_IN_WARNING\n");
    let output = run(&mut script(&package));
    assert!(
        output.contains("warning=STAND_IN_WARNING") && output.contains("inner/step.h:2:4"),
        "{output}"
    );
}

#[test]
fn a_failed_call_gives_its_status_and_frees_it() {
    let package = package(&format!("{KERNEL}// STAND_IN_STATUS"));
    fails(
        &mut script(&package),
        &["failed in loomc_module_import_cxx: RESOURCE_EXHAUSTED; no more arena\n"],
    );
    calls(&package);
}

#[test]
fn a_crash_and_a_hang_are_explained() {
    let package = package(&format!("{KERNEL}// STAND_IN_CRASH"));
    fails(
        &mut script(&package),
        &["libloomc.so crashed", "SIGSEGV", "last words"],
    );
    package.edit("kernel.cpp", "CRASH", "HANG");
    fails(
        script(&package).env("HRX_COMPILE_TIMEOUT", "1"),
        &["did not finish in 1 s", "HRX_COMPILE_TIMEOUT"],
    );
}

#[test]
fn a_damaged_worker_is_built_again() {
    let package = package(KERNEL);
    std::fs::remove_file(package.cache.join("workers")).unwrap();
    run(&mut script(&package));
    let files = package.cached("workers").into_iter();
    let worker = files.max_by_key(|path| path.metadata().unwrap().len());
    std::fs::write(worker.unwrap(), "").unwrap();
    package.edit("kernel.cpp", "2 * step", "3 * step");
    run(&mut script(&package));
}

#[test]
fn an_object_that_does_not_fit_the_source_is_refused() {
    let package = package(&KERNEL.replace("short step", "long step"));
    fails(
        &mut script(&package),
        &["for `step` the object takes a Value of 4 bytes"],
    );
    package.edit("kernel.cpp", "long step, ", "");
    fails(&mut script(&package), &["the object takes 4 arguments"]);
    package.write("kernel.cpp", KERNEL);
    package.write("loom/object.hsaco", "");
    fails(&mut script(&package), &["made no code object"]);
    package.write("loom/object.hsaco", "nonsense");
    fails(
        &mut script(&package),
        &["the compiler's output is unusable"],
    );
}

#[test]
fn what_libloomc_cannot_do_is_named() {
    let package = package(KERNEL);
    for (settings, message) in [
        ("wavefront-size = 64", "built waves of 32"),
        (
            "code-object-version = 5",
            "no choice of `code_object_version`",
        ),
        (
            "config = { \"add.workgroup_count.x\" = 2 }",
            "would fix a grid",
        ),
    ] {
        package.write("hrx.toml", settings);
        fails(&mut script(&package), &[message]);
    }
    package.write("hrx.toml", "");
    package.write(
        "kernel.cpp",
        "struct Pair { int a, b; };\nLOOM_KERNEL void add(Pair pair) {}",
    );
    fails(
        &mut script(&package),
        &["no struct by value", "kernel.cpp:2:27"],
    );
    package.write(
        "kernel.cpp",
        "template <class T> LOOM_KERNEL void add(T* values) {}",
    );
    fails(
        script(&package).env("HRX_TEST_INSTANCE", "add<int>"),
        &["no `instance` of a kernel template"],
    );
}
