//! The profiler's counts, against what can be worked out by hand.

use hrx::prelude::*;
use hrx::{Counts, KernelProfile, OccupancyLimit};

use crate::reports::place;

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void strides(const float* x, unsigned* y, unsigned global, unsigned shared) {
        extern __shared__ float tile[];
        float value = x[threadIdx.x * global];
        tile[threadIdx.x * shared] = value;
        __syncthreads();
        if (threadIdx.x % 32 < 8) {
            atomicAdd(&y[threadIdx.x], (unsigned)tile[0]);
        }
    }

    __global__ __launch_bounds__(256) void hungry(float* y) {
        asm volatile("" ::: "v199");
        float local[300];
        for (unsigned i = 0; i < 300; i++) local[i] = y[i];
        y[300 + threadIdx.x] = local[(unsigned)y[0]];
    }
}

fn strides(lanes: u32, shared_bytes: u32, global: u32, shared: u32) -> KernelProfile {
    let mut kernels = Device::profile(|device| {
        let kernel = Strides {
            x: &device.zeros(4096)?,
            y: &mut device.zeros(1024)?,
            global,
            shared,
        };
        // SAFETY: the callers' strides stay within these lengths.
        unsafe {
            kernel.launch_with(
                device,
                Grid::groups(1).workgroup(lanes).shared_bytes(shared_bytes),
            )
        }
    });
    kernels.as_mut().unwrap().remove(0)
}

fn line(kernel: &KernelProfile, code: &str) -> Counts {
    let found = kernel
        .lines
        .iter()
        .find(|line| format!("{}:{}", line.file, line.line) == place(file!(), code));
    found.unwrap().counts
}

#[test]
fn strides_cost_cache_lines_and_bank_conflicts() {
    // Two waves. Each has one word in each of `stride` lines, and `stride` words in each bank that it uses.
    for (stride, lines, conflicts) in [
        (0, 2, 0),
        (1, 2, 0),
        (2, 4, 2),
        (8, 16, 14),
        (32, 64, 62),
        (33, 64, 0),
    ] {
        let kernel = strides(64, 16 << 10, stride, stride);
        let load = line(&kernel, "value = x[");
        let store = line(&kernel, "] = value");
        assert_eq!(
            (
                load.cache_lines,
                load.least_cache_lines,
                load.global_bytes_read
            ),
            (lines, 2, 256),
            "{stride}"
        );
        assert_eq!(
            (store.bank_conflicts, store.shared_bytes),
            (conflicts, 256),
            "{stride}"
        );
    }
}

#[test]
fn lanes_atomics_barriers_and_kinds_are_counted() {
    let kernel = strides(64, 256, 1, 1);
    let update = line(&kernel, "atomicAdd(&y");
    assert_eq!(
        (
            update.atomics,
            update.global_bytes_written,
            update.cache_lines
        ),
        (16, 64, 2)
    );
    assert_eq!(4 * update.active_lanes, update.available_lanes);
    let total = kernel.total;
    assert_eq!(
        (
            total.barriers,
            total.global_instructions,
            total.shared_instructions
        ),
        (2, 4, 4)
    );
    let kinds = total
        .named()
        .filter(|(name, _)| name.ends_with("_instructions"));
    assert_eq!(
        kinds.map(|(_, count)| count).sum::<u64>(),
        total.instructions
    );
}

#[test]
fn occupancy_names_its_limit() -> hrx::Result<()> {
    let occupancy = |kernel: &KernelProfile| {
        let occupancy = kernel.footprint.occupancy();
        (occupancy.waves_per_simd, occupancy.limit)
    };
    assert_eq!(
        occupancy(&strides(256, 1024, 1, 1)),
        (16.0, OccupancyLimit::Nothing)
    );
    assert_eq!(
        occupancy(&strides(256, 40 << 10, 1, 1)),
        (6.0, OccupancyLimit::SharedMemory)
    );
    assert_eq!(
        occupancy(&strides(768, 4096, 1, 1)),
        (12.0, OccupancyLimit::WorkgroupSize)
    );
    let kernels = Device::profile(|device| {
        // SAFETY: it touches 428 elements.
        unsafe {
            Hungry {
                y: &mut device.zeros(428)?,
            }
            .launch_with(device, Grid::groups(1).workgroup(128))
        }
    })?;
    assert_eq!(occupancy(&kernels[0]), (7.0, OccupancyLimit::Registers));
    assert_eq!(kernels[0].total.private_bytes, 128 * 301 * 4);
    Ok(())
}
