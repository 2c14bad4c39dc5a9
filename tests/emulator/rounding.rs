//! Float dot products and WMMA round as RDNA 3 does, not as IEEE 754 would.

use hrx::f16;
use hrx::prelude::*;

use crate::reports::emulator;

kernel! {
    #![compiler("clang")]
    #include "tests/emulator/kernels/corpus.h"

    // A WMMA is eight dot products in a row. Here all but the last add zeros of the sum's sign.
    __global__ void both(const _Float16* factors, float sum, float* out) {
        using Pair = _Float16 __attribute__((ext_vector_type(2)));
        Halves a = Halves(_Float16(__builtin_copysignf(0, sum))), b = {};
        a[14] = factors[0], b[14] = factors[1], a[15] = factors[2], b[15] = factors[3];
        out[0] = __builtin_amdgcn_fdot2(Pair{a[14], a[15]}, Pair{b[14], b[15]}, sum, false);
        out[1] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, Floats(sum))[0];
    }
}

#[test]
fn a_term_of_the_other_sign_is_one_unit_too_large() -> hrx::Result<()> {
    let device = emulator(true);
    // The first is a gfx1151's result, as reported to AMD. The others follow from the same rule.
    for (factors, sum, expected) in [
        ([8.0, 4.0, 3.0, 8.0], -1.0, 55.000_004),
        ([8.0, 4.0, 3.0, 8.0], 1.0, 57.0),
        ([2.0, 1.0, -2.0, 1.0], 0.0, -f32::EPSILON),
        ([f32::INFINITY, 1.0, 1.0, 1.0], -1.0, f32::INFINITY),
    ] {
        let mut out = device.zeros(2)?;
        let kernel = Both {
            factors: &device.upload(&factors.map(f16::from_f32))?,
            sum,
            out: &mut out,
        };
        // SAFETY: it reads four factors and writes two results.
        unsafe { kernel.launch_with(&device, Grid::groups(1).workgroup(32))? };
        assert_eq!(out.to_vec()?, [expected; 2]);
    }
    Ok(())
}
