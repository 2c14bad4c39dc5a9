//! Frozen with version 1 of the format. It is never frozen again.

use hrx::Candidate;
use hrx::prelude::*;

kernel! {
    #![variables(gain)]
    #![export(SIDES)]
    file = "mix.hip"
}

#[hrx::kernel(specialize(LANES: u32 = 1 in 1..=8), workgroup = LANES, items = n, require = n > 0, unsafe(trusted))]
fn count(#[len(n)] y: &mut [u32], n: u32) {
    "unsigned i = blockIdx.x * LANES + threadIdx.x; if (i < n) y[i] = LANES;"
}

fn main() -> hrx::Result<()> {
    let device = Device::emulator()?;
    let mut cell = Cell { kind: Kind::heavy, sides: [1, 2], ..Cell::default() };
    cell.set_low(-3);
    let (cells, mut out) = (device.upload(&[cell])?, device.zeros(1)?);
    GAIN.set(&device, 10)?;
    let job = Job { cells: &cells, bias: None, scale: hrx::Align8([2.0, 0.0]) };
    // SAFETY: the kernel uses one element of each.
    unsafe { Mix { job, out: &mut out }.launch(&device)? };

    let mut y = device.zeros(2)?;
    let build = CountValues::tuned(&device, "two").unwrap_or_default();
    Count { y: &mut y, n: 2 }.launch_as(build, &device)?;
    let refusal = Count { y: &mut y, n: 3 }.launch(&device).unwrap_err();
    println!("{:?} {SIDES} {:?} {:?} {refusal}", out.to_vec()?, y.to_vec()?, CountValues::EMBEDDED.len());
    Ok(())
}
