//! Device code. An `image` is what a build has `embedded`, or what `archive` finds for it once the program is
//! split; `selection` picks the device's object from it; a `kernel` is one entry of it; a `module` is code
//! from elsewhere; a `variable` lies in either.

mod archive;
mod embedded;
mod image;
mod kernel;
mod module;
mod selection;
mod variable;

pub use archive::MAX_OBJECT_BYTES;
pub use embedded::{Object, Pages, Wrapper};
pub use image::Image;
pub use kernel::{Entry, Kernel};
pub use module::{Function, Module};
pub use selection::suitability;
pub use variable::Variable;
