//! Buffers, views, copies and fills.

use hrx::{Buffer, Error, Stream};

use crate::executors::{each, message};
use crate::kernels::{Add, Step};

#[test]
fn views_reach_only_their_range() {
    each(|device| {
        let mut y = device.upload(&[1, 2, 3, 4, 5, 6])?;
        Step {
            y: &mut y.slice_mut(1..3),
            n: 2,
        }
        .launch(device)?;
        let (front, mut back) = y.split_at_mut(4);
        Add {
            amount: 100,
            x: &front,
            y: &mut back,
            n: 2,
        }
        .launch(device)?;
        y.slice_mut(3..=3).copy_from(&[0])?;
        assert_eq!(y.to_vec()?, [1, 7, 10, 0, 101, 107]);
        assert_eq!(
            message(y.try_slice(2..7)),
            "the range 2..7 is outside a slice of 6 elements"
        );
        assert_eq!(
            message(y.copy_from(&[1])),
            "cannot copy 1 elements into a slice of 6"
        );

        // SAFETY: both views go to one launch, in which each work-item reads only the element that it writes.
        let (input, mut output) = unsafe { y.in_place() };
        Add {
            amount: 1,
            x: &input,
            y: &mut output,
            n: 6,
        }
        .launch(device)?;
        assert_eq!(y.slice(4..).to_vec()?, [102, 108]);
        Ok(())
    });
}

#[test]
fn a_cast_is_checked_and_makes_no_invalid_value() {
    each(|device| {
        let bytes = device.upload(&[0u8, 7, 0, 0, 1, 0, 0, 0, 9])?;
        assert_eq!(bytes.slice(..8).cast::<u32>()?.to_vec()?, [0x700, 1]);
        assert!(matches!(
            bytes.cast::<u32>(),
            Err(Error::Cast { bytes: 9, .. })
        ));
        assert!(matches!(
            bytes.slice(1..).cast::<u32>(),
            Err(Error::Cast { aligned: 1, .. })
        ));
        assert_eq!(
            bytes
                .slice(..2)
                .cast::<bool>()?
                .to_vec()?
                .into_iter()
                .map(u8::from)
                .collect::<Vec<_>>(),
            [0, 1]
        );
        Ok(())
    });
}

#[test]
fn fills_take_patterns_of_any_size() {
    each(|device| {
        let stream = device.stream()?;
        macro_rules! check {
            ($($value:expr),*) => {$(
                let mut buffer = device.zeros(39)?;
                stream.fill(&mut buffer.slice_mut(1..38), $value)?;
                let filled = buffer.to_vec()?;
                assert_eq!((filled[0], &filled[1..38], filled[38]), (Default::default(), &[$value; 37][..], Default::default()));
            )*};
        }
        check!(
            7u8,
            0x1234u16,
            1.5f32,
            -2.5f64,
            [1u8, 2, 3],
            [1u32, 2, 3, 4, 5]
        );
        Ok(())
    });
}

#[test]
fn pinned_and_mapped_memory_is_shared_with_the_host() {
    each(|device| {
        let stream = device.stream()?;
        let mut pinned = device.pinned(3)?;
        let mut mapped = device.mapped(3)?;
        let mut first = device.zeros(3)?;
        let mut second = device.zeros(3)?;
        pinned.write()?.copy_from_slice(&[1, 2, 3]);
        stream.copy(&mut first, &pinned)?;
        stream.copy(&mut second, &first)?;
        Add {
            amount: 10,
            x: &second,
            y: &mut mapped,
            n: 3,
        }
        .launch(&stream)?;
        stream.copy(&mut pinned, &mapped)?;
        assert_eq!(
            (mapped.read()?, pinned.read()?),
            (&[11, 12, 13][..], &[11, 12, 13][..])
        );
        Ok(())
    });
}

#[test]
fn reused_memory_is_zeroed_and_too_much_is_refused() {
    each(|device| {
        drop(device.upload(&[9u32; 500])?);
        assert_eq!(device.zeros::<u32>(500)?.to_vec()?, [0; 500]);
        for len in [1 << 45, usize::MAX] {
            assert!(matches!(
                device.zeros::<u32>(len),
                Err(Error::OutOfMemory { .. })
            ));
        }
        assert!(device.free_memory()? <= device.info().memory);
        device.trim()
    });
}

#[test]
fn raw_streams_and_pointers_can_be_borrowed() {
    each(|device| {
        let owner = device.stream()?;
        let y = device.upload(&[1u32, 2])?;
        // SAFETY: the owners outlive these, and do nothing until the work is done.
        let (stream, mut alias) = unsafe {
            (
                Stream::from_raw(device, owner.as_raw()),
                Buffer::from_raw(device, y.as_raw(), 2),
            )
        };
        Step {
            y: &mut alias,
            n: 2,
        }
        .launch(&stream)?;
        drop((stream, alias));
        owner.synchronize()?;
        assert_eq!(y.to_vec()?, [4, 7]);
        Ok(())
    });
}

#[test]
fn events_and_buffers_outlive_a_borrowed_stream() {
    each(|device| {
        let owner = device.stream()?;
        let mut y = device.upload(&[1u32])?;
        // SAFETY: the owner outlives it.
        let borrowed = unsafe { Stream::from_raw(device, owner.as_raw()) };
        let start = borrowed.event()?;
        Step { y: &mut y, n: 1 }.launch(&borrowed)?;
        let end = borrowed.event()?;
        drop(borrowed);
        drop(owner);
        end.elapsed_since(&start)?;
        assert!(end.is_done()?);
        Step { y: &mut y, n: 1 }.launch(device)?;
        assert_eq!(y.to_vec()?, [13]);
        Ok(())
    });
}

#[test]
fn copies_of_any_size_and_alignment_arrive_whole() {
    each(|device| {
        let bytes: Vec<u8> = (0..(9 << 20) + 5)
            .map(|index: u32| (index % 251) as u8)
            .collect();
        let source = device.upload(&bytes)?;
        let mut copy = device.zeros(bytes.len())?;
        for (to, from, len) in [(0, 0, 1), (3, 1, 15), (1, 2, 4097), (7, 16, 70_001)] {
            let mut window = copy.slice_mut(..to + len + 1);
            device.default_stream().fill(&mut window, 255)?;
            device.default_stream().copy(
                &mut window.slice_mut(to..to + len),
                &source.slice(from..from + len),
            )?;
            assert!(
                window.to_vec()? == [&vec![255; to], &bytes[from..from + len], &[255]].concat(),
                "{len} bytes"
            );
        }
        assert!(source.to_vec()? == bytes);
        Ok(())
    });
}
