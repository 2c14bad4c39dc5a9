//! What only AMD's GPUs have. Where the device is another, these run on the emulator.

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![compiler("clang")]
    #![targets("gfx1151")]
    #![header("tests/dialect/rows.h")]
    #include <hip/hip_runtime.h>

    using Halves = _Float16 __attribute__((ext_vector_type(16)));
    using Floats = float __attribute__((ext_vector_type(8)));
    using Pair = _Float16 __attribute__((ext_vector_type(2)));

    [[loom::symbol("amd.builtins")]] ROWS(builtins, 32) {
        unsigned lane = threadIdx.x, v = in[lane], *row = out + 64 * lane;
        Halves a, b;
        for (int k = 0; k < 16; ++k) a[k] = in[lane % 16] >> 2 * k & 3, b[k] = in[16 + lane % 16] >> 2 * k & 3;
        Floats product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, Floats{});
        for (int i = 0; i < 8; ++i) *row++ = product[i];
        *row++ = __builtin_amdgcn_udot8(v, 0x11111111, 1, false);
        *row++ = __builtin_amdgcn_fdot2(Pair{2, 3}, Pair{_Float16(lane), 1}, 4, false);
        *row++ = __builtin_amdgcn_readlane(v, 7);
    }
}

kernel! {
    #![compiler("clang")]
    #![targets("gfx1151")]
    #![header("tests/dialect/rows.h")]
    #![wavefront_size(64)]
    // HIP 6.2 refuses such waves on this GPU.
    #![rocm(false)]
    #include <hip/hip_runtime.h>
    #include <loomcxx/kernel.h>

    ROWS(wide_wave, 64) {
        unsigned lane = threadIdx.x, v = in[lane], *row = out + 64 * lane;
        *row++ = __shfl(v, v);
        *row++ = __ballot(v & 1) >> 32;
        *row++ = loom::kernel::subgroup::reduce::addi(v);
        *row++ = loom::kernel::subgroup::scan::xori(v);
        if (lane % 3 == 0) *row = __shfl(v, 63 - lane);
    }
}

fn amd() -> Device {
    Some(device())
        .filter(|device| device.info().target.starts_with("gfx1151"))
        .unwrap_or_else(|| Device::emulator().unwrap())
}

#[test]
fn matrix_and_dot_builtins_compute_products() {
    let input = words(32);
    assert_rows(&rows!(amd(), Builtins, &input), 32, |lane| {
        let product = |row: usize| {
            (0..16)
                .map(|k| (input[row] >> (2 * k) & 3) * (input[16 + lane % 16] >> (2 * k) & 3))
                .sum()
        };
        let nibbles: u32 = (0..8).map(|k| input[lane] >> (4 * k) & 15).sum();
        (0..8)
            .map(|i| product(2 * i + lane / 16))
            .chain([nibbles + 1, 2 * lane as u32 + 7, input[7]])
            .collect()
    });
}

#[test]
fn a_wave_of_64_exchanges_across_its_halves() {
    let input = words(64);
    assert_rows(&rows!(amd(), WideWave, &input), 64, |lane| {
        vec![
            input[input[lane] as usize % 64],
            (0..32).map(|k| (input[32 + k] & 1) << k).sum(),
            input.iter().fold(0, |sum, v| v.wrapping_add(sum)),
            input[..=lane].iter().fold(0, |sum, v| v ^ sum),
            if lane % 3 == 0 { input[63 - lane] } else { 0 },
        ]
    });
}
