//! One driver for the GPUs of both vendors. `sys` has the calls that they share, `hip` and `cuda` the
//! few that differ, and `graph` builds graphs.

#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod graph;
pub(crate) mod hip;
mod sys;

use std::collections::HashMap;
use std::ffi::{CString, c_int, c_uint};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::time::Instant;

use hrx_object::{CodeObject, printf};

use self::graph::{Place, Template};
use self::sys::{Shared, Status};
use super::printing::Printer;
use super::table::Pointer;
use super::virtual_gpu::with_origin;
use super::{
    Block, Driver, Geometry, Handle, LaneResources, Launch, Limits, Node, Placement, Platform,
    Resource, Rows, Symbol, Transfer, no_variable, pause,
};
use crate::driver::Description;
use crate::driver::Origin;
use crate::driver::{Extent, Intent};
use crate::{DeviceInfo, Error, Result, lock};

/// Calls a function of a table, and turns its status into a `Result`.
macro_rules! call {
    ($vendor:expr, $call:expr $(, $argument:expr)*) => {
        $crate::driver::gpu::status($vendor, $call.name, ($call.function)($($argument),*))
    };
}
use call;

/// What differs between the vendors' drivers.
pub(crate) trait Vendor: Send + Sync + Sized + 'static {
    /// What makes a device current on a thread.
    type Binding: Copy + Send + Sync;

    /// The parameters of a kernel in a graph.
    type Node;

    /// Whether a thread that waits for an event blocks every other call on that event.
    const WAITS_LOCK_EVENTS: bool;

    /// The allocation flags of [`Placement::Mapped`].
    const MAPPED: c_uint;

    /// Whether a launch on a thread with another current device is either right or refused, so that
    /// binding can wait for a refusal.
    const BINDS_LAZILY: bool;

    fn shared(&self) -> &Shared;
    fn explain(&self, status: Status) -> String;
    fn describe(&self, ordinal: c_int) -> Result<(DeviceInfo, Limits)>;
    /// Readies the device for hrx's kernels.
    fn binding(&self, ordinal: c_int) -> Result<Self::Binding>;
    fn bind(&self, binding: Self::Binding) -> Result<()>;

    /// # Safety
    /// As [`Driver::transfer`].
    unsafe fn copy(&self, stream: Pointer, to: Pointer, from: Pointer, bytes: usize) -> Result<()>;

    /// # Safety
    /// As [`Driver::transfer`].
    unsafe fn copy_rows(&self, stream: Pointer, rows: Rows) -> Result<()>;

    /// # Safety
    /// As [`Driver::occupancy`].
    unsafe fn occupancy(
        &self,
        function: Pointer,
        workgroup_items: u32,
        shared_bytes: u32,
        compute_units: u32,
    ) -> Result<u32>;

    /// Calls `launch` with the last two arguments of the driver's launch function.
    fn pass<R>(arguments: &Launch<'_>, launch: impl FnOnce(*mut Pointer, *mut Pointer) -> R) -> R;

    /// `list` and `extra` are what [`Self::pass`] gave.
    fn node(launch: &Launch<'_>, list: *mut Pointer, extra: *mut Pointer) -> Self::Node;

    /// # Safety
    /// As [`Driver::create_graph`].
    unsafe fn add_transfer(
        &self,
        binding: Self::Binding,
        place: &Place<'_>,
        transfer: Transfer,
    ) -> Result<()>;
}

#[inline]
fn status(vendor: &impl Vendor, call: &'static str, code: Status) -> Result<()> {
    if code == 0 {
        Ok(())
    } else {
        Err(failure(vendor, call, code))
    }
}

#[cold]
#[inline(never)]
fn failure(vendor: &impl Vendor, call: &'static str, code: Status) -> Error {
    let error = Error::Driver {
        call,
        code,
        description: vendor.explain(code),
    };
    if sys::is_fatal(code) {
        Error::DeviceLost {
            cause: format!("{error}; with HRX_DEVICE=emulator, a kernel's fault names its line"),
        }
    } else {
        error
    }
}

impl<V: Vendor> Platform for V {
    fn count(&self) -> Result<usize> {
        let api = self.shared();
        let mut count = 0;
        // SAFETY: the only pointer is to a local.
        match unsafe {
            call!(self, api.init, 0).and_then(|()| call!(self, api.device_count, &mut count))
        } {
            Err(Error::Driver {
                code: sys::NO_DEVICE,
                ..
            }) => Ok(0),
            other => other.map(|()| count as usize),
        }
    }

    fn info(&self, ordinal: usize) -> Result<DeviceInfo> {
        Ok(self.describe(ordinal as c_int)?.0)
    }

    fn open(&'static self, ordinal: usize) -> Result<Description> {
        let (info, limits) = self.describe(ordinal as c_int)?;
        let driver = Box::new(Gpu {
            vendor: self,
            binding: self.binding(ordinal as c_int)?,
            compute_units: info.compute_units,
            code: Mutex::default(),
            templates: Mutex::default(),
            printer: Printer::default(),
        });
        Ok(Description {
            info,
            limits,
            driver,
        })
    }
}

struct Gpu<V: Vendor> {
    vendor: &'static V,
    binding: V::Binding,
    compute_units: u32,
    /// The bytes of each module. Drivers may go back to them, or know them by their address.
    code: Mutex<HashMap<Handle, Vec<u8>>>,
    /// By executable graph.
    templates: Mutex<HashMap<Handle, Template>>,
    printer: Printer,
}

fn raw(handle: Handle) -> Pointer {
    handle.0 as Pointer
}

fn c_name(symbol: &str) -> Result<CString> {
    CString::new(symbol).map_err(|_| Error::invalid_code("a symbol holds a NUL"))
}

/// Runs a call that returns a handle or an address through its first argument.
fn created(call: impl FnOnce(*mut Pointer) -> Result<()>) -> Result<Handle> {
    let mut result = null_mut();
    call(&mut result).map(|()| Handle(result as usize))
}

impl<V: Vendor> Gpu<V> {
    /// The current device belongs to the thread, and other code may have changed it since the last call.
    #[inline]
    fn api(&self) -> Result<&'static Shared> {
        self.vendor
            .bind(self.binding)
            .map(|()| self.vendor.shared())
    }

    /// # Safety
    /// `function` is live, and the device is bound.
    unsafe fn attribute(&self, function: Handle, which: c_int) -> Result<u32> {
        let query = self.vendor.shared().function_attribute;
        let mut value = 0;
        // SAFETY: the caller's promise, and the pointer is to a local.
        unsafe { call!(self.vendor, query, &mut value, which, raw(function))? };
        Ok(value as u32)
    }

    /// # Safety
    /// As [`Driver::launch`].
    #[inline]
    unsafe fn queue_launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        let api = self.vendor.shared();
        let function = raw(launch.function);
        let Geometry {
            groups: [gx, gy, gz],
            workgroup: [x, y, z],
            shared_bytes,
        } = launch.geometry;
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        let call = |list, extra| unsafe {
            (api.launch.function)(
                function,
                gx,
                gy,
                gz,
                x,
                y,
                z,
                shared_bytes,
                raw(stream),
                list,
                extra,
            )
        };
        if V::BINDS_LAZILY && V::pass(launch, call) == 0 {
            return Ok(());
        }
        self.api()?;
        status(self.vendor, api.launch.name, V::pass(launch, call))
    }
}

