//! What a device says of itself.

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The product's name, or `emulator`.
    pub name: String,
    /// The target id, such as `gfx1151` or `gfx90a:sramecc+:xnack-`.
    pub target: String,
    /// What drives it: `hip`, `hsa`, `cuda` or `emulator`.
    pub backend: &'static str,
    /// All its memory, in bytes.
    pub memory: usize,
    /// AMD's compute units, or NVIDIA's multiprocessors. The emulator has those of a Strix Halo.
    pub compute_units: u32,
    /// The most workgroup memory that a workgroup can have, in bytes.
    pub shared_bytes: u32,
    /// The lanes of a wave, unless a kernel asks for another number.
    pub wave_size: u32,
}
