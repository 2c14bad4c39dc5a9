//! Allocations, and the GPU's page table.
//!
//! All memory but the program's own lies in one sparse file, which ROCr maps as it would map the device. We
//! map each allocation a second time, so the GPU can use memory that the host cannot, and memory that is
//! freed under a running kernel stays valid until that kernel ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hrx_emu::{AddressMap, Mapping};

use crate::lock;
use crate::topology::MEMORY_BYTES;

/// Offsets in the file are never reused. It has room for 2^26 allocations of all the memory.
const FILE_BYTES: u64 = 1 << 62;
/// A multiple of any host's page, and of the size of the doorbells' mapping.
const FILE_ALIGN: u64 = 1 << 16;

pub(crate) struct Memory {
    file: Arc<File>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    next_offset: u64,
    last_handle: u64,
    used_bytes: u64,
    allocations: BTreeMap<u64, Allocation>,
    /// The handles of the allocations that the GPU can reach, by address.
    page_table: BTreeMap<u64, u64>,
    /// The page table as the emulator takes it, until it next changes.
    snapshot: Option<AddressMap>,
}

struct Allocation {
    address: u64,
    /// What the program asked for, if that is known, and otherwise all the pages.
    exact_bytes: u64,
    writable: bool,
    pages: Arc<Pages>,
}

/// Host memory behind an allocation.
struct Pages {
    host: usize,
    bytes: u64,
    /// The file and the offset that we mapped. `None` for the program's own memory.
    source: Option<(Arc<File>, u64)>,
}

impl Drop for Pages {
    fn drop(&mut self) {
        let Some((file, offset)) = &self.source else {
            return;
        };
        let punch = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: the mapping is ours, and nothing refers to it any more.
        unsafe {
            libc::munmap(self.host as _, self.bytes as usize);
            libc::fallocate(file.as_raw_fd(), punch, *offset as i64, self.bytes as i64);
        }
    }
}

