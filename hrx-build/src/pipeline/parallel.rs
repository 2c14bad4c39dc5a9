//! Running independent jobs side by side, within cargo's limit on jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

/// Cargo's jobserver, if this process runs under one.
fn jobserver() -> Option<&'static jobserver::Client> {
    static CLIENT: OnceLock<Option<jobserver::Client>> = OnceLock::new();
    // SAFETY: the descriptors that the environment names are cargo's, open for the life of the process.
    // They are checked to be pipes, and duplicated rather than taken.
    CLIENT
        .get_or_init(|| unsafe { jobserver::Client::from_env_ext(true) }.client.ok())
        .as_ref()
}

/// Maps `items` in order. This thread works on the caller's own job slot, and one more joins it for each
/// slot that becomes free.
pub(crate) fn map<T: Sync, R: Send + Sync>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(job).collect();
    }
    let (next, results) = (
        AtomicUsize::new(0),
        Vec::from_iter(items.iter().map(|_| OnceLock::new())),
    );
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < items.len()
        {
            results[index].get_or_init(|| job(&items[index]));
        }
    };
    // `None` says that the first worker is done, and so that no job is left to start.
    let (sender, slots) = mpsc::channel();
    let granted = sender.clone();
    let helper = jobserver().map(|client| {
        client
            .clone()
            .into_helper_thread(move |slot| _ = granted.send(Some(slot.ok())))
    });
    for _ in 1..thread::available_parallelism()
        .map_or(1, usize::from)
        .min(items.len())
    {
        match &helper {
            Some(helper) => helper
                .iter()
                .for_each(jobserver::HelperThread::request_token),
            None => _ = sender.send(Some(None)),
        }
    }
    thread::scope(|scope| {
        let work = &work;
        scope.spawn(move || {
            while let Ok(Some(slot)) = slots.recv() {
                // Without the thread, the others do its share.
                let _ = thread::Builder::new()
                    .stack_size(8 << 20)
                    .spawn_scoped(scope, move || {
                        work();
                        drop(slot);
                    });
            }
        });
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        let _ = sender.send(None);
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
