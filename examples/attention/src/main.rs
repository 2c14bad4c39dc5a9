//! Fused attention: `cargo run -p attention`. `build.rs` builds the kernel for two sizes of head, and the
//! program chooses one at run time.

use hrx::Device;

hrx::include_kernels!("attention");

/// One head, the plain way.
fn reference(q: &[f32], k: &[f32], v: &[f32], size: usize, causal: bool) -> Vec<f32> {
    let rows = q.chunks(size).enumerate().flat_map(|(token, query)| {
        let keys = k
            .chunks(size)
            .take(if causal { token + 1 } else { usize::MAX });
        let scores = keys.map(|key| {
            key.iter().zip(query).map(|(k, q)| k * q).sum::<f32>() / (size as f32).sqrt()
        });
        let weights: Vec<_> = scores.map(f32::exp).collect();
        let total: f32 = weights.iter().sum();
        (0..size).map(move |d| {
            weights
                .iter()
                .zip(v.chunks(size))
                .map(|(w, value)| w * value[d])
                .sum::<f32>()
                / total
        })
    });
    rows.collect()
}

fn main() -> hrx::Result<()> {
    let device = Device::open()?;
    let heads = 3;
    let tokens = 77;
    for (variant, size, causal) in [
        (AttentionVariant::Head32, 32, false),
        (AttentionVariant::Head64, 64, true),
    ] {
        let each = tokens as usize * size;
        let host = [0.71, 0.73, 1.9].map(|step| {
            (0..heads as usize * each)
                .map(|i| (i as f32 * step).sin())
                .collect::<Vec<_>>()
        });
        let q = device.upload(&host[0])?;
        let k = device.upload(&host[1])?;
        let v = device.upload(&host[2])?;
        let mut out = device.zeros(q.len())?;
        // SAFETY: the kernel keeps to the lengths that it declares.
        unsafe {
            Attention {
                q: &q,
                k: &k,
                v: &v,
                out: &mut out,
                heads,
                tokens,
                causal,
            }
            .launch_as(variant, &device)?
        };

        for (head, found) in out.to_vec()?.chunks(each).enumerate() {
            let [q, k, v] = host.each_ref().map(|all| &all[head * each..][..each]);
            let expected = reference(q, k, v, size, causal);
            assert!(
                found
                    .iter()
                    .zip(expected)
                    .all(|(a, b)| (a - b).abs() < 1e-5),
                "head {head} differs"
            );
        }
        println!("{variant:?}: {heads} heads of {tokens} tokens match the CPU's");
    }
    Ok(())
}

#[test]
fn equals_the_cpu() -> hrx::Result<()> {
    main()
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    AttentionHead32::check_contract()?;
    AttentionHead64::check_contract()?;
    Ok(())
}
