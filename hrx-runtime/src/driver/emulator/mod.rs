//! The driver that runs kernels on the CPU, through `hrx-emu`.

mod worker;

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use hrx_emu::{Dispatch, Options, Profiler, Program, Promise, Region};
use hrx_object::{CodeObject, KernelMetadata};

use self::worker::{Signal, Worker};
use super::{
    BLOCK_ALIGN, Block, Driver, Geometry, Handle, Launch, Limits, Node, Placement, Resource, Span,
    Symbol, Transfer, Work, no_variable,
};
use crate::driver::Description;
use crate::driver::Origin;
use crate::driver::{Extent, Intent};
use crate::{DeviceInfo, Error, Result, lock};

/// The most that a Strix Halo has.
const MEMORY: usize = 128 << 30;

/// Settings for [`Device::emulator_with`](crate::Device::emulator_with). What is left unset comes from
/// the environment.
///
/// ```
/// let options = hrx::EmulatorOptions::new().check(true).threads(1);
/// let device = hrx::Device::emulator_with(options)?;
/// assert!(device.is_emulator());
/// # Ok::<(), hrx::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct EmulatorOptions {
    check: Option<bool>,
    seed: Option<u64>,
    budget: Option<u64>,
    threads: Option<usize>,
}

impl EmulatorOptions {
    /// No setting of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports the bugs that a GPU would not notice, such as data races, as `HRX_CHECK=1`.
    #[must_use]
    pub fn check(self, check: bool) -> Self {
        Self {
            check: Some(check),
            ..self
        }
    }

    /// Runs waves and workgroups in the random order that this picks, as `HRX_EMULATOR_SEED`. Zero is the plain order.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self {
            seed: Some(seed),
            ..self
        }
    }

    /// Takes a wave that runs more instructions than this for endless, as `HRX_EMULATOR_BUDGET`.
    #[must_use]
    pub fn budget(self, instructions: u64) -> Self {
        Self {
            budget: Some(instructions),
            ..self
        }
    }

    /// Spreads a launch over this many threads, as `HRX_EMULATOR_THREADS`.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self {
            threads: Some(threads.max(1)),
            ..self
        }
    }
}

pub(crate) fn info() -> DeviceInfo {
    DeviceInfo {
        name: "emulator".into(),
        target: "gfx1151".into(),
        backend: "emulator",
        memory: MEMORY,
        compute_units: 40,
        shared_bytes: Limits::RDNA3.shared_bytes,
        wave_size: 32,
    }
}

pub(crate) fn open(chosen: EmulatorOptions, profiler: Option<Profiler>) -> Result<Description> {
    let mut options = Options::from_env().map_err(Error::no_device)?;
    options.check = chosen.check.unwrap_or(options.check);
    options.seed = chosen.seed.unwrap_or(options.seed);
    options.profiler = profiler.or(options.profiler);
    options.budget = chosen.budget.unwrap_or(options.budget);
    options.threads = chosen.threads.unwrap_or(options.threads);
    Ok(Description {
        info: info(),
        limits: Limits::RDNA3,
        driver: Box::new(Emulator {
            options,
            ..Emulator::default()
        }),
    })
}

#[derive(Default)]
struct Emulator {
    options: Options,
    /// The first fault. Work queued behind it is skipped.
    fault: Arc<OnceLock<String>>,
    allocated: AtomicUsize,
    streams: Table<Worker>,
    events: Table<Signal>,
    modules: Table<Module>,
    functions: Table<Function>,
    graphs: Table<Mutex<Vec<Task>>>,
}

struct Module {
    program: Program,
    kernels: BTreeMap<String, KernelMetadata>,
}

struct Function {
    module: Handle,
    kernel: hrx_emu::Kernel,
}

struct Job {
    function: Arc<Function>,
    geometry: Geometry,
    packed: Vec<u8>,
    spans: Vec<Span>,
}

impl Job {
    /// # Safety
    /// The spans are valid memory.
    unsafe fn run(&self, options: &Options) -> Result<(), String> {
        let regions: Vec<_> = self
            .spans
            .iter()
            .map(|span| Region {
                name: &span.name,
                address: span.address as *mut u8,
                bytes: span.bytes,
                element_size: span.element_size,
                writable: span.writable,
                promise: Promise {
                    bytes: span.declared_bytes,
                    write_only: span.write_only,
                },
                argument_offset: span.offset,
            })
            .collect();
        let dispatch = Dispatch {
            groups: self.geometry.groups,
            workgroup: self.geometry.workgroup,
            dynamic_shared_bytes: self.geometry.shared_bytes,
            arguments: &self.packed,
            regions: &regions,
            options: options.clone(),
        };
        // SAFETY: the caller's promise.
        unsafe { self.function.kernel.run(&dispatch) }.map_err(|fault| fault.to_string())
    }
}

enum Task {
    Launch(Job),
    Transfer(Transfer),
}

