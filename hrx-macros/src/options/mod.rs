//! The options that both macros take. A `list` of them is read under its `cfg` `conditions`, and `apply`
//! turns each into a build's option, with the `constants` that `lookup` finds.

pub(crate) mod apply;
pub(crate) mod conditions;
mod constants;
pub(crate) mod list;
mod lookup;
