//! Runs the build in an `expansion`, and turns its output into tokens: the items, less those that
//! `sharing` finds in the module already, and a `report` of each diagnostic.

mod brackets;
pub(crate) mod expansion;
mod report;
mod scope;
mod sharing;
