//! What is done with a compiler's output: `placement` holds each signature against its metadata,
//! `spills` warns of slow code, `agreement` holds the targets against each other, and `bundle` packs their
//! objects for embedding.

pub(crate) mod agreement;
pub(crate) mod bundle;
pub(crate) mod placement;
pub(crate) mod spills;
