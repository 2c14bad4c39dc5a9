//! Building through libloomc, of which `native/loomc` has a stand-in. It checks how it is called, and
//! emits an object that clang made.
#![cfg(target_os = "linux")]

mod compiling;
mod failures;
mod loading;
mod stand_in;
