//! Sums a buffer: wide loads, shuffles within a wave, and workgroup memory across waves.

use hrx::DeviceSlice;
use hrx::prelude::*;

kernel! {
    #![unsafe(trusted)]
    #![compiler("clang")] // libloomc has less of HIP.
    #include <hip/hip_runtime.h>

    constexpr unsigned SIZE = 256, EACH = 16, CHUNK = SIZE * EACH;

    float wave_sum(float value) {
        for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_xor(value, step);
        return value;
    }

    // Writes the sum of each 4096 values.
    __global__ [[loom::workgroup_size(SIZE, 1, 1), hrx::items((n + EACH - 1) / EACH)]]
    void partial_sums([[hrx::len(n), loom::assume_aligned(16)]] const float* values,
                      [[hrx::len((n + CHUNK - 1) / CHUNK)]] float* sums, unsigned n) {
        unsigned start = blockIdx.x * CHUNK;
        float sum = 0;
        if (n - start >= CHUNK) {
            for (unsigned k = 0; k < EACH / 4; ++k) {
                float4 four = ((const float4*)(values + start))[k * SIZE + threadIdx.x];
                sum += (four.x + four.y) + (four.z + four.w);
            }
        } else {
            for (unsigned i = threadIdx.x; i < n - start; i += SIZE) sum += values[start + i];
        }

        __shared__ float waves[SIZE / 32];
        sum = wave_sum(sum);
        if (threadIdx.x % warpSize == 0) waves[threadIdx.x / warpSize] = sum;
        __syncthreads();
        sum = wave_sum(threadIdx.x < SIZE / warpSize ? waves[threadIdx.x] : 0);
        if (threadIdx.x == 0) sums[blockIdx.x] = sum;
    }
}

/// Queues the sum, which ends up in a buffer of one element. The order of additions is always the same.
pub(crate) fn sum(device: &Device, values: &DeviceSlice<f32>) -> hrx::Result<Buffer<f32>> {
    let n = u32::try_from(values.len()).expect("fewer than 2^32 values");
    let mut sums = device.zeros(values.len().div_ceil(4096).max(1))?;
    PartialSums {
        values,
        sums: &mut sums,
        n,
    }
    .launch(device)?;
    if sums.len() == 1 {
        Ok(sums)
    } else {
        sum(device, &sums)
    }
}

fn main() -> hrx::Result<()> {
    let device = Device::open()?;
    for n in [0, 1, 4097, 1_000_003] {
        // Small whole numbers add up exactly in any order.
        let values: Vec<_> = (0..n).map(|i| (i % 13) as f32 - 4.0).collect();
        let total = sum(&device, &device.upload(&values)?)?.to_vec()?[0];
        assert_eq!(total, values.iter().sum());
        println!("{n} values sum to {total}");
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
    PartialSums::check_contract()?;
    Ok(())
}
