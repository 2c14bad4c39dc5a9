//! Keeps a `bool` that is neither 0 nor 1 away from kernels, whose compiler assumes that there is none.
//!
//! Only a cast can make one. So a cast to or from a type with bools marks the allocation, a copy passes
//! the mark on, and a launch looks at the bytes of marked memory before it gives them out as bools.

use super::{BoolLayout, Region};
use crate::driver::Spans;
use crate::order::Intent;
use crate::{Error, Result};

impl Region {
    #[inline]
    pub(crate) fn holds_bools(&self) -> bool {
        self.bools.is_some()
    }

    /// The layout of its bools, if some may be invalid.
    #[inline]
    pub(crate) fn doubtful_bools(&self) -> Option<&BoolLayout> {
        self.bools.as_ref().filter(|_| self.allocation.is_retyped())
    }

    /// Whether a kernel that writes `other` can leave an invalid bool here.
    pub(crate) fn is_spoiled_by(&self, other: &Self) -> bool {
        let Some(ours) = &self.bools else {
            return false;
        };
        let same_elements = other.bools.is_some_and(|theirs| {
            let distance = self.address.abs_diff(other.address);
            theirs.element == ours.element && distance.is_multiple_of(ours.element_size)
        });
        self.overlaps(other) && !same_elements
    }

    /// Makes the region fit to be an argument of `kernel`. Memory that the kernel writes is repaired, as
    /// `to_vec` would show it. Other memory is only borrowed, so an invalid bool there is an error.
    ///
    /// The caller holds graphs back until the launch is queued.
    #[inline]
    pub(crate) fn check_bools(
        &self,
        intent: Intent,
        kernel: &str,
        spans: &dyn Spans,
    ) -> Result<()> {
        let Some(layout) = self.doubtful_bools() else {
            return Ok(());
        };
        match self.repair_bools(layout, intent)? {
            None => Ok(()),
            Some(invalid) => {
                let span = spans
                    .list()
                    .into_iter()
                    .find(|span| span.address == self.address);
                Err(Error::ArgumentType {
                    kernel: kernel.into(),
                    argument: span.map(|span| span.name).unwrap_or("source".into()),
                    actual: invalid,
                    needed: "bools of 0 or 1; let it take the bytes as `unsigned char`".into(),
                })
            }
        }
    }

    /// Describes the first invalid bool that had to be left as it is.
    #[cold]
    fn repair_bools(&self, layout: &BoolLayout, intent: Intent) -> Result<Option<String>> {
        let mut found = vec![0u8; self.bytes];
        // SAFETY: the vector has the region's size.
        unsafe { self.transfer_ungated(found.as_mut_ptr() as usize, Intent::Read)? };
        let mut repaired = found.clone();
        (layout.repair)(&mut repaired);
        let Some(byte) = found
            .iter()
            .zip(&repaired)
            .position(|(old, new)| old != new)
        else {
            return Ok(None);
        };
        if intent == Intent::Write {
            // SAFETY: the vector has the region's size, and the launch holds the region exclusively.
            unsafe { self.transfer_ungated(repaired.as_ptr() as usize, Intent::Write)? };
            return Ok(None);
        }
        Ok(Some(format!(
            "memory that was cast, and has a bool of {} in element {}",
            found[byte],
            byte / layout.element_size
        )))
    }
}
