//! Libraries that are refused before any struct is passed.

use std::fs;

use hrx_test_support::{Package, fails, run};

use crate::stand_in::{KERNEL, LIBRARY, calls, hide, of_revision, package, read, script};

fn refused(package: &Package, parts: &[&str]) {
    assert!(fails(&mut script(package), parts).contains(LIBRARY));
    assert_eq!(read(package, "loom/calls"), "");
}

#[test]
fn another_version_is_named_with_the_supported_one() {
    let package = package(KERNEL);
    package.write("loom/version", "0.2.5");
    refused(
        &package,
        &[
            "found:     version 0.2.5\n",
            "supported: version 0.1",
            "61c152ac4b",
        ],
    );
}

#[test]
fn a_library_with_no_version_number_is_known_by_its_symbols() {
    let package = package(KERNEL);
    hide(&package, &["loomc_version"]);
    run(&mut script(&package));
    package.write("loom/calls", "");
    hide(&package, &["loomc_cxx_preamble_create"]);
    refused(
        &package,
        &["no version number, without loomc_cxx_preamble_create"],
    );
    hide(&package, &["loomc_link_index_builder_allocate"]);
    refused(
        &package,
        &["no version number, without loomc_link_index_builder_allocate"],
    );
}

#[test]
fn each_later_revision_gets_the_importers_options_in_its_own_layout() {
    let package = package(KERNEL);
    for macros in [
        &["WITH_MODULE_NAME"][..],
        &["WITH_MODULE_NAME", "WITH_UNDEFINES"],
    ] {
        package.write(LIBRARY, of_revision(macros));
        run(&mut script(&package));
        assert!(calls(&package).contains(&"function add".into()));
        package.write("loom/calls", "");
    }
    hide(&package, &["loomc_cxx_unit_release"]);
    refused(&package, &["version 0.1.0, without loomc_cxx_unit_release"]);
}

#[test]
fn a_missing_part_is_named() {
    let package = package(KERNEL);
    for (symbol, message) in [
        (
            "loomc_module_import_cxx",
            "without the C++ importer; build it with -DLOOM_IMPORT_CXX=ON",
        ),
        (
            "loomc_target_environment_create_amdgpu",
            "without the AMDGPU target",
        ),
        ("loomc_context_create", "is not libloomc"),
    ] {
        hide(&package, &[symbol]);
        refused(&package, &[message]);
    }
}

#[test]
#[cfg(target_env = "gnu")]
fn a_need_for_a_newer_glibc_is_explained() {
    let package = package(KERNEL);
    let mut bytes = fs::read(package.root.join(LIBRARY)).unwrap();
    let at = bytes
        .windows(8)
        .position(|window| window == b"GLIBC_2.")
        .unwrap();
    bytes[at + 6] = b'9';
    package.write(LIBRARY, bytes);
    refused(&package, &["needs glibc 9.", "this system has 2."]);
}

#[test]
fn a_file_that_is_no_library_is_refused() {
    let package = package(KERNEL);
    package.write(LIBRARY, "not a library");
    refused(&package, &["cannot be loaded", "too short"]);
}

#[test]
fn a_library_under_another_name_is_told_to_take_the_usual_one() {
    let package = package(KERNEL);
    let renamed = package.root.join("loom/mine.so");
    fs::rename(package.root.join(LIBRARY), &renamed).unwrap();
    fails(
        script(&package).env("HRX_LOOM_LIBRARY", renamed),
        &["rename the one in", "`libloomc.so`"],
    );
}
