//! Finds the fastest of a kernel's builds: compiles them, checks their `outputs`, times them, and gives a `tuning`.

mod outputs;
mod tuning;

use std::sync::Mutex;
use std::time::Duration;
use std::{env, thread};

use hrx_runtime::__private::unsupported;
use hrx_runtime::{Buffer, Device, Error, Result};
pub use outputs::Outputs;
pub use tuning::Tuning;

use crate::Candidate;

/// Every candidate is timed this often.
const HEATS: usize = 5;
/// Those within `FINAL_MARGIN` of the fastest are then timed this often more.
const FINALS: usize = 20;
const FINAL_MARGIN: f64 = 1.2;

/// This many words are filled ahead of each timed launch. The GPU is then still busy while the host queues that launch,
/// whose cost to the host would outweigh a short kernel. It also empties the GPU's caches.
const BALLAST: usize = 64 << 20;

/// Times a kernel's builds on a GPU. It needs the feature `jit`.
///
/// ```no_run
/// #[hrx::kernel(specialize(LANES: u32 = 64 in 32..=1024), workgroup = LANES, items = n, unsafe(trusted))]
/// fn twice(#[len(n)] y: &mut [f32], n: u32) {
///     "unsigned i = blockIdx.x * LANES + threadIdx.x; if (i < n) y[i] *= 2;"
/// }
///
/// # fn main() -> hrx::Result<()> {
/// let device = hrx::Device::open()?;
/// let mut y = device.upload(&vec![1.0; 1 << 20])?;
/// let candidates = [64, 256, 1024].map(|lanes| TwiceValues { lanes });
/// let launch = |build, y: &mut hrx::Buffer<f32>| Twice { y, n: 1 << 20 }.launch_as(build, &device);
/// hrx::Tuner::new(&device).run("a million", &candidates, &mut y, launch)?.save()
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Tuner {
    device: Device,
    tolerance: f64,
    clock: Option<fn(&str) -> Duration>,
}

impl Tuner {
    /// It times work on the default stream of `device`.
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            tolerance: 0.0,
            clock: None,
        }
    }

    /// Lets a result differ from the first candidate's by this share of the greatest magnitude in its buffer. The
    /// default is 0, which drops a build that adds floats in another order.
    #[must_use]
    pub fn tolerance(mut self, share: f64) -> Self {
        self.tolerance = share;
        self
    }

    /// For hrx's tests, which have no GPU: `clock` gives the time of a label.
    #[doc(hidden)]
    #[must_use]
    pub fn with_clock(mut self, clock: fn(&str) -> Duration) -> Self {
        self.clock = Some(clock);
        self
    }

    /// Times `launch` with each of `candidates`, and shows its progress and a table on standard error. `shape` is your
    /// own name for the problem, such as `"4096x4096 f16"`.
    ///
    /// `outputs` are restored before each launch, and at the end. Since `launch` is a `Fn`, it can write to no other buffer.
    /// A candidate is dropped if it fails to build or launch, or if its outputs differ from those of the first that does not.
    ///
    /// # Errors
    /// The device is emulated, no candidate is left, or one faults, which loses the device.
    pub fn run<C: Candidate, O: Outputs + ?Sized>(
        &self,
        shape: &str,
        candidates: &[C],
        outputs: &mut O,
        launch: impl Fn(C, &mut O) -> Result<()>,
    ) -> Result<Tuning<C>> {
        let is_modelled =
            self.device.info().target.starts_with("gfx") && env::var_os("HSA_MODEL_LIB").is_some();
        if self.clock.is_none() && (self.device.is_emulator() || is_modelled) {
            return Err(unsupported(format!(
                "{}: an emulator's time says nothing of a GPU's; tune on a GPU",
                C::KERNEL
            )));
        }
        let initial = outputs.save()?;
        let ballast = self
            .device
            .uninit(if self.clock.is_some() { 1 } else { BALLAST })?;
        let mut trial = Trial {
            tuner: self,
            ballast,
            outputs,
            initial,
            launch,
        };
        let mut dropped = Vec::new();
        let mut samples = Vec::new();
        let mut reference = None;
        for (position, (candidate, built)) in build_all(candidates).into_iter().enumerate() {
            eprintln!(
                "hrx: checking {} {}/{}: {}",
                C::KERNEL,
                position + 1,
                candidates.len(),
                candidate.label()
            );
            let objection = match built {
                Ok(()) => trial.check(candidate, &mut reference)?,
                Err(error) => Some(reason(&error)),
            };
            match objection {
                Some(reason) => dropped.push((candidate, reason)),
                None => samples.push((candidate, Vec::new())),
            }
        }
        trial.sample(&mut samples, HEATS)?;
        if let Some(best) = samples.first().map(|(_, times)| median(times)) {
            let finalists =
                samples.partition_point(|(_, times)| median(times) <= best.mul_f64(FINAL_MARGIN));
            trial.sample(&mut samples[..finalists], FINALS)?;
        }
        trial.outputs.restore(&trial.initial)?;
        if samples.is_empty() {
            let reasons = dropped
                .iter()
                .map(|(candidate, reason)| format!("\n  {}: {reason}", candidate.label()));
            return Err(unsupported(format!(
                "{}: no candidate is left{}",
                C::KERNEL,
                reasons.collect::<String>()
            )));
        }
        let times = samples
            .iter()
            .map(|(candidate, times)| (*candidate, median(times)))
            .collect();
        let tuning = Tuning {
            device: self.device.clone(),
            shape: shape.into(),
            times,
            dropped,
        };
        eprintln!("{tuning}");
        Ok(tuning)
    }
}

