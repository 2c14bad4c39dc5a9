//! GPU kernels that cargo builds.
//!
//! Write HIP C++, Loom C++ or Loom's IR in [`kernel!`](prelude::kernel!), under [`#[kernel]`](macro@kernel), or in
//! files that a build script names for [`include_kernels!`]. `cargo build` compiles it, embeds the code object, and
//! generates an argument struct for each kernel. A [`Device`] runs it.
//!
//! ```
//! use hrx::prelude::*;
//!
//! kernel! {
//!     #include <hip/hip_runtime.h>
//!
//!     __global__ [[loom::workgroup_size(256, 1, 1), hrx::items(n)]]
//!     void saxpy(float a, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y, unsigned n) {
//!         unsigned i = blockIdx.x * 256u + threadIdx.x;
//!         if (i < n) y[i] = a * x[i] + y[i];
//!     }
//! }
//!
//! fn main() -> hrx::Result<()> {
//!     let device = Device::open()?;
//!     let x = device.upload(&[1.0f32, 2.0, 3.0])?;
//!     let mut y = device.zeros::<f32>(3)?;
//!     // SAFETY: the kernel touches only x[..n] and y[..n].
//!     unsafe { Saxpy { a: 2.0, x: &x, y: &mut y, n: 3 }.launch(&device)? };
//!     assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//!     Ok(())
//! }
//! ```
//!
//! | feature | adds |
//! |---|---|
//! | `emulator` (default) | a device that runs gfx1151 code on the CPU |
//! | `bytemuck` | `bytemuck::Pod` for generated structs and enums, where that is sound |
//! | `cuda` | the targets `sm_80` and `sm_90`, and NVIDIA's driver |
//! | `jit` | compiling a build of `specialize` at run time, and `Tuner` |
//! | `serde` | [`Contract`] to and from JSON |
//! | `zstd` | compressed bundles and archives |

mod builds;
#[cfg(feature = "jit")]
mod tuner;

pub use builds::Candidate;
/// Implements [`Element`](trait@Element) for a `#[repr(C)]` struct whose fields all have it.
///
/// ```
/// #[derive(Clone, Copy, hrx::Element)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     alive: bool,
/// }
/// ```
pub use hrx_macros::Element;
/// Brings in the structs that `hrx_build::Build::compile` generated under this name.
///
/// With `Build::new().folder("kernels").compile("filters")` in the package's build script:
///
/// ```text
/// mod filters {
///     hrx::include_kernels!("filters");
/// }
/// ```
pub use hrx_macros::include_kernels;
/// Makes a kernel of a function whose body is a string of C++, or binds one that is in a file.
///
/// ```
/// /// Doc comments and visibility carry over to the struct `Scale`.
/// #[hrx::kernel(workgroup = 256, items = n, unsafe(trusted))]
/// pub fn scale(a: f32, #[len(n)] y: &mut [f32], n: u32) {
///     r#"
///     unsigned i = blockIdx.x * 256u + threadIdx.x;
///     if (i < n) y[i] *= a;
///     "#
/// }
/// ```
///
/// It takes the options of [`kernel!`](prelude::kernel!), and these:
///
/// | option | meaning |
/// |---|---|
/// | `file = "kernels/blur.cpp"` | binds that file's kernel of this name; the function ends in `;` |
/// | `workgroup = 256`, `workgroup = [16, 16]` | `loom::workgroup_size` |
/// | `groups = rows`, `groups = [n.div_ceil(64), 8]` | `hrx::groups` |
/// | `items = n`, `items = [width, height]` | `hrx::items` |
/// | `any_grid` | `hrx::any_grid`, for a kernel that strides over its items |
/// | `shared_bytes = 4 * n` | `hrx::shared_bytes` |
/// | `require = n % 4 == 0` | `hrx::require` |
///
/// A slice takes `#[len(n)]`, `#[align(16)]` and `#[write_only]`, and may be an `Option`. Lengths, counts
/// and conditions are Rust expressions. Parameters and options take `#[cfg(...)]` and `cfg_attr`.
pub use hrx_macros::kernel;
pub use hrx_runtime::{
    Access, Align2, Align4, Align8, Align16, Align32, Align64, Align128, Align256, AnyQueue,
    Argument, Buffer, BufferContract, Contract, Device, DeviceInfo, DeviceSlice, Dimensions,
    Element, Error, Event, Field, Function, Graph, Grid, HostBuffer, Kernel, Layout, Loan, Module,
    Parameter, Queue, Recorder, Resources, Result, Stream, Variable, View, ViewMut, Wrapped, bf16,
    f16,
};
#[cfg(feature = "emulator")]
pub use hrx_runtime::{
    ContractCheck, ContractReport, Counts, EmulatorOptions, Footprint, KernelProfile, LineProfile,
    Occupancy, OccupancyLimit,
};

