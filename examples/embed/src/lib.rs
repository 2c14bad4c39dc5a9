//! Sentence embeddings. `hub` finds the model's files, `weights` uploads them, and `encoder` runs the `kernels`.

mod encoder;
mod hub;
mod weights;

mod kernels {
    hrx::prelude::kernel! { #![unsafe(trusted)] file = "kernels/bert.cpp" }
}

pub use encoder::Encoder;
pub use hub::model_folder;

#[test]
fn the_kernels_keep_their_contracts() -> hrx::Result<()> {
    use hrx::Kernel;
    kernels::LookUp::check_contract()?;
    kernels::AddAndNormalise::check_contract()?;
    kernels::Linear::check_contract()?;
    kernels::Attend::check_contract()?;
    kernels::Pool::check_contract()?;
    Ok(())
}
