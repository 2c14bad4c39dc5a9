//! What a kernel has beside its arguments: variables, other files, embedded bytes, and a grid in memory.

use hrx::prelude::*;

use crate::{device, single};

#[test]
fn rust_sets_and_reads_variables() -> hrx::Result<()> {
    kernel! {
        #![compiler("clang")]
        #![variables(weights, gain, state::total)]
        #include <hip/hip_runtime.h>
        struct Gain { float factor; bool on; };
        __constant__ float weights[3] = {1, 1, 1};
        static __constant__ Gain gain;
        namespace state { __device__ float total = 100; }
        __global__ void weigh() { for (float weight : weights) state::total += gain.on ? gain.factor * weight : weight; }
    }
    let device = device();
    // SAFETY: it takes no pointer.
    let weigh = || unsafe { Weigh.launch_with(&device, single()) };
    weigh()?;
    assert_eq!(TOTAL.get(&device)?, 103.0);
    WEIGHTS.copy_from(&device, &[1.0, 2.0, 4.0])?;
    GAIN.set(
        &device,
        Gain {
            factor: 2.0,
            on: true,
        },
    )?;
    weigh()?;
    assert_eq!(TOTAL.get(&device)?, 117.0);
    Ok(())
}

#[test]
fn another_file_defines_a_function_and_a_variable() -> hrx::Result<()> {
    kernel! {
        #![compiler("clang")]
        #![link("tests/bindings/kernels/counter.hip")]
        #![variables(calls)]
        #include <hip/hip_runtime.h>
        extern __device__ int calls;
        __device__ float tripled(float);
        __global__ void twice(float* x) { *x = tripled(tripled(*x)); }
    }
    let device = device();
    let mut x = device.upload(&[2.0])?;
    // SAFETY: the kernel uses one element.
    unsafe { Twice { x: &mut x }.launch_with(&device, single())? };
    assert_eq!((x.to_vec()?, CALLS.get(&device)?), (vec![18.0], 2));
    Ok(())
}

#[test]
fn embed_gives_a_files_bytes_as_they_are() -> hrx::Result<()> {
    kernel! {
        #![compiler("clang")]
        r#"
        constexpr unsigned char TABLE[] = {
        #embed "tests/bindings/kernels/table.bin"
        };
        [[loom::kernel]] void copy(unsigned char* out) { for (auto byte : TABLE) *out++ = byte; }
        "#
    }
    let device = device();
    let mut out = device.zeros(6)?;
    // SAFETY: the file has five bytes.
    unsafe { Copy { out: &mut out }.launch_with(&device, single())? };
    assert_eq!(out.to_vec()?, *b"\x01\x02\xff\r\n\0");
    Ok(())
}

#[test]
fn a_grid_is_read_from_device_memory() -> hrx::Result<()> {
    #[hrx::kernel(compiler = "clang", indirect)]
    fn mark(out: &mut [u32]) {
        "out[blockIdx.x] = gridDim.x;"
    }
    let device = device();
    let groups = device.upload(&[2, 1, 1])?;
    let mut out = device.zeros(4)?;
    let most = Grid::groups(4).workgroup(1);
    // SAFETY: there is an element for each workgroup.
    unsafe {
        Mark {
            out: &mut out,
            groups: &groups,
        }
        .launch_with(&device, most)?;
    }
    assert_eq!(out.to_vec()?, [2, 2, 0, 0]);
    Ok(())
}
