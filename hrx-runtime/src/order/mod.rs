//! Keeping uses of one resource in the order of the calls, whatever stream or thread they come from.
//!
//! A stream's `timeline` is cut into epochs. A resource's `usage` holds the last epoch in which each
//! stream touched it. Only a wait or a use from another stream ends an epoch, so a run of launches on
//! one stream takes no lock and records no event. `model` checks that path under every interleaving.

#[cfg(test)]
mod model;
mod sync;
mod timeline;
mod timelines;
mod usage;

pub(crate) use timeline::{Marker, Timeline};
pub(crate) use timelines::Timelines;
pub(crate) use usage::{Intent, Usage};
