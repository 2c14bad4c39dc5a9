//! An inclusive prefix sum of any length, with kernels written under `#[hrx::kernel]`.

use hrx::{Device, DeviceSlice};

/// Scans each run of 256 values by itself, and writes its total.
#[hrx::kernel(workgroup = 256, items = n, unsafe(trusted))]
fn scan_runs(#[len(n)] values: &mut [u32], #[len((n + 255) / 256)] totals: &mut [u32], n: u32) {
    r#"
    __shared__ unsigned run[256];
    unsigned t = threadIdx.x, i = blockIdx.x * 256 + t;
    unsigned sum = i < n ? values[i] : 0;
    for (unsigned step = 1; step < 256; step *= 2) {
        run[t] = sum;
        __syncthreads();
        if (t >= step) sum += run[t - step];
        __syncthreads();
    }
    if (i < n) values[i] = sum;
    if (t == 255) totals[blockIdx.x] = sum;
    "#
}

/// Adds to each run the total of all before it.
#[hrx::kernel(workgroup = 256, items = n, unsafe(trusted))]
fn add_totals(#[len(n)] values: &mut [u32], #[len((n + 255) / 256)] totals: &[u32], n: u32) {
    r#"
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i < n && blockIdx.x > 0) values[i] += totals[blockIdx.x - 1];
    "#
}

fn prefix_sum(device: &Device, values: &mut DeviceSlice<u32>) -> hrx::Result<()> {
    let n = u32::try_from(values.len()).expect("fewer than 2^32 values");
    let mut totals = device.zeros(values.len().div_ceil(256))?;
    ScanRuns {
        values,
        totals: &mut totals,
        n,
    }
    .launch(device)?;
    if totals.len() > 1 {
        prefix_sum(device, &mut totals)?;
        AddTotals {
            values,
            totals: &totals,
            n,
        }
        .launch(device)?;
    }
    // `totals` is dropped while kernels may still use it. The runtime keeps its memory until they end.
    Ok(())
}

fn main() -> hrx::Result<()> {
    let device = Device::open()?;
    for n in [0, 1, 256, 257, 100_000u32] {
        let mut expected: Vec<_> = (0..n).map(|i| i * 7 % 10).collect();
        let mut values = device.upload(&expected)?;
        prefix_sum(&device, &mut values)?;
        (1..expected.len()).for_each(|i| expected[i] += expected[i - 1]);
        assert_eq!(values.to_vec()?, expected);
        println!("{n} values end in {:?}", expected.last());
    }
    Ok(())
}

#[test]
fn equals_the_cpu() -> hrx::Result<()> {
    main()
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    ScanRuns::check_contract()?;
    AddTotals::check_contract()?;
    Ok(())
}
