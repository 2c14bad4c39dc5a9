//! The device's addresses, and the host memory behind them.
//!
//! Each argument gets a window of its own, far from any other, so an index that runs off one slice cannot
//! land in the next, and the window tells which argument it came from.

use crate::fault::{FaultKind, Violation};

/// Above the addresses of common hosts, and within the 48 bits that a buffer descriptor holds.
const WINDOWS_BASE: u64 = 0x8000_0000_0000;
const WINDOWS_BITS: u32 = 45;
/// Where the code object is loaded.
pub(crate) const IMAGE_BASE: u64 = WINDOWS_BASE + (1 << WINDOWS_BITS);
/// The flat addresses of workgroup and private memory.
pub(crate) const SHARED_BASE: u64 = 1 << 48;
pub(crate) const PRIVATE_BASE: u64 = 2 << 48;

/// Host memory that a kernel may touch.
#[derive(Clone, Copy)]
pub(crate) struct Area<'a> {
    pub name: &'a str,
    /// Whether the user named it, rather than the emulator.
    pub is_argument: bool,
    pub start: u64,
    pub bytes: u64,
    /// Whether `bytes` is what the contract declares, and less than there is.
    pub is_cut_short: bool,
    pub host: *mut u8,
    pub element_size: usize,
    pub writable: bool,
    /// Whether its bytes can change during the launch, through it or through another area.
    pub changes: bool,
    /// Whether the kernel has promised to read only what it has written itself.
    pub write_only: bool,
}

impl<'a> Area<'a> {
    /// Read-only memory of the emulator's own.
    pub(crate) fn internal(name: &'a str, start: u64, host: *mut u8, bytes: usize) -> Self {
        let bytes = bytes as u64;
        Self {
            name,
            is_argument: false,
            start,
            bytes,
            host,
            element_size: 1,
            writable: false,
            changes: false,
            write_only: false,
            is_cut_short: false,
        }
    }

    #[inline(always)]
    pub(crate) fn holds(&self, address: u64, bytes: u64) -> bool {
        bytes <= self.bytes && address.wrapping_sub(self.start) <= self.bytes - bytes
    }

    /// The byte at `offset`, as it is now.
    pub(crate) fn byte(&self, offset: u64) -> Option<u8> {
        let mut byte = [0];
        (offset < self.bytes).then(|| {
            // SAFETY: the byte is in bounds, and observers see an area only while its launch runs.
            unsafe { super::racy::read_bytes(self.host.add(offset as usize), &mut byte) };
            byte[0]
        })
    }

    /// Names the element at `address`, which may lie outside.
    pub(crate) fn element(&self, address: u64) -> String {
        let offset = address.wrapping_sub(self.start) as i64;
        if self.is_argument {
            format!(
                "`{}[{}]`",
                self.name,
                offset.div_euclid(self.element_size.max(1) as i64)
            )
        } else if self.start < WINDOWS_BASE {
            // The program knows such an address too.
            format!("byte {offset} of {} at {:#x}", self.name, self.start)
        } else {
            format!("byte {offset} of {}", self.name)
        }
    }
}

/// The memory that an access reaches.
#[derive(Clone, Copy)]
pub(crate) enum Memory<'a> {
    Global(&'a Area<'a>),
    Shared,
    /// Each lane's own.
    Private,
}

pub(crate) struct AddressSpace<'a> {
    windows: Vec<Area<'a>>,
    window_bits: u32,
    /// The areas whose address is given, in order.
    fixed: Vec<Area<'a>>,
}

// SAFETY: the pointers are to memory that `Kernel::run`'s caller lends to all its threads, or that the
// launch or the program owns.
unsafe impl Sync for AddressSpace<'_> {}
// SAFETY: as above. The space owns none of that memory.
unsafe impl Send for AddressSpace<'_> {}

