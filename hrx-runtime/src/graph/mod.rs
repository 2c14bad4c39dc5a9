//! Work that is checked once and replayed many times. `dependencies` orders the steps of a recording.

mod dependencies;

use std::fmt;
use std::sync::Arc;

use crate::context::{Context, Retained};
use crate::driver::{Handle, Resource, Span};
use crate::memory::Loan;
use crate::order::{Intent, Usage};
use crate::queue::Destination;
use crate::recording::step::{HeldClaim, Step};
use crate::region::Allocation;
use crate::{Device, Error, Queue, Recorder, Result};

/// HIP keeps the old arguments of each launch that is changed, so a graph is built anew after this many.
const CHANGES_BEFORE_REBUILDING: usize = 100_000;

/// A recorded sequence of launches, copies and fills.
///
/// It keeps its buffers alive without borrowing them, so they can be read and rewritten between
/// replays. Scalar arguments stay as recorded, until [`Self::update`] changes them.
///
/// A replay is safe to call, so whoever records an `unsafe` launch answers for every replay of it: the
/// kernel must stay within its buffers whatever they hold by then. If that depends on their contents, as
/// with a table of indices, keep the graph and those buffers private to the code that upholds it.
///
/// ```
/// # #[hrx::kernel(workgroup = 64, items = n, unsafe(trusted))]
/// # fn twice(#[len(n)] values: &mut [u32], n: u32) {
/// #     "unsigned i = blockIdx.x * 64 + threadIdx.x; if (i < n) values[i] *= 2;"
/// # }
/// # fn main() -> hrx::Result<()> {
/// # let device = hrx::Device::emulator()?;
/// let mut values = device.upload(&[1u32])?;
/// let graph = device.record(|recorder| Twice { values: &mut values, n: 1 }.launch(recorder))?;
/// for _ in 0..3 {
///     graph.replay(&device)?;
/// }
/// assert_eq!(values.to_vec()?, [8]);
/// # Ok(()) }
/// ```
pub struct Graph {
    handle: Handle,
    executable: Arc<Retained>,
    steps: Vec<Step>,
    claims: Vec<HeldClaim>,
    /// The pinned and mapped buffers that it uses.
    host_buffers: Vec<Arc<Allocation>>,
    takes_bools: bool,
    changes: usize,
    context: Arc<Context>,
}

impl Device {
    /// Records the launches, copies and fills of `work`, to [replay](Graph::replay) them later.
    ///
    /// While `work` runs, all that this thread gives the device is recorded, on any stream, and nothing
    /// runs. A buffer that is made or written by the host there, and that the graph then changes, starts
    /// each replay with those contents. Events, and the host's use of a buffer between two steps, are errors.
    ///
    /// An `unsafe` launch that is recorded must be sound at every replay; see [`Graph`].
    pub fn record(&self, work: impl FnOnce(&Recorder) -> Result<()>) -> Result<Graph> {
        Graph::build(self.context(), Recorder::run(self.context(), work)?)
    }

    /// As [`Self::record`], for `work` that can fail with an error of your own, such as `anyhow`'s.
    pub fn try_record<E: From<Error>>(
        &self,
        work: impl FnOnce(&Recorder) -> Result<(), E>,
    ) -> Result<Graph, E> {
        let mut failure = None;
        let graph = self.record(|recorder| {
            work(recorder).map_err(|error| {
                failure = Some(error);
                Error::Unsupported {
                    reason: "the recording was given up".into(),
                }
            })
        });
        failure.map_or_else(|| Ok(graph?), Err)
    }
}

impl Graph {
    fn build(context: &Arc<Context>, steps: Vec<Step>) -> Result<Self> {
        context.library.collect();
        let handle = context.driver.call(|driver| {
            // SAFETY: each step passed its checks, and the graph keeps its code and memory.
            unsafe { driver.create_graph(&dependencies::nodes(&steps)) }
        })?;
        let modules: Vec<_> = steps
            .iter()
            .filter_map(|step| step.module.clone())
            .collect();
        let mut host_buffers: Vec<_> = steps
            .iter()
            .flat_map(|step| &step.memory)
            .map(|(region, _)| region.allocation.clone())
            .filter(|allocation| allocation.is_held_by_host())
            .collect();
        host_buffers.sort_unstable_by_key(Arc::as_ptr);
        host_buffers.dedup_by_key(|allocation| Arc::as_ptr(allocation));
        Ok(Self {
            handle,
            executable: Retained::new(&context.driver, Resource::Graph(handle), modules),
            claims: dependencies::replay_claims(&steps),
            host_buffers,
            takes_bools: takes_bools(&steps),
            steps,
            changes: 0,
            context: context.clone(),
        })
    }

