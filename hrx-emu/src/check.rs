//! Finds data races and reads of unwritten workgroup memory.
//!
//! A checked launch runs on one thread: workgroups in order, and the waves of each from barrier to barrier.
//! Every word of memory remembers its last write and an earlier read, each with the time on one clock. Two
//! accesses are ordered if they are by one wave, whose lanes move in step; or by one workgroup with a
//! barrier between; or if the later wave has seen, through an atomic operation and a fence, a write made
//! after the earlier access.

use std::collections::BTreeMap;

use crate::fault::Trouble;
use crate::isa::Fence;
use crate::machine::memory::Location;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Read,
    /// An atomic or volatile load.
    Observe,
    Write,
    /// A write of the value that is already there.
    Rewrite,
    /// A volatile store, or the first after a release fence.
    Publish,
    /// An atomic operation whose old value is dropped.
    Update,
    /// An atomic operation whose old value is returned.
    Exchange,
}

impl Kind {
    fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write | Self::Rewrite)
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Read | Self::Observe => "read",
            Self::Write | Self::Rewrite | Self::Publish => "write",
            Self::Update | Self::Exchange => "atomic update",
        }
    }
}

/// One lane's access to at most four bytes.
pub(crate) struct Event<'a> {
    pub kind: Kind,
    pub location: Location<'a>,
    pub host: *mut u8,
    pub bytes: usize,
    pub thread: u32,
    pub instruction: u32,
}

/// A past access to a word. Time zero means that there was none.
#[derive(Clone, Copy, Default)]
struct Record {
    time: u64,
    instruction: u32,
    thread: u16,
    kind: Kind,
    /// One bit for each byte of the word.
    bytes: u8,
}

#[derive(Clone, Copy, Default)]
struct Word {
    write: Record,
    read: Record,
}

/// What a wave knows of other waves' past.
#[derive(Clone, Copy, Default)]
struct Knowledge {
    /// The time of the latest write that it has read atomically.
    observed: u64,
    /// `observed`, as of its last workgroup fence.
    acquired: u64,
    device_fence: bool,
    releasing: bool,
    /// It lost its turn between barriers.
    interrupted: bool,
}

const PAGE_WORDS: usize = 1024;

/// The records of global memory, by host address, so that arguments that overlap are one memory.
#[derive(Default)]
struct Pages {
    numbers: BTreeMap<usize, usize>,
    pages: Vec<Box<[Word]>>,
    last: Option<(usize, usize)>,
}

impl Pages {
    fn word(&mut self, word: usize) -> &mut Word {
        let page = word / PAGE_WORDS;
        let number = match self.last {
            Some((last, number)) if last == page => number,
            _ => *self.numbers.entry(page).or_insert_with(|| {
                self.pages.push(vec![Word::default(); PAGE_WORDS].into());
                self.pages.len() - 1
            }),
        };
        self.last = Some((page, number));
        &mut self.pages[number][word % PAGE_WORDS]
    }
}

pub(crate) struct Checker {
    wave_size: u32,
    now: u64,
    /// When the current store instruction, the last barrier, and each workgroup so far began.
    store_start: u64,
    barrier_time: u64,
    group_starts: Vec<u64>,
    waves: [Knowledge; 32],
    global: Pages,
    shared: Vec<Word>,
    /// One bit for each byte of each word of workgroup memory.
    written: Vec<u8>,
    /// Plain reads of words that others update atomically. Such a read is how a compare-and-swap loop
    /// starts, so it is a race only if the wave reaches a barrier or its end without updating the word.
    suspects: BTreeMap<(usize, usize), Trouble>,
}

impl Checker {
    pub(crate) fn new(wave_size: u32, shared_bytes: usize) -> Self {
        Self {
            wave_size,
            now: 1,
            store_start: 0,
            barrier_time: 0,
            group_starts: Vec::new(),
            waves: Default::default(),
            global: Pages::default(),
            shared: vec![Word::default(); shared_bytes.div_ceil(4)],
            written: vec![0; shared_bytes.div_ceil(4)],
            suspects: BTreeMap::new(),
        }
    }

