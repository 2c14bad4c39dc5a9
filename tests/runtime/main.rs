//! The runtime's suite. Each test runs on the emulator and on the HIP path, through a stand-in library.
//! With `HRX_DEVICE=gpu` it runs on the machine's GPU.

mod bools;
mod checks;
mod executors;
mod failures;
mod hip;
mod kernels;
mod launches;
mod memory;
mod modules;
mod ordering;
mod stand_in;