impl Task {
    /// # Safety
    /// The memory that it names is valid.
    unsafe fn run(&self, options: &Options) -> Result<(), String> {
        // SAFETY: the caller's promise.
        unsafe {
            match *self {
                Self::Launch(ref job) => return job.run(options),
                Self::Transfer(Transfer::Copy { to, from, bytes }) => {
                    std::ptr::copy(from as *const u8, to as *mut u8, bytes)
                }
                Self::Transfer(Transfer::Rows(rows)) => {
                    for row in rows.one_by_one() {
                        Self::Transfer(row).run(options)?;
                    }
                }
                Self::Transfer(Transfer::Fill {
                    to,
                    value,
                    width,
                    count,
                }) => match width {
                    1 => (to as *mut u8).write_bytes(value as u8, count),
                    2 => fill(to, value as u16, count),
                    _ => fill(to, value, count),
                },
            }
        }
        Ok(())
    }
}

/// # Safety
/// `to` is aligned, and valid for writes of `count` values.
unsafe fn fill<T: Copy>(to: usize, value: T, count: usize) {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(to as *mut MaybeUninit<T>, count) }
        .fill(MaybeUninit::new(value));
}

/// Objects by handle.
struct Table<T>(Mutex<BTreeMap<usize, Arc<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Table<T> {
    fn insert(&self, value: T) -> Handle {
        let value = Arc::new(value);
        let handle = Arc::as_ptr(&value) as usize;
        lock(&self.0).insert(handle, value);
        Handle(handle)
    }

    fn get(&self, handle: Handle) -> Result<Arc<T>> {
        let found = lock(&self.0).get(&handle.0).cloned();
        found.ok_or_else(|| Error::Unsupported {
            reason: "the handle is not one of this emulator's".into(),
        })
    }

    fn remove(&self, handle: Handle) {
        lock(&self.0).remove(&handle.0);
    }
}

impl Emulator {
    fn health(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |cause| {
            Err(Error::DeviceLost {
                cause: cause.clone(),
            })
        })
    }

    fn queue(
        &self,
        stream: Handle,
        work: impl FnOnce(&Options) -> Result<(), String> + Send + 'static,
    ) -> Result<()> {
        let fault = self.fault.clone();
        let options = self.options.clone();
        self.streams.get(stream)?.push(move || {
            if fault.get().is_none() {
                let outcome = catch_unwind(AssertUnwindSafe(|| work(&options)));
                if let Err(cause) = outcome.unwrap_or_else(|_| Err("the emulator panicked".into()))
                {
                    let _ = fault.set(cause);
                }
            }
        });
        Ok(())
    }

    fn job(&self, launch: &Launch<'_>) -> Result<Job> {
        let function = self.functions.get(launch.function)?;
        Ok(Job {
            function,
            geometry: launch.geometry,
            packed: launch.packed.to_vec(),
            spans: launch.spans.list(),
        })
    }
}

fn invalid(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::invalid_code(error.to_string()).because(error)
}

impl Driver for Emulator {
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Block> {
        let full = Error::OutOfMemory {
            bytes: bytes as u128,
        };
        let layout = Layout::from_size_align(bytes.max(1), BLOCK_ALIGN).ok();
        let layout = layout
            .filter(|_| self.free_memory().is_ok_and(|free| bytes <= free))
            .ok_or(full.clone())?;
        // SAFETY: the size is not zero. Every byte that a slice can reach is written before it is read.
        match unsafe { alloc::alloc(layout) } as usize {
            0 => Err(full),
            address => {
                self.allocated.fetch_add(bytes, Ordering::Relaxed);
                Ok(Block {
                    placement,
                    bytes,
                    address,
                    host: address,
                })
            }
        }
    }

    fn free_memory(&self) -> Result<usize> {
        Ok(MEMORY.saturating_sub(self.allocated.load(Ordering::Relaxed)))
    }

    fn create_stream(&self) -> Result<Handle> {
        Ok(self.streams.insert(Worker::start()?))
    }

    fn create_event(&self, _: bool) -> Result<Handle> {
        Ok(self.events.insert(Signal::default()))
    }

    fn synchronize(&self) -> Result<()> {
        let streams: Vec<_> = lock(&self.streams.0).values().cloned().collect();
        for stream in streams {
            stream.signal(Arc::default()).wait();
        }
        self.health()
    }

    fn abandon(&self) {
        let _ = self.fault.set("its work was abandoned".into());
        self.options.stop.store(true, Ordering::Relaxed);
    }

