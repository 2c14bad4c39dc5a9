//! The examples' kernels against a device-to-device copy, in bytes read and written each second.

use hrx::{Align16, Device};

use crate::saxpy::Saxpy;
use crate::{Result, median, reduction};

const N: u32 = 1 << 28;

/// Shows what the example loses by having one element in flight for each work-item.
#[hrx::kernel(workgroup = 256, items = n, unsafe(trusted))]
fn saxpy4(
    a: f32,
    #[len(n)] x: &[Align16<[f32; 4]>],
    #[len(n)] y: &mut [Align16<[f32; 4]>],
    n: u32,
) {
    "unsigned i = blockIdx.x * 256u + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];"
}

pub(crate) fn compare(device: &Device) -> Result {
    let stream = device.default_stream();
    let rate = |passes: f64, work: &mut dyn FnMut() -> hrx::Result<()>| -> Result<f64> {
        let rounds = (0..9).map(|_| {
            let start = stream.event()?;
            (0..10).try_for_each(|_| work())?;
            Ok(10.0 * passes * 4.0 * f64::from(N)
                / stream.event()?.elapsed_since(&start)?.as_secs_f64()
                / 1e9)
        });
        Ok(median(rounds.collect::<Result<_>>()?))
    };
    // Varied values, since memory that is all zeros can be faster.
    let x = device.upload(
        &(0..N)
            .map(|i| (i.wrapping_mul(2_654_435_761) >> 8) as f32)
            .collect::<Vec<_>>(),
    )?;
    let mut y = device.zeros(x.len())?;
    let copy = rate(2.0, &mut || stream.copy(&mut y, &x))?;
    // SAFETY: the kernel touches only x[..n] and y[..n].
    let saxpy = rate(3.0, &mut || unsafe {
        Saxpy {
            a: 0.5,
            x: &x,
            y: &mut y,
            n: N,
        }
        .launch(device)
    })?;
    let wide = rate(3.0, &mut || {
        Saxpy4 {
            a: 0.5,
            x: &x.cast()?,
            y: &mut y.cast_mut()?,
            n: N / 4,
        }
        .launch(device)
    })?;
    let sum = rate(1.0, &mut || reduction::sum(device, &x).map(drop))?;
    println!(
        "copy {copy:.0} GB/s; saxpy {saxpy:.0} ({:.3}x); reduction {sum:.0} ({:.3}x)",
        saxpy / copy,
        sum / copy
    );
    println!("saxpy on float4: {wide:.0} GB/s ({:.3}x)", wide / copy);
    Ok(())
}
