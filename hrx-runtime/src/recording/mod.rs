//! Collects each `step` of a graph. While it does, all work that its thread gives the device comes here.

pub(crate) mod step;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use self::step::{Action, RecordedLaunch, Step, UsageKey, usage_key};
use crate::context::{Context, Loaded, Retained};
use crate::driver::{Launch, Transfer};
use crate::order::Intent;
use crate::region::Region;
use crate::{Error, Result};

thread_local! {
    /// The recordings that this thread is within, the innermost last.
    static ACTIVE: RefCell<Vec<Rc<Recorder>>> = const { RefCell::new(Vec::new()) };
}

/// Takes work in place of a stream, within [`Device::record`](crate::Device::record).
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let mut source = device.zeros::<u32>(2)?;
/// let mut destination = device.zeros::<u32>(2)?;
/// let graph = device.record(|recorder| {
///     recorder.fill(&mut source, 7)?;
///     recorder.copy(&mut destination, &source)
/// })?;
/// assert_eq!(destination.to_vec()?, [0, 0]);
/// graph.replay(&device)?;
/// assert_eq!(destination.to_vec()?, [7, 7]);
/// # Ok::<(), hrx::Error>(())
/// ```
pub struct Recorder {
    pub(crate) context: Arc<Context>,
    steps: RefCell<Vec<Step>>,
    /// How the steps so far use each allocation, but for the host's initial writes.
    uses: RefCell<HashMap<UsageKey, Vec<(Region, Intent)>>>,
    /// The call of [`Self::side_by_side`] that is running, and how many there have been.
    group: Cell<Option<usize>>,
    groups: Cell<usize>,
}

/// Ends a recording, also when its closure panics.
struct Activation<'a>(&'a Context);

impl Drop for Activation<'_> {
    fn drop(&mut self) {
        ACTIVE.with_borrow_mut(Vec::pop);
        self.0.recordings.fetch_sub(1, Relaxed);
    }
}

fn unrecordable<T>(reason: String) -> Result<T> {
    Err(Error::Unsupported { reason })
}

impl Recorder {
    /// The steps that `work` records.
    pub(crate) fn run(
        context: &Arc<Context>,
        work: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Vec<Step>> {
        let recorder = Rc::new(Self {
            context: context.clone(),
            steps: RefCell::default(),
            uses: RefCell::default(),
            group: Cell::new(None),
            groups: Cell::new(0),
        });
        context.recordings.fetch_add(1, Relaxed);
        ACTIVE.with_borrow_mut(|active| active.push(recorder.clone()));
        let activation = Activation(context);
        work(&recorder)?;
        drop(activation);
        let steps = recorder.steps.take().into_iter();
        steps
            .filter_map(|step| recorder.resolve(step).transpose())
            .collect()
    }

    /// The recording on `context` that this thread is within.
    #[inline]
    pub(crate) fn current(context: &Context) -> Option<Rc<Self>> {
        if context.recordings.load(Relaxed) == 0 {
            return None;
        }
        let is_ours = |recorder: &&Rc<Self>| std::ptr::eq(&*recorder.context, context);
        let find = |active: &RefCell<Vec<Rc<Self>>>| active.borrow().iter().rfind(is_ours).cloned();
        ACTIVE.try_with(find).ok().flatten()
    }

    /// Fails within a recording on `context`, which `what` cannot be part of.
    pub(crate) fn forbid(context: &Context, what: &str) -> Result<()> {
        match Self::current(context) {
            Some(_) => Self::refuse(what),
            None => Ok(()),
        }
    }

    pub(crate) fn refuse<T>(what: &str) -> Result<T> {
        unrecordable(format!(
            "{what} cannot be recorded; do it around the replay"
        ))
    }

    /// Lets what `work` records run side by side, as if each call had a stream of its own: a step waits only
    /// for those that write memory it uses, or use memory it writes. All of it comes after what was
    /// recorded before, and before what is recorded after.
    ///
    /// hrx does not see a kernel's use of a `__device__` variable, or of an address that the program stored in a
    /// buffer, so kernels that communicate through those do not belong here.
    ///
    /// ```
    /// # let device = hrx::Device::emulator()?;
    /// let mut left = device.zeros::<u32>(2)?;
    /// let mut right = device.zeros::<u32>(2)?;
    /// let graph = device.record(|recorder| {
    ///     recorder.side_by_side(|| {
    ///         recorder.fill(&mut left, 1)?;
    ///         recorder.fill(&mut right, 2)
    ///     })
    /// })?;
    /// graph.replay(&device)?;
    /// assert_eq!(right.to_vec()?, [2, 2]);
    /// # Ok::<(), hrx::Error>(())
    /// ```
    pub fn side_by_side<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outer = self.group.get();
        self.groups.set(self.groups.get() + 1);
        self.group.set(outer.or(Some(self.groups.get())));
        let result = work();
        self.group.set(outer);
        result
    }

