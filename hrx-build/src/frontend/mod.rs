//! Front ends: each reads one language into an interface, with no compiler.
//!
//! To add a language, implement [`FrontEnd`] in a folder beside `cpp`, and choose it in [`for_source`].

mod cpp;
pub(crate) mod reading;

use self::reading::FrontEnd;
use crate::request::Source;

pub(crate) fn for_source(_: &Source) -> &'static dyn FrontEnd {
    &cpp::Cpp
}
