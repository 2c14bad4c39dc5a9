//! The emulator's time on four kernels, as a multiple of the same algorithm's in plain Rust on one thread.
//!
//! An argument chooses the kernels whose names contain it.

mod plain;

use std::ffi::c_long;
use std::hint::black_box;
use std::time::Instant;

use hrx::prelude::*;
use hrx::{DeviceSlice, EmulatorOptions};
use hrx_test_support::Random;

kernel! { #![unsafe(trusted)] file = "benches/emulator/kernels.cpp" }

type Launch = fn(&Device, &DeviceSlice<f32>, &mut DeviceSlice<f32>, u32) -> hrx::Result<()>;
type Plain = fn(&[f32], &mut [f32], usize);

/// Each one's name, and the side of its matrices.
const WORKLOADS: [(&str, usize, Launch, Plain); 4] = [
    ("saxpy", 2048, |on, x, y, n| Saxpy { a: 2.0, x, y, n: n * n }.launch(on), plain::saxpy),
    ("matmul", 384, |on, x, c, n| Matmul { a: x, b: x, c, n }.launch(on), plain::matmul),
    ("softmax", 1024, |on, x, y, n| Softmax { x, y, n }.launch(on), plain::softmax),
    ("blur", 1024, |on, x, y, n| Blur { x, y, n: n as i32 }.launch(on), plain::blur),
];

unsafe extern "C" {
    /// The processor time of all threads, in microseconds on POSIX systems.
    safe fn clock() -> c_long;
}

/// The least processor time and the least elapsed time of several runs, in milliseconds.
fn measure(mut work: impl FnMut() -> hrx::Result<()>) -> hrx::Result<[f64; 2]> {
    let (mut least, began) = ([f64::INFINITY; 2], Instant::now());
    while began.elapsed().as_millis() < 700 {
        let (ticks, start) = (clock(), Instant::now());
        work()?;
        least =
            [least[0].min((clock() - ticks) as f64 / 1e3), least[1].min(start.elapsed().as_secs_f64() * 1e3)];
    }
    Ok(least)
}

fn main() -> hrx::Result<()> {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!(
        "{:8} {:>10} {:>18} {:>18} {:>18}",
        "",
        "plain Rust",
        "one thread",
        format!("{cores} threads"),
        "checked"
    );
    for (name, n, launch, plain) in WORKLOADS.into_iter().filter(|workload| workload.0.contains(&filter)) {
        let mut random = Random::new(1);
        let (input, mut expected) =
            (Vec::from_iter((0..n * n).map(|_| random.signed_unit())), vec![0.0; n * n]);
        plain(&input, &mut expected, n);
        let mut scratch = expected.clone();
        let [native, _] = measure(|| {
            plain(black_box(&input), black_box(&mut scratch), black_box(n));
            Ok(())
        })?;
        print!("{name:8} {native:7.2} ms");
        // Only the run on several threads is timed by the wall's clock.
        for (threads, check, timer) in [(1, false, 0), (cores, false, 1), (1, true, 0)] {
            let device = Device::emulator_with(EmulatorOptions::new().threads(threads).check(check))?;
            let (x, mut y) = (device.upload(&input)?, device.zeros(n * n)?);
            launch(&device, &x, &mut y, n as u32)?;
            let close = |(a, b): (&f32, &f32)| {
                (a - b).abs() <= 1e-5 * b.abs() + if name == "softmax" { 0.0 } else { 1e-4 }
            };
            assert!(y.to_vec()?.iter().zip(&expected).all(close), "{name} gave a wrong result");
            let time =
                measure(|| launch(&device, &x, &mut y, n as u32).and_then(|()| device.synchronize()))?[timer];
            print!(" {time:8.2} ms {:5.1}x", time / native);
        }
        println!();
    }
    Ok(())
}
