//! The bugs that the checker finds, and their words.

use super::shadow::{Kind, Record};
use crate::fault::Violation;
use crate::image::Image;
use crate::machine::memory::{AddressSpace, Memory};

/// A byte of memory.
#[derive(Clone, Copy)]
pub(super) enum Location {
    /// By its device address.
    Global(u64),
    Shared(u64),
    Private(u64),
}

impl Location {
    pub(super) fn new(memory: Memory<'_>, offset: u64) -> Self {
        match memory {
            Memory::Global(area) => Self::Global(area.start.wrapping_add(offset)),
            Memory::Shared => Self::Shared(offset),
            Memory::Private => Self::Private(offset),
        }
    }

    fn describe(self, space: &AddressSpace<'_>, image: &Image) -> String {
        match self {
            Self::Global(address) => {
                match (image.variable_at(address), space.find(address, 1, false)) {
                    (Some((name, offset)), _) => format!("byte {offset} of `{name}`"),
                    (None, Ok(area)) => area.element(address),
                    (None, Err(_)) => format!("the byte at {address:#x}"),
                }
            }
            Self::Shared(offset) => format!("byte {offset} of workgroup memory"),
            Self::Private(offset) => format!("byte {offset} of private memory"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Bug {
    /// `other` is the lane that made the `past` access.
    Race {
        kind: Kind,
        at: Location,
        past: Record,
        other: u32,
    },
    /// Two lanes of a wave have read the same bytes, and each writes its own update.
    LostUpdate {
        at: Location,
        past: Record,
        other: u32,
    },
    /// With `is_padding`, the lane read written bytes along with these, as the copy of a struct does.
    Unwritten {
        kind: Kind,
        at: Location,
        is_padding: bool,
    },
    InactiveLane {
        source: u32,
    },
}

/// A bug, and the lane and the instruction that have it.
#[derive(Clone, Copy)]
pub(super) struct Finding {
    pub bug: Bug,
    pub thread: u32,
    pub instruction: u32,
}

impl Finding {
    pub(super) fn may_be_copied(&self) -> bool {
        matches!(
            self.bug,
            Bug::Unwritten {
                is_padding: true,
                ..
            }
        )
    }

    /// The same, once arithmetic has shown that the bytes are no padding.
    pub(super) fn computed_with(mut self) -> Self {
        if let Bug::Unwritten { is_padding, .. } = &mut self.bug {
            *is_padding = false;
        }
        self
    }

    #[cold]
    pub(super) fn violation(&self, space: &AddressSpace<'_>, image: &Image) -> Box<Violation> {
        let name = |at: Location| at.describe(space, image);
        let message = match self.bug {
            Bug::Race { kind, at, past, .. } => format!(
                "data race: this {} of {} is not ordered with another lane's {}",
                kind.noun(),
                name(at),
                past.kind.noun()
            ),
            Bug::LostUpdate { at, .. } => format!(
                "data race: two lanes read {} and write it back at once, so one update is lost",
                name(at)
            ),
            Bug::Unwritten {
                kind,
                at: at @ Location::Global(_),
                ..
            } => format!(
                "this {} of {} comes before any write to it, but the contract says `write_only`",
                kind.noun(),
                name(at)
            ),
            Bug::Unwritten { kind, at, .. } => format!(
                "this {} of {} comes before any write to it",
                kind.noun(),
                name(at)
            ),
            Bug::InactiveLane { source } => {
                format!(
                    "this shuffle reads lane {source} of the wave, which is not active, and the value is used"
                )
            }
        };
        let violation = Violation::new(message)
            .on_thread(self.thread)
            .at(self.instruction);
        Box::new(match self.bug {
            Bug::Race { past, other, .. } | Bug::LostUpdate { past, other, .. } => {
                violation.with_other(past.group.into(), other, past.instruction)
            }
            _ => violation,
        })
    }
}
