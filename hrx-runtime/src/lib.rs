//! Devices, streams, buffers and checked launches. Programs use this crate through `hrx`.
//!
//! A launch goes one way through the modules. Each imports only from those below it, and may add methods to
//! their types.
//!
//! | module | job |
//! |---|---|
//! | `graph` | builds and replays what was recorded |
//! | `code` | finds the device's object in the program, and loads it |
//! | `launch` | checks the arguments against the kernel's contract, and packs them |
//! | `memory` | typed buffers and views |
//! | `queue`, `device`, `event`, `stream` | where work goes |
//! | `recording` | keeps work for a graph, in a stream's place |
//! | `region` | a range of an allocation |
//! | `context` | one device's pool of memory and loaded code |
//! | `plan` | a contract, made ready for launches |
//! | `order` | makes a stream wait for other streams' use of the same memory |
//! | `driver` | hands the work to HIP, ROCr, CUDA or the emulator |

mod code;
mod context;
mod device;
mod driver;
mod error;
mod event;
mod generated;
mod graph;
mod launch;
mod memory;
mod order;
mod plan;
mod queue;
mod recording;
mod region;
mod stream;

pub use code::{Function, Kernel, Module, Variable};
pub use device::Device;
pub use driver::DeviceInfo;
#[cfg(feature = "emulator")]
pub use driver::emulator::EmulatorOptions;
pub use error::{Error, Result};
pub use event::Event;
pub use graph::Graph;
pub use half::{bf16, f16};
pub use hrx_contract::element::{
    Align2, Align4, Align8, Align16, Align32, Align64, Align128, Align256, Element,
};
pub use hrx_contract::{Access, BufferContract, Contract, Field, Layout, Parameter};
#[cfg(feature = "emulator")]
pub use hrx_emu::{Counts, Footprint, KernelProfile, LineProfile, Occupancy, OccupancyLimit};
pub use launch::{Argument, Dimensions, Grid, Resources};
#[cfg(feature = "emulator")]
pub use launch::{ContractCheck, ContractReport};
pub use memory::{Buffer, DeviceSlice, HostBuffer, Loan, View, ViewMut, Wrapped};
pub use queue::{AnyQueue, Queue};
pub use recording::Recorder;
pub use stream::Stream;

/// What generated code and hrx's own tests call. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::code::{Entry, Image, Object, Pages, Wrapper};
    pub use crate::code::{MAX_OBJECT_BYTES, suitability};
    pub use crate::device::open_hip_library;
    pub use crate::driver::Origin;
    pub use crate::driver::discovery::rocm_folders;
    pub use crate::driver::gpu::hip::declarations as hip_declarations;
    pub use crate::driver::hsa::declarations as hsa_declarations;
    pub use crate::generated::{bytes, halves, layout, no_build, unsupported, write_enum, zeroed};
    pub use crate::launch::{Entries, TableWriter};
    pub use hrx_contract::__element as element;
    pub use hrx_contract::__pod as pod;
    pub use hrx_contract::element::is_made_of;
}

/// Locks `mutex`. No code here leaves its data half-changed, so poison is ignored.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
