//! The operators of a Llama-style model, for one token at a time. The kernels are frozen, so a user needs no compiler.

use hrx::{Candidate, DeviceSlice, Queue, Result, bf16};

hrx::prelude::kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![specialize(LANES: u32 = 16 in 4..=32, ROWS: u32 = 8 in 1..=32)]
    file = "kernels/products.hip"
}

hrx::prelude::kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![export(HEAD, CONTEXT)]
    file = "kernels/steps.hip"
}

/// A matrix's name in `hrx-builds.toml`.
pub fn shape(rows: u32, columns: u32) -> String {
    format!("{rows}x{columns}")
}

impl Project<'_> {
    /// Launches the build that was tuned for its shape, or else the default one.
    pub fn run(self, on: &impl Queue) -> Result<()> {
        let build = ProjectValues::tuned(on, &shape(self.rows, self.columns));
        self.launch_as(build.unwrap_or_default(), on)
    }
}

impl Gated<'_> {
    /// As [`Project::run`].
    pub fn run(self, on: &impl Queue) -> Result<()> {
        let build = GatedValues::tuned(on, &shape(self.rows, self.columns));
        self.launch_as(build.unwrap_or_default(), on)
    }
}

/// `y = matrix * x`, or with `add`, `y += matrix * x`.
pub fn project(
    on: &impl Queue,
    matrix: &DeviceSlice<bf16>,
    x: &DeviceSlice<f32>,
    y: &mut DeviceSlice<f32>,
    add: bool,
) -> Result<()> {
    let rows = y.len() as u32;
    let columns = x.len() as u32;
    Project {
        matrix,
        x,
        y,
        rows,
        columns,
        add,
    }
    .run(on)
}

#[test]
fn the_kernels_keep_their_contracts() -> Result<()> {
    use hrx::Kernel;
    Project::check_contract()?;
    Gated::check_contract()?;
    LookUp::check_contract()?;
    Normalise::check_contract()?;
    Rotate::check_contract()?;
    Attend::check_contract()?;
    Choose::check_contract()?;
    Ok(())
}
