//! The bugs that leave no trace in machine code, and that the compiler must mark.

use hrx::prelude::*;

use crate::reports::{emulator, place, report};

kernel! {
    #![compiler("clang"), flags("-fsanitize=array-bounds,alignment")]
    #include <cassert>
    #include <hip/hip_runtime.h>

    __global__ void stray(unsigned* out, unsigned shared, unsigned local, unsigned vector) {
        __shared__ unsigned first[64], second[64];
        unsigned few[40] = {}, more[40] = {};
        second[threadIdx.x] = first[threadIdx.x] = 1;
        __syncthreads();
        few[local] = more[out[1]] = 2;
        unsigned last = ((uint4*)(out + vector))->w;
        out[64 + threadIdx.x] = first[shared] + second[threadIdx.x ^ 1] + few[out[2]] + more[out[3]] + last;
        assert(vector < 8);
    }
}

fn launch(device: &Device, [shared, local, vector]: [u32; 3]) -> hrx::Result<()> {
    let kernel = Stray {
        out: &mut device.zeros(128)?,
        shared,
        local,
        vector,
    };
    // SAFETY: it stays within `out`, and traps before it leaves an array.
    unsafe { kernel.launch_with(device, Grid::groups(1).workgroup(64))? };
    device.synchronize()
}

#[test]
fn a_trap_gives_its_reason_and_its_line() {
    launch(&emulator(true), [63, 39, 4]).unwrap();
    for (arguments, reason, code) in [
        ([64, 0, 0], "Array index out of bounds", "first[shared]"),
        ([0, 40, 0], "Array index out of bounds", "few[local]"),
        ([0, 0, 1], "Alignment", "(uint4*)"),
        (
            [0, 0, 8],
            "the assertion `vector < 8` failed",
            "assert(vector",
        ),
    ] {
        let text = report(emulator(true), |device| launch(device, arguments));
        assert!(
            text.contains(reason) && text.contains(&place(file!(), code)),
            "{text}"
        );
    }
}
