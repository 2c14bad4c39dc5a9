//! One of a kernel's builds, and the winners of its tunings.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use hrx_runtime::__private::Entry;
use hrx_runtime::{Queue, Result};

/// One of a kernel's builds: the `...Values` that the option `specialize` generates, or a `...Variant`.
///
/// ```
/// use hrx::Candidate;
///
/// #[hrx::kernel(specialize(LANES: u32 = 64 in 32..=256), workgroup = LANES, items = n, unsafe(trusted))]
/// fn clear(#[len(n)] y: &mut [f32], n: u32) {
///     "unsigned i = blockIdx.x * LANES + threadIdx.x; if (i < n) y[i] = 0;"
/// }
///
/// # fn main() -> hrx::Result<()> {
/// let device = hrx::Device::open()?;
/// let build = ClearValues::tuned(&device, "1000").unwrap_or_default();
/// Clear { y: &mut device.zeros(1000)?, n: 1000 }.launch_as(build, &device)
/// # }
/// ```
pub trait Candidate: Copy + fmt::Debug + Send + Sync + 'static {
    /// The build that won the tuning for `shape` on this device, or else on another of its target. It takes
    /// constant time. `None` for a shape that was not tuned.
    fn tuned(on: &impl Queue, shape: &str) -> Option<Self> {
        let index = || {
            let mut shapes: HashMap<_, Vec<_>> = HashMap::new();
            for (position, (shape, ..)) in Self::WINNERS.iter().enumerate() {
                shapes.entry(*shape).or_default().push(position);
            }
            shapes
        };
        let positions = Self::shapes().0.get_or_init(index).get(shape)?;
        let device = on.device();
        let info = device.info();
        let processor = |target: &'static str| target.split(':').next();
        let winners = || positions.iter().map(|&position| &Self::WINNERS[position]);
        let own = winners().find(|(_, name, ..)| *name == info.name);
        let kindred = || {
            winners().find(|(_, _, target, _)| processor(target) == info.target.split(':').next())
        };
        own.or_else(kindred).map(|(.., build)| *build)
    }

    #[doc(hidden)]
    const KERNEL: &'static str;
    #[doc(hidden)]
    const PACKAGE: Option<Package>;
    /// Each with its shape, its device's name and its target.
    #[doc(hidden)]
    const WINNERS: &'static [(&'static str, &'static str, &'static str, Self)];
    #[doc(hidden)]
    fn shapes() -> &'static Shapes;
    /// Its name in `hrx-builds.toml`.
    #[doc(hidden)]
    fn label(self) -> String;
    #[doc(hidden)]
    fn entry(self) -> Result<&'static Entry>;
}

/// The positions of each shape's winners.
#[derive(Default)]
pub struct Shapes(OnceLock<HashMap<&'static str, Vec<usize>>>);

impl Shapes {
    /// It is filled on first use.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

/// Where a block was built.
#[derive(Clone, Copy)]
pub struct Package {
    /// The package's folder.
    pub root: &'static str,
    /// Its build script's.
    pub out_dir: Option<&'static str>,
    /// The block's Rust file, from `root`. Empty for a build script.
    pub file: &'static str,
}
