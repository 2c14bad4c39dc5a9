//! The C++ that hrx takes, as both its front end and its compilers need to see it: tokens from the
//! `lexer`, a `cursor` over them, each `attribute`, and hrx's own `headers`.

pub(crate) mod attribute;
pub(crate) mod cursor;
pub(crate) mod headers;
pub(crate) mod lexer;

/// `#[hrx::kernel]` writes `__hrx_rust(...)` around a contract that has Rust's meaning.
pub const RUST_EXPRESSION: &str = "__hrx_rust";
/// The same, where that must be a `bool`.
pub const RUST_CONDITION: &str = "__hrx_rust_if";
/// Within those, `__hrx_cpp(...)` holds a name or a call, which is C++ again.
pub const CPP_OPERAND: &str = "__hrx_cpp";

/// The deepest nesting of includes, macro arguments, scopes, types and expressions.
pub(crate) const MAX_DEPTH: usize = 100;
