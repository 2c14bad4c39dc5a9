//! A virtual gfx1151 for AMD's own runtime. Programs get it through `cargo hrx emulate`.
//!
//! ROCr has a hook for a model of a GPU. With the variables of [`environment`], it reads our `topology` in
//! place of the kernel's, loads this crate as a shared library, and sends the kernel `driver`'s calls here.
//! Those manage the `hardware`: memory, events and a clock. Each `queue` has a thread that reads its packets
//! and runs their kernels on `hrx-emu`. The `tool` hooks in ROCr's own API tell what a driver never learns:
//! where code objects are loaded, the exact size of an allocation, and when a doorbell rings.

#![cfg(target_os = "linux")]

mod driver;
mod hardware;
mod queue;
mod report;
mod tool;
mod topology;

pub use hrx_emu::Options;
pub use topology::{environment, write_topology};

/// Locks `mutex`. No code here leaves its data half-changed, so poison is ignored.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
