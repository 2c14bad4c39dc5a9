//! Runs `cargo-hrx` on binaries that clang and rustc build here, with LLVM's tools as judges.

/// Ends the test, which has said why, when a tool is missing.
macro_rules! need {
    ($tool:expr) => {
        match $tool {
            Some(tool) => tool,
            None => return,
        }
    };
}

mod fuzz;
mod inspect;
mod rust;
mod split;
mod verify;
mod workshop;
