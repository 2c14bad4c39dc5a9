//! The grid comes from `kernel.launch.config`, or else from the contract or the launch.

use hrx::prelude::*;

use crate::refused;

kernel! {
    r#"
    // Each workgroup stores its number.
    kernel.def @number(%columns: i32, %rows: i32) {
      %one = index.constant 1 : index
      %two = index.constant 2 : index
      %c = index.cast %columns : i32 to index
      %r = index.cast %rows : i32 to index
      %x = index.assume %c [range(%c, 1, 4)] : index
      %all = index.assume %r [range(%r, 2, 8), mul(%r, 2)] : index
      %y = index.div %all, %two : index
      kernel.launch.config workgroups(%x, %y, %one) workgroup_size(%one, %one, %one) : index
    } launch(%columns: i32, %rows: i32, %out: buffer) {
      %start = index.constant 0 : offset
      %ten = index.constant 10 : index
      %x = kernel.workgroup.id<x> : index
      %y = kernel.workgroup.id<y> : index
      %number = index.madd %y, %ten, %x : index
      %value = index.cast %number : index to i32
      %view = buffer.view %out[%start] : buffer -> view<4x4xi32>
      view.store %value, %view[%y, %x] : i32, view<4x4xi32>
      kernel.return
    }
    "#
}

#[test]
fn the_launch_config_gives_the_grid_and_no_other_is_taken() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut out = device.upload(&[-1i32; 16])?;
    let mut bytes = out.cast_mut()?;
    // SAFETY: the buffer has the length of the kernel's view.
    unsafe {
        Number {
            columns: 3,
            rows: 4,
            out: &mut bytes,
        }
        .launch(&device)?;
        let odd = Number {
            columns: 3,
            rows: 3,
            out: &mut bytes,
        };
        refused(odd.launch(&device), &["rows % 2 == 0"]);
        let larger = Number {
            columns: 3,
            rows: 4,
            out: &mut bytes,
        };
        refused(
            larger.launch_with(&device, Grid::groups([4, 2, 1])),
            &["[3, 2, 1]"],
        );
    }
    assert_eq!(out.to_vec()?[..9], [0, 1, 2, -1, 10, 11, 12, -1, -1]);
    Ok(())
}

mod from_the_launch {
    hrx::prelude::kernel! {
        #![link("tests/ir/kernels/steps.loom")]
        #![config("combine.mode" = 0)]
        file = "tests/ir/kernels/combine.loom"
    }
}

#[test]
fn a_grid_from_the_launch_stays_within_what_the_config_can_give() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut values = device.zeros::<i32>(128)?;
    let mut launch = |groups: [u32; 3]| {
        let kernel = from_the_launch::Combine {
            amount: 4,
            values: &mut values.cast_mut()?,
        };
        // SAFETY: the buffer has the length of the kernel's view.
        unsafe { kernel.launch_with(&device, Grid::groups(groups)) }
    };
    launch([2, 1, 1])?;
    refused(launch([5, 1, 1]), &["1 to 4 on x"]);
    refused(launch([1, 2, 1]), &["1 to 1 on y"]);
    assert_eq!(values.to_vec()?[63..65], [5, 0]);
    Ok(())
}

#[hrx::kernel(
    file = "tests/ir/kernels/combine.loom",
    link("tests/ir/kernels/steps.loom"),
    config("combine.mode" = 0),
    groups = amount / 2,
    unsafe(trusted)
)]
fn combine(amount: i32, #[len(128)] values: &mut [i32]);

#[test]
fn a_contract_can_give_the_grid() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut values = device.zeros(128)?;
    Combine {
        amount: 6,
        values: &mut values,
    }
    .launch(&device)?;
    assert_eq!(values.to_vec()?[95..97], [7, 0]);
    refused(
        Combine {
            amount: 10,
            values: &mut values,
        }
        .launch(&device),
        &["1 to 4 on x"],
    );
    Ok(())
}
