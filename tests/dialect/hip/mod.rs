//! HIP's surface, and the standard headers.

mod amd;
mod atomics;
mod cuda;
mod grids;
mod lanes;
mod memory;
mod numbers;
mod printing;
mod rare;
