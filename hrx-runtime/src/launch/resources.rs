//! What a kernel takes of a device, and how many of its workgroups fit.

use crate::Result;
use crate::context::{Context, Loaded};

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

impl Loaded {
    pub(crate) fn resources(&self, context: &Context) -> Result<Resources> {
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
