//! HIP's surface, and the standard headers.

mod amd;
mod atomics;
mod lanes;
mod memory;
mod numbers;
mod printing;
