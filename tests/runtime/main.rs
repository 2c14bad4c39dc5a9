//! The runtime's suite. It runs on the emulator, or with `HRX_DEVICE=gpu` on the machine's GPU. `.ci/hip` runs it
//! on AMD's own HIP, or with `HRX_DEVICE=hsa` on ROCr alone, over the virtual GPU.

mod bools;
mod checks;
mod declarations;
mod executors;
mod failures;
mod graphs;
mod growth;
mod hip;
mod hsa;
mod kernels;
mod launches;
mod library;
mod memory;
mod modules;
mod ordering;
#[cfg(feature = "bytemuck")]
mod pod;
mod pointers;
mod ranges;
mod resources;
mod stand_in;
mod trace;
mod variables;
mod wrapping;
