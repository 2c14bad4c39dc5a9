//! Each scalar and vector of the manual's table, by value and behind a pointer.

use hrx::prelude::*;
use hrx::{Align4, Align8, Align16, Align32, bf16, f16};

use crate::device;

/// For each type, a kernel that stores its two arguments' values. A `char` before them makes padding.
macro_rules! crosses {
    ($options:tt $($test:ident: [$($cpp:tt)+] $rust:ty = $first:expr, $second:expr;)+) => {$(
        #[test]
        fn $test() {
            kernel! {
                #!$options
                #include <hip/hip_runtime.h>
                #include <hip/hip_fp16.h>
                #ifndef __HRX_LOOM__
                #include <hip/hip_bf16.h>
                #endif
                #include <cstddef>
                #include <cstdint>
                typedef float wide __attribute__((ext_vector_type(8)));
                typedef short pair __attribute__((vector_size(4)));
                using T = $($cpp)+;
                __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
                void pass(char gap, T value, [[hrx::len(1)]] const T* input, [[hrx::len(2)]] T* output) {
                    output[0] = value;
                    output[1] = *input;
                }
            }
            let (device, value, other): (_, $rust, $rust) = (device(), $first, $second);
            let input = device.upload(&[other]).unwrap();
            let mut output = device.zeros(2).unwrap();
            Pass { gap: 1, value, input: &input, output: &mut output }.launch(&device).unwrap();
            assert_eq!(output.to_vec().unwrap(), [value, other]);
        }
    )+};
}

crosses! {
    [unsafe(trusted)]
    boolean: [bool] bool = true, false;
    signed_char: [signed char] i8 = -128, 127;
    byte: [uint8_t] u8 = 255, 1;
    short: [short int] i16 = -300, 300;
    unsigned_short: [unsigned short] u16 = 65535, 2;
    int: [int] i32 = i32::MIN, 3;
    unsigned: [unsigned] u32 = u32::MAX, 4;
    long: [long] i64 = i64::MIN, 5;
    int64: [std::int64_t] i64 = -1, i64::MAX;
    size: [size_t] u64 = u64::MAX, 6;
    float: [float] f32 = -1.5, 1e30;
    double: [double] f64 = 1e300, -0.1;
    float16: [_Float16] f16 = f16::PI, f16::MIN;
    half: [__half] f16 = f16::E, f16::MAX;
    brain: [__bf16] bf16 = bf16::PI, bf16::MIN;
}

crosses! {
    [unsafe(trusted), compiler("clang")]
    hip_brain: [__hip_bfloat16] bf16 = bf16::E, bf16::MAX;
    float3: [float3] [f32; 3] = [1.0, 2.0, 3.0], [4.0, 5.0, 6.0];
    float4: [float4] Align16<[f32; 4]> = Align16([1.0, 2.0, 3.0, 4.0]), Align16([5.0; 4]);
    uchar4: [uchar4] Align4<[u8; 4]> = Align4([1, 2, 3, 4]), Align4([5; 4]);
    int2: [int2] Align8<[i32; 2]> = Align8([-1, 2]), Align8([3, -4]);
    extended_vector: [wide] Align32<[f32; 8]> = Align32([1.5; 8]), Align32([2.5; 8]);
    gnu_vector: [pair] Align4<[i16; 2]> = Align4([-1, 2]), Align4([3, -4]);
}

#[test]
fn void_pointers_are_bytes() {
    kernel! {
        #![unsafe(trusted)]
        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void swap_bytes([[hrx::len(2)]] const void* from, [[hrx::len(2)]] void* to) {
            ((char*)to)[0] = ((const char*)from)[1];
            ((char*)to)[1] = ((const char*)from)[0];
        }
    }
    let device = device();
    let from = device.upload(&[0x1234u16]).unwrap();
    let mut to = device.zeros::<u16>(1).unwrap();
    SwapBytes {
        from: &from.cast().unwrap(),
        to: &mut to.cast_mut().unwrap(),
    }
    .launch(&device)
    .unwrap();
    assert_eq!(to.to_vec().unwrap(), [0x3412]);
}
