//! Front ends.

pub(crate) mod cpp;
