//! `HRX_TRACE=FILE`: a driver that wraps another, times its work on a `track` for each stream, and writes it to the
//! `file`. Without the variable nothing is wrapped, so tracing costs nothing.

mod file;
mod track;

use std::collections::HashMap;
use std::env;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use self::file::{Label, Row, TraceFile};
use self::track::{Anchor, Track, stamp};
use super::{
    Block, Direction, Driver, Handle, LaneResources, Launch, Node, Placement, Resource, Symbol,
    Transfer,
};
use crate::driver::Origin;
use crate::driver::{Extent, Intent};
use crate::{DeviceInfo, Error, Result, lock};

/// All devices of the process write to it.
static FILE: LazyLock<Option<Result<TraceFile>>> = LazyLock::new(|| {
    let path = env::var_os("HRX_TRACE").filter(|path| !path.is_empty())?;
    let path = Path::new(&path);
    Some(TraceFile::create(path).map_err(|error| Error::Unsupported {
        reason: format!(
            "HRX_TRACE names {}, which cannot be written: {error}",
            path.display()
        ),
    }))
});

/// `device` tells this device from the process's others.
pub(crate) fn wrap_if_asked(
    inner: Box<dyn Driver>,
    device: usize,
    info: &DeviceInfo,
) -> Result<Box<dyn Driver>> {
    let Some(file) = &*FILE else { return Ok(inner) };
    let file = file.as_ref().map_err(Clone::clone)?;
    let origin_stream = inner.create_stream()?;
    // SAFETY: the stream and the event are new.
    let origin = unsafe {
        let event = stamp(&*inner, origin_stream)?;
        inner.wait_for_event(event)?;
        Anchor {
            event,
            time: file.now(),
        }
    };
    let traced = Traced {
        inner,
        file,
        device,
        origin_stream,
        origin,
        tracks: Mutex::default(),
        streams_made: AtomicUsize::new(0),
        kernels: Mutex::default(),
    };
    file.name_device(
        device,
        &format!("{} #{device} ({})", info.name, info.backend),
    );
    file.name_stream(traced.borrowed_row(), "borrowed streams, not timed");
    Ok(Box::new(traced))
}

struct Traced {
    inner: Box<dyn Driver>,
    file: &'static TraceFile,
    device: usize,
    origin_stream: Handle,
    origin: Anchor,
    tracks: Mutex<HashMap<Handle, Arc<Mutex<Track>>>>,
    streams_made: AtomicUsize,
    kernels: Mutex<HashMap<Handle, KernelName>>,
}

struct KernelName {
    module: Handle,
    symbol: String,
}

fn transfer_label(category: &'static str, name: &str, bytes: usize) -> Label {
    Label {
        category,
        name: name.into(),
        details: vec![("bytes", bytes.to_string())],
    }
}

impl Traced {
    fn borrowed_row(&self) -> Row {
        Row {
            device: self.device,
            stream: 0,
        }
    }

    fn track(&self, stream: Handle) -> Option<Arc<Mutex<Track>>> {
        lock(&self.tracks).get(&stream).cloned()
    }

    /// # Safety
    /// `stream` is live.
    unsafe fn trace(
        &self,
        stream: Handle,
        label: Label,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let Some(track) = self.track(stream) else {
            // An event cannot be asked for its time once its stream is gone, and a borrowed one may go at any time.
            let now = self.file.now();
            self.file.span(self.borrowed_row(), label, now, now);
            return queue();
        };
        let mut track = lock(&track);
        self.write_track(&mut track);
        // SAFETY: the caller's promise.
        unsafe { track.time(&*self.inner, stream, label, queue) }
    }

    fn write_track(&self, track: &mut Track) {
        // SAFETY: all events are of this driver. A lost device tells no times, and the program's own calls say so.
        let _ = unsafe { track.write_finished(&*self.inner, self.origin, self.file) };
    }

    /// Called after each wait, which gave `result`.
    fn write_finished<T>(&self, result: T) -> T {
        let tracks: Vec<_> = lock(&self.tracks).values().cloned().collect();
        for track in tracks {
            // A thread that holds it may be waiting for room in its stream.
            if let Ok(mut track) = track.try_lock() {
                self.write_track(&mut track);
            }
        }
        result
    }
}

impl Drop for Traced {
    fn drop(&mut self) {
        // SAFETY: both are ours, and all other streams are gone.
        unsafe {
            self.inner.release(Resource::Event(self.origin.event));
            self.inner.release(Resource::Stream(self.origin_stream));
        }
    }
}

/// Passes unsafe methods on as they are.
macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        unsafe fn $method(&self, $($argument: $type),*) -> $result {
            // SAFETY: the caller's promise.
            unsafe { self.inner.$method($($argument),*) }
        }
    )*};
}

