//! Device code. An `image` is what a build embeds, or what `archive` finds for it once the program is
//! split; `selection` picks the device's object from it; a `kernel` is one entry of it; a `module` is code
//! from elsewhere; a `variable` lies in either. Each device's `library` holds what it has loaded, and `resources`
//! says what a kernel takes of the device.

mod archive;
mod image;
mod kernel;
mod library;
mod module;
mod resources;
mod selection;
mod variable;

pub use archive::MAX_OBJECT_BYTES;
pub use image::{Image, Object, Origin, Pages, Wrapper};
pub use kernel::{Entry, Kernel};
pub(crate) use library::{Library, Loaded, Retained};
pub use module::{Function, Module};
pub use resources::Resources;
pub use selection::suitability;
pub use variable::Variable;
