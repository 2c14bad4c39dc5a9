//! The procedural macros of hrx.