    pub(crate) fn push_launch(
        &self,
        function: &Arc<Loaded>,
        launch: &Launch<'_>,
        memory: Vec<(Region, Intent)>,
        is_cooperative: bool,
    ) -> Result<()> {
        let launch = RecordedLaunch {
            function: function.clone(),
            geometry: launch.geometry,
            packed: launch.packed.to_vec(),
            spans: launch.spans.list(),
        };
        self.push(Step {
            module: Some((function.module.clone(), Intent::Read)),
            cooperation: is_cooperative.then(|| self.context.cooperation.clone()),
            ..self.step(Action::Launch(launch), memory)
        })
    }

    pub(crate) fn push_transfers(
        &self,
        transfers: Vec<Transfer>,
        memory: Vec<(Region, Intent)>,
    ) -> Result<()> {
        self.push(self.step(Action::Transfers(transfers), memory))
    }

    /// Records `copy`, from `source` to a variable of `module`.
    pub(crate) fn push_variable(
        &self,
        module: Arc<Retained>,
        source: &Region,
        copy: Transfer,
    ) -> Result<()> {
        self.push(Step {
            module: Some((module, Intent::Write)),
            ..self.step(
                Action::Transfers(vec![copy]),
                vec![(source.clone(), Intent::Read)],
            )
        })
    }

    fn push(&self, step: Step) -> Result<()> {
        // Bools are checked before a replay, and not between its steps.
        if step.inputs().any(|(bools, _)| self.may_spoil(bools)) {
            return unrecordable(format!(
                "{}: it takes as bools what an earlier step of the graph writes as another type; give both one \
                 type, or record two graphs",
                step.name()
            ));
        }
        let mut uses = self.uses.borrow_mut();
        for (region, intent) in &step.memory {
            region.allocation.mark_recorded();
            let key = usage_key(region.allocation.usage());
            uses.entry(key).or_default().push((region.clone(), *intent));
        }
        self.steps.borrow_mut().push(step);
        Ok(())
    }

    fn may_spoil(&self, bools: &Region) -> bool {
        bools.doubtful_bools().is_some()
            && self
                .steps
                .borrow()
                .iter()
                .flat_map(Step::written)
                .any(|other| bools.is_spoiled_by(other))
    }

    /// Whether a step so far uses `region` in a way that conflicts with `intent`.
    fn conflicts(&self, region: &Region, intent: Intent) -> bool {
        let uses = self.uses.borrow();
        let mut uses = uses
            .get(&usage_key(region.allocation.usage()))
            .into_iter()
            .flatten();
        uses.any(|(other, theirs)| other.overlaps(region) && intent.max(*theirs) == Intent::Write)
    }

    /// Called before the host uses `region`. Within a recording, that happens once, and before all of its work.
    pub(crate) fn note_host_use(region: &Region, intent: Intent) -> Result<()> {
        let Some(recorder) = Self::current(&region.allocation.context) else {
            return Ok(());
        };
        if recorder.conflicts(region, intent) {
            return unrecordable(
                "the host cannot use a buffer between the steps of a graph; use it around the replay, or record a \
                 copy to or from a pinned buffer"
                    .into(),
            );
        }
        if intent == Intent::Write {
            recorder.push_initial(region, false);
        }
        Ok(())
    }

    /// Notes that `region` has its first contents.
    pub(crate) fn push_initial(&self, region: &Region, is_zero: bool) {
        let step = self.step(
            Action::Initial { is_zero },
            vec![(region.clone(), Intent::Write)],
        );
        self.steps.borrow_mut().push(step);
    }

    /// Makes a replay restore initial contents that the graph changes. Others are the program's to change.
    fn resolve(&self, mut step: Step) -> Result<Option<Step>> {
        let Action::Initial { is_zero } = step.action else {
            return Ok(Some(step));
        };
        let region = step.memory[0].0.clone();
        if !self.conflicts(&region, Intent::Read) {
            return Ok(None);
        }
        step.action = if is_zero {
            Action::Transfers(region.fill_transfers(&[0]))
        } else {
            let saved = Region::unwritten(&self.context, region.bytes)?;
            if region.doubtful_bools().is_some() {
                saved.allocation.mark_retyped();
            }
            saved.queue_transfers(
                &self.context.main,
                Some(&region),
                &[saved.copy_transfer(&region)],
            )?;
            let restore = region.copy_transfer(&saved);
            step.memory.push((saved, Intent::Read));
            Action::Transfers(vec![restore])
        };
        Ok(Some(step))
    }

    fn step(&self, action: Action, memory: Vec<(Region, Intent)>) -> Step {
        Step {
            action,
            memory,
            module: None,
            cooperation: None,
            group: self.group.get(),
        }
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("steps", &self.steps.borrow().len())
            .finish()
    }
}
