//! The arithmetic of Rust and C++, as exact expressions.
//!
//! In both languages `width * height` wraps at 32 bits, but a length must not. So a [`Typed`] value has
//! two readings: the exact one, and the language's, which wraps. A launch takes the stricter. Where
//! the bounds of the operands show that the exact one is always the stricter, a contract has it alone.

mod interval;
mod typed;

pub use typed::Typed;
