//! Running independent jobs side by side, within cargo's limit on jobs.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

/// As deep as the parser may go, unoptimised.
const STACK_BYTES: usize = 8 << 20;

enum Event {
    /// One more worker may start. It holds cargo's token, if cargo gave one.
    Slot(Option<jobserver::Acquired>),
    /// The first worker is done, so no job is left to start.
    Done,
}

/// Cargo's jobserver, if this process runs under one.
fn jobserver() -> Option<&'static jobserver::Client> {
    static CLIENT: OnceLock<Option<jobserver::Client>> = OnceLock::new();
    // SAFETY: the descriptors that the environment names are cargo's, open for the life of the process.
    // They are checked to be pipes, and duplicated rather than taken.
    let find = || unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
    CLIENT.get_or_init(find).as_ref()
}

/// Asks for `count` slots, which arrive at `events`. They stop coming when the result is dropped.
fn request_slots(count: usize, events: mpsc::Sender<Event>) -> Option<jobserver::HelperThread> {
    let Some(client) = jobserver() else {
        for _ in 0..count {
            let _ = events.send(Event::Slot(None));
        }
        return None;
    };
    let grant = move |token: std::io::Result<_>| {
        let _ = events.send(Event::Slot(token.ok()));
    };
    let helper = client.clone().into_helper_thread(grant).ok()?;
    for _ in 0..count {
        helper.request_token();
    }
    Some(helper)
}

/// Maps `items` in order. This thread works on the caller's own job slot, and one more joins it for each
/// slot that becomes free.
pub(crate) fn map<T: Sync, R: Send + Sync>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let work = &|| {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < items.len()
        {
            results[index].get_or_init(|| job(&items[index]));
        }
    };
    let (sender, events) = mpsc::channel();
    let workers = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(items.len());
    let _requests = request_slots(workers - 1, sender.clone());
    thread::scope(|scope| {
        scope.spawn(move || {
            while let Ok(Event::Slot(token)) = events.recv() {
                // Without the thread, the others do its share.
                let _ =
                    thread::Builder::new()
                        .stack_size(STACK_BYTES)
                        .spawn_scoped(scope, move || {
                            work();
                            drop(token);
                        });
            }
        });
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        let _ = sender.send(Event::Done);
        if let Err(payload) = outcome {
            panic::resume_unwind(payload);
        }
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
