//! Constants that cross between Rust and C++.

use hrx::prelude::*;

use crate::device;

const TILE: u32 = 2 * HALF;
const HALF: u32 = 8;
const GAIN: f32 = 0.1;

#[test]
fn rust_gives_cpp_its_constants() {
    #[hrx::kernel(
        constant(TILE, GAIN, LEAST: i64 = i64::MIN),
        workgroup = TILE,
        groups = 1,
        unsafe(trusted)
    )]
    fn fill(#[len(TILE)] y: &mut [f32], #[len(1)] least: &mut [i64]) {
        "y[threadIdx.x] = GAIN; if (threadIdx.x == 0) *least = LEAST;"
    }
    let device = device();
    let y = &mut device.zeros(TILE as usize).unwrap();
    let least = &mut device.zeros(1).unwrap();
    Fill { y, least }.launch(&device).unwrap();
    assert_eq!(y.to_vec().unwrap(), [GAIN; 16]);
    assert_eq!(least.to_vec().unwrap(), [i64::MIN]);
}

#[test]
fn cpp_gives_rust_its_constants() {
    kernel! {
        #![export(WIDTH, tuning::third, BYTES = "sizeof(double) * WIDTH", is_wide)]
        #define WIDTH (1u << 5)
        namespace tuning { constexpr float third = 1.0f / 3; }
        constexpr bool is_wide = WIDTH > 16;
        [[loom::kernel]] void nothing() {}
    }
    let exported: (u32, f32, u64, bool) = (WIDTH, third, BYTES, is_wide);
    assert_eq!(exported, (32, 1.0 / 3.0, 256, true));
}
