//! `printf` and `assert` when something goes wrong.

use std::env;
use std::process::Command;

use hrx::prelude::*;

use crate::reports::{emulator, place, report};

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void roll_call(unsigned limit) {
        unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
        if (item % 50 == 0) printf("item %u\n", item);
        assert(limit > 0);
        assert(item < limit);
    }

    __global__ void chatter() {
        char padding[500] = {};
        for (int at = 0; at < 499; at++) padding[at] = 'x';
        for (int line = 0; line < 4000; line++) printf("%.1s", padding);
    }
}

fn roll_call(device: &Device, limit: u32) -> hrx::Result<()> {
    // SAFETY: the kernel takes no memory.
    unsafe { RollCall { limit }.launch_with(device, Grid::groups(3).workgroup(64)) }
}

#[test]
#[ignore = "other tests read what it prints"]
fn print_from_a_kernel() {
    let device = emulator(true);
    let single = Grid::groups(1).workgroup(1);
    println!("<<");
    let launched = match env::var("KERNEL").as_deref() {
        // SAFETY: the kernel takes no memory.
        Ok("chatter") => unsafe { Chatter {}.launch_with(&device, single) },
        _ => roll_call(&device, 130),
    };
    println!(">> {:?}", launched.and_then(|()| device.synchronize()));
}

/// What the kernel prints, and what goes to standard error.
fn printed(kernel: &str) -> (String, String) {
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child
        .args(["print_from_a_kernel", "--ignored", "--nocapture"])
        .env("KERNEL", kernel)
        .output()
        .unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (
        out.split_once("<<\n")
            .unwrap()
            .1
            .split_once(">>")
            .unwrap()
            .0
            .into(),
        errors,
    )
}

#[test]
fn what_was_printed_before_a_fault_is_kept() {
    assert_eq!(
        printed("roll_call"),
        (
            "item 0\nitem 50\nitem 100\nitem 150\n".into(),
            String::new()
        )
    );
}

#[test]
fn a_full_buffer_is_reported() {
    let (letters, errors) = printed("chatter");
    assert!((1900..2100).contains(&letters.len()), "{}", letters.len());
    assert_eq!(
        errors,
        "hrx: `chatter` filled the 1 MiB that one launch can print\n"
    );
}

#[test]
fn a_failed_assertion_names_its_line_and_lane() {
    for (limit, code, lanes) in [
        (0, "assert(limit", "(0, 0, 0), lane (0, 0, 0)"),
        (5, "assert(item", "(0, 0, 0), lane (5, 0, 0)"),
    ] {
        let text = report(emulator(false), |device| roll_call(device, limit));
        assert!(text.contains("the assertion `"), "{text}");
        assert!(
            text.ends_with(&format!("{}, in workgroup {lanes}", place(file!(), code))),
            "{text}"
        );
    }
}
