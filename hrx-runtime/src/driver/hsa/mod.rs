//! The driver that needs only ROCr, AMD's HSA runtime, and writes each `packet` itself.
//!
//! An `agent` is a GPU with its memory. Streams share a few of its `queue`s, and an event is a `signal`.
//! A `module` lays out its kernels' arguments. Copies and fills are kernels too, in `transfer`, so a `graph` is
//! nothing but packets. Every handle is the address of one of these.

mod agent;
mod graph;
mod module;
mod packet;
mod queue;
mod signal;
mod sys;
mod transfer;

use std::sync::{Arc, Mutex, OnceLock};

use libloading::Library;

use self::agent::{Agent, Pool};
use self::graph::Graph;
use self::module::{Dispatch, Kernel, Module};
use self::queue::Queue;
use self::signal::Signal;
use self::sys::{Api, call};
use self::transfer::Transfers;
use super::printing::Printer;
use super::table::{Declarations, signatures};
use super::virtual_gpu::with_origin;
use super::{
    Block, Direction, Driver, Handle, Launch, Limits, Node, Placement, Platform, Resource, Symbol,
    Transfer,
};
use crate::driver::Description;
use crate::driver::Origin;
use crate::driver::{Extent, Intent};
use crate::{DeviceInfo, Error, Result, lock};

/// A GPU runs only a few queues at a time, and slows down when it must switch between more.
const MOST_QUEUES: usize = 8;

/// The library, and the GPUs that it finds.
pub(crate) struct Rocr {
    api: Api,
    gpus: OnceLock<Result<Vec<u64>>>,
}

impl Rocr {
    /// Returns the name of the first function that is missing.
    ///
    /// # Safety
    /// `library` is ROCr.
    pub(crate) unsafe fn new(library: &'static Library) -> Result<Self, &'static str> {
        // SAFETY: the caller's promise.
        let api = unsafe { Api::load(library, 0)? };
        Ok(Self {
            api,
            gpus: OnceLock::new(),
        })
    }

    fn gpus(&self) -> Result<&[u64]> {
        // SAFETY: it takes no argument. ROCr is never shut down.
        let start = || match unsafe { call!(self.api, init) } {
            Ok(()) => agent::agents(&self.api, sys::HSA_DEVICE_TYPE_GPU),
            // There is no kernel driver.
            Err(Error::Driver {
                code: sys::HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                ..
            }) => Ok(Vec::new()),
            Err(error) => Err(error),
        };
        self.gpus
            .get_or_init(start)
            .as_deref()
            .map_err(Clone::clone)
    }
}

impl Platform for Rocr {
    fn count(&self) -> Result<usize> {
        Ok(self.gpus()?.len())
    }

    fn info(&self, ordinal: usize) -> Result<DeviceInfo> {
        // SAFETY: it is one of ROCr's agents.
        unsafe { agent::describe(&self.api, self.gpus()?[ordinal]) }
    }

    fn open(&'static self, ordinal: usize) -> Result<Description> {
        let info = self.info(ordinal)?;
        if !info.target.starts_with("gfx11") {
            return Err(Error::no_device(format!(
                "without HIP, hrx runs only on gfx11 GPUs, and this is a {}; install ROCm's HIP runtime",
                info.target
            )));
        }
        // SAFETY: it is one of ROCr's agents.
        let agent = unsafe { Agent::open(&self.api, self.gpus()?[ordinal])? };
        let driver = Hsa {
            agent,
            transfers: Transfers::new(agent)?,
            queues: Mutex::default(),
            printer: Printer::default(),
        };
        Ok(Description {
            info,
            limits: Limits::RDNA3,
            driver: Box::new(driver),
        })
    }
}

struct Hsa {
    agent: &'static Agent,
    transfers: Transfers,
    queues: Mutex<Vec<Arc<Queue>>>,
    printer: Printer,
}

/// It takes a queue when it first gets work.
type Stream = OnceLock<Arc<Queue>>;
type Event = Arc<Signal>;

struct LoadedModule {
    module: Module,
    /// Boxed, since their addresses are handles.
    #[expect(clippy::vec_box)]
    kernels: Mutex<Vec<Box<Kernel>>>,
}

fn into_handle<T>(value: T) -> Handle {
    Handle(Box::into_raw(Box::new(value)) as usize)
}

/// # Safety
/// `handle` is the address of a `T` that outlives the reference.
#[inline]
unsafe fn object<'a, T>(handle: Handle) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*(handle.0 as *const T) }
}

