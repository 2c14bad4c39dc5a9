//! Groups that span a grid, or only the lanes that are running.

use hrx::prelude::*;

use crate::harness::device;

kernel! {
    #![compiler("clang")]
    // AMD's `sync` of a grid needs a hidden argument that only HIP gives.
    #![rocm(false)]
    #include <hip/hip_runtime.h>
    #include <hip/hip_cooperative_groups.h>

    __global__ void mirror(unsigned* values) {
        auto grid = cooperative_groups::this_grid();
        unsigned me = grid.thread_rank(), other = grid.size() - 1 - me;
        for (int round = 0; round < 3; ++round) {
            unsigned theirs = values[other];
            grid.sync();
            values[me] = theirs + 1000;
            grid.sync();
        }
    }

    __global__ void thirds(unsigned* ranks) {
        if (threadIdx.x % 3) return;
        auto running = cooperative_groups::coalesced_threads();
        ranks[threadIdx.x] = 100 * running.size() + running.thread_rank();
    }
}

#[test]
fn a_grid_waits_for_all_of_its_workgroups() -> hrx::Result<()> {
    let device = device();
    let mut values = device.upload(&(0..256).collect::<Vec<_>>())?;
    let grid = Grid::groups(4).workgroup(64).cooperative();
    // SAFETY: there is an element for each work-item.
    unsafe {
        Mirror {
            values: &mut values,
        }
        .launch_with(&device, grid)?
    };
    assert_eq!(values.to_vec()?, (3000..3256).rev().collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_coalesced_group_has_the_lanes_that_took_a_branch() -> hrx::Result<()> {
    let device = device();
    let mut ranks = device.zeros(7)?;
    // SAFETY: there is an element for each work-item.
    unsafe { Thirds { ranks: &mut ranks }.launch_with(&device, Grid::groups(1).workgroup(7))? };
    assert_eq!(ranks.to_vec()?, [300, 0, 0, 301, 0, 0, 302]);
    Ok(())
}
