//! The registers and memory of a kernel, by its code object's metadata.

use std::collections::HashMap;

use hrx_object::CodeObject;

use crate::driver::LaneResources;

/// What an AMD code object says of one kernel.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub(crate) lane: LaneResources,
    pub(crate) scalar_registers: u32,
    pub(crate) spills: u32,
    pub(crate) scalar_spills: u32,
    pub(crate) wave_size: u32,
}

/// The kernels of `code`, by name. There are none unless it is AMD's.
pub(crate) fn footprints(code: &[u8]) -> HashMap<String, Footprint> {
    let Ok(object) = CodeObject::parse(code) else {
        return HashMap::new();
    };
    let mut footprints = HashMap::new();
    for kernel in object.kernels() {
        let footprint = Footprint {
            lane: LaneResources {
                registers: kernel.vgprs,
                scratch_bytes: kernel.scratch,
            },
            scalar_registers: kernel.sgprs,
            spills: kernel.vgpr_spills,
            scalar_spills: kernel.sgpr_spills,
            wave_size: kernel.wavefront_size.max(32),
        };
        footprints.insert(kernel.name.clone(), footprint);
    }
    footprints
}

impl Footprint {
    /// How many workgroups fit in one compute unit of a gfx11 GPU. HIP 6 counts the same way.
    pub(crate) fn gfx11_occupancy(
        &self,
        target: &str,
        workgroup_items: u32,
        shared_bytes: u32,
    ) -> u32 {
        const WAVES_PER_SIMD: u32 = 16;
        const SIMDS: u32 = 2;
        const SHARED_BYTES: u32 = 64 << 10;
        let has_large_register_file = ["gfx1100", "gfx1101", "gfx1151"].contains(&target);
        let (registers, granule) = if has_large_register_file {
            (1536, 24)
        } else {
            (1024, 16)
        };
        // A register of 64 lanes takes the room of two.
        let taken = (self.lane.registers.max(1) * (self.wave_size / 32)).next_multiple_of(granule);
        let waves = SIMDS * WAVES_PER_SIMD.min(registers / taken);
        let by_waves = waves / workgroup_items.div_ceil(self.wave_size);
        by_waves.min(SHARED_BYTES / shared_bytes.max(1))
    }
}
