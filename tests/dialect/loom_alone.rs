//! The tests of Loom's surface without the rest, for a real libloomc, which lacks most of HIP's.

mod harness;
mod loom;
