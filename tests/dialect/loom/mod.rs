//! Loom's surface.

mod attributes;
mod collectives;
mod configuration;
mod memory;
mod values;
mod vectors;
