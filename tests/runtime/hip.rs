//! What the runtime assumes of HIP, held against AMD's library.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use hrx::Device;
use hrx_test_support::{missing, run};

use crate::executors::{in_own_process, message, on_real_gpu};
use crate::kernels::Step;
use crate::stand_in::StandIn;

#[test]
fn the_real_library_has_every_symbol_and_no_device() {
    let Some(library) = env::var_os("HRX_TEST_HIP_LIBRARY").map(PathBuf::from) else {
        return missing("libamdhip64, in HRX_TEST_HIP_LIBRARY");
    };
    // The stand-in brings the system's C++ library into this process, and HIP may need a newer one.
    if !in_own_process(&[]) {
        return;
    }
    // SAFETY: the variable names HIP's library.
    match unsafe { hrx::__private::open_hip_library(&library, 0) } {
        Ok(device) => assert!(device.info().target.starts_with("gfx")),
        Err(error) => assert!(error.to_string().ends_with("finds no GPU 0"), "{error}"),
    }
}

#[test]
fn a_device_that_was_not_built_for_is_explained() {
    if on_real_gpu() || !in_own_process(&[("HSA_OVERRIDE_GFX_VERSION", "10.3.0")]) {
        return;
    }
    let device = StandIn::new("gfx1030").open().unwrap();
    let error = message(
        Step {
            y: &mut device.zeros(1).unwrap(),
            n: 1,
        }
        .launch(&device),
    );
    for part in [
        "step: the device is gfx1030",
        "built for gfx1151",
        "HSA_OVERRIDE_GFX_VERSION=10.3.0",
        "HRX_TARGETS",
        "HRX_DEVICE=emulator",
    ] {
        assert!(error.contains(part), "{part} is not in: {error}");
    }
}

#[test]
fn a_broken_library_is_an_error_and_not_the_emulator() {
    if !on_real_gpu()
        && in_own_process(&[
            ("HRX_HIP_LIBRARY", "/absent/libamdhip64.so"),
            ("HRX_DEVICE", ""),
        ])
    {
        assert!(
            message(Device::open())
                .starts_with("HRX_HIP_LIBRARY cannot be used: cannot load /absent")
        );
    }
}

#[test]
fn an_unknown_choice_of_device_lists_the_known() {
    if in_own_process(&[("HRX_DEVICE", "cpu")]) {
        assert_eq!(
            message(Device::open()),
            "HRX_DEVICE is `cpu`; it takes `gpu[:N]`, `hip[:N]`, `hsa[:N]` or `emulator`"
        );
    }
}

#[test]
fn a_program_whose_path_has_a_space_loads_its_kernels() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join("größe 1");
    fs::hard_link(env::current_exe().unwrap(), &program).unwrap();
    let test = "launches::a_declared_grid_reaches_every_index";
    assert!(run(Command::new(program).args(["--exact", test])).contains("1 passed"));
}
