//! Coordinates, votes, shuffles, reductions and scans.

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![header("tests/dialect/rows.h")]
    #include <loomcxx/kernel.h>

    using namespace loom::kernel;
    constexpr auto inclusive = scan_mode::inclusive, exclusive = scan_mode::exclusive;
    constexpr auto forward = scan_direction::forward, reverse = scan_direction::reverse;
    using Pair = unsigned __attribute__((ext_vector_type(2)));

    // The last subgroup is half full.
    ROWS(subgroups, 80) {
        unsigned v = in[workitem::id.x], *row = out + 64 * workitem::id.x;
        row[0] = subgroup::lane_id() | subgroup::id() << 8 | subgroup::count() << 16 | subgroup::size() << 24;
        row[1] = subgroup::vote::ballot(v % 2 != 0);
        row[2] = subgroup::vote::any(v == 0) + 2 * subgroup::vote::all(v != 1);
        row[3] = subgroup::broadcast(Pair{0, v}, 3)[1];
        auto up = subgroup::shuffle_up(v, 2, 8), down = subgroup::shuffle_down(v, 9, 32);
        auto across = subgroup::shuffle_xor(v, 17, 32), indexed = subgroup::shuffle_index(v, v % 8, 4);
        row[4] = up.valid ? up.value : 7;
        row[5] = down.valid ? down.value : 7;
        row[6] = across.valid ? across.value : 7;
        row[7] = indexed.valid ? indexed.value : 7;
        row[8] = subgroup::reduce::addi(v);
        row[9] = subgroup::reduce::minsi<4>(int(v));
        row[10] = subgroup::reduce::maxui<4, 2>(Pair{1, v})[1];
        row[11] = subgroup::reduce::addf(float(v % 64));
        row[12] = subgroup::scan::addi(v);
        row[13] = subgroup::scan::andi<exclusive, reverse>(v);
        row[14] = subgroup::scan::muli<exclusive, forward, 4, 4>(v);
        row[15] = BITS(subgroup::scan::maxnumf<exclusive, reverse, 8>(float(v % 64)));
    }

    ROWS(divergent, 32) {
        unsigned v = in[workitem::id.x], *row = out + 64 * workitem::id.x;
        if (workitem::id.x % 3 != 0) {
            row[0] = subgroup::active_mask();
            row[1] = subgroup::broadcast_first(v);
            row[2] = subgroup::reduce::xori(v);
            row[3] = subgroup::scan::addi<exclusive>(v);
        }
    }

    ROWS(workgroups, 80) {
        unsigned v = in[workitem::id.x], *row = out + 64 * workitem::id.x;
        row[0] = workgroup::reduce::addi(v);
        row[1] = workgroup::reduce::addi(~v);
        row[2] = workgroup::reduce::minimumf(float(v % 64 + 1));
        row[3] = workgroup::scan::addi(v);
        row[4] = workgroup::scan::addi<exclusive>(v);
        row[5] = workgroup::scan::addi<inclusive, reverse>(v);
        row[6] = workgroup::scan::maxsi<exclusive, reverse>(int(v));
        row[7] = workgroup::scan::addf(float(v % 64));
    }
}

fn sum<'a>(values: impl IntoIterator<Item = &'a u32>) -> u32 {
    values.into_iter().fold(0, |sum, v| v.wrapping_add(sum))
}

#[test]
fn a_subgroup_combines_the_lanes_that_it_has() {
    let input = words(80);
    assert_rows(&rows!(device(), Subgroups, &input), 80, |i| {
        let wave = input.chunks(32).nth(i / 32).unwrap();
        let lane = i % 32;
        let read = |source: usize, in_section: bool| {
            wave.get(source)
                .copied()
                .filter(|_| in_section)
                .unwrap_or(7)
        };
        let cluster = |size: usize, stride: usize| {
            (0..size).map(move |k| (lane & !((size - 1) * stride)) + k * stride)
        };
        let later = cluster(8, 1)
            .filter(|&k| k > lane)
            .map(|k| (wave[k] % 64) as f32);
        vec![
            u32::from_le_bytes([lane as u8, i as u8 / 32, 3, 32]),
            wave.iter().enumerate().map(|(k, v)| (v % 2) << k).sum(),
            u32::from(wave.contains(&0)) + 2 * u32::from(!wave.contains(&1)),
            wave[3],
            read(lane.wrapping_sub(2), lane % 8 >= 2),
            read(lane + 9, true),
            read(lane ^ 17, true),
            read(lane / 4 * 4 + input[i] as usize % 8, input[i] % 8 < 4),
            sum(wave),
            cluster(4, 1).map(|k| wave[k] as i32).min().unwrap() as u32,
            cluster(4, 2).map(|k| wave[k]).max().unwrap(),
            wave.iter().map(|v| v % 64).sum(),
            sum(&wave[..=lane]),
            wave[lane + 1..].iter().fold(!0, |all, v| all & v),
            cluster(4, 4)
                .filter(|&k| k < lane)
                .fold(1, |product, k| wave[k].wrapping_mul(product)),
            later.fold(f32::NEG_INFINITY, f32::max).to_bits(),
        ]
    });
}

#[test]
fn lanes_that_branched_away_take_no_part() {
    let input = words(32);
    let active = |end| (0..end).filter(|lane: &usize| !lane.is_multiple_of(3));
    assert_rows(&rows!(device(), Divergent, &input), 32, |lane| {
        match lane % 3 {
            0 => vec![0; 4],
            _ => vec![
                active(32).map(|k| 1 << k).sum(),
                input[1],
                active(32).fold(0, |parity, k| parity ^ input[k]),
                sum(active(lane).map(|k| &input[k])),
            ],
        }
    });
}

#[test]
fn a_workgroup_combines_all_its_subgroups() {
    let input = words(80);
    assert_rows(&rows!(device(), Workgroups, &input), 80, |i| {
        vec![
            sum(&input),
            sum(&input).wrapping_add(80).wrapping_neg(),
            input.iter().map(|v| v % 64 + 1).min().unwrap(),
            sum(&input[..=i]),
            sum(&input[..i]),
            sum(&input[i..]),
            input[i + 1..]
                .iter()
                .map(|&v| v as i32)
                .max()
                .unwrap_or(i32::MIN) as u32,
            input[..=i].iter().map(|v| v % 64).sum(),
        ]
    });
}
