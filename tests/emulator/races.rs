//! Kernels that race across the emulator's threads get what a GPU would give them.

use hrx::EmulatorOptions;
use hrx::prelude::*;

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void scribble(unsigned long long* cell, unsigned* counts) {
        for (unsigned i = 0; i < 100000; ++i) {
            unsigned long long half = 2 * i + blockIdx.x;
            *(volatile unsigned long long*)cell = half << 32 | half;
            unsigned long long seen = *(volatile unsigned long long*)cell;
            if (seen >> 32 != unsigned(seen)) atomicAdd(&counts[0], 1);
            atomicAdd(&counts[1], 1);
        }
    }
}

#[test]
fn racing_accesses_of_eight_bytes_are_not_torn() -> hrx::Result<()> {
    let device = Device::emulator_with(EmulatorOptions::new().check(false).threads(4))?;
    let mut cell = device.zeros(1)?;
    let mut counts = device.zeros(2)?;
    let kernel = Scribble {
        cell: &mut cell,
        counts: &mut counts,
    };
    // SAFETY: it touches one cell and two counts.
    unsafe { kernel.launch_with(&device, Grid::groups(4).workgroup(1))? };
    assert_eq!(counts.to_vec()?, [0, 400_000], "torn reads, and rounds");
    Ok(())
}
