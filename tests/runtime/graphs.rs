//! A replay does what the same calls would have done at once, or the recording fails.

use hrx::{Buffer, Device, DeviceSlice, Error, Queue, Recorder};
use hrx_test_support::Random;

use crate::executors::{each, message};
use crate::kernels::{Add, Step};

fn step(y: &mut DeviceSlice<u32>, on: &impl Queue) -> hrx::Result<()> {
    Step {
        n: y.len() as u32,
        y,
    }
    .launch(on)
}

fn add(
    amount: u32,
    x: &DeviceSlice<u32>,
    y: &mut DeviceSlice<u32>,
    on: &impl Queue,
) -> hrx::Result<()> {
    Add {
        amount,
        x,
        n: y.len() as u32,
        y,
    }
    .launch(on)
}

#[test]
fn a_graph_replays_with_the_buffers_as_they_now_are() {
    each(|device| {
        let mut x = device.upload(&[1; 100])?;
        let mut y = device.zeros(100)?;
        let graph = device.record(|recorder| {
            Add {
                amount: 10,
                x: &x,
                y: &mut y,
                n: 100,
            }
            .launch(recorder)?;
            Step { y: &mut y, n: 100 }.launch(recorder)
        })?;
        assert_eq!(y.to_vec()?, [0; 100], "recording runs nothing");
        graph.replay(device)?;
        assert_eq!(y.to_vec()?, [34; 100]);
        x.copy_from(&[2; 100])?;
        drop(x);
        graph.replay(&device.stream()?)?;
        drop(graph);
        assert_eq!(y.to_vec()?, [37; 100]);
        Ok(())
    });
}

#[test]
fn a_buffer_that_is_made_in_a_recording_starts_each_replay_afresh() {
    type Make = fn(&Device) -> hrx::Result<Buffer<u32>>;
    let makers: [(Make, u32); 2] = [
        (|device| device.zeros(3), 1),
        (|device| device.upload(&[5; 3]), 16),
    ];
    each(|device| {
        for (make, expected) in makers {
            let mut made = None;
            let graph = device.record(|recorder| step(made.insert(make(device)?), recorder))?;
            for _ in 0..3 {
                graph.replay(device)?;
                assert_eq!(made.as_ref().unwrap().to_vec()?, [expected; 3]);
            }
        }
        Ok(())
    });
}

#[test]
fn an_input_that_is_made_in_a_recording_keeps_what_the_program_gives_it() {
    each(|device| {
        let mut input = None;
        let mut y = device.zeros(1)?;
        let graph =
            device.record(|recorder| add(1, input.insert(device.zeros(1)?), &mut y, recorder))?;
        input.unwrap().copy_from(&[8])?;
        graph.replay(device)?;
        assert_eq!(y.to_vec()?, [9]);
        Ok(())
    });
}

#[test]
fn work_that_a_stream_gets_within_a_recording_is_recorded() {
    each(|device| {
        let stream = device.stream()?;
        let mut y = device.upload(&[9; 6])?;
        let mut copy = device.zeros(6)?;
        let graph = device.record(|recorder| {
            stream.fill(&mut y, 2)?;
            recorder.fill(&mut y.slice_mut(2..).cast_mut()?, [3u32, 4])?;
            step(&mut y, device)?;
            step(&mut y.slice_mut(..1), recorder)?;
            stream.copy(&mut copy, &y)
        })?;
        assert_eq!((y.to_vec()?, copy.to_vec()?), (vec![9; 6], vec![0; 6]));
        for _ in 0..2 {
            graph.replay(device)?;
            assert_eq!(copy.to_vec()?, [22, 7, 10, 13, 10, 13]);
        }
        Ok(())
    });
}

#[test]
fn what_cannot_be_recorded_is_an_error() {
    each(|device| {
        let x = device.upload(&[1])?;
        let mut y = device.zeros(1)?;
        let other = device.record(|_| Ok(()))?;
        device.record(|recorder| {
            add(1, &x, &mut y, recorder)?;
            assert_eq!(x.to_vec()?, [1]);
            assert!(message(y.to_vec()).contains("between the steps of a graph"));
            assert!(message(y.copy_from(&[0])).contains("between the steps of a graph"));
            assert!(message(device.default_stream().event()).contains("cannot be recorded"));
            assert!(message(other.replay(device)).contains("into a recording"));
            Ok(())
        })?;
        other.replay(device)?;
        assert_eq!(y.to_vec()?, [0]);
        Ok(())
    });
}

#[test]
fn pinned_and_mapped_buffers_are_lent_to_each_replay() {
    each(|device| {
        let mut input = device.pinned(2)?;
        let mut output = device.mapped(2)?;
        let mut between = device.zeros(2)?;
        let graph = device.record(|recorder| {
            recorder.copy(&mut between, &input)?;
            add(10, &between, &mut output, recorder)
        })?;
        for value in 0..3 {
            input.write()?.fill(value);
            graph.replay_with(device, &[input.lend(), output.lend()])?;
            assert_eq!(output.read()?, [value + 10; 2]);
        }
        assert!(message(graph.replay_with(device, &[output.lend()])).contains("was not lent"));
        drop(input);
        graph.replay_with(device, &[output.lend()])
    });
}

#[test]
fn an_update_changes_scalars_and_checks_them() {
    each(|device| {
        let x = device.upload(&[1; 100])?;
        let mut y = device.zeros(100)?;
        let work = |recorder: &Recorder, y: &mut Buffer<u32>, amount, n| {
            recorder.fill(&mut y.cast_mut()?, [0u32, 1])?;
            Add {
                amount,
                x: &x,
                y,
                n,
            }
            .launch(recorder)
        };
        let mut graph = device.record(|recorder| work(recorder, &mut y, 1, 1))?;
        // No workgroup makes another graph, of one step.
        for (amount, n) in [(5, 100), (7, 2), (9, 0), (3, 70)] {
            graph.replay(device)?;
            graph.update(|recorder| work(recorder, &mut y, amount, n))?;
            let refused = graph.update(|recorder| work(recorder, &mut y, 0, 101));
            assert!(matches!(refused, Err(Error::BufferTooShort { .. })));
            graph.replay(device)?;
            let expected = (0..100).map(|index| if index < n { amount + 1 } else { index % 2 });
            assert_eq!(y.to_vec()?, expected.collect::<Vec<_>>());
        }
        Ok(())
    });
}

#[test]
fn steps_side_by_side_give_the_result_of_their_order() {
    each(|device| {
        let mut random = Random::new(3);
        let mut buffers = (0..6)
            .map(|_| device.zeros(64))
            .collect::<hrx::Result<Vec<_>>>()?;
        let mut model = [0u32; 6];
        let mut record_one = |recorder: &Recorder, amount: u32| {
            let from = random.below(6);
            let to = (from + 1 + random.below(5)) % 6;
            let [x, y] = buffers.get_disjoint_mut([from, to]).unwrap();
            if random.below(4) == 0 {
                model[to] = model[from];
                return recorder.copy(y, x);
            }
            model[to] = model[from] + amount;
            add(amount, x, y, recorder)
        };
        let graph = device.record(|recorder| {
            for group in 0..6 {
                recorder.side_by_side(|| {
                    (0..8).try_for_each(|index| record_one(recorder, 8 * group + index))
                })?;
            }
            record_one(recorder, 1)
        })?;
        graph.replay(device)?;
        for (buffer, expected) in buffers.iter().zip(model) {
            assert_eq!(buffer.to_vec()?, [expected; 64]);
        }
        Ok(())
    });
}
