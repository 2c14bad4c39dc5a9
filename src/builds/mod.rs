//! Choosing among a kernel's builds at run time. A `candidate` names one. A block's `recipe` checks the values of one
//! that the program lacks, and with the feature `jit` has it compiled.

mod candidate;
#[cfg(feature = "jit")]
mod jit;
mod recipe;

pub use candidate::{Candidate, Package, Shapes};
pub use recipe::Recipe;

// Without the feature, a program holds neither its sources nor a path of the machine that built it.
#[cfg(not(feature = "jit"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_jit {
    ($value:expr) => {
        ::core::option::Option::None
    };
}

#[cfg(feature = "jit")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_jit {
    ($value:expr) => {
        ::core::option::Option::Some($value)
    };
}
