//! The tuner, with a clock of the test's own.

use std::time::Duration;

use hrx::Tuner;
use hrx::prelude::*;

use crate::assert_refused;

/// 16 lanes give a wrong result, 64 are too many for the buffer, and 2048 do not build.
#[hrx::kernel(compiler = "clang", specialize(LANES: u32 = 1), workgroup = LANES, groups = 1, unsafe(trusted))]
fn twice(#[len(LANES.max(32))] y: &mut [f32], #[len(1)] runs: &mut [u32]) {
    "for (unsigned i = threadIdx.x; i < 32; i += LANES) y[i] *= LANES == 16 ? 2.5f : 2.0f;
     if (threadIdx.x == 0) ++*runs;"
}

fn tune(tuner: &Tuner, device: &Device, lanes: &[u32]) -> hrx::Result<hrx::Tuning<TwiceValues>> {
    let mut y = device.upload(&[1.0; 32])?;
    let mut runs = device.zeros(1)?;
    let candidates: Vec<_> = lanes.iter().map(|&lanes| TwiceValues { lanes }).collect();
    let tuning = tuner.run(
        "32",
        &candidates,
        &mut (&mut y, &mut runs),
        |build, (y, runs)| Twice { y, runs }.launch_as(build, device),
    );
    assert_eq!((y.to_vec()?, runs.to_vec()?), (vec![1.0; 32], vec![0]));
    tuning
}

#[test]
fn the_fastest_of_those_that_are_right_wins() {
    let device = Device::emulator().unwrap();
    let clock = |label: &str| {
        Duration::from_micros(4096 / label["LANES = ".len()..].parse::<u64>().unwrap())
    };
    let tuner = Tuner::new(&device).with_clock(clock);
    let tuning = tune(&tuner, &device, &[1, 8, 16, 64, 2048]).unwrap();
    assert_eq!(tuning.winner().lanes, 8);
    let dropped: Vec<_> = tuning
        .dropped()
        .iter()
        .map(|(build, _)| build.lanes)
        .collect();
    assert_eq!(dropped, [16, 64, 2048]);
    assert!(
        tuning
            .to_string()
            .contains("LANES = 16: its results differ from the first's by 2.5e-1"),
        "{tuning}"
    );

    assert_refused(
        tune(&tuner, &device, &[64]).map(drop),
        "no candidate is left",
    );
    assert_eq!(
        tune(&tuner.tolerance(0.25), &device, &[1, 16])
            .unwrap()
            .winner()
            .lanes,
        16
    );
}

#[test]
fn the_emulators_time_ranks_nothing() {
    let device = Device::emulator().unwrap();
    assert_refused(
        tune(&Tuner::new(&device), &device, &[1]).map(drop),
        "tune on a GPU",
    );
}
