//! What a library of operators needs: any queue, views that it can return, scratch memory and 2-D copies.

use hrx::{AnyQueue, Buffer, Device, DeviceSlice, Error, Queue, View, ViewMut};
use hrx_test_support::Random;

use crate::executors::{each, message};
use crate::kernels::{Add, Step};

/// An operator that is not generic, and takes no device.
fn successors(on: AnyQueue<'_>, x: &DeviceSlice<u32>) -> hrx::Result<Buffer<u32>> {
    let n = x.len() as u32;
    let mut scratch = x.device().uninit(x.len())?;
    let mut result = on.device().uninit(x.len() + 1)?;
    Add {
        amount: 1,
        x,
        y: &mut scratch,
        n,
    }
    .launch(&on)?;
    on.fill(&mut result, 9)?;
    on.copy(&mut result.slice_mut(1..), &scratch)?;
    Ok(result)
}

#[test]
fn one_operator_runs_on_a_device_a_stream_and_a_recorder() {
    each(|device| {
        let mut x = device.upload(&[1, 2])?;
        let stream = device.stream()?;
        for on in [device.as_queue(), AnyQueue::from(&stream)] {
            assert_eq!(successors(on, &x)?.to_vec()?, [9, 2, 3]);
        }
        let mut result = None;
        let graph = stream.device().record(|recorder| {
            result = Some(successors(recorder.into(), &x)?);
            Ok(())
        })?;
        x.copy_from(&[5, 6])?;
        graph.replay(&stream.as_queue())?;
        assert_eq!(result.unwrap().to_vec()?, [9, 6, 7]);
        Ok(())
    });
}

fn tail<'a>(view: View<'a, u32>) -> View<'a, u32> {
    view.slice(1..)
}

fn thirds<'a>(all: &'a mut DeviceSlice<u32>) -> [ViewMut<'a, u32>; 3] {
    let (first, rest) = all.split_at_mut(2);
    let (second, third) = rest.into_split_at(2);
    [first, second, third.into_slice(1..)]
}

#[test]
fn a_view_is_narrowed_and_returned() {
    each(|device| {
        let mut all = device.zeros(7)?;
        for (value, mut part) in (1..).zip(thirds(&mut all)) {
            device.default_stream().fill(&mut part, value)?;
        }
        assert_eq!(tail(tail(all.slice(..))).to_vec()?, [2, 2, 0, 3, 3]);

        // A view that was split by borrowing it is whole again afterwards.
        let mut view = all.slice_mut(..2);
        Step {
            y: &mut view.split_at_mut(1).1,
            n: 1,
        }
        .launch(device)?;
        let halves = view.into_cast::<u16>()?.into_view().split_at(2).1;
        assert_eq!(halves.to_vec()?, [4, 0]);
        assert!(matches!(
            all.slice_mut(..2).try_into_slice(..3),
            Err(Error::OutOfRange { len: 2, .. })
        ));
        Ok(())
    });
}

#[test]
fn uninitialised_memory_is_poisoned_and_holds_no_invalid_bool() {
    let emulator = Device::emulator().unwrap();
    assert!(
        emulator
            .uninit::<f32>(3)
            .unwrap()
            .to_vec()
            .unwrap()
            .iter()
            .all(|value| value.is_nan())
    );
    each(|device| {
        drop(device.upload(&[7u8; 100])?);
        device.synchronize()?;
        assert_eq!(
            device.uninit::<bool>(100)?.cast::<u8>()?.to_vec()?,
            [0; 100]
        );
        Ok(())
    });
}

/// Copies a random rectangle between memory of two kinds, and holds it against a loop.
fn copy_a_rectangle(
    device: &Device,
    random: &mut Random,
    to: &mut DeviceSlice<u8>,
    from: &DeviceSlice<u8>,
    records: bool,
) -> hrx::Result<()> {
    let [width, height] = [1 + random.below(40), 2 + random.below(5)];
    let [to_pitch, from_pitch] = [width + random.below(9), width + 1 + random.below(9)];
    // Each rectangle ends with its buffer, so the last row has no room for a whole pitch.
    let to_start = to.len() - (height - 1) * to_pitch - width;
    let from_start = from.len() - (height - 1) * from_pitch - width;
    device.default_stream().fill(to, 0)?;
    let mut copy = |on: AnyQueue<'_>| {
        on.copy_2d(
            &mut to.slice_mut(to_start..),
            to_pitch,
            &from.slice(from_start..),
            from_pitch,
            [width, height],
        )
    };
    if records {
        device
            .record(|recorder| copy(recorder.into()))?
            .replay(device)?;
    } else {
        copy(device.into())?;
    }
    let source = from.to_vec()?;
    let mut expected = vec![0; to.len()];
    for row in 0..height {
        expected[to_start + row * to_pitch..][..width]
            .copy_from_slice(&source[from_start + row * from_pitch..][..width]);
    }
    assert_eq!(to.to_vec()?, expected, "{width} by {height}");
    Ok(())
}

#[test]
fn a_rectangle_is_copied_and_recorded() {
    each(|device| {
        let mut random = Random::new(17);
        let values: Vec<u8> = (0..512).map(|index| (index % 251 + 1) as u8).collect();
        let from = device.upload(&values)?;
        let mut to = device.zeros(512)?;
        for round in 0..12 {
            copy_a_rectangle(device, &mut random, &mut to, &from, round % 2 == 0)?;
        }
        let wrapped = device.wrap(values)?;
        let mut pinned = device.pinned(512)?;
        copy_a_rectangle(device, &mut random, &mut to, &wrapped, true)?;
        copy_a_rectangle(device, &mut random, &mut pinned, &from, false)?;
        copy_a_rectangle(device, &mut random, &mut pinned, &wrapped, false)?;

        let graph = device.record(|on| on.copy_2d(&mut pinned, 3, &wrapped, 10, [2, 2]))?;
        pinned.write()?.fill(0);
        graph.replay_with(device, &[pinned.lend()])?;
        assert_eq!(pinned.read()?[..6], [1, 2, 0, 11, 12, 0]);
        Ok(())
    });
}

#[test]
fn a_rectangle_counts_in_elements_and_must_fit() {
    each(|device| {
        let stream = device.default_stream();
        let from = device.upload(&[1u64, 2, 3, 4, 5, 6])?;
        let mut to = device.zeros(4)?;
        stream.copy_2d(&mut to, 2, &from.slice(1..), 3, [2, 2])?;
        stream.copy_2d(&mut to, 2, &from, 3, [0, 100])?;
        assert_eq!(to.to_vec()?, [2, 3, 5, 6]);
        assert_eq!(
            message(stream.copy_2d(&mut to, 1, &from, 3, [2, 2])),
            "the destination's pitch is 1, which is less than the width of 2"
        );
        for pitch in [5, usize::MAX] {
            assert!(matches!(
                stream.copy_2d(&mut to, 2, &from, pitch, [2, 2]),
                Err(Error::OutOfRange { len: 6, .. })
            ));
        }
        Ok(())
    });
}
