//! Runs `Build` as a build script would, each time in a process with its own environment and cache.

mod cache;
mod compilers;
mod inputs;
mod script;
mod stored;
