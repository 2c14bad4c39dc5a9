//! The geometry that a caller gives to a launch.

/// A count on up to three axes: a `u32`, `[u32; 2]` or `[u32; 3]`. Axes left out are 1.
pub trait Dimensions {
    /// All three axes.
    fn axes(self) -> [u32; 3];
}

impl Dimensions for u32 {
    fn axes(self) -> [u32; 3] {
        [self, 1, 1]
    }
}

impl Dimensions for [u32; 2] {
    fn axes(self) -> [u32; 3] {
        [self[0], self[1], 1]
    }
}

impl Dimensions for [u32; 3] {
    fn axes(self) -> [u32; 3] {
        self
    }
}

/// The geometry of one launch.
///
/// ```
/// # use hrx::Grid;
/// let grid = Grid::groups([120, 68]).workgroup([16, 16]).shared_bytes(1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(super) groups: [u32; 3],
    pub(super) workgroup: Option<[u32; 3]>,
    pub(super) shared_bytes: u32,
    pub(super) is_cooperative: bool,
}

impl Grid {
    /// A grid of this many workgroups. With none, a launch does nothing and succeeds.
    pub fn groups(count: impl Dimensions) -> Self {
        Self {
            groups: count.axes(),
            workgroup: None,
            shared_bytes: 0,
            is_cooperative: false,
        }
    }

    /// Sets the workgroup size, which may be left out if the kernel declares it.
    #[must_use]
    pub fn workgroup(self, size: impl Dimensions) -> Self {
        Self {
            workgroup: Some(size.axes()),
            ..self
        }
    }

    /// Sets the size of the kernel's `extern __shared__` array. It may be left out if the kernel
    /// declares `hrx::shared_bytes`, and must not be less than that.
    #[must_use]
    pub fn shared_bytes(self, bytes: u32) -> Self {
        Self {
            shared_bytes: bytes,
            ..self
        }
    }

    /// Has all workgroups run at once, so that the kernel can call `grid.sync()`.
    ///
    /// The launch fails if there are more than [fit on the device](crate::Kernel::occupancy). A device runs one
    /// cooperative launch at a time.
    #[must_use]
    pub fn cooperative(self) -> Self {
        Self {
            is_cooperative: true,
            ..self
        }
    }
}
