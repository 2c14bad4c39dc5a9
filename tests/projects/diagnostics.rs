//! Errors that involve a second file. Those of one file are in `tests/ui`.

use hrx_test_support::{Package, fails};

use crate::HRX;

#[test]
fn a_mismatch_shows_both_signatures_and_a_header_its_line() {
    let package = Package::new("diagnostics", HRX);
    package.write(
        "blur.cpp",
        "[[loom::kernel]] void blur(const float* input, unsigned width) {}",
    );
    package.write(
        "broken.h",
        "// A comment.\nint broken() { return missing; }",
    );
    package.write(
        "src/main.rs",
        r#"#[hrx::kernel(file = "blur.cpp")]
fn blur(input: &[f32], width: i32);
hrx::prelude::kernel! {
    #include "broken.h"
    [[loom::kernel]] void empty() {}
}
hrx::prelude::kernel! { file = "absent.cpp" }
fn main() { let _ = (Empty, |input| Blur { input, width: -1 }); }
"#,
    );
    let parts = [
        "Rust: fn blur(input: &[f32], width: i32)",
        "file: fn blur(input: &[f32], width: u32)",
        "src/main.rs:2:24",
        "broken.h:2:23",
        "2 | int broken() { return missing; }",
        "absent.cpp",
        "due to 3 previous errors",
    ];
    fails(&mut package.cargo("check"), &parts);
}

#[test]
fn advice_is_shown_and_fails_no_build() {
    let package = Package::new("advised", HRX);
    package.write(
        "src/lib.rs",
        "#![deny(warnings)]
        hrx::prelude::kernel! {
            #include <cuda_runtime.h>
            __global__ void total(float* y) {
                float sum;
            #ifdef __CUDA_ARCH__
                sum = 0;
            #endif
                *y += sum;
            }
        }",
    );
    let output = package.cargo("build").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    assert!(
        log.contains("'sum' is uninitialized") && log.contains("`cuda_arch(800)`"),
        "{log}"
    );
}
