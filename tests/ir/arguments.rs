//! Each type of argument arrives, and what is assumed of it is checked first.

use hrx::prelude::*;
use hrx::{bf16, f16};

use crate::refused;

kernel! { file = "tests/ir/kernels/scalars.loom" }

#[hrx::kernel(file = "tests/ir/kernels/saxpy.loom", unsafe(trusted))]
fn saxpy(n: u32, a: f32, #[len(n)] x: &[f32], #[len(n)] y: &mut [f32]);

#[test]
fn every_scalar_arrives() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut integers = device.zeros::<i64>(7)?;
    let mut floats = device.zeros::<f32>(3)?;
    let mut doubles = device.zeros::<f64>(1)?;
    let echo = Echo {
        flag: true,
        tiny: -3i8,
        integers: &mut integers.cast_mut()?,
        small: -300i16,
        word: -70_000i32,
        wide: -5_000_000_000i64,
        unused: 9,
        position: -7i32,
        bytes: 6_000_000_000u64,
        half: f16::from_f32(-1.5),
        brain: bf16::from_f32(-2.5),
        single: 0.1f32,
        double: 0.1f64,
        floats: &mut floats.cast_mut()?,
        doubles: &mut doubles.cast_mut()?,
    };
    // SAFETY: the buffers have the lengths of the kernel's views.
    unsafe { echo.launch(&device)? };
    assert_eq!(
        integers.to_vec()?,
        [1, -3, -300, -70_000, -5_000_000_000, -7, 6_000_000_000]
    );
    assert_eq!(floats.to_vec()?, [-1.5, -2.5, 0.1]);
    assert_eq!(doubles.to_vec()?, [0.1]);
    Ok(())
}

#[test]
fn an_index_with_a_wide_range_has_64_bits() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut out = device.zeros::<i64>(1)?;
    let mut launch = |position: i64| {
        let out = &mut out.cast_mut()?;
        // SAFETY: the kernel writes eight bytes.
        unsafe { EchoWideIndex { position, out }.launch(&device) }
    };
    launch(1 << 39)?;
    refused(launch(1 << 41), &["position <= 1099511627776"]);
    assert_eq!(out.to_vec()?, [1 << 39]);
    Ok(())
}

mod resized {
    #[hrx::kernel(file = "tests/ir/kernels/scalars.loom", unsafe(trusted))]
    pub(super) fn echo_wide_index(position: u32, #[len(1)] out: &mut [u64]);

    #[hrx::kernel(file = "tests/ir/kernels/saxpy.loom", unsafe(trusted))]
    pub(super) fn saxpy(n: u64, a: f32, #[len(n)] x: &[f32], #[len(n)] y: &mut [f32]);
}

#[test]
fn an_index_takes_the_size_that_the_compiler_chose() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut out = device.zeros(1)?;
    resized::EchoWideIndex {
        position: u32::MAX,
        out: &mut out,
    }
    .launch(&device)?;
    assert_eq!(out.to_vec()?, [u64::from(u32::MAX)]);

    let x = device.upload(&[1.0, 2.0])?;
    let mut y = device.zeros(2)?;
    let mut launch = |n| {
        resized::Saxpy {
            n,
            a: 2.0,
            x: &x,
            y: &mut y,
        }
        .launch(&device)
    };
    launch(2)?;
    refused(launch((1 << 32) + 2), &["n = 4294967298"]);
    assert_eq!(y.to_vec()?, [2.0, 4.0]);
    Ok(())
}

#[test]
fn a_rust_signature_gives_types_and_lengths() -> hrx::Result<()> {
    let device = Device::open()?;
    let x: Vec<f32> = (0..130).map(|i| i as f32).collect();
    let on_device = device.upload(&x)?;
    let mut y = device.upload(&[1.0; 130])?;
    let mut launch = |n| {
        Saxpy {
            n,
            a: 3.0,
            x: &on_device,
            y: &mut y,
        }
        .launch(&device)
    };
    launch(129)?;
    refused(launch(131), &["`x`", "131"]);
    refused(launch(0), &["n >= 1", "n = 0"]);
    let mut expected: Vec<f32> = x.iter().map(|x| 3.0 * x + 1.0).collect();
    expected[129] = 1.0;
    assert_eq!(y.to_vec()?, expected);
    Ok(())
}
