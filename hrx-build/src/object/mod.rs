//! Objects.

pub(crate) mod placement;
