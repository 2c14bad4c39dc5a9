//! Loaded code objects, and the arguments that a runtime adds to a kernel's own.

use std::ffi::{CString, c_int};
use std::ptr::{null, null_mut};

use hrx_object::{Argument, ArgumentKind, CodeObject, KernelMetadata};

use super::agent::Agent;
use super::packet::{Entry, Packet};
use super::sys::{self, call};
use crate::driver::Extent;
use crate::driver::{Geometry, Launch, STACK_BYTES, no_variable};
use crate::{Error, Result};

/// Far above what a contract allows, and below a chunk of a queue's memory for arguments.
const MAX_ARGUMENT_BYTES: u32 = 16 << 10;

pub(super) struct Module {
    agent: &'static Agent,
    reader: u64,
    executable: u64,
    /// ROCr goes back to it, for debuggers and profilers.
    code: Vec<u8>,
    kernels: Vec<KernelMetadata>,
    /// Where its kernels print, or 0.
    printf_buffer: u64,
}

pub(super) struct Kernel {
    pub(super) entry: Entry,
    pub(super) workgroup_items: u32,
    pub(super) argument_bytes: usize,
    pub(super) argument_align: usize,
    hidden: Vec<(usize, Hidden)>,
}

/// A hidden argument that is not zero.
#[derive(Clone, Copy)]
enum Hidden {
    Groups(usize),
    Workgroup(usize),
    Dimensions,
    DynamicSharedBytes,
    Address(u64),
}

impl Module {
    /// # Safety
    /// `code` comes from a compiler that is trusted.
    pub(super) unsafe fn load(
        agent: &'static Agent,
        code: Vec<u8>,
        printf_buffer: u64,
    ) -> Result<Self> {
        let kernels = CodeObject::parse(&code)?.kernels().to_vec();
        let api = agent.api;
        let mut module = Self {
            agent,
            reader: 0,
            executable: 0,
            code,
            kernels,
            printf_buffer,
        };
        let rounding = sys::HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT;
        // SAFETY: the caller's promise. The module owns the bytes and the handles.
        unsafe {
            call!(
                api,
                reader_create,
                module.code.as_ptr().cast(),
                module.code.len(),
                &mut module.reader
            )?;
            call!(
                api,
                executable_create,
                sys::HSA_PROFILE_BASE,
                rounding,
                null(),
                &mut module.executable
            )?;
            call!(
                api,
                executable_load,
                module.executable,
                agent.handle,
                module.reader,
                null(),
                null_mut()
            )?;
            call!(api, executable_freeze, module.executable, null())?;
        }
        Ok(module)
    }

    fn symbol(&self, name: &str) -> Option<u64> {
        let name = CString::new(name).ok()?;
        let Agent { api, handle, .. } = self.agent;
        let mut symbol = 0;
        // SAFETY: the executable is live, and the pointers are to locals and to the agent's handle.
        unsafe {
            call!(
                api,
                symbol_by_name,
                self.executable,
                name.as_ptr(),
                handle,
                &mut symbol
            )
            .ok()?
        };
        Some(symbol)
    }

