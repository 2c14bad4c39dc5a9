//! What the emulator needs of a device that another runtime drives.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::memory::{AddressSpace, Area};

/// The device around a running kernel.
pub trait Supervisor: Sync {
    /// A wave has interrupted the host, to set this event.
    fn interrupt(&self, event: u32);

    /// The page table as it is now. The host may have added to it, as it does for a kernel's `malloc`.
    fn remap(&self) -> AddressMap;
}

/// One allocation of the device.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    /// Where kernels see it.
    pub address: u64,
    /// Where the emulator finds it.
    pub host: *mut u8,
    /// How long it is.
    pub bytes: u64,
    /// Whether kernels may write to it.
    pub writable: bool,
}

/// A device's page table at one moment. It is cheap to clone.
#[derive(Clone)]
pub struct AddressMap(Arc<Table>);

struct Table {
    space: AddressSpace<'static>,
    _owner: Box<dyn Any + Send + Sync>,
}

impl AddressMap {
    /// The table with just these mappings. It holds on to `owner`, which keeps their memory alive.
    pub fn new(mappings: impl IntoIterator<Item = Mapping>, owner: impl Any + Send + Sync) -> Self {
        let area = |mapping: Mapping| Area {
            writable: mapping.writable,
            changes: mapping.writable,
            ..Area::internal(
                "the allocation",
                mapping.address,
                mapping.host,
                mapping.bytes as usize,
            )
        };
        Self(Arc::new(Table {
            space: AddressSpace::new(0, mappings.into_iter().map(area).collect()),
            _owner: Box::new(owner),
        }))
    }

    pub(crate) fn space(&self) -> &AddressSpace<'static> {
        &self.0.space
    }
}

/// The page tables that a launch has fetched since it began. All stay until it ends, since its threads may
/// still use any of them.
#[derive(Default)]
pub(crate) struct LaterMaps(OnceLock<Box<(AddressMap, Self)>>);

impl LaterMaps {
    /// Keeps `map`, and lends its space for as long as the list lives.
    pub(crate) fn keep(&self, map: AddressMap) -> &AddressSpace<'static> {
        let mut rest = self;
        loop {
            let (kept, later) = &**rest
                .0
                .get_or_init(|| Box::new((map.clone(), Self::default())));
            if Arc::ptr_eq(&kept.0, &map.0) {
                return kept.space();
            }
            rest = later;
        }
    }
}
