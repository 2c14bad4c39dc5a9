//! The state that all handles to one device share: its `pool` of memory, and the `library` of its loaded code,
//! with each kernel's `footprint`.

mod footprint;
mod library;
mod pool;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub(crate) use self::library::{Key, Library, Loaded, LoadedModule, Retained};
pub(crate) use self::pool::{Memory, Pool};
use crate::driver::{Description, GuardedDriver, Limits, trace};
use crate::order::{Timeline, Timelines, Usage};
use crate::{DeviceInfo, Error, Result, lock};

pub(crate) struct Context {
    /// Tells apart, in messages, two devices of one name.
    number: usize,
    pub(crate) info: DeviceInfo,
    pub(crate) limits: Limits,
    pub(crate) driver: Arc<GuardedDriver>,
    /// The stream behind `&Device`.
    pub(crate) main: Arc<Timeline>,
    /// For copies that the host waits for, so that they do not queue behind unrelated kernels.
    pub(crate) transfers: Arc<Timeline>,
    pub(crate) timelines: Timelines,
    /// How many threads are recording a graph.
    pub(crate) recordings: AtomicUsize,
    /// The work that a wait last gave up on.
    overdue: Mutex<Option<(Arc<Timeline>, u64)>>,
    pub(crate) pool: Pool,
    pub(crate) library: Library,
    /// Cooperative launches write this, and so run one at a time.
    pub(crate) cooperation: Arc<Usage>,
    /// Stands in for a borrow. A replay, the use of a variable and a cooperative launch have none, so they take this
    /// exclusively while they are queued. Every other use of recorded memory, or of code with variables, shares it.
    replay_gate: RwLock<()>,
}

impl Context {
    pub(crate) fn new(
        Description {
            info,
            limits,
            driver,
        }: Description,
    ) -> Result<Arc<Self>> {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let number = OPENED.fetch_add(1, Ordering::Relaxed);
        let driver = trace::wrap_if_asked(driver, number, &info)?;
        let driver = Arc::new(GuardedDriver::new(driver));
        let timelines = Timelines::default();
        let main = timelines.add(Timeline::create(&driver)?);
        let transfers = timelines.add(Timeline::create(&driver)?);
        Ok(Arc::new(Self {
            number,
            info,
            limits,
            timelines,
            recordings: AtomicUsize::new(0),
            overdue: Mutex::default(),
            main,
            transfers,
            pool: Pool::new(&driver),
            library: Library::default(),
            cooperation: Arc::new(Usage::new()),
            replay_gate: RwLock::default(),
            driver,
        }))
    }

    pub(crate) fn is_emulator(&self) -> bool {
        self.info.backend == "emulator"
    }

    pub(crate) fn note_overdue(&self, timeline: &Arc<Timeline>, epoch: u64) {
        *lock(&self.overdue) = Some((timeline.clone(), epoch));
    }

    /// Holds graphs back, if one of them uses the memory at hand.
    #[inline]
    pub(crate) fn hold_replays(&self, recorded: bool) -> Option<RwLockReadGuard<'_, ()>> {
        recorded.then(|| {
            self.replay_gate
                .read()
                .unwrap_or_else(PoisonError::into_inner)
        })
    }

    /// Holds back every other call that takes the gate.
    pub(crate) fn queue_alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.replay_gate
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails unless `owner`, the device of `what`, is this one.
    #[inline]
    pub(crate) fn owns(&self, owner: &Self, what: impl FnOnce() -> String) -> Result<()> {
        if std::ptr::eq(self, owner) {
            Ok(())
        } else {
            Err(self.other_device(owner, what()))
        }
    }

    #[cold]
    fn other_device(&self, owner: &Self, what: String) -> Error {
        let label = |context: &Self| format!("{} #{}", context.info.name, context.number);
        Error::OtherDevice {
            what,
            owner: label(owner),
            device: label(self),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A program that gave up on a kernel, and holds nothing that it could write, does not wait for it now.
        if let Some((timeline, epoch)) = lock(&self.overdue).take()
            && !timeline.poll(epoch)
        {
            self.driver.abandon();
        }
        // The pool and the library release what they hold next.
        self.driver.drain();
    }
}
