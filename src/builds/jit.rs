//! Compiles a build while the program runs.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;
use std::{env, thread};

use hrx_build::__private::{Builds, Specialized, specialize};
use hrx_runtime::__private::{Entry, Image};

use super::{Candidate, Package};

/// The parser goes deeper than a thread of the program's may have room for.
const STACK_BYTES: usize = 8 << 20;

/// A build's kernels, once it is made. Each has its own lock, so that only threads that want the same one wait.
type Slot = Arc<Mutex<Option<&'static [Entry]>>>;

pub(super) struct Made(Mutex<BTreeMap<Vec<i128>, Slot>>);

impl Made {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Made {
    /// The kernels of `recipe` with `values`, which are compiled once. `label` names the values.
    pub(super) fn entries<C: Candidate>(
        &self,
        recipe: Option<&str>,
        values: &[i128],
        label: impl FnOnce() -> String,
    ) -> Result<&'static [Entry], String> {
        let (text, package) = recipe
            .filter(|it| !it.is_empty())
            .zip(C::PACKAGE)
            .ok_or("the program was built with DOCS_RS set")?;
        let slot = lock(&self.0).entry(values.into()).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(entries) = *slot {
            return Ok(entries);
        }
        let Specialized { objects, contracts } = package.compile(text, values)?;
        if env::var_os("HRX_RECORD_BUILDS").is_some_and(|value| !value.is_empty() && value != "0") {
            package.update(|builds| _ = builds.asked.insert((C::KERNEL.into(), label())))?;
        }
        // SAFETY: the compiler that built the program made these, from the same source.
        let image = unsafe { Image::leak(objects) };
        let entries: Vec<_> = contracts
            .into_iter()
            .map(|contract| Entry::with_contract(image, contract))
            .collect();
        Ok(slot.insert(entries.leak()))
    }
}

impl Package {
    fn compile(self, recipe: &str, values: &[i128]) -> Result<Specialized, String> {
        let work = || {
            specialize(
                recipe,
                Path::new(self.root),
                self.out_dir.map(Path::new),
                values,
            )
        };
        thread::scope(|scope| {
            let worker = thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work);
            let outcome = worker
                .map_err(|error| format!("cannot start a thread: {error}"))?
                .join();
            let built = outcome.unwrap_or_else(|payload| std::panic::resume_unwind(payload));
            built
                .map_err(|error| format!("it cannot be compiled\n{}", error.to_string().trim_end()))
        })
    }

    /// Changes its `hrx-builds.toml`.
    pub(crate) fn update(self, change: impl FnOnce(&mut Builds)) -> Result<(), String> {
        let root = Path::new(self.root);
        if Builds::update(root, change).map_err(|error| error.to_string())? {
            // Cargo could not watch for a file that did not exist.
            let source = root.join(if self.file.is_empty() {
                "build.rs"
            } else {
                self.file
            });
            let _ = File::options()
                .write(true)
                .open(source)
                .and_then(|file| file.set_modified(SystemTime::now()));
        }
        Ok(())
    }
}
