//! The softmax of each row of a matrix, by a kernel in Loom's own IR.
//!
//! ```text
//! HRX_LOOM_LIBRARY=/path/to/libloomc.so cargo run
//! ```

use hrx::prelude::*;

const COLUMNS: u32 = 96;

// The IR gives the grid and the range of `rows`. This signature adds what IR does not say of a buffer.
#[hrx::kernel(file = "kernels/softmax.loom", constant(COLUMNS), config("softmax.columns" = COLUMNS), unsafe(trusted))]
fn softmax(
    rows: u32,
    #[len(rows * COLUMNS)] input: &[f32],
    #[len(rows * COLUMNS)] output: &mut [f32],
);

fn main() -> hrx::Result<()> {
    let rows = 40;
    let columns = COLUMNS as usize;
    let scores: Vec<f32> = (0..rows * columns)
        .map(|i| (i * 7 % 31) as f32 / 4.0)
        .collect();

    let device = Device::open()?;
    let input = device.upload(&scores)?;
    let mut output = device.zeros(scores.len())?;
    Softmax {
        rows: rows as u32,
        input: &input,
        output: &mut output,
    }
    .launch(&device)?;

    let shares = output.to_vec()?;
    for (row, found) in scores.chunks(columns).zip(shares.chunks(columns)) {
        let total: f32 = row.iter().map(|score| score.exp()).sum();
        for (score, share) in row.iter().zip(found) {
            assert!((share - score.exp() / total).abs() < 1e-6);
        }
    }
    println!("the softmax of {rows} rows matches the CPU's");
    Ok(())
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    Softmax::check_contract()?;
    Ok(())
}
