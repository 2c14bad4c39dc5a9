//! What the tests of several crates share: outside tools, scratch packages, and seeded random numbers.

mod native;
mod package;
mod random;
mod tools;
mod usage;

pub use native::shared_library;
pub use package::{Package, checkout, private_cache};
pub use random::Random;
pub use tools::{aborted_by_hip, fails, missing, run, tool};
pub use usage::peak_megabytes;
