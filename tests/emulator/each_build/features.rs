// The kernels of `features.cpp`, against the same arithmetic in Rust.

use hrx::f16;
use hrx_test_support::Random;

#[test]
fn matrix_products_of_every_type() -> hrx::Result<()> {
    let device = emulator(true);
    let mut random = Random::new(1);
    // Small enough that a bfloat16 holds every sum.
    let [a, b] = [(); 2].map(|()| {
        (0..256)
            .map(|_| random.below(7) as i32 - 3)
            .collect::<Vec<_>>()
    });
    let product = (0..256).map(|at| {
        3 + (0..16)
            .map(|k| a[at / 16 * 16 + k] * b[k * 16 + at % 16])
            .sum::<i32>()
    });
    let mut out = device.zeros(6 * 256)?;
    let kernel = Products {
        a: &device.upload(&a)?,
        b: &device.upload(&b)?,
        out: &mut out,
    };
    // SAFETY: the buffers hold two matrices and six.
    unsafe { kernel.launch_with(&device, Grid::groups(1).workgroup(WAVE))? };
    // The hardware's float sums of mixed signs fall just short of whole numbers, and the kernel truncates them.
    let expected: Vec<_> = product.collect();
    for (found, slack) in out.to_vec()?.chunks(256).zip([1, 1, 1, 2, 0, 0]) {
        assert!(
            found
                .iter()
                .zip(&expected)
                .all(|(found, expected)| found.abs_diff(*expected) <= slack),
            "{found:?}"
        );
    }
    Ok(())
}

#[test]
fn lanes_read_their_neighbours() -> hrx::Result<()> {
    let device = emulator(true);
    let mut out = device.zeros(7 * 64)?;
    // SAFETY: the buffer holds seven rows.
    unsafe { Neighbours { out: &mut out }.launch_with(&device, Grid::groups(1).workgroup(64))? };
    let rows: [fn(i32) -> i32; 7] = [
        |lane| (lane & !15..=lane).map(|lane| 100 + lane).sum(),
        |lane| {
            if lane % 16 > 12 || lane % 16 / 4 == 2 {
                -1
            } else {
                103 + lane
            }
        },
        |lane| 100 + (lane ^ 7),
        |lane| 100 + (lane ^ 16),
        |lane| 100 + (lane ^ 5),
        |lane| 100 + (lane & 32) + (lane + 31) % 32,
        |_| 107,
    ];
    assert_eq!(
        out.to_vec()?,
        rows.into_iter()
            .flat_map(|row| (0..64).map(row))
            .collect::<Vec<_>>()
    );
    Ok(())
}

#[test]
fn a_buffer_descriptor_clips_accesses_but_cannot_widen_a_slice() -> hrx::Result<()> {
    let launch = |device: &Device, readable| {
        let x = device.upload(&(0..200).collect::<Vec<_>>())?;
        let mut y = device.zeros(256)?;
        let kernel = Ranged {
            x: &x,
            y: &mut y,
            readable,
            writable: 222,
        };
        // SAFETY: the emulator stops an access outside the slices.
        unsafe { kernel.launch_with(device, Grid::groups(1).workgroup(64))? };
        y.to_vec()
    };
    let expected: Vec<_> = (1..=150).chain([1; 72]).chain([0; 34]).collect();
    for check in [false, true] {
        assert_eq!(launch(&emulator(check), 150)?, expected);
        let fault = report(emulator(check), |device| launch(device, 201).map(drop));
        assert!(
            fault.contains("a read of `x[200]` is out of bounds"),
            "{fault}"
        );
    }
    Ok(())
}

/// Division takes a dozen instructions, most of which matter only at the ends of the range.
#[test]
fn quotients_roots_and_packed_products_round_correctly() -> hrx::Result<()> {
    const COUNT: usize = 1 << 16;
    let device = emulator(false);
    let mut random = Random::new(2);
    let masks = [
        u64::MAX,
        u64::MAX,
        0x803f_ffff_80ff_ffff,
        0xfff8_0000_fff0_0000,
        0x8000_0000_8000_0007,
    ];
    let [x, y] = [(); 2].map(|()| {
        (0..COUNT)
            .map(|_| f64::from_bits(random.bits() & random.pick(&masks)))
            .collect::<Vec<_>>()
    });
    let mut wide = device.zeros(2 * COUNT)?;
    let mut narrow = device.zeros(2 * COUNT)?;
    let mut packed = device.zeros(2 * COUNT)?;
    let first = device.upload(&x)?;
    let second = device.upload(&y)?;
    let kernel = Quotients {
        x: &first,
        y: &second,
        wide: &mut wide,
        narrow: &mut narrow,
        packed: &mut packed,
    };
    // SAFETY: each lane reads one element of the inputs and writes two of the outputs.
    unsafe { kernel.launch_with(&device, Grid::groups(COUNT as u32 / 64).workgroup(64))? };
    let wide = wide.to_vec()?;
    let narrow = narrow.to_vec()?;
    let packed = packed.to_vec()?;
    let bits = |values: [f64; 6]| {
        values.map(|value| {
            if value.is_nan() {
                u64::MAX
            } else {
                value.to_bits()
            }
        })
    };
    for (at, (x, y)) in (0..).step_by(2).zip(x.into_iter().zip(y)) {
        let [a, b] = [x, y].map(|value| f32::from_bits(value.to_bits() as u32));
        let half = |value: f32, shift: u32| f16::from_bits((value.to_bits() >> shift) as u16);
        let low = half(a, 0) * half(b, 16);
        let high = half(a, 16) * half(b, 0);
        let expected = [
            x / y,
            x.sqrt(),
            (a / b).into(),
            a.sqrt().into(),
            low.into(),
            high.into(),
        ];
        let found = [
            wide[at],
            wide[at + 1],
            narrow[at].into(),
            narrow[at + 1].into(),
            packed[at].into(),
            packed[at + 1].into(),
        ];
        assert_eq!(
            bits(found),
            bits(expected),
            "for {x:e} and {y:e}, or {a:e} and {b:e}"
        );
    }
    Ok(())
}

#[test]
fn recursive_and_indirect_calls() -> hrx::Result<()> {
    let device = emulator(true);
    let mut out = device.upload(&(0..100).collect::<Vec<_>>())?;
    // SAFETY: each lane touches its own element.
    unsafe { Calls { out: &mut out }.launch_with(&device, Grid::groups(1).workgroup(100))? };
    let fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55];
    let expected = (0..100).map(|lane| {
        if lane % 2 == 1 {
            fibonacci[lane as usize % 11]
        } else {
            u32::pow(lane % 11, 2)
        }
    });
    assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
    Ok(())
}
