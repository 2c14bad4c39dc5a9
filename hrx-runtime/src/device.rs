//! Choosing and opening a device.

use std::ffi::c_void;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{env, fmt};

use crate::context::Context;
use crate::driver::discovery::{AmdRuntime, inventory};
use crate::driver::{Handle, Platform};
use crate::order::Timeline;
use crate::{DeviceInfo, Error, Recorder, Result, Stream, lock};

/// A GPU or the emulator. Clones are handles to the same device.
///
/// Work given to the device itself goes to its [default stream](Self::default_stream).
///
/// ```
/// let device = hrx::Device::open()?;
/// let buffer = device.upload(&[1.0f32, 2.0])?;
/// println!("{:?} on {}", buffer.to_vec()?, device.info().name);
/// # Ok::<(), hrx::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    pub(crate) stream: Stream,
}

impl Device {
    /// Opens the device that `HRX_DEVICE` names: `gpu[:N]`, `hip[:N]`, `hsa[:N]` or `emulator`.
    ///
    /// Without it, this is the first GPU. Only a machine with no GPU gets the emulator, and one line on
    /// stderr says so.
    ///
    /// # Errors
    /// If a GPU is present but unusable, with the cause.
    pub fn open() -> Result<Self> {
        let choice = env::var_os("HRX_DEVICE").unwrap_or_default();
        match choice.to_string_lossy().trim_ascii() {
            "" if inventory().gpus.is_empty() && inventory().problems.is_empty() => {
                let emulator = Self::named_emulator("no GPU was found")?;
                static NOTICE: std::sync::Once = std::sync::Once::new();
                NOTICE.call_once(|| {
                    eprintln!("hrx: no GPU was found, so kernels run on the emulator")
                });
                Ok(emulator)
            }
            "" => Self::gpu(0),
            "emulator" => Self::named_emulator("HRX_DEVICE is `emulator`"),
            other => {
                let (kind, index) = other.split_once(':').unwrap_or((other, "0"));
                match (kind, index.parse()) {
                    ("gpu", Ok(index)) => Self::gpu(index),
                    ("hip", Ok(index)) => Self::hip(index),
                    ("hsa", Ok(index)) => Self::hsa(index),
                    _ => Err(Error::no_device(format!(
                        "HRX_DEVICE is `{other}`; it takes `gpu[:N]`, `hip[:N]`, `hsa[:N]` or `emulator`"
                    ))),
                }
            }
        }
    }

    #[cfg(feature = "emulator")]
    fn named_emulator(_why: &str) -> Result<Self> {
        Self::emulator()
    }

    #[cfg(not(feature = "emulator"))]
    fn named_emulator(why: &str) -> Result<Self> {
        Err(Error::no_device(format!(
            "{why}, and this program was built without hrx's `emulator` feature"
        )))
    }

    /// Opens the GPU at `index` of [`Self::list`]. Every call gives the same device, which stays open.
    pub fn gpu(index: usize) -> Result<Self> {
        let (platform, ordinal) = *inventory().gpus.get(index).ok_or_else(|| no_gpu(index))?;
        Self::shared(platform, ordinal)
    }

    /// As [`Self::gpu`], for the AMD GPU of this number in HIP.
    pub fn hip(index: usize) -> Result<Self> {
        Self::shared(AmdRuntime::Hip.platform()?, index)
    }

    /// As [`Self::gpu`], for the AMD GPU of this number in ROCr alone. It shares no buffers with HIP's device.
    pub fn hsa(index: usize) -> Result<Self> {
        Self::shared(AmdRuntime::Hsa.platform()?, index)
    }

    fn shared(platform: &'static dyn Platform, ordinal: usize) -> Result<Self> {
        static OPEN: Mutex<Vec<((usize, usize), Device)>> = Mutex::new(Vec::new());
        let key = (std::ptr::from_ref(platform).addr(), ordinal);
        let mut open = lock(&OPEN);
        if let Some((_, device)) = open.iter().find(|(other, _)| *other == key) {
            return Ok(device.clone());
        }
        let device = Self::of(platform, ordinal)?;
        open.push((key, device.clone()));
        Ok(device)
    }

    fn of(platform: &'static dyn Platform, ordinal: usize) -> Result<Self> {
        if ordinal >= platform.count()? {
            return Err(Error::no_device(format!(
                "the driver finds no GPU {ordinal}"
            )));
        }
        Context::new(platform.open(ordinal)?).map(Self::of_context)
    }

    /// Starts a new emulated gfx1151, which shares nothing with any other.
    #[cfg(feature = "emulator")]
    pub fn emulator() -> Result<Self> {
        Self::emulator_with(crate::EmulatorOptions::new())
    }

    /// As [`Self::emulator`], with settings that override the environment's.
    #[cfg(feature = "emulator")]
    pub fn emulator_with(options: crate::EmulatorOptions) -> Result<Self> {
        Context::new(crate::driver::emulator::open(options, None)?).map(Self::of_context)
    }

