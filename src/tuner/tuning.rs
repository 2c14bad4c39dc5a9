//! The result of one tuning.

use std::fmt;
use std::time::Duration;

use hrx_build::__private::{Contest, Winner};
use hrx_runtime::__private::unsupported;
use hrx_runtime::{Device, Result};

use crate::Candidate;

/// How each candidate fared on one shape. It prints as a table.
#[derive(Debug)]
pub struct Tuning<C> {
    pub(super) device: Device,
    pub(super) shape: String,
    /// The fastest first. There is at least one.
    pub(super) times: Vec<(C, Duration)>,
    pub(super) dropped: Vec<(C, String)>,
}

impl<C: Candidate> Tuning<C> {
    /// The fastest.
    pub fn winner(&self) -> C {
        self.times[0].0
    }

    /// Each candidate that ran rightly, with its median time, the fastest first.
    pub fn times(&self) -> &[(C, Duration)] {
        &self.times
    }

    /// Each other one, and why it was dropped.
    pub fn dropped(&self) -> &[(C, String)] {
        &self.dropped
    }

    /// Writes the winner into `hrx-builds.toml` of the kernel's package. The next build embeds it, and
    /// [`Candidate::tuned`] then gives it.
    pub fn save(&self) -> Result<()> {
        let (winner, time) = self.times[0];
        let info = self.device.info();
        let (target, object) = winner.entry()?.object_for(&info.target)?;
        let contest = Contest {
            kernel: C::KERNEL.into(),
            device: info.name.clone(),
            shape: self.shape.clone(),
        };
        let winner = Winner {
            build: winner.label(),
            target: target.into(),
            object: object.into(),
            nanoseconds: time.as_nanos() as u64,
        };
        let package =
            C::PACKAGE.ok_or_else(|| unsupported("the kernel's package is unknown".into()))?;
        package
            .update(|builds| _ = builds.winners.insert(contest, winner))
            .map_err(unsupported)
    }
}

impl<C: Candidate> fmt::Display for Tuning<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} for {} on {}",
            C::KERNEL,
            self.shape,
            self.device.info().name
        )?;
        let best = self.times[0].1;
        for (candidate, time) in &self.times {
            write!(
                f,
                "\n{time:>11.1?}  {:>5.2}x  {}",
                time.div_duration_f64(best),
                candidate.label()
            )?;
        }
        for (candidate, reason) in &self.dropped {
            write!(f, "\n{:>19}  {}: {reason}", "dropped", candidate.label())?;
        }
        Ok(())
    }
}
