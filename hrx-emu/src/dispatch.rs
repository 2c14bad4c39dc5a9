//! What a caller says about one run of a kernel.

use std::num::NonZero;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use crate::environment::{variable, widest_level};
use crate::profile::Profiler;

/// One run of a kernel.
#[derive(Clone, Debug)]
pub struct Dispatch<'a> {
    /// How many workgroups run, along each axis.
    pub groups: [u32; 3],
    /// How many lanes each workgroup has, along each axis.
    pub workgroup: [u32; 3],
    /// Workgroup memory beyond what the kernel declares.
    pub dynamic_shared_bytes: u32,
    /// The kernel's own arguments, laid out as its metadata says. Pointers are host addresses.
    pub arguments: &'a [u8],
    /// All the memory that the kernel may touch.
    pub regions: &'a [Region<'a>],
    /// How it is run.
    pub options: Options,
}

/// Memory that a kernel may touch.
#[derive(Clone, Copy, Debug)]
pub struct Region<'a> {
    /// What faults call it.
    pub name: &'a str,
    /// Where it starts.
    pub address: *mut u8,
    /// How long it is.
    pub bytes: usize,
    /// The size of an element, by which faults count indices.
    pub element_size: usize,
    /// Whether the kernel may write to it.
    pub writable: bool,
    /// What the kernel's contract promises of it, which a checked run holds it to.
    pub promise: Promise,
    /// Where a pointer to it lies in the arguments.
    ///
    /// The kernel then sees the region at an address of its own, far from all others, so running off its
    /// end faults even where another region lies next to it. With `None` it sees the host's address.
    pub argument_offset: Option<usize>,
}

/// What a kernel promises of a [`Region`]. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Promise {
    /// It touches no more than this many bytes from the start.
    pub bytes: Option<usize>,
    /// It reads only what the same launch has written.
    pub write_only: bool,
}

/// How the emulator runs a kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Also look for the bugs that a GPU would not notice, such as data races.
    pub check: bool,
    /// Zero runs waves and workgroups in order. Any other value picks a random schedule, on one thread.
    pub seed: u64,
    /// Counts what each line of the source does.
    pub profiler: Option<Profiler>,
    /// How many instructions a wave may run before it is taken never to end.
    pub budget: u64,
    /// The most host threads to use. By default, one for each core.
    pub threads: usize,
    /// Setting this abandons each kernel that runs with these options, or with a clone of them.
    pub stop: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        Self {
            check: false,
            seed: 0,
            profiler: None,
            budget: 100_000_000,
            threads: *CORES,
            stop: Arc::default(),
        }
    }
}

impl Options {
    pub(crate) fn is_observed(&self) -> bool {
        self.check || self.profiler.is_some()
    }

    /// The defaults, as changed by `HRX_CHECK`, `HRX_PROFILE` and the variables that start with `HRX_EMULATOR_`.
    ///
    /// # Errors
    /// Says which variable has a value that makes no sense, and what it may be.
    pub fn from_env() -> Result<Self, String> {
        let default = Self::default();
        let switch = |text: &str| match text {
            "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        };
        let count = |text: &str| {
            text.replace('_', "")
                .parse()
                .ok()
                .filter(|&count: &u64| count > 0)
        };
        widest_level()?;
        Ok(Self {
            check: variable("HRX_CHECK", "1 or 0", switch)?.unwrap_or(default.check),
            seed: variable("HRX_EMULATOR_SEED", "a whole number", |text| {
                text.parse().ok()
            })?
            .unwrap_or(default.seed),
            profiler: variable("HRX_PROFILE", "a folder", |folder| {
                Some(Profiler::writing_to(folder))
            })?,
            budget: variable(
                "HRX_EMULATOR_BUDGET",
                "a positive number of instructions",
                count,
            )?
            .unwrap_or(default.budget),
            threads: variable(
                "HRX_EMULATOR_THREADS",
                "a positive number of threads",
                count,
            )?
            .map_or(default.threads, |count| count as usize),
            stop: default.stop,
        })
    }
}