/// # Safety
/// [`into_handle`] made `handle` of a `T`, and it is not used again.
unsafe fn destroy<T>(handle: Handle) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(handle.0 as *mut T) });
}

impl Hsa {
    /// # Safety
    /// `stream` is live.
    #[inline]
    unsafe fn queue(&self, stream: Handle) -> Result<&Queue> {
        // SAFETY: the caller's promise.
        let stream: &Stream = unsafe { object(stream) };
        match stream.get() {
            Some(queue) => Ok(queue),
            None => self
                .least_used_queue()
                .map(|queue| &**stream.get_or_init(|| queue)),
        }
    }

    #[cold]
    fn least_used_queue(&self) -> Result<Arc<Queue>> {
        let mut queues = lock(&self.queues);
        match queues.iter().min_by_key(|queue| Arc::strong_count(queue)) {
            Some(queue) if Arc::strong_count(queue) == 1 || queues.len() == MOST_QUEUES => {
                Ok(queue.clone())
            }
            _ => {
                let queue = Arc::new(Queue::new(self.agent)?);
                queues.push(queue.clone());
                Ok(queue)
            }
        }
    }
}

impl Driver for Hsa {
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Block> {
        let is_host = placement != Placement::Device;
        let address = self
            .agent
            .allocate(if is_host { Pool::Host } else { Pool::Device }, bytes)?;
        Ok(Block {
            placement,
            bytes,
            address,
            host: if is_host { address } else { 0 },
        })
    }

    fn free_memory(&self) -> Result<usize> {
        self.agent.free_memory()
    }

    fn create_stream(&self) -> Result<Handle> {
        Ok(into_handle(Stream::new()))
    }

    fn create_event(&self, _: bool) -> Result<Handle> {
        Signal::new(self.agent).map(into_handle::<Event>)
    }

    fn synchronize(&self) -> Result<()> {
        self.agent.health()?;
        let queues = lock(&self.queues).clone();
        let marks = queues
            .iter()
            .map(|queue| queue.mark())
            .collect::<Result<Vec<_>>>()?;
        marks.iter().try_for_each(|mark| mark.wait())
    }

    unsafe fn release(&self, resource: Resource) {
        if let Resource::Module(handle) | Resource::Graph(handle) = resource {
            self.printer.forget(handle);
        }
        // SAFETY: the caller's promise. Each kind of handle has one type.
        unsafe {
            match resource {
                Resource::Memory(block) => self.agent.free(block.address),
                Resource::Registration(block) => self.agent.unlock(block.host),
                Resource::Stream(handle) => destroy::<Stream>(handle),
                Resource::Event(handle) => destroy::<Event>(handle),
                Resource::Module(handle) => destroy::<LoadedModule>(handle),
                Resource::Graph(handle) => destroy::<Mutex<Graph>>(handle),
            }
        }
    }

    unsafe fn register(&self, host: usize, bytes: usize, _: Intent) -> Result<Block> {
        // SAFETY: the caller's promise.
        let address = unsafe { self.agent.lock(host, bytes)? };
        Ok(Block {
            placement: Placement::Mapped,
            bytes,
            address,
            host,
        })
    }

