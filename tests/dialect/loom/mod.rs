//! Loom's surface. These kernels use nothing that is only clang's.

mod attributes;
mod collectives;
mod memory;
mod values;
