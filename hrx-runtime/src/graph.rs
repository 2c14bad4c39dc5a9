//! Launches that are checked once and replayed many times.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, PoisonError};

use crate::code::{Loaded, Retained};
use crate::context::Context;
use crate::driver::{Geometry, Handle, Launch, Resource, Span};
use crate::launch::Destination;
use crate::memory::Region;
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
    memory: Vec<(Region, Intent)>,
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
        memory: Vec<(Region, Intent)>,
    ) -> Result<()> {
        let kernel = &function.plan.contract.name;
        for (region, _) in &memory {
            // A replay could not know that the host holds a reference into it.
            if region.allocation.is_host_visible() {
                return Err(Error::Unsupported {
                    reason: format!(
                        "{kernel}: a graph cannot use a pinned or mapped buffer; record with a device buffer, and \
                         copy around the replay"
                    ),
                });
            }
            // Bools are checked before a replay, and not between its launches.
            if region.doubtful_bools().is_some() && self.spoils(region) {
                return Err(Error::Unsupported {
                    reason: format!(
                        "{kernel}: it takes as bools what an earlier launch of the graph writes as another \
                         type; give both one type, or record two graphs"
                    ),
                });
            }
            region.allocation.mark_recorded();
        }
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

    fn spoils(&self, bools: &Region) -> bool {
        let launches = self.launches.borrow();
        let mut uses = launches.iter().flat_map(|launch| &launch.memory);
        uses.any(|(region, intent)| *intent == Intent::Write && bools.is_spoiled_by(region))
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
        let executable = Retained::new(&context.link, Resource::Graph(handle), modules);
        drop(launches);
        drop(spans);
        Ok(Graph {
            handle,
            executable: Arc::new(executable),
            launches: recorded,
            context,
        })
    }
}

/// A recorded sequence of launches.
///
/// It keeps its buffers alive without borrowing them, so they can be read and rewritten between
/// replays. Scalar arguments stay as recorded.
///
/// A replay is safe to call, so whoever records an `unsafe` launch answers for every replay of it: the
/// kernel must stay within its buffers whatever they hold by then. If that depends on their contents, as
/// with a table of indices, keep the graph and those buffers private to the code that upholds it.
pub struct Graph {
    handle: Handle,
    executable: Arc<Retained>,
    launches: Vec<Recorded>,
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
        for launch in &self.launches {
            let kernel = &launch.function.plan.contract.name;
            for (region, intent) in &launch.memory {
                region.check_bools(*intent, kernel, &|| launch.spans.clone())?;
            }
        }
        let memory = self.launches.iter().flat_map(|launch| &launch.memory);
        let memory = memory.map(|(region, intent)| (region.allocation.usage(), *intent));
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
