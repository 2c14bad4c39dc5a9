//! Device code: [`scan`] finds the objects in any file, and [`inventory`] describes them.

pub(crate) mod code;
pub(crate) mod disassemble;
mod documents;
pub(crate) mod expand;
pub(crate) mod inventory;
pub(crate) mod manifest;
pub(crate) mod scan;
pub(crate) mod sources;
