//! Memory: where an address leads, and loads, stores and atomic operations on it.
//!
//! An access is tried `in_runs`, then `scattered`, then `by_lane`, each slower and more general than the last.
//!
//! Every access is checked against its bounds before the host touches it. Kernels on several threads may
//! race on the bytes of a region, as they would on a GPU, so those are reached only through `racy`.

mod atomic;
mod buffer;
mod by_lane;
mod in_runs;

mod scalar;
mod scattered;
mod window;

use super::racy;
pub(crate) use super::space::{AddressSpace, Area, IMAGE_BASE, Memory, PRIVATE_BASE, SHARED_BASE};
pub(crate) use atomic::Atomic;
pub(crate) use buffer::BUFFER_ADDRESSES;
pub(crate) use by_lane::atomic;
pub(crate) use in_runs::{loader, storer};
pub(crate) use racy::RACES_ARE_DEFINED;
pub(crate) use scalar::{scalar_buffer_load, scalar_load};

/// The details of a memory op.
///
/// Its sources are the address row, the data row, more data, and a scalar pair that is added to the
/// address, as the first constant is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub space: Space,
    pub bytes: u8,
    pub operation: Atomic,
    /// GLC: an atomic operation returns the old value, and a load is atomic or volatile.
    pub coherent: bool,
    /// DLC, which marks a volatile store.
    pub volatile: bool,
    /// For observers: the first register that it fills or stores, and the byte of it where the value starts.
    pub register: u8,
    pub first_byte: u8,
}

impl Access {
    pub(crate) const NONE: Self = Self {
        space: Space::Global,
        bytes: 0,
        operation: Atomic::Swap,
        coherent: false,
        volatile: false,
        register: 0,
        first_byte: 0,
    };
}

/// How a lane's address is formed, and what it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// A 32-bit offset from the scalar pair.
    Offset,
    /// 64 bits in two rows.
    Global,
    /// The same, but it may point into workgroup or private memory.
    Flat,
    Shared,
    Private,
}
