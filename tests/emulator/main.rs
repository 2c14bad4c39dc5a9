//! The emulator: the bugs that it reports, the instructions that it runs, and the objects that it refuses.

mod assembler;
mod builds;
mod checks;
mod corpus;
mod decoding;
mod encodings;
mod faults;
mod hostile;
#[rustfmt::skip]
mod instructions;
mod printing;
mod races;
mod reports;
mod waiting;
