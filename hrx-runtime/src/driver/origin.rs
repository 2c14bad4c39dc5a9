//! What lets a report of a fault name a line of Rust.

/// Where C++ that was written inside a Rust file lies.
pub struct Origin {
    /// The name under which the compiler saw it.
    pub staged: &'static str,
    /// The Rust file.
    pub file: &'static str,
    /// The line of `file` on which the C++ starts.
    pub line: u32,
}
