//! Files that were written for hipcc or nvcc, and what Rust says about them.

use hrx::prelude::*;

use crate::{device, single};

/// Launches one work-item on `$values`, and gives the first of what they become.
macro_rules! first {
    ($kernel:ident { $($fields:tt)* }, $values:expr) => {{
        let device = device();
        let out = &mut device.upload(&$values).unwrap();
        // SAFETY: one work-item uses only the elements that are given.
        unsafe { $kernel { out, $($fields)* }.launch_with(&device, single()) }.unwrap();
        out.to_vec().unwrap()[0]
    }};
}

#[test]
fn rust_chooses_kernels_and_pointers_that_may_be_null() {
    kernel! { #![kernels(biased)] #![optional(biased.bias)] file = "tests/bindings/kernels/library.hip" }

    #[hrx::kernel(
        file = "tests/bindings/kernels/library.hip",
        workgroup = 1,
        groups = 1,
        unsafe(trusted)
    )]
    fn scaled(#[len(1)] out: &mut [i32], #[len(1)] factor: Option<&[i32]>);

    assert_eq!(first!(Biased { bias: None }, [3]), 4);
    let device = device();
    let out = &mut device.upload(&[3]).unwrap();
    Scaled { out, factor: None }.launch(&device).unwrap();
    assert_eq!(out.to_vec().unwrap(), [6]);
}

#[test]
fn a_sources_own_version_of_a_cuda_function_is_the_one_called() {
    kernel! {
        #include <hip/hip_runtime.h>
        static __device__ int __vsubss4(int, int) { return 7; }
        static __device__ int __dp4a(int, int, int) { return 10; }
        __global__ void own(int* out) { *out = __vsubss4(9u, 4u) + __vsubss4(9u, 4) + __dp4a(1u, 1u, 1u) + __vadd4(200, 156u); }
    }
    assert_eq!(first!(Own {}, [0]), 7 + 7 + 10 + 100);
}

#[test]
fn hips_version_is_defined() {
    kernel! {
        #include <hip/hip_runtime.h>
        #if HIP_VERSION >= 50000000
        using Version = long;
        #else
        using Version = short;
        #endif
        __global__ void version(Version* out) { *out = HIP_VERSION_MAJOR; }
    }
    assert_eq!(first!(Version {}, [0i64]), 7);
}

#[test]
fn cuda_arch_takes_the_code_for_the_device() {
    kernel! {
        #![cuda_arch(800)]
        #include <cuda_runtime.h>
        __global__ void guarded(int* out) {
        #if __CUDA_ARCH__ >= 600
            *out = 1;
        #endif
        }
    }
    assert_eq!(first!(Guarded {}, [0]), 1);
}

#[test]
fn hipccs_math_fuses_across_statements() {
    macro_rules! residue {
        ($name:ident, $math:literal) => {
            #[hrx::kernel(math = $math)]
            fn $name(out: &mut [f32]) {
                "float square = out[0] * out[0]; out[0] = square - out[1];"
            }
        };
    }
    residue!(fused, "hipcc");
    residue!(apart, "contract");
    let values = [1.0 + f32::EPSILON, 1.0 + 2.0 * f32::EPSILON];
    assert_eq!(first!(Fused {}, values), f32::EPSILON * f32::EPSILON);
    // NVIDIA's driver may fuse what the compiler left apart.
    if !device().info().target.starts_with("sm_") {
        assert_eq!(first!(Apart {}, values), 0.0);
    }
}

#[test]
fn a_flag_reaches_the_compiler_and_the_caches_key() {
    macro_rules! mode {
        ($name:ident, $flag:literal) => {
            kernel! {
                #![targets("gfx1151")]
                #![flags($flag, "-mllvm -inline-threshold=100", "-fno-strict-aliasing")]
                #![export($name = "__AMDGCN_CUMODE__")]
                [[loom::kernel]] void nothing() {}
            }
        };
    }
    mod on {
        use hrx::prelude::kernel;
        mode!(MODE, "-mcumode");
        pub(super) const VALUE: i32 = MODE;
    }
    mod off {
        use hrx::prelude::kernel;
        mode!(MODE, "-mno-cumode");
        pub(super) const VALUE: i32 = MODE;
    }
    assert_eq!([on::VALUE, off::VALUE], [1, 0]);
}