    unsafe fn release(&self, resource: Resource) {
        match resource {
            Resource::Memory(Block { address, bytes, .. }) => {
                self.allocated.fetch_sub(bytes, Ordering::Relaxed);
                // SAFETY: `allocate` made it with this layout, and the caller is done with it.
                unsafe {
                    alloc::dealloc(
                        address as _,
                        Layout::from_size_align_unchecked(bytes.max(1), BLOCK_ALIGN),
                    )
                }
            }
            Resource::Stream(handle) => {
                // Once it leaves the table, `synchronize` cannot wait for it.
                // SAFETY: the handle is still live.
                let _ = unsafe { self.wait_for_stream(handle) };
                self.streams.remove(handle);
            }
            Resource::Registration(_) => {}
            Resource::Event(handle) => self.events.remove(handle),
            Resource::Graph(handle) => self.graphs.remove(handle),
            Resource::Module(handle) => {
                lock(&self.functions.0).retain(|_, function| function.module != handle);
                self.modules.remove(handle);
            }
        }
    }

    unsafe fn register(&self, host: usize, bytes: usize, _: Intent) -> Result<Block> {
        Ok(Block {
            placement: Placement::Mapped,
            bytes,
            address: host,
            host,
        })
    }

    unsafe fn transfer(&self, stream: Handle, transfer: Transfer) -> Result<()> {
        // SAFETY: the caller keeps the memory valid until this has run.
        self.queue(stream, move |options| unsafe {
            Task::Transfer(transfer).run(options)
        })
    }

    unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        let job = self.job(launch)?;
        // SAFETY: the caller keeps the spans valid until this has run.
        self.queue(stream, move |options| unsafe { job.run(options) })
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()> {
        self.streams.get(stream)?.signal(Arc::default()).wait();
        self.health()
    }

    unsafe fn record(&self, stream: Handle, event: Handle) -> Result<()> {
        self.streams.get(stream)?.signal(self.events.get(event)?);
        Ok(())
    }

    unsafe fn follow(&self, stream: Handle, event: Handle) -> Result<()> {
        let event = self.events.get(event)?;
        self.streams.get(stream)?.push(move || event.wait());
        Ok(())
    }

    unsafe fn is_reached(&self, event: Handle) -> Result<bool> {
        let reached = self.events.get(event)?.time().is_some();
        self.health().map(|()| reached)
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        self.events.get(event)?.wait();
        self.health()
    }

    unsafe fn milliseconds(&self, start: Handle, end: Handle) -> Result<f32> {
        let times = self
            .events
            .get(start)?
            .time()
            .zip(self.events.get(end)?.time());
        Ok(times.map_or(0.0, |(start, end)| {
            end.saturating_duration_since(start).as_secs_f32() * 1e3
        }))
    }

    unsafe fn load(&self, code: &[u8], origin: Option<&'static Origin>) -> Result<Handle> {
        let object = CodeObject::parse(code)?;
        let kernels = object.kernels().iter();
        let kernels = kernels.map(|kernel| (kernel.name.clone(), kernel.clone()));
        let program = Program::load(code).map_err(invalid)?;
        if let Some(origin) = origin {
            program.map_inline_source(origin.staged, origin.file, origin.line);
        }
        Ok(self.modules.insert(Module {
            program,
            kernels: kernels.collect(),
        }))
    }

    unsafe fn symbol(&self, module: Handle, name: &str) -> Result<Symbol> {
        let loaded = self.modules.get(module)?;
        let kernel = loaded.program.kernel(name).map_err(invalid)?;
        let metadata = loaded
            .kernels
            .get(name)
            .ok_or_else(|| Error::invalid_code(format!("the kernel `{name}` has no metadata")))?;
        let handle = self.functions.insert(Function { module, kernel });
        Ok(Symbol {
            handle,
            workgroup_items: metadata.max_workgroup_size,
            static_shared_bytes: metadata.workgroup_memory,
        })
    }

    unsafe fn variable(&self, module: Handle, name: &str) -> Result<Extent> {
        let found = self.modules.get(module)?.program.variable(name);
        let (address, bytes) = found.ok_or_else(|| no_variable(name))?;
        Ok(Extent {
            start: address as usize,
            end: address as usize + bytes,
        })
    }

    /// The nodes run in their order, which is one that their dependencies allow.
    unsafe fn create_graph(&self, nodes: &[Node<'_>]) -> Result<Handle> {
        let task = |node: &Node<'_>| match &node.work {
            Work::Launch(launch) => self.job(launch).map(Task::Launch),
            Work::Transfer(transfer) => Ok(Task::Transfer(*transfer)),
        };
        let tasks = nodes.iter().map(task).collect::<Result<_>>()?;
        Ok(self.graphs.insert(Mutex::new(tasks)))
    }

    unsafe fn update_graph(&self, graph: Handle, node: usize, launch: &Launch<'_>) -> Result<()> {
        lock(&*self.graphs.get(graph)?)[node] = Task::Launch(self.job(launch)?);
        Ok(())
    }

    unsafe fn launch_graph(&self, stream: Handle, graph: Handle) -> Result<()> {
        let tasks = self.graphs.get(graph)?;
        self.queue(stream, move |options| {
            // SAFETY: the caller keeps the memory valid until this has run.
            lock(&tasks)
                .iter()
                .try_for_each(|task| unsafe { task.run(options) })
        })
    }
}
