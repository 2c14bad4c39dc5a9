//! Launches that are checked once and replayed many times.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, PoisonError};

use crate::code::{Loaded, Retained};
use crate::context::Context;
use crate::driver::{Geometry, Handle, Launch, Resource, Span};
use crate::launch::Destination;
use crate::memory::Allocation;
use crate::order::{Intent, Usage};
use crate::{Error, Queue, Result};

/// Takes launches in place of a stream, within [`Device::record`](crate::Device::record).
pub struct Recorder {
    pub(crate) context: Arc<Context>,
    launches: RefCell<Vec<Recorded>>,
}

struct Recorded {
    function: Arc<Loaded>,
    geometry: Geometry,
    packed: Vec<u8>,
    spans: Vec<Span>,
    memory: Vec<(Arc<Allocation>, Intent)>,
}

impl Recorder {
    pub(crate) fn new(context: &Arc<Context>) -> Self {
        Self {
            context: context.clone(),
            launches: RefCell::default(),
        }
    }

    pub(crate) fn push(
        &self,
        function: &Arc<Loaded>,
        launch: &Launch<'_>,
        memory: Vec<(Arc<Allocation>, Intent)>,
    ) -> Result<()> {
        // A replay could not know that the host holds a reference into it.
        if memory
            .iter()
            .any(|(allocation, _)| allocation.is_host_visible())
        {
            let kernel = &function.plan.contract.name;
            return Err(Error::Unsupported {
                reason: format!(
                    "{kernel}: a graph cannot use a pinned or mapped buffer; record with a device buffer, and \
                     copy around the replay"
                ),
            });
        }
        memory
            .iter()
            .for_each(|(allocation, _)| allocation.mark_recorded());
        let (packed, spans) = (launch.packed.to_vec(), (launch.spans)());
        let recorded = Recorded {
            function: function.clone(),
            geometry: launch.geometry,
            packed,
            spans,
            memory,
        };
        self.launches.borrow_mut().push(recorded);
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Graph> {
        let (context, recorded) = (self.context, self.launches.into_inner());
        let spans = Vec::from_iter(recorded.iter().map(|launch| || launch.spans.clone()));
        let launches = Vec::from_iter(recorded.iter().zip(&spans).map(|(launch, spans)| Launch {
            function: launch.function.symbol.handle,
            geometry: launch.geometry,
            packed: &launch.packed,
            offsets: &launch.function.plan.offsets,
            spans,
        }));
        context.library.collect();
        // SAFETY: each launch passed its checks, and the graph keeps its code and memory.
        let handle = context
            .link
            .call(|driver| unsafe { driver.create_graph(&launches) })?;
        let modules = Vec::from_iter(recorded.iter().map(|launch| launch.function.module.clone()));
        let executable = Retained::new(&context.link, Resource::Graph(handle), Box::new(modules));
        let memory = recorded
            .iter()
            .flat_map(|launch| launch.memory.iter().cloned())
            .collect();
        Ok(Graph {
            handle,
            executable: Arc::new(executable),
            memory,
            context,
        })
    }
}

/// A recorded sequence of launches.
///
/// It keeps its buffers alive without borrowing them, so they can be read and rewritten between
/// replays. Scalar arguments stay as recorded.
pub struct Graph {
    handle: Handle,
    executable: Arc<Retained>,
    memory: Vec<(Arc<Allocation>, Intent)>,
    context: Arc<Context>,
}

impl Graph {
    /// Queues the launches on a device or a stream.
    pub fn replay(&self, on: &impl Queue) -> Result<()> {
        let Destination::Stream(stream) = on.destination() else {
            return Err(Error::Unsupported {
                reason: "a graph cannot be replayed into a recording".into(),
            });
        };
        stream.context.owns(&self.context, || "the graph".into())?;
        let _alone = self
            .context
            .replay_gate
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        let memory = self
            .memory
            .iter()
            .map(|(allocation, intent)| (allocation.usage(), *intent));
        // A driver runs one replay of a graph at a time.
        let uses = memory.chain([(&self.executable.usage, Intent::Write)]);
        // SAFETY: the launches passed their checks, and their code and memory are held until they end.
        Usage::around(&stream.timeline, uses, |driver| unsafe {
            driver.launch_graph(stream.timeline.handle, self.handle)
        })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.context.library.retire(self.executable.clone());
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").finish_non_exhaustive()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("launches", &self.launches.borrow().len())
            .finish()
    }
}
