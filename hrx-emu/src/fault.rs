//! What goes wrong: with loading, and with running.

use std::error::Error;
use std::fmt::{self, Display, Formatter};

/// Why a code object or one of its kernels cannot be loaded.
#[derive(Clone, Debug)]
pub struct LoadError(String);

impl LoadError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<hrx_object::Error> for LoadError {
    fn from(error: hrx_object::Error) -> Self {
        Self(error.to_string())
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for LoadError {}

/// Why a kernel stopped. It prints the kernel, the workgroup, the lane, and the line of the source.
#[derive(Clone, Debug)]
pub struct Fault(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    kernel: String,
    message: String,
    /// Where it happened, then where the other half of a race or a barrier is.
    sites: Vec<Site>,
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub workgroup: [u32; 3],
    pub lane: [u32; 3],
    pub address: u32,
    pub source: Option<(String, u32)>,
}

impl Fault {
    pub(crate) fn new(kernel: &str, message: String, sites: Vec<Site>) -> Self {
        Self(Box::new(Report {
            kernel: kernel.into(),
            message,
            sites,
        }))
    }

    /// Translates each file and line that the fault names: one, or two for a race.
    #[must_use]
    pub fn map_source(mut self, mut f: impl FnMut(&str, u32) -> (String, u32)) -> Self {
        for source in self
            .0
            .sites
            .iter_mut()
            .filter_map(|site| site.source.as_mut())
        {
            *source = f(&source.0, source.1);
        }
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.kernel, self.0.message)?;
        for (site, label) in self.0.sites.iter().zip(["at", "the other is at"]) {
            match &site.source {
                Some((file, line)) => write!(f, "\n  {label} {file}:{line}")?,
                None => write!(f, "\n  {label} address {:#x}", site.address)?,
            }
            let [workgroup, lane] =
                [site.workgroup, site.lane].map(|[x, y, z]| format!("({x}, {y}, {z})"));
            write!(f, ", in workgroup {workgroup}, lane {lane}")?;
        }
        Ok(())
    }
}

impl Error for Fault {}

/// A fault as an op sees it, before it is given coordinates and lines.
#[derive(Clone, Debug)]
pub(crate) struct Trouble {
    pub message: String,
    /// The lane's number in the workgroup, if it is not just the wave's first.
    pub thread: Option<u32>,
    /// The instruction, if it is not the one that is running.
    pub address: Option<u32>,
    pub other: Option<Other>,
}

/// The other party to a race or a barrier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Other {
    pub group: u64,
    pub thread: u32,
    pub address: u32,
}

impl Trouble {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            thread: None,
            address: None,
            other: None,
        }
    }

    pub(crate) fn on_thread(self, thread: u32) -> Self {
        Self {
            thread: Some(thread),
            ..self
        }
    }

    pub(crate) fn at(self, address: u32) -> Self {
        Self {
            address: self.address.or(Some(address)),
            ..self
        }
    }

    pub(crate) fn with_other(self, group: u64, thread: u32, address: u32) -> Self {
        Self {
            other: Some(Other {
                group,
                thread,
                address,
            }),
            ..self
        }
    }
}