    /// # Safety
    /// `symbol` is of this module, and `T` is the type of `attribute`.
    unsafe fn symbol_info<T: Default>(&self, symbol: u64, attribute: c_int) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                self.agent.api,
                symbol_info,
                symbol,
                attribute,
                (&raw mut value).cast()
            )?
        };
        Ok(value)
    }

    pub(super) fn variable(&self, name: &str) -> Result<Extent> {
        let symbol = self.symbol(name).ok_or_else(|| no_variable(name))?;
        // SAFETY: each value has the type of its attribute.
        unsafe {
            let kind: c_int = self.symbol_info(symbol, sys::HSA_EXECUTABLE_SYMBOL_INFO_TYPE)?;
            if kind != sys::HSA_SYMBOL_KIND_VARIABLE {
                return Err(no_variable(name));
            }
            let start: usize =
                self.symbol_info(symbol, sys::HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)?;
            let bytes: u32 =
                self.symbol_info(symbol, sys::HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE)?;
            Ok(Extent {
                start,
                end: start + bytes as usize,
            })
        }
    }

    pub(super) fn kernel(&self, name: &str) -> Result<Kernel> {
        let invalid = |problem: &str| Error::invalid_code(format!("the kernel `{name}` {problem}"));
        let metadata = self
            .kernels
            .iter()
            .find(|kernel| kernel.name == name)
            .ok_or_else(|| invalid("is not in its module"))?;
        if metadata.kernarg_size.max(metadata.kernarg_align) > MAX_ARGUMENT_BYTES {
            return Err(invalid(&format!(
                "has arguments of more than {MAX_ARGUMENT_BYTES} bytes"
            )));
        }
        let symbol = self
            .symbol(&metadata.symbol)
            .ok_or_else(|| invalid("has no descriptor"))?;
        // SAFETY: a kernel object takes 64 bits.
        let descriptor: u64 =
            unsafe { self.symbol_info(symbol, sys::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)? };
        let stack_bytes = if metadata.uses_dynamic_stack {
            STACK_BYTES
        } else {
            0
        };
        Ok(Kernel {
            entry: Entry {
                descriptor,
                private_bytes: metadata.scratch.max(stack_bytes),
                shared_bytes: metadata.workgroup_memory,
            },
            workgroup_items: metadata.max_workgroup_size,
            argument_bytes: metadata.kernarg_size as usize,
            // A line of the cache, as HIP gives it.
            argument_align: metadata.kernarg_align.next_power_of_two().max(128) as usize,
            hidden: metadata
                .arguments
                .iter()
                .filter_map(|argument| self.hidden(argument))
                .collect(),
        })
    }

    /// Offsets and remainders are zero. So are the services that only HIP has: hostcalls and a heap.
    fn hidden(&self, argument: &Argument) -> Option<(usize, Hidden)> {
        let ArgumentKind::Hidden(name) = &argument.kind else {
            return None;
        };
        let hidden = match (name.strip_prefix("hidden_")?, argument.size) {
            ("block_count_x", 4) => Hidden::Groups(0),
            ("block_count_y", 4) => Hidden::Groups(1),
            ("block_count_z", 4) => Hidden::Groups(2),
            ("group_size_x", 2) => Hidden::Workgroup(0),
            ("group_size_y", 2) => Hidden::Workgroup(1),
            ("group_size_z", 2) => Hidden::Workgroup(2),
            ("grid_dims", 2) => Hidden::Dimensions,
            ("dynamic_lds_size", 4) => Hidden::DynamicSharedBytes,
            ("printf_buffer", 8) => Hidden::Address(self.printf_buffer),
            _ => return None,
        };
        Some((argument.offset as usize, hidden))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the handles are ours, and ROCr refuses one that is still zero.
        unsafe {
            (self.agent.api.executable_destroy.function)(self.executable);
            (self.agent.api.reader_destroy.function)(self.reader);
        }
    }
}

impl Kernel {
    /// Fills `block`, which has [`Self::argument_bytes`].
    #[inline]
    fn write_arguments(&self, block: &mut [u8], packed: &[u8], geometry: &Geometry) {
        let (own, rest) = block.split_at_mut(packed.len().min(block.len()));
        own.copy_from_slice(&packed[..own.len()]);
        rest.fill(0);
        for &(offset, hidden) in &self.hidden {
            let mut put = |bytes: &[u8]| block[offset..][..bytes.len()].copy_from_slice(bytes);
            match hidden {
                Hidden::Groups(axis) => put(&geometry.groups[axis].to_le_bytes()),
                Hidden::Workgroup(axis) => put(&(geometry.workgroup[axis] as u16).to_le_bytes()),
                Hidden::Dimensions => put(&3u16.to_le_bytes()),
                Hidden::DynamicSharedBytes => put(&geometry.shared_bytes.to_le_bytes()),
                Hidden::Address(address) => put(&address.to_le_bytes()),
            }
        }
    }
}

/// A kernel with its arguments and geometry.
pub(super) struct Dispatch<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) packed: &'a [u8],
    pub(super) geometry: &'a Geometry,
}

impl<'a> Dispatch<'a> {
    /// # Safety
    /// The launch's function is the address of a [`Kernel`] that outlives it.
    #[inline]
    pub(super) unsafe fn of(launch: &'a Launch<'_>) -> Self {
        Self {
            // SAFETY: the caller's promise.
            kernel: unsafe { &*(launch.function.0 as *const Kernel) },
            packed: launch.packed,
            geometry: &launch.geometry,
        }
    }

    /// Writes the arguments to `block`, and returns the packet that points to them.
    ///
    /// # Safety
    /// `block` is memory for arguments that nothing else uses, with the kernel's size and alignment.
    #[inline]
    pub(super) unsafe fn prepare(&self, block: usize) -> Packet {
        // SAFETY: the caller's promise.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(block as *mut u8, self.kernel.argument_bytes) };
        self.kernel
            .write_arguments(bytes, self.packed, self.geometry);
        Packet::dispatch(&self.kernel.entry, self.geometry, block)
    }
}