impl Memory {
    pub(super) fn new() -> io::Result<Self> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"hrx-vgpu".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(FILE_BYTES)?;
        let state = State {
            // To ROCr an offset of zero means that there is none.
            next_offset: FILE_ALIGN,
            ..State::default()
        };
        Ok(Self {
            file: Arc::new(file),
            state: Mutex::new(state),
        })
    }

    /// A new descriptor of the file, which stands for the device's.
    pub(crate) fn open(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub(crate) fn available(&self) -> u64 {
        MEMORY_BYTES.saturating_sub(lock(&self.state).used_bytes)
    }

    /// Zeroed pages of the file that are in no page table, and their offset.
    pub(crate) fn reserve(&self, bytes: u64) -> io::Result<(Span, u64)> {
        if bytes > self.available() {
            return Err(io::Error::from_raw_os_error(libc::ENOMEM));
        }
        let offset = {
            let mut state = lock(&self.state);
            let offset = state.next_offset;
            state.next_offset += bytes.next_multiple_of(FILE_ALIGN);
            offset
        };
        // SAFETY: a new mapping, at an address of the kernel's choice, disturbs nothing.
        let host = unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                bytes as usize,
                libc::PROT_READ | libc::PROT_WRITE,
                libc::MAP_SHARED,
                self.file.as_raw_fd(),
                offset as i64,
            )
        };
        if host == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let pages = Arc::new(Pages {
            host: host as usize,
            bytes,
            source: Some((self.file.clone(), offset)),
        });
        Ok((
            Span {
                pages,
                start: 0,
                bytes,
            },
            offset,
        ))
    }

    /// Makes new memory for the device's `address`. Returns its handle and its offset in the file.
    pub(crate) fn allocate(
        &self,
        address: u64,
        bytes: u64,
        writable: bool,
    ) -> io::Result<(u64, u64)> {
        let (span, offset) = self.reserve(bytes)?;
        Ok((self.insert(address, span.pages, writable), offset))
    }

    /// Lends the program's memory at `host` to the device's `address`, and returns its handle.
    ///
    /// # Safety
    /// The memory is valid for as long as the GPU uses it.
    pub(crate) unsafe fn register(
        &self,
        address: u64,
        host: u64,
        bytes: u64,
        writable: bool,
    ) -> u64 {
        let pages = Pages {
            host: host as usize,
            bytes,
            source: None,
        };
        self.insert(address, Arc::new(pages), writable)
    }

    fn insert(&self, address: u64, pages: Arc<Pages>, writable: bool) -> u64 {
        let mut state = lock(&self.state);
        state.used_bytes += pages.bytes;
        state.last_handle += 1;
        let handle = state.last_handle;
        let allocation = Allocation {
            address,
            exact_bytes: pages.bytes,
            writable,
            pages,
        };
        state.allocations.insert(handle, allocation);
        handle
    }

    pub(crate) fn free(&self, handle: u64) -> io::Result<()> {
        self.unmap(handle)?;
        let mut state = lock(&self.state);
        if let Some(allocation) = state.allocations.remove(&handle) {
            state.used_bytes -= allocation.pages.bytes;
        }
        Ok(())
    }

    pub(crate) fn map(&self, handle: u64) -> io::Result<()> {
        let mut state = lock(&self.state);
        let address = state.address_of(handle)?;
        state.page_table.insert(address, handle);
        state.snapshot = None;
        Ok(())
    }

    pub(crate) fn unmap(&self, handle: u64) -> io::Result<()> {
        let mut state = lock(&self.state);
        let address = state.address_of(handle)?;
        if state.page_table.get(&address) == Some(&handle) {
            state.page_table.remove(&address);
            state.snapshot = None;
        }
        Ok(())
    }

    /// Lets kernels reach only the first `bytes` of the allocation that starts at `address`.
    pub(crate) fn narrow(&self, address: u64, bytes: u64) {
        let mut state = lock(&self.state);
        // It is among the newest, and may not be mapped yet.
        let mut newest_first = state.allocations.values_mut().rev();
        if let Some(allocation) = newest_first.find(|allocation| allocation.address == address) {
            allocation.exact_bytes = bytes.min(allocation.pages.bytes);
            state.snapshot = None;
        }
    }

    /// The memory from the device's `address` to the end of its allocation, if that has `at_least` bytes.
    pub(crate) fn span(&self, address: u64, at_least: u64) -> Option<Span> {
        let state = lock(&self.state);
        let (first, handle) = state.page_table.range(..=address).next_back()?;
        let pages = state.allocations[handle].pages.clone();
        let start = address - first;
        let bytes = pages.bytes.checked_sub(start)?;
        (bytes >= at_least).then_some(Span {
            pages,
            start,
            bytes,
        })
    }

    /// The page table as it is now. It keeps its memory alive.
    pub(crate) fn address_map(&self) -> AddressMap {
        let mut state = lock(&self.state);
        if let Some(snapshot) = &state.snapshot {
            return snapshot.clone();
        }
        let mapped = state
            .page_table
            .values()
            .map(|handle| &state.allocations[handle]);
        let mappings = mapped.clone().map(|allocation| Mapping {
            address: allocation.address,
            host: allocation.pages.host as *mut u8,
            bytes: allocation.exact_bytes,
            writable: allocation.writable,
        });
        let pages: Vec<_> = mapped.map(|allocation| allocation.pages.clone()).collect();
        let snapshot = AddressMap::new(mappings, pages);
        state.snapshot.insert(snapshot).clone()
    }
}

impl State {
    fn address_of(&self, handle: u64) -> io::Result<u64> {
        match self.allocations.get(&handle) {
            Some(allocation) => Ok(allocation.address),
            None => Err(io::Error::from_raw_os_error(libc::EINVAL)),
        }
    }
}

/// Memory that the GPU shares with the host. Offsets count from its start, and must lie within it.
#[derive(Clone)]
pub(crate) struct Span {
    pages: Arc<Pages>,
    start: u64,
    bytes: u64,
}

impl Span {
    pub(crate) fn len(&self) -> u64 {
        self.bytes
    }

    /// # Safety
    /// `T` is an atomic integer.
    unsafe fn cell<T>(&self, offset: u64) -> &T {
        let host = (self.pages.host + (self.start + offset) as usize) as *const T;
        assert!(offset + size_of::<T>() as u64 <= self.bytes && host.is_aligned());
        // SAFETY: it is in bounds and aligned, and `pages` keeps it mapped. Others may write an atomic.
        unsafe { &*host }
    }

    pub(crate) fn u32(&self, offset: u64) -> &AtomicU32 {
        // SAFETY: it is an atomic integer.
        unsafe { self.cell(offset) }
    }

    pub(crate) fn u64(&self, offset: u64) -> &AtomicU64 {
        // SAFETY: it is an atomic integer.
        unsafe { self.cell(offset) }
    }

    pub(crate) fn read(&self, offset: u64, into: &mut [u8]) {
        for (offset, byte) in (offset..).zip(into) {
            // SAFETY: it is an atomic integer.
            *byte = unsafe { self.cell::<AtomicU8>(offset) }.load(Relaxed);
        }
    }
}