#[cfg(feature = "jit")]
pub use tuner::{Outputs, Tuner, Tuning};

/// What generated code calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use hrx_runtime::__private::*;

    pub use crate::__with_jit as with_jit;
    pub use crate::builds::{Package, Recipe, Shapes};
}

/// What most programs need.
pub mod prelude {
    /// Compiles C++ kernels, and generates an argument struct for each.
    ///
    /// ```
    /// hrx::prelude::kernel! {
    ///     #![define(VALUE = 7)]
    ///     #![unsafe(trusted)]
    ///     #include <hip/hip_runtime.h>
    ///
    ///     __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    ///     void fill([[hrx::len(n)]] int* y, unsigned n) {
    ///         unsigned i = blockIdx.x * 64 + threadIdx.x;
    ///         if (i < n) y[i] = VALUE;
    ///     }
    /// }
    ///
    /// # fn main() -> hrx::Result<()> {
    /// # let device = hrx::Device::emulator()?;
    /// let mut y = device.zeros(3)?;
    /// Fill { y: &mut y, n: 3 }.launch(&device)?;
    /// assert_eq!(y.to_vec()?, [7, 7, 7]);
    /// # Ok(()) }
    /// ```
    ///
    /// It takes unquoted C++, one string literal, or `file = "path/from/the/package/root.cpp"`. Options go
    /// first, as inner attributes:
    ///
    /// | option | meaning |
    /// |---|---|
    /// | `#![unsafe(trusted)]` | launching is safe; every pointer needs an `hrx::len` |
    /// | `#![compiler("clang")]` | the compiler, where the kernels need one |
    /// | `#![targets("gfx1151", "gfx1100")]` | the GPUs to build for |
    /// | `#![define(TILE = 16)]` | defines macros |
    /// | `#![constant(TILE)]`, `#![export(RADIUS)]` | gives C++ a Rust `const`; gives Rust a C++ constant |
    /// | `#![include("kernels")]`, `#![header("common.h")]` | adds an include folder; includes a header first |
    /// | `#![kernels(blur)]`, `#![optional(blur.mask)]` | builds only these kernels; lets a pointer be null |
    /// | `#![variables(weights)]` | gives a `__constant__` or `__device__` variable a [`Variable`](crate::Variable) |
    /// | `#![link("steps.hip")]`, `#![rocm]` | links another file; uses ROCm's own headers |
    /// | `#![indirect]` | reads each kernel's grid from device memory |
    /// | `#![flags("-mcumode")]`, `#![cuda_arch(800)]`, `#![spills("deny")]` | hipcc's flags; `__CUDA_ARCH__`; what a spill gets |
    /// | `#![instance(scale_f32 = scale<float>)]` | builds a kernel template under a name |
    /// | `#![variant(tile16, TILE = 16)]` | builds every kernel once more, with these macros |
    /// | `#![specialize(TILE: u32 = 16 in 8..=64)]` | a macro or config whose value the program chooses as it runs |
    /// | `#![bind(Params = crate::Params)]` | uses a Rust type for a C++ one, and checks its layout |
    /// | `#![config("key" = 4)]` | gives a `[[loom::config("key")]]` its value |
    /// | `#![std("c++20")]`, `#![math("fast")]`, `#![opt_level(2)]` | the language, floating-point mode and optimisation |
    /// | `#![wavefront_size(64)]`, `#![code_object_version(6)]`, `#![compress]` | the form of the code object |
    /// | `#![crate = other::hrx]` | the path to this library, where another crate re-exports it |
    /// | `#![cfg_attr(feature = "wide", define(TILE = 32))]` | applies options under a condition |
    pub use hrx_macros::kernel_block as kernel;
    pub use hrx_runtime::{Buffer, Device, Grid};
}

/// Makes the manual's code blocks doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($page:ident)*) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages!(architecture build compilers kernels libraries loom migrating performance profiling runtime shipping testing types);

    #[doc = include_str!("../README.md")]
    mod readme {}
}
