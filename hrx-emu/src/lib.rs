//! Runs gfx1151 code objects on the CPU.
