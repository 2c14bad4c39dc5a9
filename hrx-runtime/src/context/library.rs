//! The code that one device has loaded.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::footprint::{Footprint, footprints};
use crate::driver::{GuardedDriver, Handle, Origin, Resource, Symbol};
use crate::order::Usage;
use crate::plan::Plan;
use crate::{Contract, Result, lock};

/// A module, graph or registration of the driver. Its last owner is the [`Library`], which knows when it is idle.
pub(crate) struct Retained {
    driver: Arc<GuardedDriver>,
    resource: Resource,
    pub(crate) usage: Arc<Usage>,
    /// What must outlive the resource, such as the modules that a graph launches from.
    _needs: Box<dyn Send + Sync>,
}

impl Retained {
    pub(crate) fn new(
        driver: &Arc<GuardedDriver>,
        resource: Resource,
        needs: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            driver: driver.clone(),
            resource,
            usage: Arc::new(Usage::new()),
            _needs: Box::new(needs),
        })
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        // SAFETY: the library lets go only of what is idle, or once the device is drained.
        unsafe { self.driver.release(self.resource) }
    }
}

/// A code object on one device. Launches read its usage, and uses of its variables write it.
pub(crate) struct LoadedModule {
    pub(crate) retained: Arc<Retained>,
    pub(crate) handle: Handle,
    /// Whether the host may use its variables.
    has_variables: bool,
    footprints: HashMap<String, Footprint>,
}

impl LoadedModule {
    /// # Safety
    /// `code` comes from a compiler that is trusted.
    pub(crate) unsafe fn load(
        driver: &Arc<GuardedDriver>,
        code: &[u8],
        origin: Option<&'static Origin>,
        has_variables: bool,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let handle = driver.call(|driver| unsafe { driver.load(code, origin) })?;
        Ok(Self {
            retained: Retained::new(driver, Resource::Module(handle), ()),
            handle,
            has_variables,
            footprints: footprints(code),
        })
    }

    pub(crate) fn kernel(&self, contract: Contract) -> Result<Arc<Loaded>> {
        let plan = Plan::new(contract)?;
        let name = &plan.contract.symbol;
        // SAFETY: the module is live.
        let symbol = self
            .retained
            .driver
            .call(|driver| unsafe { driver.symbol(self.handle, name) })?;
        Ok(Arc::new(Loaded {
            footprint: self.footprints.get(name).copied(),
            plan,
            symbol,
            module: self.retained.clone(),
            has_variables: self.has_variables,
        }))
    }
}

/// A kernel that is ready to launch.
pub(crate) struct Loaded {
    pub(crate) plan: Plan,
    pub(crate) symbol: Symbol,
    pub(crate) module: Arc<Retained>,
    pub(crate) has_variables: bool,
    /// `None` for PTX, which has no metadata.
    pub(crate) footprint: Option<Footprint>,
}

#[derive(Default)]
pub(crate) struct Library {
    pub(crate) kernels: Slots<Arc<Loaded>>,
    pub(crate) images: Slots<LoadedModule>,
    /// Held while loading, so that two threads do not load one image twice.
    pub(crate) loading: Mutex<()>,
    retired: Mutex<Vec<Arc<Retained>>>,
    /// How many of those the last collection left.
    kept: AtomicUsize,
}

impl Library {
    /// Keeps `resource` until nothing else holds it and its work is done.
    pub(crate) fn retire(&self, resource: Arc<Retained>) {
        lock(&self.retired).push(resource);
    }

    /// Collects once the list has doubled, so that a call for each of many resources costs linear time in all.
    pub(crate) fn collect_if_grown(&self) {
        if lock(&self.retired).len() > 2 * self.kept.load(Relaxed) {
            self.collect();
        }
    }

    pub(crate) fn collect(&self) {
        let is_unused = |resource: &mut Arc<Retained>| {
            Arc::strong_count(resource) == 1 && resource.usage.is_idle()
        };
        let unused: Vec<_> = lock(&self.retired).extract_if(.., is_unused).collect();
        self.kept.store(lock(&self.retired).len(), Relaxed);
        // With the lock released, since this may run the program's own destructors.
        drop(unused);
    }
}

/// An index into every device's [`Slots`], given out on first use.
pub(crate) struct Key(AtomicUsize);

impl Key {
    pub(crate) const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    #[inline]
    fn index(&self) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let index = self.0.load(Relaxed);
        if index != 0 {
            return index;
        }
        let new = NEXT.fetch_add(1, Relaxed);
        match self.0.compare_exchange(0, new, Relaxed, Relaxed) {
            Ok(_) => new,
            Err(earlier) => earlier,
        }
    }
}

/// A table that only grows, and so is read without a lock. Each chunk is twice the one before.
pub(crate) struct Slots<T>([OnceLock<Box<[OnceLock<T>]>>; 32]);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; 32])
    }
}

impl<T> Slots<T> {
    #[inline]
    pub(crate) fn get(&self, key: &Key) -> &OnceLock<T> {
        let index = key.index();
        let chunk = index.ilog2() as usize;
        &self.0[chunk].get_or_init(|| (0..1 << chunk).map(|_| OnceLock::new()).collect())
            [index - (1 << chunk)]
    }
}