/// Compiles on all cores.
fn build_all<C: Candidate>(candidates: &[C]) -> Vec<(C, Result<()>)> {
    eprintln!(
        "hrx: building {} candidates of {}",
        candidates.len(),
        C::KERNEL
    );
    let mut built: Vec<_> = candidates
        .iter()
        .map(|&candidate| (candidate, Ok(())))
        .collect();
    let waiting = Mutex::new(built.iter_mut());
    let next = || waiting.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((candidate, outcome)) = next() {
                    *outcome = candidate.entry().map(drop);
                }
            });
        }
    });
    built
}

/// One line for the table: the compiler's first error, if it has one.
fn reason(error: &Error) -> String {
    let text = match error {
        Error::NoBuild { reason, .. } => reason.clone(),
        other => other.to_string(),
    };
    text.lines()
        .find(|line| line.starts_with("error"))
        .unwrap_or(&text)
        .into()
}

/// `times` are sorted.
fn median(times: &[Duration]) -> Duration {
    times[times.len() / 2]
}

struct Trial<'a, O: Outputs + ?Sized, L> {
    tuner: &'a Tuner,
    ballast: Buffer<u32>,
    outputs: &'a mut O,
    initial: O::Saved,
    launch: L,
}

impl<O: Outputs + ?Sized, L> Trial<'_, O, L> {
    /// Says why `candidate` must be dropped, if it must. The first that runs gives the `reference`.
    fn check<C: Candidate>(
        &mut self,
        candidate: C,
        reference: &mut Option<O::Saved>,
    ) -> Result<Option<String>>
    where
        L: Fn(C, &mut O) -> Result<()>,
    {
        self.outputs.restore(&self.initial)?;
        match (self.launch)(candidate, self.outputs).and_then(|()| self.tuner.device.synchronize())
        {
            Err(lost @ Error::DeviceLost { .. }) => return Err(lost),
            Err(refusal) => return Ok(Some(reason(&refusal))),
            Ok(()) => {}
        }
        let Some(reference) = reference else {
            *reference = Some(self.outputs.save()?);
            return Ok(None);
        };
        let distance = self.outputs.distance(reference)?;
        let tolerance = self.tuner.tolerance;
        let is_close = distance <= tolerance;
        Ok((!is_close).then(|| format!("its results differ from the first's by {distance:.1e}, and the tolerance is {tolerance}")))
    }

    /// Times each candidate `rounds` times more, and sorts them. They take turns, so that a drift of the GPU's clock hits all alike.
    fn sample<C: Candidate>(
        &mut self,
        samples: &mut [(C, Vec<Duration>)],
        rounds: usize,
    ) -> Result<()>
    where
        L: Fn(C, &mut O) -> Result<()>,
    {
        let stream = self.tuner.device.default_stream();
        for _ in 0..rounds {
            for (candidate, times) in &mut *samples {
                self.outputs.restore(&self.initial)?;
                stream.fill(&mut self.ballast, 0)?;
                let start = stream.event()?;
                (self.launch)(*candidate, self.outputs)?;
                let time = stream.event()?.elapsed_since(&start)?;
                times.push(
                    self.tuner
                        .clock
                        .map_or(time, |clock| clock(&candidate.label())),
                );
                times.sort_unstable();
            }
        }
        samples.sort_by_key(|(_, times)| median(times));
        Ok(())
    }
}
