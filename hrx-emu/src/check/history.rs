//! Records each access in the shadow, and finds the earlier ones that it is not ordered with.

use super::knowledge::Knowledge;
use super::order::Order;
use super::shadow::{BLOCK_BYTES, Block, Kind, PAGE_BYTES, Page, PageCache, Pages, Record};
use crate::lock;
use crate::machine::lane::active_lanes;
use crate::machine::memory::Memory;
use crate::machine::observer::{Offsets, Touch};

/// Some bytes of a new access that need a closer look.
#[derive(Clone, Copy)]
pub(super) struct Suspect {
    /// Its mask has just those bytes.
    pub new: Record,
    /// The access that it conflicts with, or `None` if it reads bytes that nothing has written.
    pub past: Option<Record>,
    /// The offset of their block in the memory. It wraps if the block starts before the memory.
    pub block: u64,
}

/// What recording an access has turned up.
#[derive(Default)]
pub(super) struct Findings {
    pub suspects: Vec<Suspect>,
    /// The load by which the wave last read bytes that its current instruction overwrites.
    pub overwritten_load: Option<u32>,
}

/// What lets most accesses to a block of workgroup memory do without its records.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// When it was last recorded.
    time: u64,
    /// The bytes that two waves have read, rightly, since the last barrier and the last write. A later write races
    /// with one of those two, so more readers need no record.
    read_twice: u64,
}

pub(super) struct History<'a> {
    global: PageCache<'a>,
    shared: Page,
    /// One for each block of workgroup memory.
    summaries: Vec<Summary>,
    pub findings: Findings,
}

impl<'a> History<'a> {
    pub(super) fn new(pages: &'a Pages, shared_bytes: u64) -> Self {
        let shared = Page::new(shared_bytes);
        Self {
            global: PageCache::new(pages),
            summaries: vec![Summary::default(); shared.blocks.len()],
            shared,
            findings: Findings::default(),
        }
    }

    pub(super) fn begin(&mut self) {
        self.shared.forget_messages();
    }

    /// Records the lanes of `touch`. `access` describes lane zero, but for its place.
    #[inline(always)]
    pub(super) fn record(&mut self, order: &Order, touch: &Touch<'_>, access: Record) {
        let bytes = u64::from(touch.bytes);
        match touch.offsets {
            Offsets::Runs { starts, step }
                if touch.lanes == u32::MAX && (step != 0 || access.kind == Kind::Read) =>
            {
                let length = bytes + 15 * u64::from(step);
                if step != 0 && starts[1] == starts[0] + length {
                    return self.record_span(order, touch.memory, access, 0, starts[0], 2 * length);
                }
                self.record_span(order, touch.memory, access, 0, starts[0], length);
                // Lanes of one wave that read one place count as one.
                if starts[1] != starts[0] || access.kind != Kind::Read {
                    self.record_span(order, touch.memory, access, 16, starts[1], length);
                }
            }
            _ => self.record_lanes(order, touch, access),
        }
    }

    fn record_lanes(&mut self, order: &Order, touch: &Touch<'_>, access: Record) {
        let bytes = u64::from(touch.bytes);
        let mut first = touch.lanes.trailing_zeros() as usize;
        let mut start = touch.offset(first);
        let mut count = 0;
        active_lanes!(lane in touch.lanes => {
            let offset = touch.offset(lane);
            if lane == first + count as usize && offset == start + count * bytes {
                count += 1;
            } else if access.kind != Kind::Read || offset != start + (count - 1) * bytes {
                self.record_span(order, touch.memory, access, first, start, count * bytes);
                (first, start, count) = (lane, offset, 1);
            }
        });
        self.record_span(order, touch.memory, access, first, start, count * bytes);
    }

