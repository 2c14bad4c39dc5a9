//! What a kernel takes, how many of its workgroups fit, and cooperative launches.

use std::env;

use hrx::prelude::*;
use hrx::{Kernel, Queue};

use crate::executors::{Gate, each, message};
use crate::ordering::BRIEF;

kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    __global__ void arrive([[hrx::len(1)]] unsigned* count) { if (threadIdx.x == 0) atomicAdd(count, 1u); }

    __global__ void hungry([[hrx::len(200)]] unsigned* y) {
        __shared__ volatile unsigned fixed[1000];
        volatile unsigned own[50];
        unsigned held[150];
        _Pragma("unroll") for (int i = 0; i < 150; i++) held[i] = ((volatile unsigned*)y)[i + threadIdx.x % 2];
        own[y[0] % 50] = fixed[y[1] % 1000];
        _Pragma("unroll") for (int i = 0; i < 150; i++) ((volatile unsigned*)y)[i] = held[149 - i];
        y[0] = own[y[2] % 50];
    }
}

kernel! {
    #![compiler("clang")]
    #![targets("gfx1151")]
    #![wavefront_size(64)]
    #![spills("allow")]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(1024, 1, 1)]] void spilling(volatile unsigned* y) {
        unsigned held[250];
        _Pragma("unroll") for (int i = 0; i < 250; i++) held[i] = y[i + threadIdx.x];
        _Pragma("unroll") for (int i = 0; i < 250; i++) y[i] = held[249 - i];
    }
}

#[test]
fn a_kernel_tells_its_registers_and_memory() {
    each(|device| {
        let light = Arrive::resources(device)?;
        let heavy = Hungry::resources(device)?;
        assert!(
            (1..32).contains(&light.registers) && heavy.registers > 2 * light.registers,
            "{light:?} {heavy:?}"
        );
        assert!(
            light.scratch_bytes == 0 && heavy.scratch_bytes >= 200,
            "{heavy:?}"
        );
        assert_eq!([light.shared_bytes, heavy.shared_bytes], [0, 4000]);
        let most = Arrive::occupancy(device, 64, 0)?;
        assert!((1..most).contains(&Arrive::occupancy(device, 64, 20_000)?));
        assert_eq!(Arrive::occupancy(device, 2048, 0)?, 0);
        assert_eq!(Arrive::occupancy(device, 64, 1 << 20)?, 0);
        if device.info().target == "gfx1151" {
            assert_eq!(light.spills, Some(0));
            assert!(Spilling::resources(device)?.spills > Some(0));
            // 40 compute units, each with two SIMDs of 16 waves.
            assert_eq!(most, 40 * 2 * 16 / 2);
            // NVIDIA's driver spills this kernel's registers instead.
            assert!(Hungry::occupancy(device, 64, 0)? < most);
        }
        Ok(())
    });
}

fn assert_same_figures<K: Kernel>(ours: &Device, theirs: &Device) -> hrx::Result<()> {
    assert_eq!(K::resources(ours)?, K::resources(theirs)?, "{}", K::NAME);
    for workgroup in [1, 32, 33, 64, 96, 200, 256, 640, 1024] {
        for shared_bytes in [0, 100, 5000, 30_000, 65_536] {
            assert_eq!(
                K::occupancy(ours, workgroup, shared_bytes)?,
                K::occupancy(theirs, workgroup, shared_bytes)?,
                "{} with {workgroup} work-items and {shared_bytes} bytes",
                K::NAME
            );
        }
    }
    Ok(())
}

/// The emulator and the HSA back end work these out themselves.
#[test]
fn the_figures_are_those_that_hip_gives() -> hrx::Result<()> {
    // Only the virtual GPU is sure to be a gfx1151 with HIP.
    if env::var_os("HSA_MODEL_LIB").is_none() {
        return Ok(());
    }
    let hip = Device::hip(0)?;
    for ours in [Device::emulator()?, Device::open()?] {
        assert_same_figures::<Arrive>(&ours, &hip)?;
        assert_same_figures::<Hungry>(&ours, &hip)?;
        assert_same_figures::<Spilling>(&ours, &hip)?;
    }
    Ok(())
}

fn cooperate(on: &impl Queue, count: &mut Buffer<u32>, groups: u32) -> hrx::Result<()> {
    let grid = Grid::groups(groups).workgroup(256).cooperative();
    Arrive { count }.launch_with(on, grid)
}

#[test]
fn a_cooperative_grid_must_fit() {
    each(|device| {
        let most = Arrive::occupancy(device, 256, 0)?;
        let mut count = device.zeros(1)?;
        let refusal = message(cooperate(device, &mut count, most + 1));
        assert!(
            refusal.ends_with(&format!("the device fits {most} such workgroups")),
            "{refusal}"
        );
        cooperate(device, &mut count, most)?;
        assert_eq!(count.to_vec()?, [most]);
        Ok(())
    });
}

#[test]
fn cooperative_launches_run_one_at_a_time() {
    each(|device| {
        let slow = device.stream()?;
        let other = device.stream()?;
        let mut first = device.zeros(1)?;
        let mut second = device.zeros(1)?;
        let graph = device.record(|on| cooperate(on, &mut second, 2))?;
        for replays in [false, true] {
            device.synchronize()?;
            let gate = Gate::close(device, &slow)?;
            cooperate(&slow, &mut first, 2)?;
            if replays {
                graph.replay(&other)?
            } else {
                cooperate(&other, &mut second, 2)?
            }
            assert!(!other.wait_timeout(BRIEF)?);
            drop(gate);
        }
        assert_eq!(second.to_vec()?, [4]);
        Ok(())
    });
}
