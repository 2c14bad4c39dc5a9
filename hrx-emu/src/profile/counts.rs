//! What is counted.

use std::ops::AddAssign;

/// Declares the struct, and lists its fields once for all that goes through them.
macro_rules! counts {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// What some code did, summed over its waves. An instruction counts once for each wave that runs it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counts {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl Counts {
            /// Each count, with the name of its field.
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($field), self.$field)),*].into_iter()
            }

            pub(super) fn each_mut(&mut self) -> impl Iterator<Item = &mut u64> {
                [$(&mut self.$field),*].into_iter()
            }
        }
    };
}

counts! {
    /// All instructions. The next nine counts divide them by kind.
    instructions,
    /// Vector arithmetic, but for the next two kinds. A dual issue is one.
    vector_instructions,
    /// Reciprocals, roots, exponentials, logarithms, sines and cosines.
    transcendental_instructions,
    /// WMMA.
    matrix_instructions,
    /// Scalar arithmetic and scalar loads.
    scalar_instructions,
    /// Global, flat and buffer instructions.
    global_instructions,
    /// Those of workgroup memory (LDS), which shuffles are too.
    shared_instructions,
    /// Those of private memory (scratch): spills, and local arrays.
    private_instructions,
    /// Branches, calls and returns.
    branch_instructions,
    /// Waits, hints, fences and barriers.
    other_instructions,
    /// The lanes that were active in instructions that have lanes.
    active_lanes,
    /// The lanes that those instructions had room for.
    available_lanes,
    /// Bytes that lanes read from global memory. Scalar loads are left out.
    global_bytes_read,
    /// Bytes that lanes wrote to global memory, or updated.
    global_bytes_written,
    /// Bytes moved to and from workgroup memory.
    shared_bytes,
    /// Bytes moved to and from private memory.
    private_bytes,
    /// The lines of 128 bytes that each access to global memory touched.
    cache_lines,
    /// The lines that the same bytes would take if they lay side by side.
    least_cache_lines,
    /// The passes that workgroup memory needed beyond the least, since lanes met in one of its 32 banks.
    bank_conflicts,
    /// Atomic operations, lane by lane.
    atomics,
    /// Barriers, wave by wave.
    barriers,
}

impl AddAssign<&Self> for Counts {
    fn add_assign(&mut self, other: &Self) {
        for (own, (_, more)) in self.each_mut().zip(other.named()) {
            *own = own.saturating_add(more);
        }
    }
}
