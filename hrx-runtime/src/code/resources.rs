//! What a kernel takes of a device, and how many of its workgroups fit.

use std::collections::BTreeMap;

use hrx_object::CodeObject;

use super::Loaded;
use crate::Result;
use crate::context::Context;
use crate::driver::LaneResources;

/// The largest block in which an AMD GPU hands out workgroup memory.
const SHARED_GRANULE: u32 = 1024;

/// The registers and memory that a kernel takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// The 32-bit registers of each work-item: VGPRs on AMD.
    pub registers: u32,
    /// The SGPRs of each wave. `None` on NVIDIA.
    pub scalar_registers: Option<u32>,
    /// The VGPRs that the compiler spilled to scratch memory. `None` on NVIDIA, whose driver does not tell.
    pub spills: Option<u32>,
    /// The SGPRs that the compiler spilled. `None` on NVIDIA.
    pub scalar_spills: Option<u32>,
    /// The private memory of each work-item, spills included, in bytes.
    pub scratch_bytes: u32,
    /// The workgroup memory of fixed size, in bytes.
    pub shared_bytes: u32,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
}

/// What an AMD code object says of one kernel.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    lane: LaneResources,
    scalar_registers: u32,
    spills: u32,
    scalar_spills: u32,
    wave_size: u32,
}

/// The kernels of `code`, by name. There are none unless it is AMD's.
pub(super) fn footprints(code: &[u8]) -> BTreeMap<String, Footprint> {
    let Ok(object) = CodeObject::parse(code) else {
        return BTreeMap::new();
    };
    let mut footprints = BTreeMap::new();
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
    fn gfx11_occupancy(&self, target: &str, workgroup_items: u32, shared_bytes: u32) -> u32 {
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

impl Loaded {
    pub(super) fn resources(&self, context: &Context) -> Result<Resources> {
        // SAFETY: the kernel is loaded.
        let reported = context
            .driver
            .call(|driver| unsafe { driver.lane_resources(self.symbol.handle) })?;
        let footprint = self.footprint;
        let lane = reported
            .or(footprint.map(|footprint| footprint.lane))
            .unwrap_or_default();
        Ok(Resources {
            registers: lane.registers,
            scalar_registers: footprint.map(|footprint| footprint.scalar_registers),
            spills: footprint.map(|footprint| footprint.spills),
            scalar_spills: footprint.map(|footprint| footprint.scalar_spills),
            scratch_bytes: lane.scratch_bytes,
            shared_bytes: self.symbol.static_shared_bytes,
            max_workgroup_size: self.symbol.workgroup_items,
        })
    }

    /// How many such workgroups the whole device runs at once.
    pub(crate) fn occupancy(
        &self,
        context: &Context,
        workgroup: [u32; 3],
        dynamic_bytes: u32,
    ) -> Result<u32> {
        let items = workgroup.into_iter().fold(1, u32::saturating_mul);
        let shared_bytes = self
            .symbol
            .static_shared_bytes
            .saturating_add(dynamic_bytes);
        if !(1..=self.symbol.workgroup_items).contains(&items)
            || shared_bytes > context.limits.shared_bytes
        {
            return Ok(0);
        }
        let ask_driver = |items, dynamic_bytes| {
            // SAFETY: the kernel is loaded.
            context.driver.call(|driver| unsafe {
                driver.occupancy(self.symbol.handle, items, dynamic_bytes)
            })
        };
        let Some(footprint) = &self.footprint else {
            return Ok(ask_driver(items, dynamic_bytes)?.unwrap_or(0));
        };
        // HIP ignores that workgroup memory comes in blocks, and takes every wave to have the device's usual size.
        // Either would have it count workgroups that do not fit.
        let taken = shared_bytes.next_multiple_of(SHARED_GRANULE);
        let lanes = items.next_multiple_of(footprint.wave_size);
        let info = &context.info;
        let units = info.compute_units;
        let ours = units * footprint.gfx11_occupancy(&info.target, items, taken);
        let counted = match ask_driver(lanes, taken - self.symbol.static_shared_bytes)? {
            Some(theirs) if footprint.wave_size != info.wave_size => theirs.min(ours),
            Some(theirs) => theirs,
            None => ours,
        };
        // On RDNA, a workgroup that is too large for one compute unit spreads over a pair.
        Ok(counted.max(units / 2))
    }
}
