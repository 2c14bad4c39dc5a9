//! The atomics and the lock that ordering rests on. Unit tests get the model checker's in their place.

#[cfg(not(test))]
pub(super) use {
    crate::lock,
    std::sync::{Mutex, atomic::AtomicU64},
};

#[cfg(test)]
pub(super) use checked::{AtomicU64, Mutex, WEAKENED, lock};

#[cfg(test)]
mod checked {
    use std::cell::Cell;
    use std::sync::atomic::Ordering;

    pub(crate) use loom::sync::Mutex;

    thread_local! {
        /// Makes every load relaxed, to show that the model notices. Loom runs a model on one real thread.
        pub(crate) static WEAKENED: Cell<bool> = const { Cell::new(false) };
    }

    pub(crate) fn lock<T>(mutex: &Mutex<T>) -> loom::sync::MutexGuard<'_, T> {
        mutex.lock().unwrap()
    }

    pub(crate) struct AtomicU64(loom::sync::atomic::AtomicU64);

    impl AtomicU64 {
        pub(crate) fn new(value: u64) -> Self {
            Self(value.into())
        }

        pub(crate) fn load(&self, ordering: Ordering) -> u64 {
            if WEAKENED.get() {
                self.0.load(Ordering::Relaxed)
            } else {
                self.0.load(ordering)
            }
        }
    }

    impl std::ops::Deref for AtomicU64 {
        type Target = loom::sync::atomic::AtomicU64;

        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }
}
