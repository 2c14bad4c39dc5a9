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
mod memory;
mod modules;
mod ordering;
mod pointers;
mod resources;
mod stand_in;
mod variables;