impl Driver for Traced {
    forward! {
        register(host: usize, bytes: usize, intent: Intent) -> Result<Block>;
        record(stream: Handle, event: Handle) -> Result<()>;
        follow(stream: Handle, event: Handle) -> Result<()>;
        milliseconds(start: Handle, end: Handle) -> Result<f32>;
        load(code: &[u8], origin: Option<&'static Origin>) -> Result<Handle>;
        variable(module: Handle, name: &str) -> Result<Extent>;
        lane_resources(function: Handle) -> Result<Option<LaneResources>>;
        occupancy(function: Handle, workgroup_items: u32, shared_bytes: u32) -> Result<Option<u32>>;
        create_graph(nodes: &[Node<'_>]) -> Result<Handle>;
        update_graph(graph: Handle, node: usize, launch: &Launch<'_>) -> Result<()>;
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Block> {
        self.inner.allocate(bytes, placement)
    }

    fn free_memory(&self) -> Result<usize> {
        self.inner.free_memory()
    }

    fn create_event(&self, timed: bool) -> Result<Handle> {
        self.inner.create_event(timed)
    }

    fn abandon(&self) {
        self.inner.abandon();
    }

    fn create_stream(&self) -> Result<Handle> {
        let stream = self.inner.create_stream()?;
        let index = self.streams_made.fetch_add(1, Relaxed);
        let row = Row {
            device: self.device,
            stream: index + 1,
        };
        // A context makes its own two streams first.
        let name = match index {
            0 => "default stream".into(),
            1 => "copies to and from the host".into(),
            _ => format!("stream {}", index - 1),
        };
        self.file.name_stream(row, &name);
        lock(&self.tracks).insert(stream, Arc::new(Mutex::new(Track::new(row))));
        Ok(stream)
    }

    unsafe fn release(&self, resource: Resource) {
        match resource {
            Resource::Stream(stream) => {
                let track = lock(&self.tracks).remove(&stream);
                if let Some(track) = track {
                    let mut track = lock(&track);
                    self.write_track(&mut track);
                    // SAFETY: its events are of this driver.
                    unsafe { track.release(&*self.inner) };
                }
            }
            Resource::Module(module) => {
                lock(&self.kernels).retain(|_, kernel| kernel.module != module)
            }
            _ => {}
        }
        // SAFETY: the caller's promise.
        unsafe { self.inner.release(resource) }
    }

    unsafe fn symbol(&self, module: Handle, name: &str) -> Result<Symbol> {
        // SAFETY: the caller's promise.
        let symbol = unsafe { self.inner.symbol(module, name)? };
        lock(&self.kernels).insert(
            symbol.handle,
            KernelName {
                module,
                symbol: name.into(),
            },
        );
        Ok(symbol)
    }

    unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        let name = lock(&self.kernels)
            .get(&launch.function)
            .map(|kernel| kernel.symbol.clone());
        let geometry = &launch.geometry;
        let label = Label {
            category: "launch",
            name: name.unwrap_or_default(),
            details: vec![
                ("groups", format!("{:?}", geometry.groups)),
                ("workgroup", format!("{:?}", geometry.workgroup)),
                ("shared_bytes", geometry.shared_bytes.to_string()),
            ],
        };
        // SAFETY: the caller's promise.
        unsafe { self.trace(stream, label, || self.inner.launch(stream, launch)) }
    }

    unsafe fn transfer(&self, stream: Handle, transfer: Transfer) -> Result<()> {
        let label = match transfer {
            Transfer::Copy { bytes, .. } => transfer_label("copy", "copy", bytes),
            Transfer::Rows(rows) => transfer_label("copy", "2-D copy", rows.row_bytes * rows.count),
            Transfer::Fill { width, count, .. } => transfer_label("fill", "fill", width * count),
        };
        // SAFETY: the caller's promise.
        unsafe { self.trace(stream, label, || self.inner.transfer(stream, transfer)) }
    }

    unsafe fn launch_graph(&self, stream: Handle, graph: Handle) -> Result<()> {
        let label = Label {
            category: "replay",
            name: "replay".into(),
            details: Vec::new(),
        };
        // SAFETY: the caller's promise.
        unsafe { self.trace(stream, label, || self.inner.launch_graph(stream, graph)) }
    }

    /// Not every driver runs this on `stream`, but the host waits for it, and so can time it.
    unsafe fn copy_with_host(
        &self,
        stream: Handle,
        device: usize,
        host: usize,
        bytes: usize,
        direction: Direction,
    ) -> Result<()> {
        let name = match direction {
            Direction::ToDevice => "upload",
            Direction::ToHost => "download",
        };
        let track = self.track(stream);
        // Held throughout, as the spans of one row must not overlap.
        let track = track.as_deref().map(lock);
        let start = self.file.now();
        // SAFETY: the caller's promise.
        unsafe {
            self.inner
                .copy_with_host(stream, device, host, bytes, direction)?;
            // The caller's own wait reports a failure.
            let _ = self.inner.wait_for_stream(stream);
        }
        let row = track
            .as_ref()
            .map_or(self.borrowed_row(), |track| track.row);
        self.file.span(
            row,
            transfer_label("copy", name, bytes),
            start,
            self.file.now(),
        );
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        self.write_finished(self.inner.synchronize())
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        self.write_finished(unsafe { self.inner.wait_for_stream(stream) })
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        self.write_finished(unsafe { self.inner.wait_for_event(event) })
    }

    unsafe fn is_reached(&self, event: Handle) -> Result<bool> {
        // SAFETY: the caller's promise.
        match unsafe { self.inner.is_reached(event) } {
            Ok(true) => self.write_finished(Ok(true)),
            other => other,
        }
    }
}
