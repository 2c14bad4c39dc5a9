//! One block, many GPUs.

use hrx::Kernel;
use hrx::prelude::*;
use hrx_object::CodeObject;

const TARGETS: [&str; 10] = [
    "gfx1151",
    "gfx1100",
    "gfx1101",
    "gfx1201",
    "gfx11-generic",
    "gfx900",
    "gfx906",
    "gfx908",
    "gfx90a:xnack-",
    "gfx942",
];

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![targets("gfx1151", "gfx1100", "gfx1101", "gfx1201", "gfx11-generic")]
    #![targets("gfx900", "gfx906", "gfx908", "gfx90a:xnack-", "gfx942")]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void which([[hrx::len(1)]] int* out) {
    #ifdef __gfx1151__
        *out = 1151;
    #else
        *out = -1;
    #endif
    }
}

#[test]
fn each_target_has_its_object_and_the_exact_one_runs() {
    for target in TARGETS {
        let object = CodeObject::parse(Which::code_object(target).expect(target)).unwrap();
        assert_eq!(object.target().to_string(), target);
    }
    let device = Device::emulator().unwrap();
    let mut out = device.zeros(1).unwrap();
    Which { out: &mut out }.launch(&device).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1151]);
}

#[hrx::kernel(targets = "gfx11-generic", workgroup = 1, groups = 1, unsafe(trusted))]
fn generic(#[len(1)] out: &mut [i32]) {
    "*out = 11;"
}

#[hrx::kernel(
    compiler = "clang",
    targets = "gfx1151",
    code_object_version = 4,
    wavefront_size = 64,
    workgroup = 1,
    groups = 1,
    unsafe(trusted)
)]
fn older(#[len(1)] out: &mut [i32]) {
    "*out = warpSize + gridDim.x;"
}

#[hrx::kernel(compiler = "clang", targets = ["gfx1201", "gfx942"], workgroup = 1, groups = 1, unsafe(trusted))]
fn elsewhere() {
    ""
}

#[test]
fn a_generic_target_and_other_versions_run_and_a_wrong_target_is_explained() {
    let device = Device::emulator().unwrap();
    let mut out = device.zeros(2).unwrap();
    Generic { out: &mut out }.launch(&device).unwrap();
    Older {
        out: &mut out.slice_mut(1..),
    }
    .launch(&device)
    .unwrap();
    assert_eq!(out.to_vec().unwrap(), [11, 65]);
    assert_eq!(
        CodeObject::parse(Older::code_object("gfx1151").unwrap())
            .unwrap()
            .version(),
        4
    );
    let error = Elsewhere.launch(&device).unwrap_err().to_string();
    assert!(
        error.contains("built for gfx1201, gfx942") && error.contains("HRX_TARGETS"),
        "{error}"
    );
}

#[cfg(feature = "zstd")]
#[test]
fn a_compressed_bundle_runs() {
    #[hrx::kernel(compress, workgroup = 1, groups = 1, unsafe(trusted))]
    fn small(#[len(1)] out: &mut [i32]) {
        "*out = 5;"
    }
    let device = crate::device();
    let mut out = device.zeros(1).unwrap();
    Small { out: &mut out }.launch(&device).unwrap();
    assert_eq!(out.to_vec().unwrap(), [5]);
}
