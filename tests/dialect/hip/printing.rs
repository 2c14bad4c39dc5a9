//! `printf` and `assert`. Each runs in a process of its own, whose output can be read, and whose GPU a
//! failed assertion may leave unusable.

use std::env;
use std::process::Command;

use hrx::prelude::*;
use hrx_test_support::{aborted_by_hip, run};

use crate::harness::device;

kernel! {
#![compiler("clang")]
#include <hip/hip_runtime.h>

__global__ void speak(const char* word) {
    int lane = threadIdx.x;
    printf("lane %d: %5.2f %s %s %#llx %c%%\n", lane - 1, lane / 4.0f, "fixed", word, 1ull << (40 + lane), 'a' + lane);
    #ifndef __HRX_ROCM__
    using std::printf;
    #endif
    if (lane == 0) printf("plain\n");
}

// Each of these trips HIP's own printing.
__global__ void stammer(const char* format, const char* word) {
    printf("again %d\n", 1);
    printf("again %d\n", 2);
    printf("%d of 8\n", 7);
    printf("[%24s|%.2s] %d\n", word, "shortened", 3);
    printf(format, 4);
    printf(format, 5);
}

}

kernel! {
    #![compiler("clang")]
    // AMD's `assert` prints through a hostcall.
    #![rocm(false)]
    #include <hip/hip_runtime.h>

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
    let word = device.upload(&b"given\0".map(u8::cast_signed)).unwrap();
    let grid = Grid::groups(1).workgroup(3);
    let format = device
        .upload(&b"chosen %d\n\0".map(u8::cast_signed))
        .unwrap();
    let single = Grid::groups(1).workgroup(1);
    let stammer = || Stammer {
        format: &format,
        word: &word,
    };
    // SAFETY: the strings end in a zero.
    let launched = unsafe {
        match task.as_str() {
            "speak" => Speak { word: &word }.launch_with(&device, grid),
            "stammer" => stammer().launch_with(&device, single),
            "graph" => device
                .record(|recorder| stammer().launch_with(recorder, single))
                .and_then(|graph| graph.replay(&device).and_then(|()| graph.replay(&device))),
            limit => Insist {
                limit: limit.parse().unwrap(),
            }
            .launch_with(&device, grid),
        }
    };
    println!(
        "\noutcome: {:?}",
        launched
            .and_then(|()| device.synchronize())
            .map_err(|error| error.to_string())
    );
}

fn child_for(task: &str) -> Command {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([
        "--ignored",
        "--exact",
        "hip::printing::child",
        "--nocapture",
    ]);
    child.env("HRX_TEST_CHILD", task);
    child
}

fn output(task: &str) -> String {
    run(&mut child_for(task))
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
fn any_format_prints_from_a_launch_and_from_each_replay() {
    let text = format!(
        "again 1\nagain 2\n7 of 8\n[{:>24}|sh] 3\nchosen 4\nchosen 5\n",
        "given"
    );
    for (task, times) in [("stammer", 1), ("graph", 2)] {
        let output = output(task);
        assert_eq!(output.matches(&text).count(), times, "{task}:\n{output}");
    }
}

#[test]
fn a_failed_assertion_is_an_error() {
    assert!(output("3").contains("outcome: Ok"));
    let output = child_for("2").output().unwrap();
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert!(
        text.contains("outcome: Err")
            || device().info().backend == "hip" && aborted_by_hip(&output),
        "{text}"
    );
    let is_emulated = device().is_emulator() || env::var_os("HSA_MODEL_LIB").is_some();
    assert!(
        !is_emulated || text.contains(&format!("printing.rs:{LAST_ASSERTION}")),
        "{text}"
    );
}
