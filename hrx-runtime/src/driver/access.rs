//! How work uses a range of memory.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Intent {
    Read,
    Write,
}

/// A range of addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Extent {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Extent {
    /// All of a resource, whatever its addresses.
    pub(crate) const WHOLE: Self = Self {
        start: 0,
        end: usize::MAX,
    };

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    /// Whether there is no gap between the two.
    pub(crate) fn touches(self, other: Self) -> bool {
        self.start.max(other.start) <= self.end.min(other.end)
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The least extent that contains both.
    pub(crate) fn hull(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    pub(crate) fn len(self) -> usize {
        self.end - self.start
    }
}
