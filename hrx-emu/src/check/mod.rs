//! The observer that finds the bugs that a GPU would not notice.
//!
//! `history` records each access in the `shadow` and, by the `order` of the waves, turns up the earlier ones
//! that it may race with. `races` judges those. A read that races, or finds unwritten bytes, is not yet a bug:
//! `doubts` follows its value until it matters. `instructions` has the checks that need no memory.

mod doubts;
mod finding;
mod history;
mod instructions;
mod knowledge;
mod order;
mod private;
mod races;
mod shadow;
mod stores;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use self::doubts::{Decoded, Doubts};
use self::finding::Finding;
use self::history::History;
use self::knowledge::Counter;
use self::order::Order;
use self::private::Private;
use self::shadow::{Kind, Pages, Record};
use self::stores::{Storer, Stores};
use crate::analysis::{Pending, Uses};
use crate::code::Code;
use crate::fault::Violation;
use crate::machine::memory::{AddressSpace, Memory};
use crate::machine::observer::{Fence, Observer, Touch, Verdict};
use crate::machine::{Op, Wave};

/// The checker's bit of [`Wave::watchers`].
const WATCHER: u8 = 1;

/// What the checkers of a launch share.
#[derive(Default)]
pub(crate) struct LaunchState {
    pages: Pages,
    stores: Stores,
}

/// What a checker needs to know of the launch.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub code: &'a Code,
    pub space: &'a AddressSpace<'a>,
    pub waves: u32,
    pub shared_bytes: u64,
    pub one_compute_unit: bool,
}

#[derive(Default)]
struct WaveState {
    doubts: Doubts,
    private: Private,
    /// Its loads under way, while it runs code that may not wait for them.
    pending: Option<Pending>,
}

impl WaveState {
    /// Asks for every instruction of the wave for as long as there is something to follow.
    fn watch(&self, wave: &mut Wave) {
        let follows = self.pending.is_some() || !self.doubts.is_empty();
        wave.watchers = wave.watchers & !WATCHER | if follows { WATCHER } else { 0 };
    }
}

pub(crate) struct Checker<'a> {
    subject: Subject<'a>,
    order: Order,
    history: History<'a>,
    storer: Storer<'a>,
    waves: Vec<WaveState>,
    /// The kind of the store that is being made.
    store_kind: Kind,
    /// A wave to try instructions on.
    spare: Option<Box<Wave>>,
    /// Answers about the code, kept here so that asking again takes no lock.
    decoded: Vec<Option<Rc<Decoded>>>,
    uses: BTreeMap<u32, Arc<Uses>>,
    may_skip_a_wait: BTreeMap<u32, bool>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(launch: &'a LaunchState, subject: Subject<'a>) -> Self {
        let code = subject.code;
        Self {
            subject,
            order: Order::new(
                subject.waves,
                code.shape.lanes(),
                code.analysis.acquires(),
                subject.one_compute_unit,
            ),
            history: History::new(&launch.pages, subject.shared_bytes),
            storer: Storer::new(&launch.stores),
            waves: (0..subject.waves).map(|_| WaveState::default()).collect(),
            store_kind: Kind::Write,
            spare: None,
            decoded: Vec::new(),
            uses: BTreeMap::new(),
            may_skip_a_wait: BTreeMap::new(),
        }
    }

    #[inline(always)]
    fn index(&self, wave: &Wave) -> usize {
        self.order.wave_of(wave.first_thread)
    }

    fn uses(&mut self, address: u32) -> &Uses {
        let analysis = &self.subject.code.analysis;
        self.uses
            .entry(address)
            .or_insert_with(|| analysis.uses(address))
    }

    fn report(&self, finding: &Finding) -> Box<Violation> {
        finding.violation(self.subject.space, &self.subject.code.image)
    }

    /// Records an access, and judges what that turns up.
    #[inline(always)]
    fn record(
        &mut self,
        wave: &mut Wave,
        op: &Op,
        touch: &Touch<'_>,
        kind: Kind,
        counter: Counter,
        shared: &[u8],
    ) -> Verdict {
        let thread = if touch.is_scalar() {
            wave.first_active()
        } else {
            wave.thread(op, 0)
        };
        let access = Record {
            mask: 0,
            time: self.order.now,
            group: self.order.group,
            instruction: op.address,
            thread: thread as u16,
            origin: 0,
            bytes_per_lane: touch.bytes,
            register: op.access.register,
            kind,
            counter,
        };
        self.history.record(&self.order, touch, access);
        if self.history.findings.suspects.is_empty() {
            return Ok(());
        }
        self.judge(wave, op, touch, shared)
    }

    /// Learns what the writes that the wave has just read tell it, if it acts on their value.
    fn receive(&mut self, wave: &Wave, op: &Op, touch: &Touch<'_>) {
        let uses = self.uses(op.address);
        if uses.decides && (op.access.coherent || uses.synchronises) {
            let index = self.index(wave);
            self.history
                .each_message(touch, |message| self.order.receive(index, message));
        }
    }
}

