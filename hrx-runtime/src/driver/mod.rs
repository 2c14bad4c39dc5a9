//! The operations that every executor has. They take raw handles and return `Result`; the modules
//! above own the handles.

mod access;
pub(crate) mod discovery;
#[cfg(feature = "emulator")]
pub(crate) mod emulator;
pub(crate) mod gpu;
pub(crate) mod hsa;
mod info;
mod origin;
mod printing;
mod table;
pub(crate) mod trace;
mod virtual_gpu;

use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use self::access::{Extent, Intent};
pub use self::info::DeviceInfo;
pub use self::origin::Origin;
use crate::{Error, Result};

/// A device that a driver has opened.
pub(crate) struct Description {
    pub(crate) info: DeviceInfo,
    pub(crate) limits: Limits,
    pub(crate) driver: Box<dyn Driver>,
}

/// A stream, event, module, function or graph of the driver that made it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle(pub(crate) usize);

/// Where memory lies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Placement {
    Device,
    Pinned,
    Mapped,
}

/// Something to give back to the driver.
#[derive(Clone, Copy)]
pub(crate) enum Resource {
    Memory(Block),
    /// What [`Driver::register`] gave.
    Registration(Block),
    Stream(Handle),
    Event(Handle),
    Module(Handle),
    Graph(Handle),
}

/// One allocation of the driver.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) placement: Placement,
    pub(crate) bytes: usize,
    pub(crate) address: usize,
    /// The host's address for it, or 0.
    pub(crate) host: usize,
}

/// The least alignment of a [`Block`].
pub(crate) const BLOCK_ALIGN: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) workgroup: [u32; 3],
    pub(crate) workgroup_items: u32,
    pub(crate) groups: [u32; 3],
    /// Work-items on one axis of the grid.
    pub(crate) axis_items: u64,
    pub(crate) shared_bytes: u32,
}

impl Limits {
    pub(crate) const RDNA3: Self = Self {
        workgroup: [1024; 3],
        workgroup_items: 1024,
        groups: [i32::MAX as u32, 65536, 65536],
        axis_items: u32::MAX as u64,
        shared_bytes: 64 << 10,
    };
}

/// The private memory of a lane that recurses on an AMD GPU, as on the emulator. HIP 6 gives no more.
const STACK_BYTES: u32 = 16 << 10;

/// A kernel of a loaded module.
#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub(crate) handle: Handle,
    pub(crate) workgroup_items: u32,
    pub(crate) static_shared_bytes: u32,
}

/// What each work-item of a kernel takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaneResources {
    pub(crate) registers: u32,
    pub(crate) scratch_bytes: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub(crate) groups: [u32; 3],
    pub(crate) workgroup: [u32; 3],
    pub(crate) shared_bytes: u32,
}

/// The memory behind one pointer argument.
#[derive(Clone)]
#[cfg_attr(not(feature = "emulator"), expect(dead_code))]
pub(crate) struct Span {
    pub(crate) name: String,
    /// Where the pointer lies in the arguments. `None` if it lies in a table.
    pub(crate) offset: Option<usize>,
    pub(crate) address: usize,
    pub(crate) bytes: usize,
    pub(crate) element_size: usize,
    pub(crate) writable: bool,
    /// What the contract says of it.
    pub(crate) declared_bytes: Option<usize>,
    pub(crate) write_only: bool,
}

/// A launch that has passed its checks.
pub(crate) struct Launch<'a> {
    pub(crate) function: Handle,
    pub(crate) geometry: Geometry,
    /// The explicit arguments, with no padding after the last.
    pub(crate) packed: &'a [u8],
    /// Where each argument starts in `packed`, ascending.
    #[cfg_attr(not(feature = "cuda"), expect(dead_code))]
    pub(crate) offsets: &'a [usize],
    pub(crate) spans: &'a dyn Spans,
}

/// The memory behind a launch's arguments, listed on demand, so that a GPU launch does not pay for it.
pub(crate) trait Spans {
    fn list(&self) -> Vec<Span>;
}

