//! Cooperative groups, and the other names that sources written for CUDA use.

use hrx::prelude::*;
use hrx::{bf16, f16};

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![rocm(false)]
    #![compiler("clang")]
    #![header("tests/dialect/rows.h")]
    #include <cooperative_groups.h>
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #include <cuda_runtime.h>
    #include <initializer_list>
    namespace cg = cooperative_groups;

    ROWS(tiles, 64) {
        __shared__ unsigned copy[64];
        cg::thread_block block = cg::this_thread_block();
        cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
        unsigned i = block.thread_rank(), v = __ldcs(in + i), *row = out + 64 * i;
        copy[i] = v;
        block.sync();
        __stcs(row++, copy[block.size() - 1 - i]);
        *row++ = tile.thread_rank() | tile.meta_group_rank() << 8 | tile.meta_group_size() << 16;
        *row++ = cg::reduce(tile, v, cg::greater<unsigned>());
        *row++ = cg::exclusive_scan(tile, v);
        *row++ = tile.ballot(v & 1);
        *row++ = cg::tiled_partition(block, 4).thread_rank();
        *row++ = __vsubss4(v, __ldcg(&in[i ^ 1]));
        *row++ = __vcmpeq4(v, v & 0xff00ffff);
    }

    ROWS(directed, 64) {
        float x = __uint_as_float(in[threadIdx.x]);
        unsigned* row = out + 64 * threadIdx.x;
        for (half h : {__float2half_rd(x), __float2half_ru(x), __float2half_rz(x)}) *row++ = __half_as_ushort(h);
        for (nv_bfloat16 b : {__float2bfloat16_rd(x), __float2bfloat16_ru(x), __float2bfloat16_rz(x)}) *row++ = __bfloat16_as_ushort(b);
    }
}

#[test]
fn a_tile_works_within_its_lanes() {
    let input = words(64);
    assert_rows(&rows!(device(), Tiles, &input), 64, |i| {
        let tile = &input[i & !7..][..8];
        let rank = i as u32 % 8;
        let bytes = input[i].to_le_bytes();
        let difference = |at: usize| {
            (bytes[at] as i8).saturating_sub(input[i ^ 1].to_le_bytes()[at] as i8) as u8
        };
        vec![
            input[63 - i],
            rank | (i as u32 / 8) << 8 | 8 << 16,
            *tile.iter().max().unwrap(),
            tile[..i % 8]
                .iter()
                .fold(0, |sum, value| value.wrapping_add(sum)),
            (0..8).map(|lane| (tile[lane] & 1) << lane).sum(),
            rank % 4,
            u32::from_le_bytes([0, 1, 2, 3].map(difference)),
            if bytes[2] == 0 { !0 } else { 0xff00_ffff },
        ]
    });
}

/// The codes that `x` rounds to downward, upward and toward zero, found by trying each.
fn neighbours(x: f32, value: fn(u16) -> f32) -> [u32; 3] {
    let sign = u16::from(x.is_sign_negative()) << 15;
    let inner = (0..0x8000)
        .take_while(|&code| value(code) <= x.abs())
        .last()
        .unwrap();
    let outer = inner + u16::from(value(inner) != x.abs());
    if sign == 0 {
        [inner, outer, inner]
    } else {
        [outer, inner, inner]
    }
    .map(|code| (code | sign).into())
}

#[test]
fn a_narrowing_rounds_as_its_name_says() {
    let sizes = [
        0.0,
        1e-42,
        1e-9,
        7e-8,
        0.1,
        1.0,
        1.0003,
        2049.0,
        65504.0,
        65519.0,
        7e4,
        f32::MAX,
        f32::INFINITY,
    ];
    let input: Vec<_> = (0..64)
        .map(|i| sizes[i / 2 % sizes.len()].to_bits() | (i as u32) << 31)
        .collect();
    assert_rows(&rows!(device(), Directed, &input), 64, |i| {
        let values: [fn(u16) -> f32; 2] = [
            |code| f16::from_bits(code).into(),
            |code| bf16::from_bits(code).into(),
        ];
        values
            .map(|value| neighbours(f32::from_bits(input[i]), value))
            .concat()
    });
}
