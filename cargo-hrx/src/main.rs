//! The command line of hrx.

fn main() {}
