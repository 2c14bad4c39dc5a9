//! The front door for build scripts. The `builder` gathers options; `run` compiles its `inputs` and
//! writes their bindings, and tells `cargo` what to watch.

pub(crate) mod builder;
mod cargo;
mod inputs;
mod run;
