//! A launch's geometry and memory, and the device's limits on them.

use crate::code::Code;
use crate::descriptor::Descriptor;
use crate::dispatch::Options;
use crate::machine::device::Supervisor;
use crate::machine::memory::AddressSpace;

pub(super) const WORKGROUP_LIMIT: u32 = 1024;
const SHARED_LIMIT: u64 = 64 << 10;
const SCRATCH_LIMIT: u64 = 256 << 10;

/// A launch whose memory is laid out.
pub(crate) struct Plan<'a> {
    pub name: &'a str,
    pub code: &'a Code,
    pub descriptor: &'a Descriptor,
    pub options: &'a Options,
    pub supervisor: Option<&'a dyn Supervisor>,
    pub space: &'a AddressSpace<'a>,
    pub pointers: Pointers,
    /// In work-items.
    pub grid: [u32; 3],
    pub workgroup: [u32; 3],
    pub shared_bytes: u64,
    pub scratch_bytes: u64,
}

/// What a wave can ask to find in its first scalar registers.
pub(crate) struct Pointers {
    pub arguments: u64,
    pub packet: u64,
    pub queue: u64,
    pub packet_index: u64,
}

pub(super) fn volume(sizes: [u32; 3]) -> u128 {
    sizes.into_iter().map(u128::from).product()
}

pub(super) fn check_workgroup(workgroup: [u32; 3], limit: u32) -> Result<(), String> {
    if (1..=limit.into()).contains(&volume(workgroup)) {
        return Ok(());
    }
    Err(format!(
        "the workgroup is {workgroup:?}, but it must have from 1 to {limit} lanes"
    ))
}

pub(super) fn too_many(groups: [u32; 3], workgroup: [u32; 3]) -> String {
    format!(
        "{groups:?} workgroups of {workgroup:?} are too many: an axis holds fewer than 2^32 lanes"
    )
}

impl Plan<'_> {
    /// How many waves a whole workgroup has.
    pub(super) fn waves(&self) -> u32 {
        (volume(self.workgroup) as u32).div_ceil(self.code.shape.lanes())
    }

    /// Checks the launch against the limits of the device, and counts its workgroups.
    pub(super) fn validate(&self) -> Result<[u32; 3], String> {
        let shared = self.shared_bytes;
        let scratch = self.scratch_bytes;
        check_workgroup(self.workgroup, WORKGROUP_LIMIT)?;
        if shared > SHARED_LIMIT {
            return Err(format!(
                "it needs {shared} bytes of workgroup memory, but the device has {SHARED_LIMIT}"
            ));
        }
        if scratch > SCRATCH_LIMIT {
            return Err(format!(
                "each lane needs {scratch} bytes of private memory, but the limit is {SCRATCH_LIMIT}"
            ));
        }
        let groups = [0, 1, 2].map(|axis| self.grid[axis].div_ceil(self.workgroup[axis]));
        if volume(groups) > 1 << 62 {
            return Err(too_many(groups, self.workgroup));
        }
        Ok(groups)
    }

    /// The size of the workgroup at `position`, which the edge of the grid may cut short.
    pub(super) fn workgroup_at(&self, position: [u32; 3]) -> [u32; 3] {
        let size = |axis: usize| {
            self.workgroup[axis].min(self.grid[axis] - position[axis] * self.workgroup[axis])
        };
        [size(0), size(1), size(2)]
    }
}

/// The coordinates of the `index`th point of a box.
pub(super) fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let x = u64::from(x);
    let y = u64::from(y);
    if index < x {
        [index as u32, 0, 0]
    } else {
        [index % x, index / x % y, index / x / y].map(|it| it as u32)
    }
}
