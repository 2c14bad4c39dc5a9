//! A matrix of 4-bit weights times a vector, as in a language model. The kernel is in a file of its own, and
//! its struct `Block` becomes a Rust type.

use hrx::{Device, f16};

#[hrx::kernel(file = "examples/matvec_q4/matvec.cpp", unsafe(trusted))]
fn matvec(weights: &[Block], x: &[f32], y: &mut [f32], rows: u32, columns: u32);

impl Block {
    fn quantise(weights: &[f32]) -> Self {
        let scale = weights
            .iter()
            .fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs()))
            / 7.0;
        let nibble = |index: usize| ((weights[index] / scale).round() + 8.0) as u8;
        Self {
            scale: f16::from_f32(scale),
            nibbles: std::array::from_fn(|i| nibble(2 * i) | nibble(2 * i + 1) << 4),
        }
    }

    fn weights(&self) -> impl Iterator<Item = f32> {
        let nibbles = self.nibbles.iter().flat_map(|pair| [pair & 15, pair >> 4]);
        nibbles.map(|nibble| (f32::from(nibble) - 8.0) * self.scale.to_f32())
    }
}

fn main() -> hrx::Result<()> {
    let rows = 100;
    let columns = 1536;
    let wave = |len: u32, step: f32| {
        (0..len)
            .map(|i| (i as f32 * step).sin())
            .collect::<Vec<_>>()
    };
    let blocks: Vec<_> = wave(rows * columns, 0.37)
        .chunks(32)
        .map(Block::quantise)
        .collect();
    let x = wave(columns, 0.371);

    let device = Device::open()?;
    let mut y = device.zeros(rows as usize)?;
    Matvec {
        weights: &device.upload(&blocks)?,
        x: &device.upload(&x)?,
        y: &mut y,
        rows,
        columns,
    }
    .launch(&device)?;

    for (found, row) in y
        .to_vec()?
        .into_iter()
        .zip(blocks.chunks(columns as usize / 32))
    {
        let expected: f32 = row
            .iter()
            .flat_map(Block::weights)
            .zip(&x)
            .map(|(weight, x)| weight * x)
            .sum();
        assert!((found - expected).abs() < 1e-2, "{found} is not {expected}");
    }
    println!(
        "{rows} rows of {columns} weights, in {} bytes, match the CPU's",
        size_of_val(&blocks[..])
    );
    Ok(())
}

#[test]
fn equals_the_cpu() -> hrx::Result<()> {
    main()
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    Matvec::check_contract()?;
    Ok(())
}
