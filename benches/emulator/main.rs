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

kernel! { #![compiler("clang")] #![unsafe(trusted)] file = "benches/emulator/kernels.cpp" }

type Launch = fn(&Device, &DeviceSlice<f32>, &mut DeviceSlice<f32>, u32) -> hrx::Result<()>;
type Plain = fn(&[f32], &mut [f32], usize);
/// A name, and the side of the matrices.
type Workload = (&'static str, usize, Launch, Plain);

const WORKLOADS: [Workload; 4] = [
    (
        "saxpy",
        2048,
        |on, x, y, n| {
            Saxpy {
                a: 2.0,
                x,
                y,
                n: n * n,
            }
            .launch(on)
        },
        plain::saxpy,
    ),
    (
        "matmul",
        384,
        |on, x, c, n| Matmul { a: x, b: x, c, n }.launch(on),
        plain::matmul,
    ),
    (
        "softmax",
        1024,
        |on, x, y, n| Softmax { x, y, n }.launch(on),
        plain::softmax,
    ),
    (
        "blur",
        1024,
        |on, x, y, n| Blur { x, y, n: n as i32 }.launch(on),
        plain::blur,
    ),
];

unsafe extern "C" {
    /// The processor time of all threads, in microseconds on POSIX systems.
    safe fn clock() -> c_long;
}

/// The processor time and the elapsed time, in milliseconds.
fn measure(work: impl FnOnce() -> hrx::Result<()>) -> hrx::Result<[f64; 2]> {
    let ticks = clock();
    let start = Instant::now();
    work()?;
    Ok([
        (clock() - ticks) as f64 / 1e3,
        start.elapsed().as_secs_f64() * 1e3,
    ])
}

/// The least time of the plain loop and of the emulator. They take turns, so that both meet the same noise.
fn compare(workload: Workload, threads: usize, check: bool) -> hrx::Result<[f64; 2]> {
    let (name, n, launch, plain) = workload;
    let mut random = Random::new(1);
    let input = (0..n * n).map(|_| random.signed_unit()).collect::<Vec<_>>();
    let mut output = vec![0.0; n * n];
    let device = Device::emulator_with(EmulatorOptions::new().threads(threads).check(check))?;
    let x = device.upload(&input)?;
    let mut y = device.zeros(n * n)?;
    plain(&input, &mut output, n);
    launch(&device, &x, &mut y, n as u32)?;
    let tolerance = 1e-5 * output.iter().fold(0.0, |top, value| value.abs().max(top));
    let close = |(found, expected): (&f32, &f32)| (found - expected).abs() <= tolerance;
    assert!(
        y.to_vec()?.iter().zip(&output).all(close),
        "{name} gave a wrong result"
    );

    // Only a run on several threads is judged by its elapsed time.
    let mut least = [f64::INFINITY; 2];
    let timer = usize::from(threads > 1);
    let began = Instant::now();
    while began.elapsed().as_millis() < 1500 {
        // The first of each pair fills the caches.
        for _ in 0..2 {
            let native = measure(|| {
                plain(black_box(&input), black_box(&mut output), black_box(n));
                Ok(())
            })?;
            least[0] = least[0].min(native[0]);
        }
        for _ in 0..2 {
            let emulated = measure(|| {
                launch(&device, &x, &mut y, n as u32).and_then(|()| device.synchronize())
            })?;
            least[1] = least[1].min(emulated[timer]);
        }
    }
    Ok(least)
}

fn main() -> hrx::Result<()> {
    let filter = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("kernel   threads  checked  plain Rust     emulator   ratio");
    for workload in WORKLOADS
        .into_iter()
        .filter(|workload| workload.0.contains(&filter))
    {
        for (threads, check) in [(1, false), (cores, false), (1, true), (cores, true)] {
            let [native, emulated] = compare(workload, threads, check)?;
            let name = workload.0;
            let ratio = emulated / native;
            println!(
                "{name:8} {threads:7} {check:>8} {native:8.2} ms {emulated:9.2} ms {ratio:6.1}x"
            );
        }
    }
    Ok(())
}
