//! A matrix product on RDNA 3's matrix instruction: half-precision inputs, single-precision sums.

use hrx::f16;
use hrx::prelude::*;

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![targets("gfx1151")]
    #![wavefront_size(32)]
    #include <hip/hip_runtime.h>

    typedef _Float16 half16 __attribute__((ext_vector_type(16)));
    typedef float float8 __attribute__((ext_vector_type(8)));

    // c = a * transpose(b), all row by row. One wave makes each 16x16 tile of c.
    __global__ [[loom::workgroup_size(32, 1, 1), hrx::items(n / 16 * 32, m / 16)]]
    [[hrx::require(m % 16 == 0 && n % 16 == 0 && k % 16 == 0)]]
    void matmul([[hrx::len(m * k), loom::assume_aligned(32)]] const _Float16* a,
                [[hrx::len(n * k), loom::assume_aligned(32)]] const _Float16* b,
                [[hrx::len(m * n)]] float* c, unsigned m, unsigned n, unsigned k) {
        size_t top = blockIdx.y * 16, left = blockIdx.x * 16, lane = threadIdx.x % 16;
        float8 sums = {};
        for (unsigned at = 0; at < k; at += 16) {
            // Both halves of the wave hold the same rows.
            half16 row = *(const half16*)&a[(top + lane) * k + at];
            half16 column = *(const half16*)&b[(left + lane) * k + at];
            sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(row, column, sums);
        }
        // The lower half gets the even rows of the result, and the upper half the odd ones.
        for (unsigned i = 0; i < 8; ++i) c[(top + 2 * i + threadIdx.x / 16) * n + left + lane] = sums[i];
    }
}

fn main() -> hrx::Result<()> {
    let m = 64;
    let n = 48;
    let k = 128;
    let matrix = |len: usize, seed| {
        (0..len)
            .map(|i| f16::from_f32((i * seed % 17) as f32 / 8.0 - 1.0))
            .collect::<Vec<_>>()
    };
    let a = matrix(m * k, 5);
    let b = matrix(n * k, 11);

    let device = Device::open()?;
    let mut c = device.zeros(m * n)?;
    Matmul {
        a: &device.upload(&a)?,
        b: &device.upload(&b)?,
        c: &mut c,
        m: m as u32,
        n: n as u32,
        k: k as u32,
    }
    .launch(&device)?;

    for (index, found) in c.to_vec()?.into_iter().enumerate() {
        let row = &a[index / n * k..][..k];
        let column = &b[index % n * k..][..k];
        let expected: f32 = row
            .iter()
            .zip(column)
            .map(|(a, b)| a.to_f32() * b.to_f32())
            .sum();
        assert!(
            (found - expected).abs() < 1e-3,
            "c[{index}] is {found}, not {expected}"
        );
    }
    println!("a {m}x{k} by {k}x{n} product matches the CPU's");
    Ok(())
}

#[test]
fn equals_the_cpu() -> hrx::Result<()> {
    main()
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    Matmul::check_contract()?;
    Ok(())
}
