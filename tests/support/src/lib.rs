//! What the tests of several crates share: outside tools, and seeded random numbers.

mod random;
mod tools;

pub use random::Random;
pub use tools::{missing, run, tool};
