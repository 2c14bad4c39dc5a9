//! The sections that carry device code, in any format.

use std::ops::Range;

/// What a section is for.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Bundles,
    Wrappers,
    Marker,
    Manifests,
    Sources,
}

#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub(crate) address: u64,
    /// Its size in memory, which is more than `data` once the bundles are gone.
    pub(crate) size: u64,
    pub(crate) offset: u64,
    pub(crate) data: &'a [u8],
}

impl Section<'_> {
    pub(super) fn addresses(&self) -> Range<u64> {
        self.address..self.address.saturating_add(self.size)
    }
}
