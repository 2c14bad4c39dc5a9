use hrx::prelude::*;

kernel! {
    #![targets("gfx1115")]
    #![defines(TILE = 16)]
    [[loom::kernel]] void empty() {}
}

#[hrx::kernel(workgroup = 1)]
fn sized(n: usize) {
    ""
}

#[hrx::kernel]
fn returns() -> f32 {
    ""
}

hrx::include_kernels!("absent");

fn main() {}

#[hrx::kernel(unsafe(trusted))]
unsafe fn undecided(n: u32) {
    ""
}
