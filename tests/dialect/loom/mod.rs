//! Loom's surface. These kernels keep to what upstream's headers declare, so libloomc should take them too.

mod attributes;
mod collectives;
mod configuration;
mod memory;
mod values;
