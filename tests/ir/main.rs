//! Kernels in Loom's IR, built by AMD's real compiler and run. They cannot build without a libloomc, so
//! `cargo test` leaves them out:
//!
//! ```text
//! HRX_COMPILER=clang HRX_LOOM_LIBRARY=$PWD/target/tools/loom/libloomc.so cargo test --test ir
//! ```

mod arguments;
mod geometry;
mod linking;
mod memory;

use std::fmt::Debug;

#[track_caller]
fn refused<T: Debug>(outcome: hrx::Result<T>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}