impl<'a> AddressSpace<'a> {
    /// Makes room for `windows` calls of [`Self::place`].
    pub(crate) fn new(windows: usize, mut fixed: Vec<Area<'a>>) -> Self {
        fixed.sort_unstable_by_key(|area| (area.start, area.bytes));
        let window_bits = (WINDOWS_BITS - windows.next_power_of_two().ilog2()).min(41);
        Self {
            windows: Vec::with_capacity(windows),
            window_bits,
            fixed,
        }
    }

    /// Gives `area` the next window and returns its address, unless it is too large for one.
    pub(crate) fn place(&mut self, area: Area<'a>) -> Option<u64> {
        let window = WINDOWS_BASE + ((self.windows.len() as u64) << self.window_bits);
        // A quarter of the way in, leaving room for negative indices, and aligned as on the host.
        let start = window
            + (1 << (self.window_bits - 2))
            + if area.is_argument {
                area.host as u64 & 0xfff
            } else {
                0
            };
        self.windows.push(Area { start, ..area });
        (area.bytes <= 1 << (self.window_bits - 1)).then_some(start)
    }

    /// The area that `address` is in or, failing that, may have strayed from.
    #[inline(always)]
    pub(crate) fn near(&self, address: u64) -> Option<&Area<'a>> {
        let window = (address.wrapping_sub(WINDOWS_BASE) >> self.window_bits) as usize;
        if window < self.windows.len() {
            Some(&self.windows[window])
        } else {
            self.nearest_fixed(address)
        }
    }

    fn nearest_fixed(&self, address: u64) -> Option<&Area<'a>> {
        let after = self.fixed.partition_point(|area| area.start <= address);
        self.fixed.get(after.saturating_sub(1))
    }

    /// The area that holds all of an access, or else what is wrong with it.
    pub(crate) fn find(
        &self,
        address: u64,
        bytes: u64,
        write: bool,
    ) -> Result<&Area<'a>, Violation> {
        let allows = |area: &&Area<'a>| area.holds(address, bytes) && (area.writable || !write);
        // Fixed areas may overlap, so the nearest is not the only candidate.
        let found = self
            .near(address)
            .filter(allows)
            .or_else(|| self.fixed.iter().find(allows));
        found.ok_or_else(|| {
            Violation::new(self.explain(address, bytes, write))
                .of_kind(FaultKind::Memory { address })
        })
    }

    #[cold]
    fn explain(&self, address: u64, bytes: u64, write: bool) -> String {
        let verb = if write { "write" } else { "read" };
        let distance = |area: &&Area<'a>| match address.checked_sub(area.start) {
            Some(offset) => offset.saturating_sub(area.bytes.saturating_sub(1)),
            None => area.start - address,
        };
        let window = self
            .windows
            .get((address.wrapping_sub(WINDOWS_BASE) >> self.window_bits) as usize);
        let nearest = self
            .fixed
            .iter()
            .min_by_key(distance)
            .filter(|area| distance(area) < 1 << 34);
        let Some(area) = window.or(nearest.filter(|_| address >= 1 << 16)) else {
            let what = if address < 1 << 32 {
                "through a null pointer"
            } else if self.windows.is_empty() {
                "outside every allocation"
            } else {
                "outside every argument"
            };
            return format!("a {verb} of {bytes} bytes at {address:#x}, {what}");
        };
        if area.holds(address, bytes) {
            return format!("a write to {}, which is read-only", area.element(address));
        }
        // An access that starts inside is reported at the first element beyond.
        let first_outside = if area.holds(address, 1) {
            area.start + area.bytes
        } else {
            address
        };
        let elements = area.bytes / area.element_size.max(1) as u64;
        let size = match area.name {
            name if area.is_cut_short => {
                format!("the contract's `len` gives `{name}` {elements} elements")
            }
            name if area.is_argument => format!("`{name}` has {elements} elements"),
            _ => format!("there are {} bytes", area.bytes),
        };
        format!(
            "a {verb} of {} is out of bounds: {size}",
            area.element(first_outside)
        )
    }
}
