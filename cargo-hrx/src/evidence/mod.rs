//! The [`record`] of one build: its source [`tree`], the [`native`] files of its [`compilers`], and the
//! [`binary`] that it left, whose [`freshness`] is checked.

pub(crate) mod binary;
pub(crate) mod compilers;
pub(crate) mod freshness;
pub(crate) mod hashes;
pub(crate) mod native;
pub(crate) mod record;
pub(crate) mod tree;