impl<V: Vendor> Driver for Gpu<V> {
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Block> {
        let api = self.api()?;
        let vendor = self.vendor;
        let flags = if placement == Placement::Mapped {
            V::MAPPED
        } else {
            sys::HOST_MAPPED
        };
        // SAFETY: `out` points to a local.
        let first = created(|out| unsafe {
            match placement {
                Placement::Device => call!(vendor, api.allocate, out, bytes),
                _ => call!(vendor, api.host_allocate, out, bytes, flags),
            }
        })
        .map_err(|error| match error {
            Error::Driver {
                code: sys::OUT_OF_MEMORY,
                ..
            } => Error::OutOfMemory {
                bytes: bytes as u128,
            },
            other => other,
        })?;
        if placement == Placement::Device {
            return Ok(Block {
                placement,
                bytes,
                address: first.0,
                host: 0,
            });
        }
        // SAFETY: `first` is the host memory just allocated, which nothing else knows of.
        unsafe {
            let address = created(|out| call!(vendor, api.host_address, out, raw(first), 0));
            let address = address.inspect_err(|_| _ = (api.host_free.function)(raw(first)))?;
            Ok(Block {
                placement,
                bytes,
                address: address.0,
                host: first.0,
            })
        }
    }

    fn free_memory(&self) -> Result<usize> {
        let api = self.api()?;
        let mut free = 0;
        let mut total = 0;
        // SAFETY: both pointers are to locals.
        unsafe { call!(self.vendor, api.memory_info, &mut free, &mut total) }.map(|()| free)
    }

    fn create_stream(&self) -> Result<Handle> {
        let api = self.api()?;
        // SAFETY: `out` points to a local.
        created(|out| unsafe {
            call!(
                self.vendor,
                api.stream_create,
                out,
                sys::STREAM_NON_BLOCKING
            )
        })
    }

    fn create_event(&self, timed: bool) -> Result<Handle> {
        let api = self.api()?;
        let flags = if timed { 0 } else { sys::EVENT_DISABLE_TIMING };
        // SAFETY: `out` points to a local.
        created(|out| unsafe { call!(self.vendor, api.event_create, out, flags) })
    }

