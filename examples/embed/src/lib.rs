//! Sentence embeddings. `hub` finds the model's files, `weights` uploads them, and `encoder` runs the `kernels`.

mod encoder;
mod hub;
mod weights;

mod kernels {
    hrx::prelude::kernel! { #![unsafe(trusted)] file = "kernels/bert.cpp" }
}

pub use encoder::Encoder;
pub use hub::model_folder;
