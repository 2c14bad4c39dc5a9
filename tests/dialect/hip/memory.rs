//! Workgroup memory, tables, fences and the standard headers.

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![compiler("clang")]
    #![header("tests/dialect/rows.h")]
    #include <algorithm>
    #include <bit>
    #include <cfloat>
    #include <hip/hip_runtime.h>
    #include <initializer_list>
    #include <limits>
    #include <stdfloat>

    __constant__ unsigned squares[4] = {0, 1, 4, 9};
    __device__ const short primes[] = {2, 3, 5, 7};
    constexpr float halves[] = {0.5f, 1.5f};

    __global__ void __launch_bounds__(128) rotate(const unsigned* __restrict__ in, unsigned* out) {
        __shared__ unsigned fixed[96];
        extern __shared__ unsigned dynamic[];
        unsigned i = threadIdx.x, v = __ldg(in + i);
        fixed[i] = v;
        dynamic[i] = squares[v % 4] + primes[v / 4 % 4] + unsigned(2 * halves[i % 2]);
        __syncthreads();
        out[i] = fixed[(i + 1) % 96] + dynamic[95 - i];
    }

    // The workgroup that comes last adds up what all have written.
    __global__ void last_one_sums(volatile unsigned* parts, unsigned* count, unsigned* total) {
        parts[blockIdx.x] = blockIdx.x + 1;
        __threadfence();
        if (atomicInc(count, gridDim.x - 1) != gridDim.x - 1) return;
        __threadfence();
        for (unsigned i = 0; i < gridDim.x; ++i) *total += parts[i];
    }

    template <class T, std::enable_if_t<std::is_unsigned_v<T>, int> = 0> std::make_signed_t<T> flip(T v) { return ~v; }
    template <size_t... I> unsigned bytes(unsigned v, std::index_sequence<I...>) { return ((v >> 8 * I & 255) + ...); }
    static_assert(std::is_same_v<std::common_type_t<short, float, int>, float> );
    #ifndef __HRX_ROCM__
    static_assert(std::is_floating_point_v<std::bfloat16_t>);
    #endif
    static_assert(std::numeric_limits<double>::max() == DBL_MAX && std::numeric_limits<float>::denorm_min() == FLT_TRUE_MIN);
    static_assert(std::numeric_limits<std::float16_t>::max() == 65504 && std::numeric_limits<double>::min() == DBL_MIN);
    static_assert(std::numeric_limits<int64_t>::min() == INT64_MIN && std::numeric_limits<uint8_t>::max() == UCHAR_MAX);

    ROWS(standard, 32) {
        unsigned v = in[threadIdx.x], w = 7, *row = out + 64 * threadIdx.x;
        *row++ = flip(uint8_t(v));
        *row++ = bytes(v, std::make_index_sequence<4>());
        *row++ = std::clamp(v, 5u, 1u << 31) + std::min(v, w) + std::max(v, w);
        *row++ = std::rotr(v, 5) + std::countr_zero(v) + std::bit_width(v);
        std::swap(v, w);
        for (unsigned part : {v, w}) memcpy(row++, &part, sizeof part);
    }
}

#[test]
fn fixed_and_dynamic_workgroup_memory_and_tables_work_together() {
    let device = device();
    let input = words(96);
    let (r#in, mut out) = (
        device.upload(&input).unwrap(),
        device.zeros::<u32>(96).unwrap(),
    );
    let grid = Grid::groups(1).workgroup(96).shared_bytes(4 * 96);
    // SAFETY: there is an element, and a word of workgroup memory, for each lane.
    unsafe {
        Rotate {
            r#in: &r#in,
            out: &mut out,
        }
        .launch_with(&device, grid)
        .unwrap()
    };
    let looked_up =
        |i: usize| (input[i] % 4).pow(2) + [2, 3, 5, 7][input[i] as usize / 4 % 4] + [1, 3][i % 2];
    assert_rows(&out.to_vec().unwrap(), 96, |i| {
        vec![input[(i + 1) % 96].wrapping_add(looked_up(95 - i))]
    });
}

#[test]
fn a_fence_publishes_to_another_workgroup() {
    let device = device();
    let [mut parts, mut count, mut total] =
        [200, 1, 1].map(|length| device.zeros::<u32>(length).unwrap());
    let kernel = LastOneSums {
        parts: &mut parts,
        count: &mut count,
        total: &mut total,
    };
    // SAFETY: there is a part for each workgroup.
    unsafe {
        kernel
            .launch_with(&device, Grid::groups(200).workgroup(1))
            .unwrap()
    };
    assert_eq!(
        [count.to_vec().unwrap(), total.to_vec().unwrap()],
        [[0], [20100]]
    );
}

#[test]
fn the_standard_headers_work_in_device_code() {
    let input = words(32);
    assert_rows(&rows!(device(), Standard, &input), 32, |i| {
        let v = input[i];
        vec![
            !v as i8 as u32,
            v.to_le_bytes().map(u32::from).iter().sum(),
            v.clamp(5, 1 << 31).wrapping_add(v).wrapping_add(7),
            v.rotate_right(5)
                .wrapping_add(v.trailing_zeros() + 32 - v.leading_zeros()),
            7,
            v,
        ]
    });
}
