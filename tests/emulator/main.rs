//! The emulator: the bugs that it reports, the instructions that it runs, and the objects that it refuses.

mod assembler;
mod builds;
mod checks;
mod contracts;
mod corpus;
mod decoding;
mod encodings;
mod faults;
mod hostile;
#[rustfmt::skip]
mod instructions;
mod printing;
mod profiles;
mod races;
mod reports;
mod rounding;
mod sanitizer;
mod waiting;