    fn wave(&self, thread: u32) -> usize {
        (thread >> self.wave_size.trailing_zeros()) as usize
    }

    pub(crate) fn begin_workgroup(&mut self) {
        self.now += 1;
        self.group_starts.push(self.now);
        self.barrier_time = self.now;
        self.waves = Default::default();
        self.shared.fill(Word::default());
        self.written.fill(0);
    }

    pub(crate) fn pass_barrier(&mut self) {
        self.now += 1;
        self.barrier_time = self.now;
        let observed = self
            .waves
            .iter()
            .map(|wave| wave.observed)
            .max()
            .unwrap_or(0);
        let device_fence = self.waves.iter().any(|wave| wave.device_fence);
        self.waves.fill(Knowledge {
            observed,
            device_fence,
            ..Knowledge::default()
        });
    }

    /// Notes that a wave's turn is over, because it is waiting or has ended, or else is `interrupted`.
    pub(crate) fn end_turn(&mut self, thread: u32, interrupted: bool) -> Option<Trouble> {
        self.now += 1;
        let wave = self.wave(thread);
        self.waves[wave].interrupted = interrupted;
        let suspect = self.suspects.range((wave, 0)..(wave + 1, 0)).next();
        suspect
            .filter(|_| !interrupted)
            .map(|(_, trouble)| trouble.clone())
    }

    pub(crate) fn fence(&mut self, thread: u32, fence: Fence) {
        let wave = &mut self.waves[self.wave(thread)];
        match fence {
            Fence::Release => wave.releasing = true,
            Fence::AcquireWorkgroup => wave.acquired = wave.observed,
            Fence::AcquireDevice => wave.device_fence = true,
        }
    }

    /// Notes the start of an instruction that writes, and says whether it follows a release fence.
    pub(crate) fn begin_store(&mut self, thread: u32) -> bool {
        self.now += 1;
        self.store_start = self.now;
        std::mem::take(&mut self.waves[self.wave(thread)].releasing)
    }

    pub(crate) fn note(&mut self, event: &Event<'_>) -> Option<Trouble> {
        let address = match event.location {
            Location::Global(area, _) if area.changes => event.host as usize,
            Location::Shared(offset) => offset as usize,
            _ => return None,
        };
        // An unaligned access reaches into the next word.
        let bytes = ((1 << event.bytes) - 1) << (address % 4);
        let first = self.note_word(event, address / 4, bytes & 15);
        if first.is_some() || bytes < 16 {
            first
        } else {
            self.note_word(event, address / 4 + 1, bytes >> 4)
        }
    }

    #[inline]
    fn word(&mut self, event: &Event<'_>, index: usize) -> &mut Word {
        if let Location::Shared(_) = event.location {
            &mut self.shared[index]
        } else {
            self.global.word(index)
        }
    }

    fn in_this_group(&self, past: &Record) -> bool {
        self.group_starts
            .last()
            .is_some_and(|&start| past.time >= start)
    }

    fn by_wave(&self, past: &Record, wave: usize) -> bool {
        self.in_this_group(past) && self.wave(past.thread.into()) == wave
    }

    fn is_ordered(&self, past: &Record, wave: usize) -> bool {
        let knows = &self.waves[wave];
        past.time
            <= if knows.device_fence {
                knows.observed
            } else {
                0
            }
            || self.by_wave(past, wave)
            || self.in_this_group(past)
                && (past.time < self.barrier_time || past.time <= knows.acquired)
    }

