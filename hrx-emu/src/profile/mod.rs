//! The profiler. A `counter` watches each launch, and a [`Profiler`] sums the counts by kernel and source line.

mod counter;
mod counts;
mod kernel;
mod occupancy;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{env, fs, io, process};

pub(crate) use counter::{Counter, LaunchCounts};
pub use counts::Counts;
pub use kernel::{KernelProfile, LineProfile};
pub use occupancy::{Footprint, Occupancy, OccupancyLimit};

use crate::image::Image;
use crate::lock;

/// Gathers the profiles of all launches that run with it, or with a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Profiler {
    kernels: Arc<Mutex<Vec<KernelProfile>>>,
    /// How the names of its files start, if it keeps one up to date for each kernel.
    files: Option<Arc<PathBuf>>,
}

impl Profiler {
    /// One that also writes to `folder`. A process may end at any time, so it writes after each launch.
    pub(crate) fn writing_to(folder: &str) -> Self {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_nanos();
        let kernels = Arc::default();
        let name = format!("{now}-{}-{:p}", process::id(), Arc::as_ptr(&kernels));
        Self {
            kernels,
            files: Some(Arc::new(PathBuf::from(folder).join(name))),
        }
    }

    /// The profiles so far, in the order in which their kernels first ran.
    pub fn kernels(&self) -> Vec<KernelProfile> {
        lock(&self.kernels).clone()
    }

    pub(crate) fn record(
        &self,
        name: &str,
        footprint: Footprint,
        image: &Image,
        counts: &LaunchCounts,
    ) -> io::Result<()> {
        let mut profile = KernelProfile {
            name: name.into(),
            footprint,
            launches: 1,
            ..KernelProfile::default()
        };
        for (&address, counts) in &*lock(&counts.0) {
            match image.frames(address).first() {
                Some(frame) => profile.add_line(&frame.file, frame.line, counts),
                None => profile.add_line("", 0, counts),
            }
        }
        let mut kernels = lock(&self.kernels);
        let index = profile.merge_into(&mut kernels);
        let Some(files) = &self.files else {
            return Ok(());
        };
        let folder = env::current_dir().unwrap_or_default();
        let partial = files.with_extension("partial");
        fs::write(&partial, kernels[index].to_text(&folder.to_string_lossy()))?;
        fs::rename(partial, files.with_extension(format!("{index:06}.profile")))
    }
}