    /// Records `length` bytes at `offset`, which `lane` and its neighbours touch one after another.
    #[inline(always)]
    fn record_span(
        &mut self,
        order: &Order,
        memory: Memory<'_>,
        mut new: Record,
        lane: usize,
        offset: u64,
        length: u64,
    ) {
        let base = match memory {
            Memory::Global(area) => area.host as u64,
            _ => 0,
        };
        let start = base + offset;
        let end = start + length;
        new.thread += lane as u16;
        let mut at = start - start % BLOCK_BYTES;
        let mut place = |at: u64| {
            let from = start.max(at) - at;
            let to = end.min(at + BLOCK_BYTES) - at;
            new.mask = u64::MAX >> (BLOCK_BYTES - (to - from)) << from;
            new.origin = start.wrapping_sub(at) as i16;
            Suspect {
                new,
                past: None,
                block: at.wrapping_sub(base),
            }
        };
        while at < end {
            if let Memory::Global(area) = memory {
                let mut page = lock(self.global.get(at));
                let stop = end.min((at / PAGE_BYTES + 1) * PAGE_BYTES);
                while at < stop {
                    let block = &mut page.blocks[(at % PAGE_BYTES / BLOCK_BYTES) as usize];
                    self.findings
                        .visit(order, block, &place(at), area.write_only);
                    at += BLOCK_BYTES;
                }
            } else {
                let index = (at / BLOCK_BYTES) as usize;
                let access = place(at);
                let summary = self.summaries[index];
                let is_recent = summary.time > order.barrier_time.max(order.began);
                let read_twice = if is_recent && access.new.kind == Kind::Read {
                    summary.read_twice
                } else {
                    0
                };
                if access.new.mask & !read_twice != 0 {
                    self.record_shared(order, index, &access, read_twice);
                }
                at += BLOCK_BYTES;
            }
        }
    }

    #[inline(always)]
    fn record_shared(&mut self, order: &Order, index: usize, access: &Suspect, read_twice: u64) {
        let summary = &mut self.summaries[index];
        let block = &mut self.shared.blocks[index];
        if summary.time <= order.settled {
            block.truncate(0);
            if summary.time <= order.began {
                block.written = 0;
            }
        }
        let shared_with_others = self.findings.visit(order, block, access, true);
        // Through flags, a write can be ordered after both readers and not after a third.
        let is_plain =
            access.new.kind == Kind::Read && !order.has_fences && self.findings.suspects.is_empty();
        *summary = Summary {
            time: order.now,
            read_twice: if is_plain {
                read_twice | shared_with_others
            } else {
                0
            },
        };
    }

    /// Lends the message of each active lane's first word.
    pub(super) fn each_message(
        &mut self,
        touch: &Touch<'_>,
        mut visit: impl FnMut(&mut Knowledge),
    ) {
        let mut previous = None;
        active_lanes!(lane in touch.lanes => {
            let offset = touch.offset(lane);
            if previous.replace(offset) == Some(offset) {
                continue;
            }
            match touch.memory {
                Memory::Global(area) => {
                    let address = area.host as u64 + offset;
                    visit(lock(self.global.get(address)).message(address % PAGE_BYTES));
                }
                _ => visit(self.shared.message(offset)),
            }
        });
    }
}

impl Findings {
    /// Adds an access to its block, and drops the records that it makes needless. Returns the bytes that
    /// other waves have accessed in the same way, with no order.
    #[inline(always)]
    fn visit(
        &mut self,
        order: &Order,
        block: &mut Block,
        access: &Suspect,
        starts_unwritten: bool,
    ) -> u64 {
        let new = access.new;
        let wave = order.wave_of(new.thread.into());
        let mut suspect = |mask, past| {
            self.suspects.push(Suspect {
                new: Record { mask, ..new },
                past,
                ..*access
            })
        };
        let unwritten = new.mask & !block.written;
        let records = block.records();
        // Of the unordered accesses of one kind, the oldest and the newest stay: no wave is ordered with both.
        let mut oldest = 0;
        let mut kept = 0;
        for index in 0..records.len() {
            let past = &mut records[index];
            let overlap = past.mask & new.mask;
            if overlap != 0 && order.is_before(past, wave) {
                if new.kind == Kind::Write && past.group == new.group {
                    if past.time == new.time {
                        suspect(overlap, Some(*past));
                    } else if past.kind == Kind::Read && order.wave_of(past.thread.into()) == wave {
                        self.overwritten_load = Some(past.instruction);
                    }
                }
                if new.kind.stands_for(past.kind) {
                    past.mask &= !overlap;
                }
            } else if overlap != 0 {
                if new.kind.conflicts_with(past.kind) {
                    suspect(overlap, Some(*past));
                }
                if new.kind == past.kind {
                    past.mask &= !oldest;
                    oldest |= overlap;
                }
            }
            if past.mask != 0 {
                if kept != index {
                    records[kept] = records[index];
                }
                kept += 1;
            }
        }
        block.truncate(kept);
        block.push(new);
        if starts_unwritten && unwritten != 0 && !new.kind.is_store() {
            suspect(unwritten, None);
        }
        if new.kind != Kind::Read {
            block.written |= new.mask;
        }
        oldest
    }
}
