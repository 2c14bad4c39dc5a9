//! Two models, whose files `hub` finds. For sentence embeddings, `weights` uploads them and `encoder` runs the `kernels`.
//! `language` generates text with the crate `operators`.

mod encoder;
mod hub;
mod language;
mod weights;

mod kernels {
    hrx::prelude::kernel! { #![unsafe(trusted)] file = "kernels/bert.cpp" }
}

pub use encoder::Encoder;
pub use hub::{LANGUAGE_MODEL, SENTENCE_MODEL, model_folder};
pub use language::Generator;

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
