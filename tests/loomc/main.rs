//! Building through libloomc. `real` has AMD's compiler, which lacks the C++ importer. The others have the
//! stand-in of `native/loomc`, which checks how it is called, and emits an object that clang made.
#![cfg(target_os = "linux")]

mod compiling;
mod failures;
mod loading;
mod real;
mod stand_in;
