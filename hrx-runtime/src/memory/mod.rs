//! Typed device memory. A `slice` gives a region an element type; `buffer` and `host` own one, and a `view`
//! borrows one. `wrapped` memory is the program's own. `creation` and `copying` have the calls of a device and of a
//! queue, which end in a `transfer`.

mod buffer;
mod copying;
mod creation;
mod host;
mod slice;
mod transfer;
mod view;
mod wrapped;

pub use buffer::Buffer;
pub use host::{HostBuffer, Loan};
pub use slice::DeviceSlice;
pub use view::{View, ViewMut};
pub use wrapped::Wrapped;
