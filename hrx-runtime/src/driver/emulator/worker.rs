//! The emulator's streams: a thread each, that runs tasks in order.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use crate::{Error, Result, lock};

/// As a GPU's ring does, a full queue holds the caller back, so memory stays flat.
const QUEUE_DEPTH: usize = 1024;

type Task = Box<dyn FnOnce() + Send>;

/// The thread ends once this is dropped and its queue is empty.
pub(super) struct Worker(SyncSender<Task>);

impl Worker {
    pub(super) fn start() -> Result<Self> {
        let (sender, tasks) = sync_channel::<Task>(QUEUE_DEPTH);
        let thread = thread::Builder::new()
            .name("hrx stream".into())
            .stack_size(8 << 20);
        match thread.spawn(move || tasks.into_iter().for_each(|task| task())) {
            Ok(_) => Ok(Self(sender)),
            Err(error) => Err(Error::Unsupported {
                reason: format!("cannot start a stream's thread: {error}"),
            }),
        }
    }

    pub(super) fn push(&self, task: impl FnOnce() + Send + 'static) {
        // Tasks do not unwind, so the thread outlives the sender.
        let _ = self.0.send(Box::new(task));
    }

    /// Sets `signal` once the tasks pushed so far have run.
    pub(super) fn signal(&self, signal: Arc<Signal>) -> Arc<Signal> {
        let theirs = signal.clone();
        self.push(move || {
            *lock(&theirs.time) = Some(Instant::now());
            theirs.changed.notify_all();
        });
        signal
    }
}

/// The emulator's event. It is set once.
#[derive(Default)]
pub(super) struct Signal {
    time: Mutex<Option<Instant>>,
    changed: Condvar,
}

impl Signal {
    pub(super) fn time(&self) -> Option<Instant> {
        *lock(&self.time)
    }

    pub(super) fn wait(&self) {
        drop(
            self.changed
                .wait_while(lock(&self.time), |time| time.is_none())
                .unwrap_or_else(PoisonError::into_inner),
        );
    }
}
