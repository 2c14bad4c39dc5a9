//! How many of a kernel's waves a gfx1151 holds at once.

/// The figures of one workgroup processor (WGP), which is two compute units.
const SIMDS: u32 = 4;
const WAVES_PER_SIMD: u32 = 16;
/// For waves of 32. Those of 64 have half as many, in blocks of half the size.
const REGISTERS_PER_SIMD: u32 = 1536;
const REGISTER_BLOCK: u32 = 24;
const SHARED_BYTES: u32 = 128 << 10;
const SHARED_BLOCK: u32 = 1024;
/// A workgroup of more than one wave takes one.
const BARRIERS: u32 = 32;

/// What a launch takes of the device. It decides the [`Occupancy`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// The lanes of a workgroup.
    pub workgroup_lanes: u32,
    /// 32 or 64.
    pub wave_size: u32,
    /// The vector registers of a lane, rounded up as the kernel's descriptor has them.
    pub vector_registers: u32,
    /// Static and dynamic workgroup memory.
    pub shared_bytes: u32,
    /// The private memory of a lane.
    pub private_bytes: u32,
    /// Whether a workgroup keeps to one compute unit, as with `-mcumode`.
    pub one_compute_unit: bool,
}

/// How full a kernel can keep a gfx1151.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The waves that a SIMD holds, on average over a workgroup processor. The most is 16.
    pub waves_per_simd: f32,
    /// What keeps it from holding more.
    pub limit: OccupancyLimit,
}

/// What limits [`Occupancy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OccupancyLimit {
    /// Every slot for a wave is taken.
    Nothing,
    /// The vector registers.
    Registers,
    /// Workgroup memory.
    SharedMemory,
    /// Another whole workgroup does not fit into the slots that are left.
    WorkgroupSize,
}

impl Footprint {
    /// The occupancy that follows from it.
    pub fn occupancy(&self) -> Occupancy {
        let units = if self.one_compute_unit { 2 } else { 1 };
        let halves = if self.wave_size == 64 { 2 } else { 1 };
        let simds = SIMDS / units;
        let waves = self.workgroup_lanes.div_ceil(32 * halves).max(1);
        let blocks = self
            .vector_registers
            .div_ceil(REGISTER_BLOCK / halves)
            .max(1);
        let by_slots = (WAVES_PER_SIMD * simds / waves).min(if waves > 1 {
            BARRIERS / units
        } else {
            u32::MAX
        });
        let by_registers = REGISTERS_PER_SIMD / REGISTER_BLOCK / blocks * simds / waves;
        let by_memory = (SHARED_BYTES / SHARED_BLOCK / units)
            .checked_div(self.shared_bytes.div_ceil(SHARED_BLOCK));
        let groups = by_slots
            .min(by_registers)
            .min(by_memory.unwrap_or(u32::MAX));
        let limit = match groups {
            _ if groups * waves == WAVES_PER_SIMD * simds => OccupancyLimit::Nothing,
            _ if groups == by_slots => OccupancyLimit::WorkgroupSize,
            _ if groups == by_registers => OccupancyLimit::Registers,
            _ => OccupancyLimit::SharedMemory,
        };
        Occupancy {
            waves_per_simd: (groups * waves) as f32 / simds as f32,
            limit,
        }
    }
}
