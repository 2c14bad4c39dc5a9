//! Workgroup memory, alignment and the matrix instruction.

use hrx::f16;
use hrx::prelude::*;

use crate::refused;

const TILE: u32 = 96;

#[hrx::kernel(file = "tests/ir/kernels/reverse.loom", constant(TILE),
    config("reverse.tile" = TILE), unsafe(trusted))]
fn reverse(tiles: u32, #[len(tiles * TILE)] values: &mut [u32]);

#[hrx::kernel(file = "tests/ir/kernels/wmma.loom", unsafe(trusted))]
fn multiply(
    batch: i32,
    #[len(batch * 256)] a: &[f16],
    #[len(batch * 256)] b: &[f16],
    #[len(batch * 256)] c: &mut [f32],
);

// One program can have both languages.
kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    void count_up([[hrx::len(n)]] unsigned* values, unsigned n) {
        unsigned i = blockIdx.x * 64u + threadIdx.x;
        if (i < n) values[i] = i;
    }
}

#[test]
fn waves_exchange_values_through_workgroup_memory() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut values = device.zeros(192)?;
    CountUp {
        values: &mut values,
        n: 192,
    }
    .launch(&device)?;
    Reverse {
        tiles: 2,
        values: &mut values,
    }
    .launch(&device)?;
    let expected: Vec<u32> = (0..96).rev().chain((96..192).rev()).collect();
    assert_eq!(values.to_vec()?, expected);

    let askew = Reverse {
        tiles: 1,
        values: &mut values.slice_mut(1..),
    };
    refused(askew.launch(&device), &["`values`", "16"]);
    Ok(())
}

#[test]
fn a_matrix_product_equals_the_cpus() -> hrx::Result<()> {
    let matrices = |seed: usize| -> Vec<f16> {
        let element = |i| f16::from_f32((i * seed % 13) as f32 - 6.0);
        (0..512).map(element).collect()
    };
    let a = matrices(5);
    let b = matrices(7);
    let device = Device::open()?;
    let mut c = device.zeros(512)?;
    Multiply {
        batch: 2,
        a: &device.upload(&a)?,
        b: &device.upload(&b)?,
        c: &mut c,
    }
    .launch(&device)?;
    for (index, found) in c.to_vec()?.into_iter().enumerate() {
        let row = &a[index / 16 * 16..][..16];
        let column = b[index / 256 * 256 + index % 16..].iter().step_by(16);
        let products = row.iter().zip(column).map(|(a, b)| a.to_f32() * b.to_f32());
        // WMMA rounds even sums of small integers.
        assert!((found - products.sum::<f32>()).abs() < 1e-3, "at {index}");
    }
    Ok(())
}
