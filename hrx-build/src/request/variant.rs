//! A variant of a source.

/// One more build of the whole source, under its own macros.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// Joins each kernel's name.
    pub name: String,
    /// Names and values.
    pub defines: Vec<(String, String)>,
    /// What `defines` become for IR, which has no macros.
    pub configs: Vec<(String, String)>,
    /// Those of `specialize`, if it is one of its builds.
    pub values: Vec<i128>,
}
