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
