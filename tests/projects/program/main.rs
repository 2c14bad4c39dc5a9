//! One kernel at each front door.

use hrx::prelude::*;

kernel! {
    #![unsafe(trusted)]
    #include "kernels/first.h"

    struct Slot { unsigned index; bool enabled; };

    // Writes out[slot.index], if <enabled>.
    [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void first(Slot slot, [[hrx::len(3)]] int* out) {
        if (slot.enabled && slot.index < 3) out[slot.index] = FIRST;
    }
}

/// Writes the second value.
#[hrx::kernel(workgroup = 1, groups = 1, unsafe(trusted))]
fn second(#[len(3)] out: &mut [i32]) {
    "out[1] = SECOND;"
}

hrx::include_kernels!("third");

fn main() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut out = device.zeros(3)?;
    First { slot: Slot { index: 0, enabled: true }, out: &mut out }.launch(&device)?;
    Second { out: &mut out }.launch(&device)?;
    // SAFETY: it writes out[2].
    unsafe { Third { out: &mut out }.launch(&device)? };
    println!("{:?}", out.to_vec()?);
    Ok(())
}
