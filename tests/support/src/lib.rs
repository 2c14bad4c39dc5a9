//! What the tests of several crates share: outside tools, and seeded random numbers.

mod native;
mod random;
mod tools;

pub use native::shared_library;
pub use random::Random;
pub use tools::{missing, run, tool};
