//! The code that one device has loaded.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use crate::driver::{Handle, Link, Resource, Symbol};
use crate::launch::Plan;
use crate::order::Usage;
use crate::{Contract, Result, lock};

/// A module or graph of the driver. Its last owner is the [`Library`], which knows when it is idle.
pub(crate) struct Retained {
    link: Arc<Link>,
    resource: Resource,
    pub(crate) usage: Usage,
    /// The modules that a graph launches from.
    _modules: Vec<Arc<Self>>,
}

impl Retained {
    pub(crate) fn new(link: &Arc<Link>, resource: Resource, modules: Vec<Arc<Self>>) -> Self {
        Self {
            link: link.clone(),
            resource,
            usage: Usage::new(),
            _modules: modules,
        }
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        // SAFETY: the library lets go only of what is idle, or once the device is drained.
        unsafe { self.link.release(self.resource) }
    }
}

/// A kernel that is ready to launch.
pub(crate) struct Loaded {
    pub(crate) plan: Plan,
    pub(crate) symbol: Symbol,
    pub(crate) module: Arc<Retained>,
}

impl Loaded {
    /// `handle` is that of `module`.
    pub(super) fn new(
        module: &Arc<Retained>,
        handle: Handle,
        contract: Contract,
    ) -> Result<Arc<Self>> {
        let plan = Plan::new(contract)?;
        // SAFETY: `module` keeps the handle live.
        let symbol = module
            .link
            .call(|driver| unsafe { driver.symbol(handle, &plan.contract.symbol) })?;
        Ok(Arc::new(Self {
            plan,
            symbol,
            module: module.clone(),
        }))
    }
}

#[derive(Default)]
pub(crate) struct Library {
    pub(super) kernels: Slots<Arc<Loaded>>,
    pub(super) images: Slots<(Arc<Retained>, Handle)>,
    /// Held while loading, so that two threads do not load one image twice.
    pub(super) loading: Mutex<()>,
    retired: Mutex<Vec<Arc<Retained>>>,
}

impl Library {
    /// Keeps `resource` until nothing else holds it and its work is done.
    pub(crate) fn retire(&self, resource: Arc<Retained>) {
        lock(&self.retired).push(resource);
    }

    pub(crate) fn collect(&self) {
        lock(&self.retired)
            .retain(|resource| Arc::strong_count(resource) > 1 || !resource.usage.is_idle());
    }
}

/// An index into every device's [`Slots`], given out on first use.
pub(super) struct Key(AtomicUsize);

impl Key {
    pub(super) const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    #[inline]
    fn index(&self) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        match self.0.load(Relaxed) {
            0 => {
                let new = NEXT.fetch_add(1, Relaxed);
                self.0
                    .compare_exchange(0, new, Relaxed, Relaxed)
                    .err()
                    .unwrap_or(new)
            }
            index => index,
        }
    }
}

/// A table that only grows, and so is read without a lock. Each chunk is twice the one before.
pub(super) struct Slots<T>([OnceLock<Box<[OnceLock<T>]>>; 32]);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; 32])
    }
}

impl<T> Slots<T> {
    #[inline]
    pub(super) fn get(&self, key: &Key) -> &OnceLock<T> {
        let index = key.index();
        let chunk = index.ilog2() as usize;
        &self.0[chunk].get_or_init(|| (0..1 << chunk).map(|_| OnceLock::new()).collect())
            [index - (1 << chunk)]
    }
}
