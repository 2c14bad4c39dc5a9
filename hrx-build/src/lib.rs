//! Compiles Loom C++ kernels and generates their Rust bindings.
