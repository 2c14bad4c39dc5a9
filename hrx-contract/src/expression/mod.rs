//! Integer expressions. Their arithmetic is exact: nothing wraps unless the expression says so.
//!
//! The text form has C's operators and precedence, decimal numbers, the names of integer parameters
//! and of their fields (`shape.rows`, `shape.dims[1]`), and these functions:
//!
//! | function | value |
//! |---|---|
//! | `u32(x)`, and so on for each integer type | `x`, wrapped into that type |
//! | `min(a, b)`, `max(a, b)` | the lesser, the greater |
//! | `stricter(exact, wrapped)` | the greater, or `exact` if that is negative |

pub mod grammar;
mod operator;
mod text;
mod tree;

pub use operator::{BinaryOperator, UnaryOperator};
pub use text::ParseError;
pub(crate) use text::calls_function;
pub use tree::Expression;
