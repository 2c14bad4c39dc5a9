//! A library of AMD's, included as it is.

use hrx::prelude::*;
use hrx_test_support::Random;

kernel! {
    #![compiler("clang")]
    #![rocm]
    #![std("c++17")]
    // Debian's rocPRIM is older than gfx1151, and would use instructions that it lacks.
    #![define(ROCPRIM_DISABLE_DPP, ROCPRIM_DETAIL_USE_DPP = false)]
    #![targets("gfx1151")]
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>
    #include <rocprim/block/block_scan.hpp>
    #include <rocprim/block/block_sort.hpp>

    __global__ [[loom::workgroup_size(128, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void sort_and_scan([[hrx::len(128)]] unsigned* keys, [[hrx::len(128)]] unsigned* sums) {
        unsigned key = keys[threadIdx.x];
        rocprim::block_sort<unsigned, 128>().sort(key);
        keys[threadIdx.x] = key;
        rocprim::block_scan<unsigned, 128>().inclusive_scan(key, sums[threadIdx.x]);
    }
}

#[test]
fn a_workgroup_sorts_and_scans() -> hrx::Result<()> {
    let mut random = Random::new(1);
    let mut expected: Vec<u32> = (0..128).map(|_| random.below(1000) as u32).collect();
    let device = Device::emulator()?;
    let mut keys = device.upload(&expected)?;
    let mut sums = device.zeros(128)?;
    SortAndScan {
        keys: &mut keys,
        sums: &mut sums,
    }
    .launch(&device)?;
    expected.sort_unstable();
    assert_eq!(keys.to_vec()?, expected);
    let running = (1..=128).map(|count| expected[..count].iter().sum::<u32>());
    assert_eq!(sums.to_vec()?, running.collect::<Vec<_>>());
    Ok(())
}
