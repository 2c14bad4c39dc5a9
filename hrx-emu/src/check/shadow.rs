//! What is remembered of the accesses to each byte.
//!
//! Memory is cut into blocks of 64 bytes. A block lists the accesses that a later one could still race with,
//! each with a mask of its bytes. So lanes that touch neighbouring bytes cost one record between them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::knowledge::{Counter, Knowledge};
use crate::lock;

pub(super) const BLOCK_BYTES: u64 = 64;
pub(super) const PAGE_BYTES: u64 = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Read,
    /// A plain store, or a relaxed atomic one, which is the same instruction.
    Write,
    /// A volatile store, or the first after a release fence.
    Publish,
    /// An atomic operation.
    Update,
}

impl Kind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write | Self::Publish => "write",
            Self::Update => "atomic update",
        }
    }

    #[inline(always)]
    pub(super) fn is_store(self) -> bool {
        matches!(self, Self::Write | Self::Publish)
    }

    #[inline(always)]
    pub(super) fn conflicts_with(self, other: Self) -> bool {
        self == Self::Write || other == Self::Write || (self == Self::Read) != (other == Self::Read)
    }

    /// Whether all that would race with the `earlier` access also races with this one.
    #[inline(always)]
    pub(super) fn stands_for(self, earlier: Self) -> bool {
        self == earlier || self == Self::Write
    }
}

/// An access by neighbouring lanes of one wave to bytes of one block.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub mask: u64,
    pub time: u64,
    pub group: u32,
    pub instruction: u32,
    /// The first of the lanes, and where its bytes start. That may be before the block.
    pub thread: u16,
    pub origin: i16,
    pub bytes_per_lane: u8,
    /// The first register that it loaded or stored.
    pub register: u8,
    pub kind: Kind,
    pub counter: Counter,
}

impl Record {
    /// The lane that touched this byte of the block, and which of its own bytes that was.
    pub(super) fn lane_at(&self, byte: u32) -> (u32, u8) {
        let distance = (byte as i32 - i32::from(self.origin)) as u32;
        let each = u32::from(self.bytes_per_lane);
        (
            u32::from(self.thread) + distance / each,
            (distance % each) as u8,
        )
    }
}

/// Most blocks have no more records than this, and need no allocation.
const INLINE: usize = 2;

#[derive(Clone)]
enum Records {
    Inline(u8, [Record; INLINE]),
    Heap(Vec<Record>),
}

#[derive(Clone)]
pub(super) struct Block {
    /// The bytes that the launch has written.
    pub written: u64,
    records: Records,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            written: 0,
            records: Records::Inline(0, Default::default()),
        }
    }
}

impl Block {
    #[inline(always)]
    pub(super) fn records(&mut self) -> &mut [Record] {
        match &mut self.records {
            Records::Inline(count, records) => &mut records[..usize::from(*count)],
            Records::Heap(records) => records,
        }
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, length: usize) {
        match &mut self.records {
            Records::Inline(count, _) => *count = length as u8,
            Records::Heap(records) => records.truncate(length),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, record: Record) {
        match &mut self.records {
            Records::Heap(records) => records.push(record),
            Records::Inline(count, records) if usize::from(*count) < INLINE => {
                records[usize::from(*count)] = record;
                *count += 1;
            }
            Records::Inline(_, records) => {
                self.records = Records::Heap([&records[..], &[record]].concat())
            }
        }
    }
}

/// The shadow of a page of global memory, or of a workgroup's memory.
pub(super) struct Page {
    pub blocks: Box<[Block]>,
    /// For each word, what its last write tells a wave that reads it. Empty until one is needed.
    messages: Vec<Knowledge>,
}

impl Page {
    pub(super) fn new(bytes: u64) -> Self {
        Self {
            blocks: vec![Block::default(); bytes.div_ceil(BLOCK_BYTES) as usize].into(),
            messages: Vec::new(),
        }
    }

    pub(super) fn message(&mut self, offset: u64) -> &mut Knowledge {
        if self.messages.is_empty() {
            self.messages.resize(
                self.blocks.len() * BLOCK_BYTES as usize / 4,
                Knowledge::default(),
            );
        }
        &mut self.messages[offset as usize / 4]
    }

    pub(super) fn forget_messages(&mut self) {
        self.messages.clear();
    }
}

type SharedPage = Arc<Mutex<Page>>;

/// The shadow of global memory. Pages go by host address, so arguments that overlap are one memory.
#[derive(Default)]
pub(super) struct Pages(Mutex<BTreeMap<u64, SharedPage>>);

const CACHED: usize = 61;

/// One workgroup's way into [`Pages`], which seldom needs their lock.
pub(super) struct PageCache<'a> {
    pages: &'a Pages,
    recent: [Option<(u64, SharedPage)>; CACHED],
}

impl<'a> PageCache<'a> {
    pub(super) fn new(pages: &'a Pages) -> Self {
        Self {
            pages,
            recent: [const { None }; CACHED],
        }
    }

    /// The page that holds the byte at this host address.
    #[inline(always)]
    pub(super) fn get(&mut self, address: u64) -> &Mutex<Page> {
        let number = address / PAGE_BYTES;
        let slot = &mut self.recent[number as usize % CACHED];
        slot.take_if(|(cached, _)| *cached != number);
        let (_, page) = slot.get_or_insert_with(|| {
            let mut pages = lock(&self.pages.0);
            let page = pages
                .entry(number)
                .or_insert_with(|| Arc::new(Page::new(PAGE_BYTES).into()));
            (number, page.clone())
        });
        page
    }
}
