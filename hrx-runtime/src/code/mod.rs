//! Device code. An `image` is what a build embeds, or what `archive` finds for it once the program is
//! split; `selection` picks the device's object from it; a `kernel` is one entry of it; a `module` is code
//! from elsewhere. Each device's `library` holds what it has loaded.

mod archive;
mod image;
mod kernel;
mod library;
mod module;
mod selection;

pub use image::{Image, Object, Origin, Pages, Wrapper};
pub use kernel::{Entry, Kernel};
pub(crate) use library::{Library, Loaded, Retained};
pub use module::{Function, Module};
