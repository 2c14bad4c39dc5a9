//! Keeping uses of one resource in the order of the calls, whatever stream or thread they come from.
//!
//! A stream's `timeline` is cut into epochs. Work makes a claim on each resource, whose `usage` holds the
//! last epoch in which each stream touched each part of it. Only a wait or a use from another stream ends an
//! epoch, so a run of launches on one stream records no event, and on whole buffers takes no lock. `model`
//! checks that path under every interleaving.

#[cfg(test)]
mod model;
mod sync;
mod timeline;
mod timelines;
mod usage;

pub(crate) use timeline::{Marker, Timeline};
pub(crate) use timelines::Timelines;
pub(crate) use usage::{Claim, Usage};

pub(crate) use crate::driver::{Extent, Intent};
