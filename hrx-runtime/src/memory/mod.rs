//! Device memory. The `pool` hands out an `allocation`; a `region` is a range of its bytes, and does the
//! copying; a `slice` gives a region an element type; `buffer` and `host` own one, and a `view`
//! borrows one. `wrapped` memory is the program's own. `bools` checks memory that was cast.

mod allocation;
mod bools;
mod buffer;
mod host;
mod pool;
mod region;
mod slice;
mod view;
mod wrapped;

pub(crate) use allocation::Allocation;
pub use buffer::Buffer;
pub use host::{HostBuffer, Loan};
pub(crate) use pool::Pool;
pub(crate) use region::Region;
pub use slice::DeviceSlice;
pub use view::{View, ViewMut};
pub use wrapped::Wrapped;