    /// Records `work` in place of what the graph holds, with every contract checked again.
    ///
    /// Where only scalar arguments and grids differ, it waits for earlier replays and changes just those
    /// launches, which is much quicker than a new graph. If `work` fails, the graph stays as it was.
    pub fn update(&mut self, work: impl FnOnce(&Recorder) -> Result<()>) -> Result<()> {
        let steps = Recorder::run(&self.context, work)?;
        let is_alike = steps.len() == self.steps.len()
            && steps
                .iter()
                .zip(&self.steps)
                .all(|(new, old)| new.is_like(old));
        if !is_alike || self.changes > CHANGES_BEFORE_REBUILDING {
            *self = Self::build(&self.context, steps)?;
            return Ok(());
        }
        self.executable.usage.whole(Intent::Write).wait()?;
        self.takes_bools |= takes_bools(&steps);
        let mut node = 0;
        for (old, new) in self.steps.iter_mut().zip(steps) {
            if let Some((was, launch)) = old.launch().zip(new.launch())
                && (was.packed != launch.packed || was.geometry != launch.geometry)
            {
                self.context.driver.call(|driver| {
                    // SAFETY: the launch passed its checks, and takes the place of one with the same code and
                    // memory. No replay is running.
                    unsafe { driver.update_graph(self.handle, node, &launch.as_launch()) }
                })?;
                self.changes += 1;
            }
            node += new.node_count();
            *old = new;
        }
        Ok(())
    }

    /// Queues the work on a device or a stream.
    ///
    /// # Errors
    /// If the graph uses a pinned or mapped buffer. [`Self::replay_with`] takes those.
    pub fn replay(&self, on: &impl Queue) -> Result<()> {
        self.replay_with(on, &[])
    }

    /// As [`Self::replay`], given a [loan](crate::HostBuffer::lend) of each pinned or mapped buffer that the
    /// graph uses. A loan shows that the host holds no reference into its buffer.
    pub fn replay_with(&self, on: &impl Queue, loans: &[Loan<'_>]) -> Result<()> {
        let stream = match on.destination() {
            Destination::Stream(stream) if Recorder::current(&stream.context).is_none() => stream,
            _ => {
                return Err(Error::Unsupported {
                    reason: "a graph cannot be replayed into a recording".into(),
                });
            }
        };
        stream.context.owns(&self.context, || "the graph".into())?;
        let is_missing = |allocation: &Allocation| {
            allocation.is_held_by_host() && !loans.iter().any(|loan| loan.is_of(allocation))
        };
        if self
            .host_buffers
            .iter()
            .any(|allocation| is_missing(allocation))
        {
            return Err(Error::Unsupported {
                reason: "the graph uses a pinned or mapped buffer that was not lent to it; call \
                         `graph.replay_with(on, &[buffer.lend()])`"
                    .into(),
            });
        }
        let _alone = self.context.queue_alone();
        if self.takes_bools {
            self.check_bools()?;
        }
        // A driver runs one replay of a graph at a time.
        let itself = self.executable.usage.whole(Intent::Write);
        let claims = self.claims.iter().map(HeldClaim::borrowed).chain([itself]);
        // SAFETY: the steps passed their checks, and their code and memory are held until they end.
        Usage::around(&stream.timeline, claims, |driver| unsafe {
            driver.launch_graph(stream.timeline.handle, self.handle)
        })
    }

    fn check_bools(&self) -> Result<()> {
        const NO_ARGUMENTS: &Vec<Span> = &Vec::new();
        for step in &self.steps {
            let spans = step.launch().map_or(NO_ARGUMENTS, |launch| &launch.spans);
            for (region, intent) in step.inputs() {
                region.check_bools(*intent, step.name(), spans)?;
            }
        }
        Ok(())
    }
}

fn takes_bools(steps: &[Step]) -> bool {
    steps
        .iter()
        .flat_map(Step::inputs)
        .any(|(region, _)| region.holds_bools())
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