    fn synchronize(&self) -> Result<()> {
        let api = self.api()?;
        // SAFETY: it takes no argument.
        unsafe { call!(self.vendor, api.synchronize) }
    }

    unsafe fn release(&self, resource: Resource) {
        // A handle knows its device, so a failure to bind is no reason to leak it.
        let api = self.api().unwrap_or(self.vendor.shared());
        let (call, handle) = match resource {
            Resource::Memory(block) if block.placement == Placement::Device => {
                (api.free, Handle(block.address))
            }
            Resource::Memory(block) => (api.host_free, Handle(block.host)),
            Resource::Registration(block) => (api.host_unregister, Handle(block.host)),
            Resource::Stream(handle) => (api.stream_destroy, handle),
            Resource::Event(handle) => (api.event_destroy, handle),
            Resource::Module(handle) => (api.module_unload, handle),
            Resource::Graph(handle) => (api.executable_destroy, handle),
        };
        // Once it is released, another thread may get the same handle.
        let mut code = None;
        let mut template = None;
        if let Resource::Module(_) | Resource::Graph(_) = resource {
            self.printer.forget(handle);
            code = lock(&self.code).remove(&handle);
            template = lock(&self.templates).remove(&handle);
        }
        // SAFETY: the caller's promise. A template goes with its executable graph.
        unsafe {
            (call.function)(raw(handle));
            if let Some(template) = template {
                (api.graph_destroy.function)(raw(template.graph));
            }
        }
        drop(code);
    }

    unsafe fn register(&self, host: usize, bytes: usize, intent: Intent) -> Result<Block> {
        let api = self.api()?;
        let memory = host as Pointer;
        // SAFETY: the caller's promise, and `out` points to a local.
        unsafe {
            let register = |flags| {
                call!(
                    self.vendor,
                    api.host_register,
                    memory,
                    bytes,
                    sys::REGISTER_MAPPED | flags
                )
            };
            // CUDA needs the flag for pages that cannot be written, but not every GPU takes it.
            if intent == Intent::Write || register(sys::REGISTER_READ_ONLY).is_err() {
                register(0)?;
            }
            let address = created(|out| call!(self.vendor, api.host_address, out, memory, 0));
            let Handle(address) =
                address.inspect_err(|_| _ = (api.host_unregister.function)(memory))?;
            Ok(Block {
                placement: Placement::Mapped,
                bytes,
                address,
                host,
            })
        }
    }

    unsafe fn transfer(&self, stream: Handle, transfer: Transfer) -> Result<()> {
        let api = self.api()?;
        let vendor = self.vendor;
        let stream = raw(stream);
        // SAFETY: the caller's promise.
        unsafe {
            match transfer {
                Transfer::Copy { to, from, bytes } => {
                    vendor.copy(stream, to as Pointer, from as Pointer, bytes)
                }
                Transfer::Rows(rows) => vendor.copy_rows(stream, rows),
                Transfer::Fill {
                    to,
                    value,
                    width,
                    count,
                } => match width {
                    1 => call!(vendor, api.fill8, to as Pointer, value as u8, count, stream),
                    2 => call!(
                        vendor,
                        api.fill16,
                        to as Pointer,
                        value as u16,
                        count,
                        stream
                    ),
                    _ => call!(
                        vendor,
                        api.fill32,
                        to as Pointer,
                        value as c_int,
                        count,
                        stream
                    ),
                },
            }
        }
    }

    unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.printer.queue(self, stream, launch.function, || {
                self.queue_launch(stream, launch)
            })
        }
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()> {
        let api = self.api()?;
        // SAFETY: the caller's promise.
        unsafe { call!(self.vendor, api.stream_synchronize, raw(stream)) }
    }

    unsafe fn record(&self, stream: Handle, event: Handle) -> Result<()> {
        let api = self.api()?;
        // SAFETY: the caller's promise.
        unsafe { call!(self.vendor, api.event_record, raw(event), raw(stream)) }
    }

    unsafe fn follow(&self, stream: Handle, event: Handle) -> Result<()> {
        let api = self.api()?;
        // SAFETY: the caller's promise.
        unsafe { call!(self.vendor, api.stream_wait, raw(stream), raw(event), 0) }
    }

    unsafe fn is_reached(&self, event: Handle) -> Result<bool> {
        let query = self.api()?.event_query;
        // SAFETY: the caller's promise.
        match unsafe { (query.function)(raw(event)) } {
            sys::NOT_READY => Ok(false),
            code => status(self.vendor, query.name, code).map(|()| true),
        }
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        if V::WAITS_LOCK_EVENTS {
            let start = Instant::now();
            // SAFETY: the caller's promise.
            while !unsafe { self.is_reached(event) }? {
                pause(start);
            }
            return Ok(());
        }
        let api = self.api()?;
        // SAFETY: the caller's promise.
        unsafe { call!(self.vendor, api.event_synchronize, raw(event)) }
    }

    unsafe fn milliseconds(&self, start: Handle, end: Handle) -> Result<f32> {
        let api = self.api()?;
        let mut elapsed = 0.0;
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                self.vendor,
                api.event_elapsed,
                &mut elapsed,
                raw(start),
                raw(end)
            )
        }
        .map(|()| elapsed)
    }

    unsafe fn load(&self, code: &[u8], origin: Option<&'static Origin>) -> Result<Handle> {
        let api = self.api()?;
        // Given an address within the program, HIP opens its file again, and cuts its path at a space.
        let mut code = code.to_vec();
        let buffer = self.printer.buffer_for(self, &code)?;
        let prints = buffer.is_some_and(|buffer| printf::redirect(&mut code, buffer));
        // SAFETY: the caller's promise. The copy is kept until the module is released.
        let load = |out| unsafe { call!(self.vendor, api.module_load, out, code.as_ptr().cast()) };
        let module =
            with_origin(origin, || created(load)).map_err(|error| explain_refusal(error, &code))?;
        lock(&self.code).insert(module, code);
        if prints {
            self.printer.add_module(module);
        }
        Ok(module)
    }

    unsafe fn symbol(&self, module: Handle, name: &str) -> Result<Symbol> {
        let api = self.api()?;
        let vendor = self.vendor;
        let name = c_name(name)?;
        // SAFETY: the module is live, and the other pointers are to locals.
        unsafe {
            let handle =
                created(|out| call!(vendor, api.module_function, out, raw(module), name.as_ptr()))?;
            let symbol = Symbol {
                handle,
                workgroup_items: self.attribute(handle, sys::FUNCTION_MAX_THREADS)?,
                static_shared_bytes: self.attribute(handle, sys::FUNCTION_SHARED_BYTES)?,
            };
            self.printer.add_function(handle, module);
            Ok(symbol)
        }
    }

    unsafe fn variable(&self, module: Handle, name: &str) -> Result<Extent> {
        let api = self.api()?;
        let symbol = c_name(name)?;
        let mut bytes = 0;
        // SAFETY: the module is live, and the other pointers are to locals.
        let find = |out| unsafe {
            call!(
                self.vendor,
                api.module_variable,
                out,
                &mut bytes,
                raw(module),
                symbol.as_ptr()
            )
        };
        match created(find) {
            Ok(Handle(start)) => Ok(Extent {
                start,
                end: start + bytes,
            }),
            Err(Error::Driver {
                code: sys::NOT_FOUND,
                ..
            }) => Err(no_variable(name)),
            Err(error) => Err(error),
        }
    }

    unsafe fn lane_resources(&self, function: Handle) -> Result<Option<LaneResources>> {
        self.api()?;
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Some(LaneResources {
                registers: self.attribute(function, sys::FUNCTION_REGISTERS)?,
                scratch_bytes: self.attribute(function, sys::FUNCTION_SCRATCH_BYTES)?,
            }))
        }
    }

    unsafe fn occupancy(
        &self,
        function: Handle,
        workgroup_items: u32,
        shared_bytes: u32,
    ) -> Result<Option<u32>> {
        self.api()?;
        // SAFETY: the caller's promise.
        unsafe {
            self.vendor.occupancy(
                raw(function),
                workgroup_items,
                shared_bytes,
                self.compute_units,
            )
        }
        .map(Some)
    }

    unsafe fn create_graph(&self, nodes: &[Node<'_>]) -> Result<Handle> {
        // SAFETY: the caller's promise.
        let executable = unsafe { self.build_graph(nodes) }?;
        self.printer.add_graph(executable, nodes);
        Ok(executable)
    }

    unsafe fn update_graph(&self, graph: Handle, node: usize, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.set_node(graph, node, launch) }
    }

    unsafe fn launch_graph(&self, stream: Handle, graph: Handle) -> Result<()> {
        let api = self.api()?;
        // SAFETY: the caller's promise.
        unsafe {
            self.printer.queue(self, stream, graph, || {
                call!(self.vendor, api.graph_launch, raw(graph), raw(stream))
            })
        }
    }
}

fn explain_refusal(error: Error, code: &[u8]) -> Error {
    match (&error, CodeObject::target_of(code)) {
        (
            Error::Driver {
                code: sys::NO_BINARY,
                ..
            },
            Ok(target),
        ) if target.is_generic() => Error::invalid_code(format!(
            "{error}; {target} needs the HIP of ROCm 6.4 or later, so update it or add the device's own target to `targets`"
        )).because(error),
        _ => error,
    }
}