#[inline(always)]
fn counter_of(memory: Memory<'_>, global: Counter) -> Counter {
    if let Memory::Shared = memory {
        Counter::Shared
    } else {
        global
    }
}

impl Observer for Checker<'_> {
    fn begin(&mut self, group: u64) {
        self.order.begin(group);
        self.history.begin();
        for wave in &mut self.waves {
            if !wave.doubts.is_empty() {
                wave.doubts = Doubts::default();
            }
            wave.private.clear();
        }
    }

    fn enter(&mut self, wave: &mut Wave, address: u32) {
        let analysis = &self.subject.code.analysis;
        let is_hasty = *self
            .may_skip_a_wait
            .entry(address)
            .or_insert_with(|| analysis.may_skip_a_wait(address));
        let index = self.index(wave);
        self.waves[index].pending = is_hasty.then(Pending::default);
        self.waves[index].watch(wave);
    }

    fn instruction(&mut self, wave: &mut Wave, op: &Op) -> Verdict {
        self.check_instruction(wave, op)
    }

    fn loaded(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Verdict {
        match touch.memory {
            Memory::Global(area) if !area.changes => return Ok(()),
            Memory::Private => {
                self.load_private(wave, op, touch);
                return Ok(());
            }
            Memory::Global(_) if !op.access.coherent => self.order.filled_caches(),
            _ => {}
        }
        let counter = counter_of(touch.memory, Counter::Loads);
        self.order.start(wave, counter);
        let may_be_flag =
            op.access.coherent || counter == Counter::Shared || self.subject.one_compute_unit;
        if self.order.has_fences && may_be_flag {
            self.receive(wave, op, touch);
        }
        // An atomic or volatile load races with nothing, since the store that it awaits looks plain.
        if op.access.coherent && counter != Counter::Shared {
            return Ok(());
        }
        self.record(wave, op, touch, Kind::Read, counter, &[])
    }

    fn storing(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>, shared: &[u8]) -> Verdict {
        if let Memory::Private = touch.memory {
            self.store_private(wave, op, touch);
            return Ok(());
        }
        let index = self.index(wave);
        if !self.waves[index].doubts.is_empty() {
            self.check_stored_value(wave, op, touch)?;
        }
        let counter = counter_of(touch.memory, Counter::Stores);
        if self.order.start(wave, counter) {
            let is_atomic = self.order.take_release(index) || op.access.volatile;
            self.store_kind = if is_atomic {
                Kind::Publish
            } else {
                Kind::Write
            };
            self.history.findings.overwritten_load = None;
        }
        if self.order.has_fences {
            let new = self.order.message(index, counter == Counter::Shared);
            self.history
                .each_message(touch, |message| message.clone_from(&new));
        }
        self.storer.begin();
        self.record(wave, op, touch, self.store_kind, counter, shared)
            .inspect_err(|_| self.storer.end())
    }

    fn stored(&mut self) {
        self.storer.end();
    }

    fn updating(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) -> Verdict {
        if let Memory::Private = touch.memory {
            return Ok(());
        }
        let index = self.index(wave);
        let counter = counter_of(
            touch.memory,
            if op.access.coherent {
                Counter::Loads
            } else {
                Counter::Stores
            },
        );
        self.order.start(wave, counter);
        self.order.take_release(index);
        if self.order.has_fences {
            let new = self.order.message(index, counter == Counter::Shared);
            self.history
                .each_message(touch, |message| message.add(&new));
        }
        self.record(wave, op, touch, Kind::Update, counter, &[])
    }

    fn updated(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) {
        if self.order.has_fences && op.access.coherent && !matches!(touch.memory, Memory::Private) {
            self.receive(wave, op, touch);
        }
    }

    fn fence(&mut self, wave: &Wave, fence: Fence) {
        self.order.fence(self.index(wave), fence);
    }

    fn waited(&mut self, wave: &Wave, left: u8) {
        self.order.waited(wave, left);
    }

    fn barrier(&mut self) {
        self.order.barrier();
    }
}
