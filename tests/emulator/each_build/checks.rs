// What checking finds in `bugs.cpp`, and does not find in `sound.cpp`.

use hrx::{Device, Grid};

use crate::reports::{emulator, place, report};

/// Launches a kernel of one argument on `groups` workgroups, and returns that argument.
macro_rules! launcher {
    ($kernel:ident, $groups:literal) => {
        |device: &Device| {
            let mut out = device.zeros(1024)?;
            // SAFETY: each of these kernels stays within 1024 elements.
            unsafe {
                $kernel { out: &mut out }
                    .launch_with(device, Grid::groups($groups).workgroup(128))?
            };
            out.to_vec()
        }
    };
}

/// The kernel runs to its end unchecked. Checked, it gives `message`, at each site's code, workgroup and lane.
#[track_caller]
fn assert_found(
    launch: fn(&Device) -> hrx::Result<Vec<i32>>,
    message: &str,
    sites: &[(&str, u32, u32)],
) {
    launch(&emulator(false)).unwrap();
    let sites = ["at", "the other is at"]
        .iter()
        .zip(sites)
        .map(|(label, (code, group, lane))| {
            let place = place("tests/emulator/kernels/bugs.cpp", code);
            format!("\n  {label} {place}, in workgroup ({group}, 0, 0), lane ({lane}, 0, 0)")
        });
    let found = report(emulator(true), |device| launch(device).map(drop));
    assert_eq!(found, message.to_owned() + &sites.collect::<String>());
}

#[test]
fn races_in_workgroup_memory_are_found() {
    assert_found(
        launcher!(NoBarrier, 1),
        "no_barrier: data race: this write of byte 256 of workgroup memory is not ordered with another lane's read",
        &[
            ("tile[threadIdx.x] = threadIdx.x", 0, 64),
            ("= tile[127", 0, 63),
        ],
    );
    assert_found(
        launcher!(NoSecondBarrier, 1),
        "no_second_barrier: data race: this read of byte 0 of workgroup memory is not ordered with another lane's write",
        &[("+= stage[", 0, 64), ("stage[threadIdx.x] =", 0, 0)],
    );
}

#[test]
fn races_in_global_memory_are_found() {
    assert_found(
        launcher!(PlainSum, 2),
        "plain_sum: data race: this read of `out[7]` is not ordered with another lane's write",
        &[("out[7] +=", 1, 9), ("out[7] +=", 0, 9)],
    );
    assert_found(
        launcher!(SameWord, 1),
        "same_word: data race: this write of `out[0]` is not ordered with another lane's write",
        &[
            ("out[threadIdx.x / 2]", 0, 1),
            ("out[threadIdx.x / 2]", 0, 0),
        ],
    );
    assert_found(
        launcher!(InPlace, 2),
        "in_place: data race: this write of `out[128]` is not ordered with another lane's read",
        &[("out[i] = next", 1, 0), ("= out[i + 1]", 0, 127)],
    );
    assert_found(
        launcher!(EarlyTotal, 2),
        "early_total: data race: this atomic update of `out[0]` is not ordered with another lane's read",
        &[("atomicAdd(&out[0]", 1, 0), ("out[9] - 1", 0, 1)],
    );
}

#[test]
fn reads_of_unwritten_workgroup_memory_are_found() {
    assert_found(
        launcher!(HalfFilled, 1),
        "half_filled: this read of byte 404 of workgroup memory comes before any write to it",
        &[("= sums[", 0, 100)],
    );
    assert_found(
        launcher!(UnclearedBins, 1),
        "uncleared_bins: this atomic update of byte 0 of workgroup memory comes before any write to it",
        &[("atomicAdd(&bins", 0, 0)],
    );
}

#[test]
fn barriers_that_some_lanes_miss_are_found() {
    let missed = "other lanes wait at this barrier, but this lane does not reach it";
    assert_found(
        launcher!(EarlyReturn, 1),
        &format!("early_return: {missed}"),
        &[("after the return", 0, 100)],
    );
    assert_found(
        launcher!(OneWaveWaits, 1),
        &format!("one_wave_waits: {missed}"),
        &[("in the branch", 0, 64)],
    );
    assert_found(
        launcher!(TwoBarriers, 1),
        "two_barriers: the lanes of a workgroup wait at different barriers",
        &[("the second", 0, 64), ("the first", 0, 0)],
    );
}

#[test]
fn correct_kernels_raise_nothing() {
    let kernels = [
        launcher!(Tree, 5),
        launcher!(LastWorkgroup, 5),
        launcher!(Locked, 5),
        launcher!(Chained, 5),
        launcher!(Swapping, 5),
        launcher!(HandedOver, 5),
        launcher!(BytesAndFlags, 5),
        launcher!(Padded, 5),
        launcher!(ThroughGlobal, 5),
    ];
    let sums = kernels
        .iter()
        .flat_map(|launch| [false, true].map(|check| launch(&emulator(check))));
    let wrong: Vec<_> = sums
        .map(|out| out.map(|out| out[0]))
        .filter(|sum| *sum != Ok((1..=640).sum()))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
