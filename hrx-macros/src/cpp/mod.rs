//! Makes C++ `text` from Rust's tokens: a block's by the `printer`, which finds where its `directives`
//! end, and a function's from each `parameter` with its `types` and its `contract`.

pub(crate) mod contract;
mod directives;
pub(crate) mod parameter;
pub(crate) mod printer;
pub(crate) mod text;
pub(crate) mod types;
