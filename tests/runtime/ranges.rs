//! Work waits only for work on the same bytes.

use hrx::{DeviceSlice, Queue};
use hrx_test_support::Random;

use crate::executors::{Gate, each};
use crate::kernels::{Add, Step};
use crate::ordering::{BRIEF, load_kernels};

#[test]
fn two_streams_write_two_halves_at_once() {
    each(|device| {
        load_kernels(device)?;
        let slow = device.stream()?;
        let other = device.stream()?;
        let mut all = device.upload(&[1, 1, 2, 2])?;
        let graph = device.record(|on| {
            Step {
                y: &mut all.slice_mut(2..),
                n: 2,
            }
            .launch(on)
        })?;
        let gate = Gate::close(device, &slow)?;
        let (mut low, mut high) = all.split_at_mut(2);
        Step { y: &mut low, n: 2 }.launch(&slow)?;
        Step { y: &mut high, n: 2 }.launch(&other)?;
        graph.replay(&other)?;
        assert_eq!(high.to_vec()?, [22, 22]);
        assert!(
            !slow.wait_timeout(BRIEF)?,
            "neither the stream, the graph nor the host waited for the other half"
        );

        Step {
            y: &mut all.slice_mut(1..3),
            n: 2,
        }
        .launch(&other)?;
        assert!(!other.wait_timeout(BRIEF)?, "this overlaps both halves");
        drop(gate);
        assert_eq!(all.to_vec()?, [4, 13, 67, 22]);
        Ok(())
    });
}

const LEN: usize = 96;

/// Adds to a random part of the lower or upper half, and stores it in the other. `model` follows.
fn random_step(
    on: &impl Queue,
    random: &mut Random,
    all: &mut DeviceSlice<u32>,
    model: &mut [u32; LEN],
) -> hrx::Result<()> {
    if random.below(40) == 0 {
        *model = model.map(|value| value.wrapping_mul(3).wrapping_add(1));
        return Step {
            y: all,
            n: LEN as u32,
        }
        .launch(on);
    }
    let len = 1 + random.below(4);
    let [from, to] = [(); 2].map(|()| random.below(LEN / 2 - len));
    let amount = random.below(1000) as u32;
    let (mut source, mut target) = all.split_at_mut(LEN / 2);
    let (mut model_source, mut model_target) = model.split_at_mut(LEN / 2);
    if random.below(2) == 0 {
        std::mem::swap(&mut source, &mut target);
        std::mem::swap(&mut model_source, &mut model_target);
    }
    for index in 0..len {
        model_target[to + index] = model_source[from + index].wrapping_add(amount);
    }
    Add {
        amount,
        x: &source.slice(from..from + len),
        y: &mut target.slice_mut(to..to + len),
        n: len as u32,
    }
    .launch(on)
}

#[test]
fn random_work_on_parts_gives_the_result_of_its_order() {
    each(|device| {
        let mut random = Random::new(3);
        let streams = [device.stream()?, device.stream()?, device.stream()?];
        let mut all = device.zeros(LEN)?;
        let mut model = [0; LEN];
        for round in 0..1000 {
            let stream = random.pick(&streams);
            if round % 100 == 0 {
                let mut steps = |on: &hrx::Recorder| {
                    (0..30).try_for_each(|_| random_step(on, &mut random, &mut all, &mut model))
                };
                device
                    .record(|on| on.side_by_side(|| steps(on)))?
                    .replay(stream)?;
            }
            random_step(stream, &mut random, &mut all, &mut model)?;
            if round % 50 == 7 {
                let at = random.below(LEN - 3);
                assert_eq!(
                    all.slice(at..at + 3).to_vec()?,
                    model[at..at + 3],
                    "in round {round}"
                );
            }
        }
        assert_eq!(all.to_vec()?, model);
        Ok(())
    });
}
