//! The switches for checking, in the environment and in code. `builds` tests what checking finds.

use std::env;
use std::process::Command;

use hrx::prelude::*;
use hrx::{Argument, EmulatorOptions, Kernel, Module};

use crate::reports::{emulator, place, report};

kernel! {
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(2, 1, 1)]]
    void racy(unsigned* total) {
        *total += 1;
    }
}

fn race(device: &Device) -> hrx::Result<()> {
    // SAFETY: the kernel touches only `total[0]`.
    unsafe {
        Racy {
            total: &mut device.zeros(1)?,
        }
        .launch(device)?
    };
    device.synchronize()
}

#[test]
#[ignore = "another test runs it under each setting"]
fn print_the_outcomes() {
    for options in [
        EmulatorOptions::new(),
        EmulatorOptions::new().check(false).budget(1000),
    ] {
        println!(
            "outcome: {:?}",
            Device::emulator_with(options).and_then(|device| race(&device))
        );
    }
}

#[test]
fn the_environment_sets_what_the_code_leaves_open() {
    for (variable, value, alone, overridden) in [
        ("HRX_CHECK", "1", "data race", "Ok"),
        ("HRX_CHECK", "0", "Ok", "Ok"),
        ("HRX_CHECK", "", "Ok", "Ok"),
        (
            "HRX_CHECK",
            "always",
            "HRX_CHECK is `always`, but it must be 1 or 0",
            "HRX_CHECK is",
        ),
        ("HRX_EMULATOR_BUDGET", "2", "more than 2 instructions", "Ok"),
        ("HRX_EMULATOR_BUDGET", "1_000", "Ok", "Ok"),
        (
            "HRX_EMULATOR_BUDGET",
            "-1",
            "must be a positive number",
            "HRX_EMULATOR_BUDGET is",
        ),
        (
            "HRX_EMULATOR_THREADS",
            "0",
            "must be a positive number",
            "HRX_EMULATOR_THREADS is",
        ),
        (
            "HRX_EMULATOR_SIMD",
            "mmx",
            "must be portable, avx2 or avx512",
            "HRX_EMULATOR_SIMD is",
        ),
    ] {
        let mut child = Command::new(env::current_exe().unwrap());
        child
            .args(["print_the_outcomes", "--ignored", "--nocapture"])
            .env_remove("HRX_CHECK");
        let printed = hrx_test_support::run(child.env(variable, value));
        let outcomes: Vec<_> = printed.split("outcome: ").skip(1).collect();
        assert!(
            outcomes[0].contains(alone) && outcomes[1].contains(overridden),
            "{variable}={value}: {printed}"
        );
    }
}

#[test]
fn the_code_that_ships_is_the_code_that_is_checked() {
    let site = place(file!(), "*total += 1");
    assert_eq!(report(emulator(true), race).matches(&site).count(), 2);
    let from_bytes = report(emulator(true), |device| {
        // SAFETY: our own build made the object, and the kernel touches only `total[0]`.
        unsafe {
            let module = Module::load(device, Racy::code_object("gfx1151").unwrap())?;
            module
                .function("racy", Racy::contract())?
                .launch(device, &[Argument::buffer(&device.zeros::<u32>(1)?)])
        }
    });
    assert!(
        from_bytes.starts_with("racy: data race: this read of `total[0]`"),
        "{from_bytes}"
    );
}
