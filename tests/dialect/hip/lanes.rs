//! Coordinates, votes, shuffles and barriers.

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![compiler("clang")]
    #![header("tests/dialect/rows.h")]
    #include <hip/hip_runtime.h>

    __global__ void coordinates(unsigned* out) {
        dim3 item = threadIdx;
        #ifdef __HRX_ROCM__
        dim3 group = blockIdx;
        #else
        uint3 group = blockIdx;
        #endif
        unsigned x = group.x * blockDim.x + item.x, y = group.y * blockDim.y + item.y, z = hipBlockIdx_z * blockDim.z + item.z;
        out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = x | y << 8 | z << 16 | gridDim.z << 24;
    }

    ROWS(exchanges, 64) {
        unsigned i = threadIdx.x, v = in[i], *row = out + 64 * i;
        *row++ = __lane_id() + warpSize;
        *row++ = __shfl(v, 37);
        *row++ = __shfl(v, v, 8);
        *row++ = __shfl_up(v, 3, 16);
        *row++ = __shfl_down(v, 5);
        *row++ = __shfl_xor(v, 9);
        *row++ = __shfl_xor_sync(0xffffffffull, v, 8, 8);
        *row++ = __shfl_down_sync(0xffffffffull, double(v), 1, 4);
        *row++ = __shfl_xor((unsigned char)v, 1);
        *row++ = __ballot(v & 1);
        *row++ = __any(v == 0) + 2 * __all(v != 1);
        *row++ = __match_any(v & 3);
        *row++ = __lanemask_lt();
        *row++ = __syncthreads_count(v & 1);
        *row++ = __syncthreads_and(i < 63) + 2 * __syncthreads_or(i == 63);
        *row++ = OURS(__reduce_max_sync(0xffffffff, int(v)));
        unsigned odd = __ballot(v & 1);
        if (v & 1) row[0] = __ballot_sync(odd + 0ull, v & 2), row[1] = OURS(__reduce_add_sync(odd, v));
    }
}

#[test]
fn every_lane_of_a_grid_knows_its_place() {
    let device = device();
    let mut out = device.zeros::<u32>(15 * 6 * 8).unwrap();
    let grid = Grid::groups([3, 2, 4]).workgroup([5, 3, 2]);
    // SAFETY: there is an element for each lane.
    unsafe {
        Coordinates { out: &mut out }
            .launch_with(&device, grid)
            .unwrap()
    };
    let expected = (0..720)
        .map(|i| u32::from_le_bytes([i % 15, i / 15 % 6, i / 90, 4].map(|part| part as u8)));
    assert_eq!(out.to_vec().unwrap(), expected.collect::<Vec<_>>());
}

#[test]
fn lanes_exchange_values_within_their_sections() {
    let input = words(64);
    assert_rows(&rows!(device(), Exchanges, &input), 64, |i| {
        let wave = &input[i & 32..][..32];
        let lane = i % 32;
        let v = input[i];
        let ballot = |vote: &dyn Fn(u32) -> bool| {
            (0..32)
                .map(|lane| u32::from(vote(wave[lane])) << lane)
                .sum::<u32>()
        };
        vec![
            lane as u32 + 32,
            wave[5],
            wave[lane / 8 * 8 + v as usize % 8],
            if lane % 16 >= 3 { wave[lane - 3] } else { v },
            if lane < 27 { wave[lane + 5] } else { v },
            wave[lane ^ 9],
            wave[lane & !8],
            if lane % 4 < 3 { wave[lane + 1] } else { v },
            wave[lane ^ 1] & 255,
            ballot(&|v| v & 1 != 0),
            u32::from(wave.contains(&0)) + 2 * u32::from(!wave.contains(&1)),
            ballot(&|other| other & 3 == v & 3),
            (1 << lane) - 1,
            input.iter().map(|v| v & 1).sum(),
            2,
            wave.iter().map(|&v| v as i32).max().unwrap() as u32,
            (v & 1) * ballot(&|v| v & 3 == 3),
            (v & 1)
                * wave
                    .iter()
                    .fold(0, |sum, v| (v * (v & 1)).wrapping_add(sum)),
        ]
    });
}

kernel! {
    // HIP 6.2 does not yet allow this.
    #![rocm(false)]
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(32, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void share_ticket(unsigned* counter, unsigned* out) {
        unsigned ticket;
        if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);
        out[threadIdx.x] = __shfl(ticket, 0);
    }
}

#[test]
fn a_shuffle_may_take_a_variable_that_only_its_source_has_set() {
    let device = device();
    let mut counter = device.upload(&[7]).unwrap();
    let mut out = device.zeros(32).unwrap();
    // SAFETY: there is a counter, and a word for each lane.
    unsafe {
        ShareTicket {
            counter: &mut counter,
            out: &mut out,
        }
        .launch(&device)
        .unwrap()
    };
    assert_eq!(
        (counter.to_vec().unwrap(), out.to_vec().unwrap()),
        (vec![8], vec![7; 32])
    );
}

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void only_x(unsigned* sum) { atomicAdd(sum, threadIdx.x); }
}

#[test]
fn a_kernel_that_reads_only_x_may_have_a_workgroup_of_three_axes() {
    let device = device();
    let mut sum = device.zeros(1).unwrap();
    let grid = Grid::groups(1).workgroup([5, 6, 7]);
    // SAFETY: it adds to one word.
    unsafe { OnlyX { sum: &mut sum }.launch_with(&device, grid).unwrap() };
    assert_eq!(sum.to_vec().unwrap(), [10 * 6 * 7]);
}