    /// Runs `work` on an emulator of its own, and counts what each line of each kernel does there.
    ///
    /// The profiles come in the order in which their kernels first ran. They are counts, and say nothing of time.
    ///
    /// ```
    /// # #[hrx::kernel(workgroup = 64, items = n, unsafe(trusted))]
    /// # fn twice(#[len(n)] values: &mut [u32], n: u32) {
    /// #     "unsigned i = blockIdx.x * 64 + threadIdx.x; if (i < n) values[i] *= 2;"
    /// # }
    /// # fn main() -> hrx::Result<()> {
    /// let kernels = hrx::Device::profile(|device| {
    ///     Twice { values: &mut device.zeros(256)?, n: 256 }.launch(device)
    /// })?;
    /// // Every access is coalesced.
    /// assert_eq!(kernels[0].total.cache_lines, kernels[0].total.least_cache_lines);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// That of `work`, or a kernel's fault.
    #[cfg(feature = "emulator")]
    pub fn profile(work: impl FnOnce(&Self) -> Result<()>) -> Result<Vec<crate::KernelProfile>> {
        let profiler = hrx_emu::Profiler::default();
        // On one thread, waves that wait for each other spin for as long in every run.
        let options = crate::EmulatorOptions::new().threads(1);
        let emulator = crate::driver::emulator::open(options, Some(profiler.clone()))?;
        let device = Self::of_context(Context::new(emulator)?);
        work(&device)?;
        device.synchronize()?;
        Ok(profiler.kernels())
    }

    pub(crate) fn of_context(context: Arc<Context>) -> Self {
        Self {
            stream: Stream::main(context),
        }
    }

    /// The usable GPUs, AMD's first.
    ///
    /// # Errors
    /// If there is none although one is present.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        if inventory().gpus.is_empty() && !inventory().problems.is_empty() {
            return Err(no_gpu(0));
        }
        inventory()
            .gpus
            .iter()
            .map(|(platform, ordinal)| platform.info(*ordinal))
            .collect()
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.stream.context
    }

    /// The device's name, target and memory.
    pub fn info(&self) -> &DeviceInfo {
        &self.context().info
    }

    /// Whether kernels run on the CPU.
    pub fn is_emulator(&self) -> bool {
        self.context().is_emulator()
    }

    /// The bytes that the driver has yet to hand out.
    pub fn free_memory(&self) -> Result<usize> {
        self.context().driver.call(|driver| driver.free_memory())
    }

    /// A new stream, whose work may overlap that of the others.
    pub fn stream(&self) -> Result<Stream> {
        Stream::create(self.context())
    }

    /// The stream that takes launches given to the device.
    pub fn default_stream(&self) -> &Stream {
        &self.stream
    }

    /// Waits for all work on all streams, and returns a kernel's fault.
    pub fn synchronize(&self) -> Result<()> {
        self.context()
            .timelines
            .synchronize(&self.context().driver)?;
        self.context().pool.shrink();
        self.context().library.collect();
        Ok(())
    }

    /// Waits for all work, then gives the driver back all memory of dropped buffers.
    pub fn trim(&self) -> Result<()> {
        self.synchronize()?;
        self.context().pool.empty()
    }
}

impl Stream {
    /// Borrows a `hipStream_t` or `CUstream` that other code owns.
    ///
    /// # Safety
    /// `raw` is a stream of `device`, and lives until this handle and its clones are dropped.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Self {
        let context = device.context();
        // SAFETY: the caller's promise, and its retirement seals the timeline.
        let timeline = unsafe { Timeline::borrow(&context.driver, Handle(raw as usize)) };
        Self::around(context, timeline)
    }

    /// The device that runs its work.
    pub fn device(&self) -> Device {
        Device::of_context(self.context.clone())
    }
}

impl Recorder {
    /// The device that will run the graph.
    pub fn device(&self) -> Device {
        Device::of_context(self.context.clone())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).finish()
    }
}

fn no_gpu(index: usize) -> Error {
    let found = inventory();
    let mut reason = match (found.gpus.len(), found.problems.is_empty()) {
        (0, true) => "no GPU was found".to_owned(),
        (0, false) => found.problems.join("; "),
        (count, _) => format!("there is no GPU {index}: this machine has {count}, numbered from 0"),
    };
    if cfg!(feature = "emulator") {
        reason += "; HRX_DEVICE=emulator runs kernels on the CPU";
    }
    Error::no_device(reason)
}

/// Opens a device of the HIP library at `path`, apart from the process-wide ones.
///
/// # Safety
/// The library implements HIP.
pub unsafe fn open_hip_library(path: &Path, ordinal: usize) -> Result<Device> {
    // SAFETY: the caller's promise.
    Device::of(unsafe { AmdRuntime::Hip.load_at(path) }?, ordinal)
}
