//! The C++ that hrx takes, as both its front end and its compilers need to see it: tokens from the
//! `lexer`, a `cursor` over them, each `attribute`, and hrx's own `headers`.

pub(crate) mod attribute;
pub(crate) mod cursor;
pub(crate) mod headers;
pub(crate) mod lexer;