    unsafe fn transfer(&self, stream: Handle, transfer: Transfer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.transfers
                .dispatch(transfer, |dispatch| self.queue(stream)?.dispatch(dispatch))
        }
    }

    unsafe fn copy_with_host(
        &self,
        _: Handle,
        device: usize,
        host: usize,
        bytes: usize,
        direction: Direction,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.transfers
                .copy_with_host(device, host, bytes, direction)
        }
    }

    unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let queue = self.queue(stream)?;
            let submit = || queue.dispatch(&Dispatch::of(launch));
            self.printer.queue(self, stream, launch.function, submit)
        }
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        match unsafe { object::<Stream>(stream) }.get() {
            Some(queue) => queue.mark()?.wait(),
            None => self.agent.health(),
        }
    }

    unsafe fn record(&self, stream: Handle, event: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.queue(stream)?
                .barrier(None, object::<Event>(event).clone())
        }
    }

    unsafe fn follow(&self, stream: Handle, event: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        let (queue, event) = unsafe { (self.queue(stream)?, object::<Event>(event)) };
        queue.barrier(Some(event.clone()), Signal::new(self.agent)?)
    }

    unsafe fn is_reached(&self, event: Handle) -> Result<bool> {
        // SAFETY: the caller's promise.
        let is_set = unsafe { object::<Event>(event) }.is_set();
        self.agent.health().map(|()| is_set)
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { object::<Event>(event) }.wait()
    }

    unsafe fn milliseconds(&self, start: Handle, end: Handle) -> Result<f32> {
        // SAFETY: the caller's promise.
        let (start, end) = unsafe { (object::<Event>(start), object::<Event>(end)) };
        let ticks = end.time()?.saturating_sub(start.time()?);
        Ok((ticks as f64 * 1e3 / self.agent.ticks_per_second as f64) as f32)
    }

    unsafe fn load(&self, code: &[u8], origin: Option<&'static Origin>) -> Result<Handle> {
        let printf_buffer = self.printer.buffer_for(self, code)?;
        // SAFETY: the caller's promise.
        let load =
            || unsafe { Module::load(self.agent, code.to_vec(), printf_buffer.unwrap_or(0)) };
        let handle = into_handle(LoadedModule {
            module: with_origin(origin, load)?,
            kernels: Mutex::default(),
        });
        if printf_buffer.is_some() {
            self.printer.add_module(handle);
        }
        Ok(handle)
    }

    unsafe fn symbol(&self, module: Handle, name: &str) -> Result<Symbol> {
        // SAFETY: the caller's promise.
        let loaded: &LoadedModule = unsafe { object(module) };
        let kernel = Box::new(loaded.module.kernel(name)?);
        let workgroup_items = kernel.workgroup_items;
        let static_shared_bytes = kernel.entry.shared_bytes;
        let mut kernels = lock(&loaded.kernels);
        kernels.push(kernel);
        let handle = Handle(&raw const *kernels[kernels.len() - 1] as usize);
        self.printer.add_function(handle, module);
        Ok(Symbol {
            handle,
            workgroup_items,
            static_shared_bytes,
        })
    }

    unsafe fn variable(&self, module: Handle, name: &str) -> Result<Extent> {
        // SAFETY: the caller's promise.
        unsafe { object::<LoadedModule>(module) }
            .module
            .variable(name)
    }

    unsafe fn create_graph(&self, nodes: &[Node<'_>]) -> Result<Handle> {
        // SAFETY: the caller's promise.
        let graph = unsafe { Graph::new(self.agent, &self.transfers, nodes)? };
        let handle = into_handle(Mutex::new(graph));
        self.printer.add_graph(handle, nodes);
        Ok(handle)
    }

    unsafe fn update_graph(&self, graph: Handle, node: usize, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { lock(object::<Mutex<Graph>>(graph)).update(node, &Dispatch::of(launch)) };
        Ok(())
    }

    unsafe fn launch_graph(&self, stream: Handle, graph: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let submit = || {
                self.queue(stream)?
                    .submit(&lock(object::<Mutex<Graph>>(graph)).packets)
            };
            self.printer.queue(self, stream, graph, submit)
        }
    }
}

/// All that this module assumes of ROCr, for the test that holds it against the headers.
pub fn declarations() -> Declarations {
    use std::mem::offset_of;
    let layouts = [
        (
            "offsetof(hsa_queue_t, base_address)",
            offset_of!(sys::RawQueue, ring),
        ),
        (
            "offsetof(hsa_queue_t, doorbell_signal)",
            offset_of!(sys::RawQueue, doorbell),
        ),
        (
            "offsetof(hsa_queue_t, size)",
            offset_of!(sys::RawQueue, slots),
        ),
        (
            "offsetof(hsa_amd_event_t, memory_fault.agent)",
            offset_of!(sys::SystemEvent, agent),
        ),
        (
            "offsetof(hsa_amd_event_t, hw_exception.agent)",
            offset_of!(sys::SystemEvent, agent),
        ),
        (
            "offsetof(hsa_amd_event_t, memory_fault.virtual_address)",
            offset_of!(sys::SystemEvent, address),
        ),
        (
            "sizeof(hsa_kernel_dispatch_packet_t)",
            size_of::<packet::Packet>(),
        ),
    ];
    (
        signatures(&[Api::SIGNATURES]),
        [sys::CONSTANTS, &layouts].concat(),
    )
}
