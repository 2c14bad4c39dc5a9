//! What a program has dropped, or given up on, does not stay.

use std::fs;
use std::time::Duration;

use hrx::prelude::*;

use crate::executors::in_own_process;
use crate::kernels::Step;

kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void endless([[hrx::len(1)]] const unsigned* flag) { while (*(const volatile unsigned*)flag == 0u) {} }
}

#[test]
fn a_dropped_stream_does_not_live_as_long_as_its_buffers() -> hrx::Result<()> {
    if !in_own_process(&[]) {
        return Ok(());
    }
    let device = Device::emulator()?;
    let mut buffers = Vec::new();
    for _ in 0..1000 {
        let mut y = device.zeros(1)?;
        Step { y: &mut y, n: 1 }.launch(&device.stream()?)?;
        buffers.push(y);
    }
    device.synchronize()?;
    // A thread may take a moment to end.
    let threads = fs::read_dir("/proc/self/task").unwrap().count();
    assert!(threads < 500, "{threads} threads are left");
    for buffer in buffers {
        assert_eq!(buffer.to_vec()?, [1]);
    }
    Ok(())
}

#[test]
fn a_program_ends_without_the_kernel_that_it_gave_up_on() -> hrx::Result<()> {
    if !in_own_process(&[("HRX_EMULATOR_BUDGET", "1_000_000_000_000_000")]) {
        return Ok(());
    }
    let device = Device::open()?;
    Endless {
        flag: &device.zeros(1)?,
    }
    .launch(&device)?;
    assert!(
        !device
            .default_stream()
            .wait_timeout(Duration::from_millis(20))?
    );
    Ok(())
}
