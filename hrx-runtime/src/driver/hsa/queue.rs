//! One hardware queue: a ring of packets, and memory for their arguments.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::agent::{Agent, Pool};
use super::module::Dispatch;
use super::packet::Packet;
use super::signal::Signal;
use super::sys::RawQueue;
use crate::driver::pause;
use crate::driver::table::Pointer;
use crate::{Result, lock};

const SLOTS: u32 = 4096;
/// A slot is free once its packet has been read, but its arguments only once it has run. So those lie in
/// chunks, each of which ends with a signal.
const CHUNKS: usize = 4;
const CHUNK_BYTES: usize = 256 << 10;

pub(super) struct Queue(Mutex<Ring>);

struct Ring {
    agent: &'static Agent,
    /// The address of the `hsa_queue_t`.
    raw: usize,
    slots: usize,
    slot_count: u64,
    doorbell: u64,
    write_index: u64,
    /// The read index when it was last asked for.
    read_index: u64,
    /// The start of the chunks.
    arguments: usize,
    chunk: usize,
    /// The bytes of the current chunk that are taken.
    taken: usize,
    chunk_ends: [Option<Arc<Signal>>; CHUNKS],
    /// The signals that barriers still name, oldest first.
    barriers: VecDeque<Barrier>,
}

struct Barrier {
    _after: Option<Arc<Signal>>,
    completion: Arc<Signal>,
}

impl Queue {
    /// It lasts until the process ends.
    pub(super) fn new(agent: &'static Agent) -> Result<Self> {
        let raw = agent.create_queue(SLOTS)?;
        // SAFETY: it is a live queue.
        let queue = unsafe { &*raw.cast::<RawQueue>() };
        Ok(Self(Mutex::new(Ring {
            agent,
            raw: raw as usize,
            slots: queue.ring,
            slot_count: queue.slots.into(),
            doorbell: queue.doorbell,
            write_index: 0,
            read_index: 0,
            arguments: agent.allocate(Pool::Arguments, CHUNKS * CHUNK_BYTES)?,
            chunk: 0,
            taken: 0,
            chunk_ends: Default::default(),
            barriers: VecDeque::new(),
        })))
    }

    /// # Safety
    /// The kernel's code and memory stay valid until it has run.
    #[inline]
    pub(super) unsafe fn dispatch(&self, dispatch: &Dispatch<'_>) -> Result<()> {
        let mut ring = lock(&self.0);
        let block = ring.take_arguments(
            dispatch.kernel.argument_bytes,
            dispatch.kernel.argument_align,
        )?;
        // SAFETY: the block is this dispatch's alone.
        ring.submit(&[unsafe { dispatch.prepare(block) }])
    }

    /// # Safety
    /// All that the packets name stays valid until they have run.
    pub(super) unsafe fn submit(&self, packets: &[Packet]) -> Result<()> {
        lock(&self.0).submit(packets)
    }

    /// Sets `completion` once the packets so far have run, and `after` is set.
    pub(super) fn barrier(
        &self,
        after: Option<Arc<Signal>>,
        completion: Arc<Signal>,
    ) -> Result<()> {
        lock(&self.0).barrier(after, completion)
    }

    /// A signal that is set once the packets so far have run.
    pub(super) fn mark(&self) -> Result<Arc<Signal>> {
        lock(&self.0).mark()
    }
}

impl Ring {
    #[inline]
    fn take_arguments(&mut self, bytes: usize, align: usize) -> Result<usize> {
        let start_of = |ring: &Self| (ring.chunk_start() + ring.taken).next_multiple_of(align);
        if start_of(self) + bytes > self.chunk_start() + CHUNK_BYTES {
            self.next_chunk()?;
        }
        let start = start_of(self);
        self.taken = start + bytes - self.chunk_start();
        Ok(start)
    }

    fn chunk_start(&self) -> usize {
        self.arguments + self.chunk * CHUNK_BYTES
    }

    #[cold]
    fn next_chunk(&mut self) -> Result<()> {
        self.chunk_ends[self.chunk] = Some(self.mark()?);
        let next = (self.chunk + 1) % CHUNKS;
        if let Some(end) = &self.chunk_ends[next] {
            end.wait()?;
        }
        (self.chunk, self.taken) = (next, 0);
        Ok(())
    }

    fn mark(&mut self) -> Result<Arc<Signal>> {
        let signal = Signal::new(self.agent)?;
        self.barrier(None, signal.clone())?;
        Ok(signal)
    }

    fn barrier(&mut self, after: Option<Arc<Signal>>, completion: Arc<Signal>) -> Result<()> {
        while self
            .barriers
            .front()
            .is_some_and(|oldest| oldest.completion.is_set())
        {
            self.barriers.pop_front();
        }
        self.submit(&[Packet::barrier(
            after.as_ref().map_or(0, |signal| signal.handle),
            completion.handle,
        )])?;
        self.barriers.push_back(Barrier {
            _after: after,
            completion,
        });
        Ok(())
    }

    #[inline]
    fn submit(&mut self, packets: &[Packet]) -> Result<()> {
        for batch in packets.chunks(SLOTS as usize / 4) {
            let end = self.write_index + batch.len() as u64;
            // One slot stays empty, as in HIP.
            if end - self.read_index >= self.slot_count {
                self.wait_for_room(end)?;
            }
            let api = self.agent.api;
            // SAFETY: the queue is live and ours alone, and the GPU has read the old packets of these slots.
            unsafe {
                (api.queue_set_write_index.function)(self.raw as Pointer, end);
                for (index, packet) in (self.write_index..).zip(batch) {
                    packet.write_to(
                        (self.slots as *mut Packet).add((index & (self.slot_count - 1)) as usize),
                    );
                }
                (api.signal_store.function)(self.doorbell, end as i64 - 1);
            }
            self.write_index = end;
        }
        Ok(())
    }

    #[cold]
    fn wait_for_room(&mut self, end: u64) -> Result<()> {
        let start = Instant::now();
        loop {
            // SAFETY: the queue is live.
            self.read_index =
                unsafe { (self.agent.api.queue_read_index.function)(self.raw as Pointer) };
            if end - self.read_index < self.slot_count {
                return Ok(());
            }
            self.agent.health()?;
            pause(start);
        }
    }
}
