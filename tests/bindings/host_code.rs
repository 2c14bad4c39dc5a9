//! A file that has a host program beside its kernels.

use hrx::prelude::*;

use crate::{device, single};

kernel! { #![compiler("clang")] file = "tests/bindings/kernels/program.cu" }

#[test]
fn templates_that_the_file_launches_or_instantiates_get_structs() -> hrx::Result<()> {
    let device = device();
    let mut words = device.upload(&[1, 2])?;
    let mut halves = device.upload(&[3, 4])?;
    // SAFETY: the kernel uses two elements.
    unsafe {
        AdvanceI32_5 { values: &mut words }.launch_with(&device, single())?;
        Advance {
            values: &mut halves,
        }
        .launch_with(&device, single())?;
    }
    assert_eq!(
        (words.to_vec()?, halves.to_vec()?),
        (vec![9, 1], vec![9i16, 3])
    );
    Ok(())
}
