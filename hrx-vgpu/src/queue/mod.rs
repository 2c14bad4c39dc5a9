//! Compute queues. Each has a thread, which waits on its `doorbell` and is the `processor` of its `packet`s.

mod doorbell;
mod packet;
mod processor;
mod trace;

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use self::doorbell::{DOORBELL_BYTES, DOORBELLS, Doorbell, Page};
pub(crate) use self::processor::QueueMemory;
use self::processor::{Flags, Processor};
use crate::hardware::Hardware;
use crate::lock;

/// By id, which is also the number of the doorbell.
static QUEUES: Mutex<BTreeMap<u32, Queue>> = Mutex::new(BTreeMap::new());

struct Queue {
    /// The address of ROCr's `amd_queue_t`.
    descriptor: u64,
    flags: Arc<Flags>,
    thread: JoinHandle<()>,
}

/// Starts a queue. Returns its id, and its doorbell's offset in the device's file.
pub(crate) fn create(hardware: &'static Hardware, memory: &QueueMemory) -> io::Result<(u32, u64)> {
    let mut queues = lock(&QUEUES);
    let free = (0..DOORBELLS).find(|id| !queues.contains_key(id));
    let id = free.ok_or(io::Error::from_raw_os_error(libc::ENOSPC))?;
    let page = Page::get(&hardware.memory)?;
    let flags = Arc::new(Flags::default());
    let processor = Processor::new(hardware, memory, Doorbell::new(&page, id), flags.clone())
        .ok_or(io::Error::from_raw_os_error(libc::EFAULT))?;
    let descriptor = processor.descriptor_address;
    let thread = thread::Builder::new()
        .name(format!("hrx queue {id}"))
        .stack_size(8 << 20)
        .spawn(|| processor.run())?;
    queues.insert(
        id,
        Queue {
            descriptor,
            flags,
            thread,
        },
    );
    Ok((id, page.offset + u64::from(id) * DOORBELL_BYTES))
}

/// Stops a queue, and the kernel that it is running. `None` if there is no such queue.
pub(crate) fn destroy(id: u32) -> Option<()> {
    let queue = lock(&QUEUES).remove(&id)?;
    queue.flags.stopped.store(true, Relaxed);
    queue.thread.thread().unpark();
    queue.thread.join().ok()
}

/// Wakes the queue of this descriptor, whose doorbell has rung.
pub(crate) fn wake(descriptor: u64) {
    if let Some(queue) = lock(&QUEUES)
        .values()
        .find(|queue| queue.descriptor == descriptor)
    {
        queue.flags.is_woken.store(true, Relaxed);
        queue.thread.thread().unpark();
    }
}

/// Tells all queues that ROCr may be about to ring a doorbell by itself.
pub(crate) fn alert() {
    doorbell::expect_ring();
    for queue in lock(&QUEUES).values() {
        queue.thread.thread().unpark();
    }
}
