//! HIP's and Loom's surface, run on whatever `Device::open` finds and held against Rust.

mod harness;
mod hip;
mod loom;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod math;
