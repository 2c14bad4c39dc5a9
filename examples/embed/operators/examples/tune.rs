//! Tunes the products for SmolLM2-135M's shapes, and saves the winners.

use hrx::{Buffer, Device, Result, Tuner, bf16};
use operators::{Gated, GatedValues, Project, ProjectValues, shape};

fn main() -> Result<()> {
    let device = Device::open()?;
    let tuner = Tuner::new(&device).tolerance(1e-5);
    let sizes = [8, 16, 32]
        .map(|lanes| [4, 8, 16].map(|rows| (lanes, rows)))
        .concat();
    let number = |i: u32| (i % 251) as f32 / 251.0 - 0.5;
    for (rows, columns) in [
        (192, 576),
        (576, 576),
        (576, 1536),
        (49152, 576),
        (1536, 576),
    ] {
        let weights: Vec<bf16> = (0..rows * columns)
            .map(|i| bf16::from_f32(number(i)))
            .collect();
        let matrix = &device.upload(&weights)?;
        let x = &device.upload(&(0..columns).map(number).collect::<Vec<_>>())?;
        let y = &mut device.zeros(rows as usize)?;
        if rows == 1536 {
            let builds: Vec<_> = sizes
                .iter()
                .map(|&(lanes, rows)| GatedValues { lanes, rows })
                .collect();
            let launch = |build, y: &mut Buffer<f32>| {
                Gated {
                    gate: matrix,
                    up: matrix,
                    x,
                    y,
                    rows,
                    columns,
                }
                .launch_as(build, &device)
            };
            tuner
                .run(&shape(rows, columns), &builds, y, launch)?
                .save()?;
        } else {
            let builds: Vec<_> = sizes
                .iter()
                .map(|&(lanes, rows)| ProjectValues { lanes, rows })
                .collect();
            let launch = |build, y: &mut Buffer<f32>| {
                Project {
                    matrix,
                    x,
                    y,
                    rows,
                    columns,
                    add: false,
                }
                .launch_as(build, &device)
            };
            tuner
                .run(&shape(rows, columns), &builds, y, launch)?
                .save()?;
        }
    }
    Ok(())
}
