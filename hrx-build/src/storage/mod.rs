//! What every stage keeps on disk: text `files`, their `digest`s, and the `cache` between builds.

pub(crate) mod cache;
pub(crate) mod digest;
pub(crate) mod files;