    fn note_word(&mut self, event: &Event<'_>, index: usize, bytes: u8) -> Option<Trouble> {
        let (kind, wave) = (event.kind, self.wave(event.thread));
        let Word {
            mut write,
            mut read,
        } = *self.word(event, index);
        let thread = event.thread as u16;
        let this = Record {
            time: self.now,
            instruction: event.instruction,
            thread,
            kind,
            bytes,
        };
        let clashes = |past: &Record| past.bytes & bytes != 0 && !self.is_ordered(past, wave);
        let (write_clashes, read_clashes) = (clashes(&write), clashes(&read));
        let mut trouble = None;
        match kind {
            Kind::Observe => {}
            Kind::Read => {
                if write_clashes && matches!(write.kind, Kind::Update | Kind::Exchange) {
                    let race = self.race(event, &write);
                    self.suspects.entry((wave, index)).or_insert(race);
                } else if write_clashes {
                    trouble = Some(self.race(event, &write));
                }
                // A read that is still unordered is the likelier to clash with a later write.
                if self.is_ordered(&read, wave) {
                    read = self.merged(&read, this, wave);
                }
            }
            // Any order of equal writes gives the same result.
            Kind::Rewrite if write_clashes && !write.kind.is_atomic() => {}
            _ => {
                let same_store = write.time == self.store_start
                    && write.thread != thread
                    && write.bytes & bytes != 0;
                let may_swap = self.in_this_group(&read)
                    && self.waves[self.wave(read.thread.into())].interrupted;
                if write_clashes && !(kind.is_atomic() && write.kind.is_atomic())
                    || same_store && kind == Kind::Write
                {
                    trouble = Some(self.race(event, &write));
                } else if read_clashes && !(kind.is_atomic() && may_swap) {
                    trouble = Some(self.race(event, &read));
                }
                if kind.is_atomic() {
                    self.suspects.remove(&(wave, index));
                    if self.by_wave(&read, wave) {
                        read = Record::default();
                    }
                }
            }
        }
        if matches!(kind, Kind::Observe | Kind::Exchange) {
            self.waves[wave].observed = self.waves[wave].observed.max(write.time);
        }
        if !matches!(kind, Kind::Read | Kind::Observe) {
            write = if write.time == self.now {
                self.merged(&write, this, wave)
            } else {
                this
            };
        }
        *self.word(event, index) = Word { write, read };
        trouble.or_else(|| self.track_written(event, index, bytes))
    }

    /// `this`, with the bytes of `past` if the same wave touched those since the last barrier.
    fn merged(&self, past: &Record, this: Record, wave: usize) -> Record {
        let recent = past.time >= self.barrier_time && self.by_wave(past, wave);
        Record {
            bytes: this.bytes | if recent { past.bytes } else { 0 },
            ..this
        }
    }

    pub(crate) fn is_unwritten(&self, event: &Event<'_>) -> bool {
        matches!(event.location, Location::Shared(offset) if self.written[offset as usize / 4] == 0)
    }

    fn track_written(&mut self, event: &Event<'_>, index: usize, bytes: u8) -> Option<Trouble> {
        let Location::Shared(_) = event.location else {
            return None;
        };
        if matches!(event.kind, Kind::Write | Kind::Rewrite | Kind::Publish) {
            self.written[index] |= bytes;
        }
        // A word that is partly written is a struct with padding, or narrow values that are read together.
        (self.written[index] & bytes == 0).then(|| {
            let (noun, place) = (event.kind.noun(), event.location.describe());
            Trouble::new(format!(
                "this {noun} of {place} comes before any write to it"
            ))
            .on_thread(event.thread)
        })
    }

    #[cold]
    fn race(&self, event: &Event<'_>, past: &Record) -> Trouble {
        let (noun, place) = (event.kind.noun(), event.location.describe());
        let group = self
            .group_starts
            .partition_point(|&start| start <= past.time) as u64
            - 1;
        Trouble::new(format!(
            "data race: this {noun} of {place} is not ordered with another lane's {}",
            past.kind.noun()
        ))
        .on_thread(event.thread)
        .at(event.instruction)
        .with_other(group, past.thread.into(), past.instruction)
    }
}