impl<F: Fn() -> Vec<Span>> Spans for F {
    fn list(&self) -> Vec<Span> {
        self()
    }
}

impl Spans for Vec<Span> {
    fn list(&self) -> Vec<Span> {
        self.clone()
    }
}

/// Work on memory that needs no kernel of the program's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Copy {
        to: usize,
        from: usize,
        bytes: usize,
    },
    Rows(Rows),
    /// Writes `count` times the low `width` bytes of `value`. The width is 1, 2 or 4, and divides `to`.
    Fill {
        to: usize,
        value: u32,
        width: usize,
        count: usize,
    },
}

/// A copy of a rectangle. Each pitch is in bytes, and at least a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rows {
    pub(crate) to: usize,
    pub(crate) to_pitch: usize,
    pub(crate) from: usize,
    pub(crate) from_pitch: usize,
    pub(crate) row_bytes: usize,
    pub(crate) count: usize,
}

impl Rows {
    /// HIP and CUDA refuse a pitch from here on. Memory has room for only a few such rows.
    const PITCH_LIMIT: usize = i32::MAX as usize;

    /// The copy, in a form that every driver takes.
    pub(crate) fn transfers(self) -> Vec<Transfer> {
        if self.to_pitch.max(self.from_pitch) < Self::PITCH_LIMIT {
            vec![Transfer::Rows(self)]
        } else {
            self.one_by_one().collect()
        }
    }

