//! Multiplies two matrices, and checks one row. `gemm M N K [TILE PATCH DEPTH]` chooses the shape and the tiling.

use std::error::Error;
use std::time::Instant;

use gemm::{GemmValues, Shape, matrix};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = std::env::args()
        .skip(1)
        .map(|word| word.parse())
        .collect::<Result<Vec<u32>, _>>()?;
    let device = hrx::Device::open()?;
    let (shape, tiling) = match numbers[..] {
        [] => (
            Shape {
                m: 50,
                n: 70,
                k: 30,
            },
            None,
        ),
        [m, n, k] => (Shape { m, n, k }, None),
        [m, n, k, tile, patch, depth] => {
            (Shape { m, n, k }, Some(GemmValues { tile, patch, depth }))
        }
        _ => return Err("usage: gemm [M N K [TILE PATCH DEPTH]]".into()),
    };
    let a = matrix(shape.m, shape.k);
    let b = matrix(shape.k, shape.n);
    let left = device.upload(&a)?;
    let right = device.upload(&b)?;
    let mut product = device.zeros((shape.m * shape.n) as usize)?;

    let start = Instant::now();
    let tiling = tiling.unwrap_or_else(|| shape.tiling(&device));
    shape.multiply(tiling, &device, &left, &right, &mut product)?;
    device.synchronize()?;
    println!(
        "{shape} with {tiling:?} on {}: first result after {:.1?}",
        device.info().name,
        start.elapsed()
    );

    let n = shape.n as usize;
    let k = shape.k as usize;
    let expected = (0..n).map(|column| (0..k).map(|i| a[i] * b[i * n + column]).sum::<f32>());
    assert_eq!(
        product.try_slice(..n)?.to_vec()?,
        expected.collect::<Vec<_>>()
    );
    Ok(())
}
