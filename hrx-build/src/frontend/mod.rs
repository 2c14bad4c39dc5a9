//! Front ends: each reads one language into an interface, with no compiler.
//!
//! To add a language, implement [`FrontEnd`] in a folder beside `cpp` and `loom`, and choose it in [`for_source`].

mod cpp;
mod loom;
pub(crate) mod reading;

use self::reading::FrontEnd;
use crate::request::Source;

pub(crate) fn for_source(source: &Source) -> &'static dyn FrontEnd {
    if source.is_ir() {
        &loom::LoomIr
    } else {
        &cpp::Cpp
    }
}
