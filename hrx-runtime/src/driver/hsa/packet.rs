//! The packets of HSA's Architected Queuing Language.

use std::sync::atomic::{AtomicU32, Ordering::Release};

use crate::driver::Geometry;

const DISPATCH: u16 = 2;
const BARRIER_AND: u16 = 3;
/// The packet waits for all before it in its queue.
const IN_ORDER: u16 = 1 << 8;
/// It acquires and releases at the scope of the system. HIP narrows that to the agent where it can tell that no
/// host memory is involved. No test without a GPU would show a scope that is too narrow, so we never do.
const SYSTEM_FENCES: u16 = 2 << 9 | 2 << 11;

/// `hsa_kernel_dispatch_packet_t`. A barrier packet has the same size, header and completion signal.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Packet {
    header: u16,
    dimensions: u16,
    /// The workgroup, the grid and two sizes of memory. A barrier has its first dependency here.
    geometry: [u32; 7],
    kernel: u64,
    arguments: u64,
    _reserved: u64,
    completion: u64,
}

/// What a dispatch packet says of its kernel.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) descriptor: u64,
    pub(super) private_bytes: u32,
    pub(super) shared_bytes: u32,
}

impl Packet {
    #[inline]
    pub(super) fn dispatch(entry: &Entry, geometry: &Geometry, arguments: usize) -> Self {
        let [x, y, z] = geometry.workgroup;
        let groups = geometry.groups;
        let shared_bytes = entry.shared_bytes + geometry.shared_bytes;
        Self {
            header: DISPATCH | IN_ORDER | SYSTEM_FENCES,
            dimensions: 3,
            geometry: [
                x | y << 16,
                z,
                groups[0] * x,
                groups[1] * y,
                groups[2] * z,
                entry.private_bytes,
                shared_bytes,
            ],
            kernel: entry.descriptor,
            arguments: arguments as u64,
            ..Self::default()
        }
    }

    /// Waits for earlier packets and for the signal `after`, unless that is 0. Then it sets `completion`.
    pub(super) fn barrier(after: u64, completion: u64) -> Self {
        Self {
            header: BARRIER_AND | IN_ORDER | SYSTEM_FENCES,
            geometry: [0, after as u32, (after >> 32) as u32, 0, 0, 0, 0],
            completion,
            ..Self::default()
        }
    }

    /// With `false`, it may start while earlier packets still run.
    pub(super) fn in_order(self, in_order: bool) -> Self {
        let header = if in_order {
            self.header | IN_ORDER
        } else {
            self.header & !IN_ORDER
        };
        Self { header, ..self }
    }

    /// The header goes last, since the GPU takes the packet as soon as that is valid.
    ///
    /// # Safety
    /// `slot` is a free slot of a queue's ring.
    #[inline]
    pub(super) unsafe fn write_to(&self, slot: *mut Self) {
        let first_word = u32::from(self.header) | u32::from(self.dimensions) << 16;
        // SAFETY: the caller's promise. The struct has no padding.
        unsafe {
            let body = std::ptr::from_ref(self).cast::<u8>().add(4);
            slot.cast::<u8>()
                .add(4)
                .copy_from_nonoverlapping(body, size_of::<Self>() - 4);
            AtomicU32::from_ptr(slot.cast()).store(first_word, Release);
        }
    }
}
