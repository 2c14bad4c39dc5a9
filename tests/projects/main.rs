//! Whole packages outside the checkout, built by cargo as a user's are.

mod dependents;
mod diagnostics;
mod rebuilds;
mod shipping;

/// The dependency of most packages here.
const HRX: &str = "[dependencies]\nhrx-kernel.path = '$HRX'";
const BUILD: &str = "[build-dependencies]\nhrx-build.path = '$HRX/hrx-build'";

/// Writes a program with a kernel at each front door, which prints `[1, 2, 3]`.
fn write_program(package: &hrx_test_support::Package) {
    for (path, text) in [
        ("src/main.rs", include_str!("program/main.rs")),
        ("build.rs", include_str!("program/build.rs")),
        ("kernels/third.cpp", include_str!("program/third.cpp")),
        ("kernels/first.h", "#define FIRST 1\n"),
        ("kernels/third.h", "#define THIRD 3\n"),
        ("hrx.toml", "define.SECOND = 2\n"),
    ] {
        package.write(path, text);
    }
}
