//! Configs, variants, and a template family from another file.

use hrx::prelude::*;

use crate::refused;

// `rows` is the launch config's argument. The kernel is not given it.
#[hrx::kernel(
    file = "tests/ir/kernels/combine.loom",
    link("tests/ir/kernels/steps.loom"),
    variant(add, "combine.mode" = 0),
    variant(shift, "combine.mode" = 1),
    unsafe(trusted)
)]
fn combine(rows: u32, amount: i32, #[len(rows * 32)] values: &mut [i32]);

#[hrx::kernel(file = "tests/ir/kernels/constants.loom", config(base = -1_000, scale = 0.5), unsafe(trusted))]
fn constants(#[len(1)] out: &mut [f32]);

#[test]
fn configs_take_rusts_numbers_and_override_a_default() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut out = device.zeros(1)?;
    Constants { out: &mut out }.launch(&device)?;
    assert_eq!(out.to_vec()?, [-500.0]);
    Ok(())
}

#[test]
fn each_variant_has_its_own_provider_and_assumptions() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut values = device.upload(&[2; 64])?;
    CombineAdd {
        rows: 2,
        amount: 40,
        values: &mut values,
    }
    .launch(&device)?;
    CombineShift {
        rows: 1,
        amount: 2,
        values: &mut values,
    }
    .launch(&device)?;
    assert_eq!(values.to_vec()?[31..33], [(43 << 2) + 1, 43]);
    let too_far = CombineShift {
        rows: 1,
        amount: 40,
        values: &mut values,
    };
    refused(too_far.launch(&device), &["amount <= 31"]);
    Ok(())
}

#[test]
#[cfg(feature = "jit")]
fn a_config_is_chosen_at_run_time() -> hrx::Result<()> {
    #[hrx::kernel(file = "tests/ir/kernels/constants.loom", specialize(base: i32 = 1), unsafe(trusted))]
    fn constants(#[len(1)] out: &mut [f32]);

    let device = Device::open()?;
    let mut out = device.zeros(1)?;
    Constants { out: &mut out }.launch_as(ConstantsValues { base: -21 }, &device)?;
    assert_eq!(out.to_vec()?, [-42.0]);
    Ok(())
}
