//! `profile`, `check` and `inspect --disassemble`, on a program that cargo builds.

use std::fs;
use std::mem::discriminant;

use hrx_test_support::{Package, fails, run};
use serde_json::Value;

use crate::hrx;

const PROGRAM: &str = r#"hrx::prelude::kernel! { r"
#include <hip/hip_runtime.h>
template <int PAD> __device__ void transpose(const float* x, float* y) {
    __shared__ float tile[32][32 + PAD];
    tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    y[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y]; // </td><script>
}
#define ONE_TILE [[loom::workgroup_size(32, 32, 1), loom::workgroup_count(1, 1, 1)]]
__global__ ONE_TILE void slow([[hrx::len(1024)]] const float* x, [[hrx::len(1024)]] float* y) { transpose<0>(x, y); }
__global__ ONE_TILE void fast([[hrx::len(1024)]] const float* x, [[hrx::len(1024)]] float* y) { transpose<1>(x, y); }
__global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]] void lies([[hrx::len(n)]] float* y, unsigned n) {
    y[blockIdx.x * 64 + threadIdx.x] = 1;
}
__global__ void open(float* y) { *y = 1; }
" }

fn main() -> hrx::Result<()> {
    let device = hrx::Device::open()?;
    let (x, mut y) = (device.zeros(1024)?, device.zeros(1024)?);
    unsafe {
        Slow { x: &x, y: &mut y }.launch(&device)?;
        Fast { x: &x, y: &mut y }.launch(&device)?;
        Fast { x: &x, y: &mut y }.launch(&device)?;
    }
    device.synchronize()?;
    std::process::exit(std::env::args().count() as i32 - 1)
}
"#;

/// A reader of `sample` finds each of its fields in `value`, with the same type.
fn assert_has_fields_of(value: &Value, sample: &Value) {
    assert_eq!(discriminant(value), discriminant(sample), "{sample}");
    match sample {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_has_fields_of(value.get(name).expect(name), field);
            }
        }
        Value::Array(items) if !items.is_empty() => assert_has_fields_of(&value[0], &items[0]),
        _ => {}
    }
}

#[test]
fn a_program_is_profiled_checked_and_listed() {
    let package = Package::new(
        "transposes",
        "[dependencies]\nhrx-kernel = { path = '$HRX' }",
    );
    package.write("src/main.rs", PROGRAM);
    run(&mut package.cargo("build"));
    let binary = Package::target().join("debug/transposes");
    let output = tempfile::tempdir().unwrap();
    let profile = || {
        let mut command = hrx(&package, "profile --output");
        command.arg(output.path()).arg("--").arg(&binary);
        command
    };

    let table = run(&mut profile());
    let (slow, fast) = table.split_once("\nfast: 2 launches").unwrap();
    assert!(
        slow.contains("src/main.rs:7: y[threadIdx.y") && slow.contains("takes 992 more passes"),
        "{table}"
    );
    assert!(!fast.contains("bank conflicts:"), "{table}");
    let json: Value =
        serde_json::from_slice(&fs::read(output.path().join("profile.json")).unwrap()).unwrap();
    let conflicts =
        [0, 1].map(|kernel| json["kernels"][kernel]["total"]["bank_conflicts"].as_u64());
    assert_eq!(
        (json["version"].as_u64(), conflicts),
        (Some(1), [Some(992), Some(0)])
    );
    let sample = include_str!("../../../tests/formats/profile-1.json");
    assert_has_fields_of(&json, &serde_json::from_str(sample).unwrap());
    let page = fs::read_to_string(output.path().join("profile.html")).unwrap();
    assert!(page.contains("// &lt;/td&gt;&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(
        profile()
            .args(["one", "two", "three"])
            .output()
            .unwrap()
            .status
            .code(),
        Some(3)
    );
    fails(&mut hrx(&package, "profile -- true"), &["ran no kernel"]);

    let checked = hrx(&package, "check --launches 4")
        .arg(&binary)
        .output()
        .unwrap();
    let text = String::from_utf8(checked.stdout).unwrap();
    let expected = [
        "lies: its contract allows a launch that fails: n = 1,",
        "`y` has no `len`",
        "2 kept, 1 broken, 1 not checked",
    ];
    assert!(
        checked.status.code() == Some(1) && expected.iter().all(|part| text.contains(part)),
        "{text}"
    );
    run(hrx(&package, "check --launches 4 --kernel fast").arg(&binary));
    fails(
        hrx(&package, "check --kernel absent").arg(&binary),
        &["no such kernel"],
    );

    let listing = run(hrx(&package, "inspect --disassemble --kernel slow")
        .arg(&binary)
        .env("PATH", ""));
    assert!(
        listing.contains("slow:\n")
            && listing.contains(":7, called at ")
            && !listing.contains("fast"),
        "{listing}"
    );
}
