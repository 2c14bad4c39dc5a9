//! Doorbells, and how an idle queue sleeps.
//!
//! A doorbell is rung by a plain store, which wakes no thread. When a program rings one, the tool hooks see
//! it and wake the queue. ROCr rings those of its own queues within a few of its calls, whose start is
//! all that the hooks see. So those queues look often just after such a call, and ever more rarely after that.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::hardware::{Memory, Span, system_nanoseconds};
use crate::lock;

pub(super) const DOORBELLS: u32 = 1024;
pub(super) const DOORBELL_BYTES: u64 = 8;
/// What a doorbell holds until it is rung. No packet has this index.
const SILENT: u64 = u64::MAX;

const SHORTEST_SLEEP: Duration = Duration::from_micros(50);
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// When ROCr last began a call in which it may ring, in the system's nanoseconds.
static EXPECTED_SINCE: AtomicU64 = AtomicU64::new(0);

pub(super) fn expect_ring() {
    EXPECTED_SINCE.store(system_nanoseconds(), Ordering::Relaxed);
}

/// How long an idle queue sleeps before it looks at its doorbell again.
pub(super) fn idle_sleep() -> Duration {
    let quiet = system_nanoseconds().saturating_sub(EXPECTED_SINCE.load(Ordering::Relaxed));
    poll_interval(Duration::from_nanos(quiet), LONGEST_SLEEP)
}

/// A pause that adds at most an eighth to a wait that has lasted `so_far`.
pub(super) fn poll_interval(so_far: Duration, longest: Duration) -> Duration {
    (so_far / 8).clamp(SHORTEST_SLEEP, longest)
}

/// The doorbells of all queues.
#[derive(Clone)]
pub(super) struct Page {
    span: Span,
    /// Where ROCr finds it in the device's file.
    pub(super) offset: u64,
}

impl Page {
    pub(super) fn get(memory: &Memory) -> io::Result<Self> {
        static PAGE: Mutex<Option<Page>> = Mutex::new(None);
        let mut page = lock(&PAGE);
        if let Some(page) = &*page {
            return Ok(page.clone());
        }
        let (span, offset) = memory.reserve(u64::from(DOORBELLS) * DOORBELL_BYTES)?;
        Ok(page.insert(Self { span, offset }).clone())
    }
}

pub(super) struct Doorbell {
    page: Span,
    offset: u64,
}

impl Doorbell {
    pub(super) fn new(page: &Page, id: u32) -> Self {
        let doorbell = Self {
            page: page.span.clone(),
            offset: u64::from(id) * DOORBELL_BYTES,
        };
        doorbell.take_ring();
        doorbell
    }

    /// Whether it has rung since the last call.
    pub(super) fn take_ring(&self) -> bool {
        self.page.u64(self.offset).swap(SILENT, Ordering::Acquire) != SILENT
    }
}
