//! What goes wrong: with loading, and with running.

use std::error::Error;
use std::fmt::{self, Display, Formatter};

use crate::debug::Frame;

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

/// How a GPU would see a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An access to global memory that is not allowed.
    Memory {
        /// Where it starts.
        address: u64,
    },
    /// A failed assertion, or another trap.
    Trap,
    /// An instruction that cannot be run.
    Instruction,
    /// A launch beyond the limits of the kernel or the device.
    Geometry,
    /// A deadlock, or a wave that has used up its budget.
    Endless,
    /// What a GPU would not notice, such as a race.
    Other,
}

#[derive(Clone, Debug)]
struct Report {
    kind: FaultKind,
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
    /// Its line, then those of the inlined calls that lead there.
    pub frames: Vec<Frame>,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, kernel: &str, message: String, sites: Vec<Site>) -> Self {
        Self(Box::new(Report {
            kind,
            kernel: kernel.into(),
            message,
            sites,
        }))
    }

    /// How a GPU would see it.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// What happened, without the kernel and the places.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn with_message(mut self, message: &str) -> Self {
        self.0.message = message.into();
        self
    }

    /// Takes a trap's reason from the name of the call that clang pretends to have inlined for it.
    pub(crate) fn explain_trap(mut self) -> Self {
        let report = &mut *self.0;
        let Some(frames) = report.sites.first_mut().map(|site| &mut site.frames) else {
            return self;
        };
        let name = frames.first().and_then(|frame| frame.inlined.as_deref());
        let Some((category, reason)) =
            name.and_then(|name| name.strip_prefix("__clang_trap_msg$")?.split_once('$'))
        else {
            return self;
        };
        if report.kind == FaultKind::Trap {
            if category.contains("Sanitizer") {
                report.kind = FaultKind::Other;
            }
            report.message = match category {
                "assert" => format!("the kernel trapped: the assertion `{reason}` failed"),
                _ => format!("the kernel trapped: {category}: {reason}"),
            };
        }
        frames.remove(0);
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.kernel, self.0.message)?;
        for (site, label) in self.0.sites.iter().zip(["at", "the other is at"]) {
            match site.frames.first() {
                Some(Frame { file, line, .. }) => write!(f, "\n  {label} {file}:{line}")?,
                None => write!(f, "\n  {label} address {:#x}", site.address)?,
            }
            let [workgroup, lane] =
                [site.workgroup, site.lane].map(|[x, y, z]| format!("({x}, {y}, {z})"));
            write!(f, ", in workgroup {workgroup}, lane {lane}")?;
            for (inner, Frame { file, line, .. }) in
                site.frames.iter().zip(site.frames.iter().skip(1))
            {
                let function = inner.inlined.as_deref().unwrap_or_default();
                write!(f, "\n    in `{function}`, called at {file}:{line}")?;
            }
        }
        Ok(())
    }
}

impl Error for Fault {}

/// A fault as an op sees it, before it is given coordinates and lines.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub kind: FaultKind,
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

impl Violation {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            kind: FaultKind::Other,
            message: message.into(),
            thread: None,
            address: None,
            other: None,
        }
    }

    pub(crate) fn of_kind(self, kind: FaultKind) -> Self {
        Self { kind, ..self }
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
