//! `printf` and `assert`. Each runs in a process of its own, whose output can be read, and whose GPU a
//! failed assertion may leave unusable.

use std::env;
use std::process::Command;

use hrx::prelude::*;
use hrx_test_support::run;

use crate::harness::device;

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void speak(const char* word) {
        int lane = threadIdx.x;
        printf("lane %d: %5.2f %s %s %#llx %c%%\n", lane - 1, lane / 4.0f, "fixed", word, 1ull << (40 + lane), 'a' + lane);
        if (lane == 0) std::printf("plain\n");
    }

    __global__ void insist(int limit) {
        assert(limit > 0);
        assert(int(threadIdx.x) < limit && "too far");
    }
}
const LAST_ASSERTION: u32 = line!() - 3;

#[test]
#[ignore = "the other tests run it"]
fn child() {
    let (Ok(task), device) = (env::var("HRX_TEST_CHILD"), device()) else {
        return;
    };
    let (word, grid) = (
        device.upload(&b"given\0".map(u8::cast_signed)).unwrap(),
        Grid::groups(1).workgroup(3),
    );
    // SAFETY: the string ends in a zero.
    let launched = unsafe {
        match task.parse() {
            Ok(limit) => Insist { limit }.launch_with(&device, grid),
            Err(_) => Speak { word: &word }.launch_with(&device, grid),
        }
    };
    println!(
        "\noutcome: {:?}",
        launched
            .and_then(|()| device.synchronize())
            .map_err(|error| error.to_string())
    );
}

fn output(task: &str) -> String {
    let arguments = [
        "--ignored",
        "--exact",
        "hip::printing::child",
        "--nocapture",
    ];
    run(Command::new(env::current_exe().unwrap())
        .args(arguments)
        .env("HRX_TEST_CHILD", task))
}

#[test]
fn each_lane_prints_its_line() {
    let output = output("speak");
    for line in [
        "lane -1:  0.00 fixed given 0x10000000000 a%\n",
        "lane 0:  0.25 fixed given 0x20000000000 b%\n",
        "lane 1:  0.50 fixed given 0x40000000000 c%\n",
        "plain\n",
    ] {
        assert_eq!(output.matches(line).count(), 1, "{line} in:\n{output}");
    }
}

#[test]
fn a_failed_assertion_is_an_error() {
    assert!(output("3").contains("outcome: Ok"));
    let output = output("2");
    assert!(output.contains("outcome: Err"), "{output}");
    assert!(
        !device().is_emulator() || output.contains(&format!("printing.rs:{LAST_ASSERTION}")),
        "{output}"
    );
}
