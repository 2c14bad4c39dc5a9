//! What users stored with a release still opens.

use crate::script::{build, package};

#[test]
fn settings_and_lock_of_version_1() {
    let package = package();
    package.write(
        "hrx.toml",
        include_str!("../../../tests/formats/hrx-1.toml"),
    );
    package.write(
        "hrx.lock",
        include_str!("../../../tests/formats/hrx-1.lock"),
    );
    package.write("kernels/step.h", "#define STEP TILE");
    let bindings = build(&package);
    assert!(bindings.contains("\"gfx1100\"") && bindings.contains("ziglang 0.17.1"));
}

#[test]
fn a_lock_with_rocm_is_written_as_it_was_read() {
    let path = hrx_test_support::checkout().join("tests/formats/hrx-1-rocm.lock");
    let lock = hrx_build::__private::Lock::read(&path).unwrap();
    assert_eq!(lock.rocm, Some("5a".repeat(32)));
    assert_eq!(lock.to_string(), std::fs::read_to_string(path).unwrap());
}