    fn one_by_one(self) -> impl Iterator<Item = Transfer> {
        (0..self.count).map(move |row| Transfer::Copy {
            to: self.to + row * self.to_pitch,
            from: self.from + row * self.from_pitch,
            bytes: self.row_bytes,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
}

/// One node of a graph.
pub(crate) struct Node<'a> {
    pub(crate) work: Work<'a>,
    /// The earlier nodes that it waits for.
    pub(crate) after: Vec<usize>,
}

pub(crate) enum Work<'a> {
    Launch(Launch<'a>),
    Transfer(Transfer),
}

/// The GPUs that one library drives.
pub(crate) trait Platform: Sync {
    fn count(&self) -> Result<usize>;
    fn info(&self, ordinal: usize) -> Result<DeviceInfo>;
    fn open(&'static self, ordinal: usize) -> Result<Description>;
}

/// One device.
///
/// # Safety
/// For every unsafe method: handles are live ones of this driver, and memory and code that the call
/// names stay valid, and free of conflicting use, until the work that it queues has run.
pub(crate) trait Driver: Send + Sync {
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Block>;
    fn free_memory(&self) -> Result<usize>;
    fn create_stream(&self) -> Result<Handle>;
    fn create_event(&self, timed: bool) -> Result<Handle>;
    fn synchronize(&self) -> Result<()>;

    /// Stops all work, where the device can. Nothing will be asked of it afterwards but to release.
    fn abandon(&self) {}

    /// May wait for the whole device. Nothing can be done about a failure, so none is reported.
    unsafe fn release(&self, resource: Resource);

    /// Lets the device use the program's own memory, which stays valid until the block is released.
    unsafe fn register(&self, host: usize, bytes: usize, intent: Intent) -> Result<Block>;

    unsafe fn transfer(&self, stream: Handle, transfer: Transfer) -> Result<()>;
    /// Copies to or from the program's own memory. The caller waits for `stream` next, which has no other work.
    unsafe fn copy_with_host(
        &self,
        stream: Handle,
        device: usize,
        host: usize,
        bytes: usize,
        direction: Direction,
    ) -> Result<()> {
        let (to, from) = match direction {
            Direction::ToDevice => (device, host),
            Direction::ToHost => (host, device),
        };
        // SAFETY: the caller's promise.
        unsafe { self.transfer(stream, Transfer::Copy { to, from, bytes }) }
    }
    unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()>;
    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()>;

    unsafe fn record(&self, stream: Handle, event: Handle) -> Result<()>;
    unsafe fn follow(&self, stream: Handle, event: Handle) -> Result<()>;
    unsafe fn is_reached(&self, event: Handle) -> Result<bool>;
    unsafe fn wait_for_event(&self, event: Handle) -> Result<()>;
    unsafe fn milliseconds(&self, start: Handle, end: Handle) -> Result<f32>;

    /// The driver keeps its own copy of `code`.
    unsafe fn load(&self, code: &[u8], origin: Option<&'static Origin>) -> Result<Handle>;
    unsafe fn symbol(&self, module: Handle, name: &str) -> Result<Symbol>;
    /// The addresses of a `__device__` or `__constant__` variable.
    unsafe fn variable(&self, module: Handle, name: &str) -> Result<Extent>;
    /// `None` where the driver does not know, and the object's metadata must tell.
    unsafe fn lane_resources(&self, _function: Handle) -> Result<Option<LaneResources>> {
        Ok(None)
    }
    /// How many workgroups the whole device runs at once. `None` where the driver does not know.
    unsafe fn occupancy(
        &self,
        _function: Handle,
        _workgroup_items: u32,
        _shared_bytes: u32,
    ) -> Result<Option<u32>> {
        Ok(None)
    }

    unsafe fn create_graph(&self, nodes: &[Node<'_>]) -> Result<Handle>;
    /// Replaces the launch at `node` with another of the same function. The graph is not running.
    unsafe fn update_graph(&self, graph: Handle, node: usize, launch: &Launch<'_>) -> Result<()>;
    unsafe fn launch_graph(&self, stream: Handle, graph: Handle) -> Result<()>;
}

fn no_variable(name: &str) -> Error {
    Error::invalid_code(format!("the module exports no variable `{name}`"))
}

/// Lets time pass between two polls of a wait that began at `start`: a tenth of the wait so far, and at most a
/// millisecond. A short wait does not sleep, since waking takes longer than it does.
pub(crate) fn pause(start: Instant) {
    match start.elapsed() {
        waited if waited < Duration::from_micros(200) => thread::yield_now(),
        waited => thread::sleep((waited / 10).min(Duration::from_millis(1))),
    }
}

/// Wraps a driver. After a fatal error, every call returns that error.
pub(crate) struct GuardedDriver {
    driver: Box<dyn Driver>,
    lost: OnceLock<Error>,
}

impl GuardedDriver {
    pub(crate) fn new(driver: Box<dyn Driver>) -> Self {
        Self {
            driver,
            lost: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        #[cold]
        #[inline(never)]
        fn again(error: &Error) -> Result<()> {
            Err(error.clone())
        }
        self.lost.get().map_or(Ok(()), again)
    }

    #[inline]
    pub(crate) fn call<T>(&self, call: impl FnOnce(&dyn Driver) -> Result<T>) -> Result<T> {
        self.check()?;
        call(&*self.driver).map_err(|error| self.remember(error))
    }

    #[cold]
    #[inline(never)]
    fn remember(&self, error: Error) -> Error {
        if matches!(error, Error::DeviceLost { .. }) {
            self.lost.get_or_init(|| error).clone()
        } else {
            error
        }
    }

    /// Returns once no queued work can touch memory, for callers that cannot report a failure and go on.
    pub(crate) fn drain(&self) {
        // A device that twice refuses to be waited for runs nothing more.
        if self.driver.synchronize().is_err()
            && let Err(error) = self.driver.synchronize()
        {
            self.lost.get_or_init(|| match error {
                Error::DeviceLost { .. } => error,
                other => Error::DeviceLost {
                    cause: other.to_string(),
                },
            });
        }
    }

    pub(crate) fn abandon(&self) {
        self.driver.abandon();
    }

    /// # Safety
    /// `resource` is live, and no queued work needs it.
    pub(crate) unsafe fn release(&self, resource: Resource) {
        // SAFETY: the caller's promise.
        unsafe { self.driver.release(resource) }
    }
}
