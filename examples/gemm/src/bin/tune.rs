//! Tunes three shapes, saves the winners, and holds each against the default and against a much longer search.

use std::time::Duration;

use gemm::{GemmValues, Shape, matrix};
use hrx::{Buffer, Device, Result, Tuner};

const SHAPES: [Shape; 3] = [
    Shape {
        m: 256,
        n: 256,
        k: 256,
    },
    Shape {
        m: 2048,
        n: 2048,
        k: 2048,
    },
    Shape {
        m: 32,
        n: 4096,
        k: 4096,
    },
];

fn tilings() -> Vec<GemmValues> {
    let mut tilings = Vec::new();
    for tile in [16, 32, 64, 128] {
        for patch in [2, 4, 8] {
            tilings.extend([8, 16, 32].map(|depth| GemmValues { tile, patch, depth }));
        }
    }
    tilings
}

/// The median of 101 launches, each with cold caches, as the tuner has them.
fn time(device: &Device, mut launch: impl FnMut() -> Result<()>) -> Result<Duration> {
    let stream = device.default_stream();
    let mut times = Vec::new();
    let mut ballast = device.uninit::<u32>(64 << 20)?;
    for _ in 0..101 {
        stream.fill(&mut ballast, 0)?;
        let start = stream.event()?;
        launch()?;
        times.push(stream.event()?.elapsed_since(&start)?);
    }
    times.sort();
    Ok(times[50])
}

fn main() -> Result<()> {
    let device = Device::open()?;
    for shape in SHAPES {
        let a = device.upload(&matrix(shape.m, shape.k))?;
        let b = device.upload(&matrix(shape.k, shape.n))?;
        let mut c = device.zeros((shape.m * shape.n) as usize)?;
        let launch = |tiling, c: &mut Buffer<f32>| shape.multiply(tiling, &device, &a, &b, c);
        let tuning = Tuner::new(&device).run(&shape.to_string(), &tilings(), &mut c, launch)?;
        tuning.save()?;

        let mut best = Duration::MAX;
        for (tiling, _) in tuning.times() {
            best = best.min(time(&device, || launch(*tiling, &mut c))?);
        }
        let winner = time(&device, || launch(tuning.winner(), &mut c))?;
        let default = time(&device, || launch(GemmValues::default(), &mut c))?;
        println!(
            "{shape}: the winner takes {winner:.1?}: {:.2}x the default's time, and {:.3}x the best of the long search",
            winner.div_duration_f64(default),
            winner.div_duration_f64(best)
        );
    }
    Ok(())
}
