//! Counts bytes with atomics: first in workgroup memory, then once for each bin in global memory.

use hrx::{Device, Grid};

/// Works with any number of workgroups. libloomc lacks HIP's atomics, so it keeps to clang.
#[hrx::kernel(compiler = "clang", workgroup = 256, unsafe(trusted))]
fn histogram(#[len(n)] bytes: &[u8], #[len(256)] bins: &mut [u32], n: u64) {
    r#"
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * 256ull + threadIdx.x; i < n; i += gridDim.x * 256ull) atomicAdd(&own[bytes[i]], 1u);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
    "#
}

fn main() -> hrx::Result<()> {
    let text: Vec<_> = b"GPU kernels that cargo builds. "
        .iter()
        .copied()
        .cycle()
        .take(500_009)
        .collect();
    let device = Device::open()?;
    let bytes = device.upload(&text)?;
    let mut bins = device.zeros(256)?;
    Histogram {
        bytes: &bytes,
        bins: &mut bins,
        n: text.len() as u64,
    }
    .launch_with(&device, Grid::groups(80))?;

    let mut expected = [0; 256];
    text.iter()
        .for_each(|&byte| expected[usize::from(byte)] += 1);
    assert_eq!(bins.to_vec()?, expected);
    println!(
        "{} of {} bytes are spaces",
        expected[usize::from(b' ')],
        text.len()
    );
    Ok(())
}

#[test]
fn equals_the_cpu() -> hrx::Result<()> {
    main()
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    Histogram::check_contract()?;
    Ok(())
}
