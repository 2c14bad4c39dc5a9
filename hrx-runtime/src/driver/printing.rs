//! `printf` on an AMD GPU. Kernels write to one buffer of ours, and we print it after each launch.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hrx_object::CodeObject;
use hrx_object::printf::{self, Formats};

use super::{Block, Driver, Handle, Node, Placement, Work};
use crate::{Result, lock};

#[derive(Default)]
pub(super) struct Printer {
    /// Whether `owners` was ever used, so that other programs' launches take no lock.
    is_used: AtomicBool,
    /// Each module, function and graph that prints, with the module or graph whose release ends it.
    owners: Mutex<HashMap<Handle, Handle>>,
    /// Held while work that prints is running.
    output: Mutex<Output>,
}

#[derive(Default)]
struct Output {
    /// Kept for as long as the device is open.
    buffer: Option<Block>,
    formats: Formats,
}

impl Printer {
    /// The address of the buffer that `code` should print into, if it prints.
    pub(super) fn buffer_for(&self, driver: &dyn Driver, code: &[u8]) -> Result<Option<u64>> {
        let object = CodeObject::parse(code).ok();
        let Some(object) = object.filter(|object| !object.printf_formats().is_empty()) else {
            return Ok(None);
        };
        let mut output = lock(&self.output);
        output.formats.add(&object);
        let buffer = match output.buffer {
            Some(buffer) => buffer,
            None => *output
                .buffer
                .insert(driver.allocate(printf::BUFFER_BYTES, Placement::Mapped)?),
        };
        Ok(Some(buffer.address as u64))
    }

    /// Notes a module that prints into our buffer.
    pub(super) fn add_module(&self, module: Handle) {
        self.mark(module, module);
    }

    pub(super) fn add_function(&self, function: Handle, module: Handle) {
        if self.prints(module) {
            self.mark(function, module);
        }
    }

    pub(super) fn add_graph(&self, graph: Handle, nodes: &[Node<'_>]) {
        let prints = |node: &Node<'_>| matches!(&node.work, Work::Launch(launch) if self.prints(launch.function));
        if nodes.iter().any(prints) {
            self.mark(graph, graph);
        }
    }

    fn mark(&self, handle: Handle, owner: Handle) {
        self.is_used.store(true, Relaxed);
        lock(&self.owners).insert(handle, owner);
    }

    pub(super) fn forget(&self, owner: Handle) {
        lock(&self.owners).retain(|_, other| *other != owner);
    }

    #[inline]
    fn prints(&self, handle: Handle) -> bool {
        self.is_used.load(Relaxed) && lock(&self.owners).contains_key(&handle)
    }

    /// Calls `queue`, which gives the function or graph `work` to `stream`. If that prints, it is waited for.
    ///
    /// # Safety
    /// `stream` is a live stream of `driver`.
    #[inline]
    pub(super) unsafe fn queue(
        &self,
        driver: &dyn Driver,
        stream: Handle,
        work: Handle,
        queue: impl Fn() -> Result<()>,
    ) -> Result<()> {
        if self.prints(work) {
            // SAFETY: the caller's promise.
            unsafe { self.run_and_print(driver, stream, &queue) }
        } else {
            queue()
        }
    }

    #[cold]
    unsafe fn run_and_print(
        &self,
        driver: &dyn Driver,
        stream: Handle,
        queue: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let output = lock(&self.output);
        let Some(buffer) = output.buffer else {
            return queue();
        };
        // SAFETY: the caller's promise. Only work that is queued here uses the buffer, and the lock is held
        // until it is done.
        unsafe {
            (buffer.host as *mut [u8; 8]).write(printf::EMPTY);
            queue()?;
            driver.wait_for_stream(stream)?;
            let messages = std::slice::from_raw_parts(buffer.host as *const u8, buffer.bytes);
            output.formats.print(messages, "a kernel");
        }
        Ok(())
    }
}
