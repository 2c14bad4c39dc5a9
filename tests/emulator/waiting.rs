//! Waves and workgroups that wait for each other get their turns, on any number of threads.

use hrx::EmulatorOptions;
use hrx::prelude::*;

use crate::reports::report;

kernel! {
    #![compiler("clang")]
    #include "tests/emulator/kernels/corpus.h"

    __device__ unsigned arrivals;

    __global__ void rotate(unsigned* values, unsigned rounds, unsigned absent) {
        if (blockIdx.x == absent) return;
        unsigned count = gridDim.x * 64, i = blockIdx.x * 64 + threadIdx.x;
        for (unsigned round = 0; round < rounds; round++) {
            unsigned next = values[(i + 65) % count];
            grid_barrier(&arrivals, 2 * round + 1);
            values[i] = next;
            grid_barrier(&arrivals, 2 * round + 2);
        }
    }

    __global__ void ring(unsigned* sum, unsigned n) {
        __shared__ unsigned head, tail, slots[4];
        if (threadIdx.x == 0) head = tail = 0;
        __syncthreads();
        for (unsigned i = 0; i < n; i++) {
            if (threadIdx.x == 32) {
                while (i - acquire_block(&tail) >= 4) {}
                slots[i % 4] = i;
                release_block(&head, i + 1);
            } else if (threadIdx.x == 0) {
                while (acquire_block(&head) <= i) {}
                *sum += slots[i % 4];
                release_block(&tail, i + 1);
            }
        }
    }

    __global__ void counts_its_tries(unsigned* flag) {
        unsigned tries = 0;
        for (; !acquire(flag); tries++) __builtin_amdgcn_s_sleep(1);
        flag[1] = tries;
    }

    __global__ void same_table(unsigned* table) {
        for (unsigned i = threadIdx.x; i < 1 << 16; i += 64) table[i] = i + 1;
    }
}

fn device(check: bool, threads: usize) -> Device {
    Device::emulator_with(EmulatorOptions::new().check(check).threads(threads)).unwrap()
}

fn rotate(device: &Device, groups: u32, absent: u32) -> hrx::Result<Vec<u32>> {
    let start: Vec<_> = (0..groups * 64).collect();
    let mut values = device.upload(&start)?;
    let kernel = Rotate {
        values: &mut values,
        rounds: 3,
        absent,
    };
    // SAFETY: there is a value for each lane.
    unsafe { kernel.launch_with(device, Grid::groups(groups).workgroup(64))? };
    values.to_vec()
}

#[test]
fn hundreds_of_workgroups_pass_a_grid_barrier() {
    let expected: Vec<_> = (0..400 * 64).map(|i| (i + 3 * 65) % (400 * 64)).collect();
    for (check, threads) in [(false, 1), (false, 4), (true, 1), (true, 4)] {
        assert!(rotate(&device(check, threads), 400, u32::MAX).unwrap() == expected);
    }
}

#[test]
fn a_deadlock_is_reported_across_threads() {
    let text = report(device(true, 4), |on| rotate(on, 400, 77).map(drop));
    assert!(
        text.starts_with("rotate: deadlock: ") && text.contains("in `grid_barrier`"),
        "{text}"
    );
    assert!(!text.contains("more workgroups"), "{text}");
    let text = report(device(false, 1), |on| rotate(on, 2000, u32::MAX).map(drop));
    assert!(
        text.contains("more workgroups than a GPU runs at once"),
        "{text}"
    );
}

#[test]
fn waiting_does_not_use_up_the_budget() -> hrx::Result<()> {
    for check in [false, true] {
        let device = device(check, 1);
        let mut sum = device.zeros(1)?;
        // SAFETY: it touches only `sum[0]`.
        unsafe {
            Ring {
                sum: &mut sum,
                n: 16_384,
            }
            .launch_with(&device, Grid::groups(1).workgroup(64))?
        };
        assert_eq!(sum.to_vec()?, [16_384 * 16_383 / 2]);
    }
    Ok(())
}

#[test]
fn equal_writes_from_several_threads_do_not_race() -> hrx::Result<()> {
    let device = device(true, 4);
    let mut table = device.zeros(1 << 16)?;
    // SAFETY: the table has the length that the kernel fills.
    unsafe {
        SameTable { table: &mut table }.launch_with(&device, Grid::groups(32).workgroup(64))?
    };
    assert!(table.to_vec()?.into_iter().eq(1..=1 << 16));
    Ok(())
}

#[test]
fn a_wait_that_never_repeats_ends_at_the_budget() {
    let device = Device::emulator_with(EmulatorOptions::new().budget(3_000_000)).unwrap();
    let text = report(device, |on| {
        let kernel = CountsItsTries {
            flag: &mut on.zeros(2)?,
        };
        // SAFETY: it touches two words.
        unsafe { kernel.launch_with(on, Grid::groups(400).workgroup(32)) }
    });
    assert!(text.contains("more than 3000000 instructions"), "{text}");
}
