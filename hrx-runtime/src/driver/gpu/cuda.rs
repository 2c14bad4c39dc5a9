//! NVIDIA's side of the GPU driver: the CUDA driver API.

use std::ffi::{c_char, c_int, c_uint};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use libloading::Library;

use super::graph::Place;
use super::sys::{self, Shared, Status};
use super::{Vendor, call, created, raw};
use crate::DeviceInfo;
use crate::driver::table::{Call, Pointer, functions, message, text};
use crate::driver::{Handle, Launch, Limits, Rows, Transfer};
use hrx_contract::MAX_PARAMETERS;

const WORKGROUP_ITEMS: c_int = 1;
const WORKGROUP: [c_int; 3] = [2, 3, 4];
const GROUPS: [c_int; 3] = [5, 6, 7];
const SHARED_BYTES: c_int = 8;
const WAVE_SIZE: c_int = 10;
const MULTIPROCESSORS: c_int = 16;
const MAJOR: c_int = 75;
const MINOR: c_int = 76;

functions!(Own {
    device: ["cuDeviceGet"] (*mut c_int, c_int) -> Status;
    name: ["cuDeviceGetName"] (*mut c_char, c_int, c_int) -> Status;
    memory: ["cuDeviceTotalMem_v2"] (*mut usize, c_int) -> Status;
    attribute: ["cuDeviceGetAttribute"] (*mut c_int, c_int, c_int) -> Status;
    retain_context: ["cuDevicePrimaryCtxRetain"] (*mut Pointer, c_int) -> Status;
    set_context: ["cuCtxSetCurrent"] (Pointer) -> Status;
    copy: ["cuMemcpyAsync"] (Pointer, Pointer, usize, Pointer) -> Status;
    copy_rows: ["cuMemcpy3DAsync_v2"] (*const CopyNode, Pointer) -> Status;
    add_copy: ["cuGraphAddMemcpyNode"] (*mut Pointer, Pointer, *const Pointer, usize, *const CopyNode, Pointer) -> Status;
    add_fill: ["cuGraphAddMemsetNode"] (*mut Pointer, Pointer, *const Pointer, usize, *const FillNode, Pointer) -> Status;
    occupancy: ["cuOccupancyMaxActiveBlocksPerMultiprocessor"] (*mut c_int, Pointer, c_int, usize) -> Status;
    error_string: ["cuGetErrorString"] (Status, *mut *const c_char) -> Status;
});

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
pub(crate) struct Node {
    function: Pointer,
    groups: [u32; 3],
    workgroup: [u32; 3],
    shared_bytes: u32,
    list: *mut Pointer,
    extra: *mut Pointer,
}

/// `CUDA_MEMSET_NODE_PARAMS_v1`.
#[repr(C)]
pub(crate) struct FillNode {
    to: usize,
    pitch: usize,
    value: u32,
    width: u32,
    count: usize,
    rows: usize,
}

/// `CUDA_MEMCPY3D_v2`.
#[repr(C)]
pub(crate) struct CopyNode {
    from: CopySide,
    to: CopySide,
    extent: [usize; 3],
}

#[repr(C)]
#[derive(Default)]
struct CopySide {
    _origin: [usize; 4],
    memory_type: c_uint,
    _host: usize,
    address: usize,
    _array: [usize; 2],
    pitch: usize,
    rows: usize,
}

impl CopyNode {
    fn new(rows: Rows) -> Self {
        const UNIFIED: c_uint = 4;
        let side = |address, pitch| CopySide {
            memory_type: UNIFIED,
            address,
            pitch,
            rows: rows.count,
            ..CopySide::default()
        };
        Self {
            from: side(rows.from, rows.from_pitch),
            to: side(rows.to, rows.to_pitch),
            extent: [rows.row_bytes, rows.count, 1],
        }
    }
}

pub(crate) struct Cuda {
    shared: Shared,
    own: Own,
}

impl Cuda {
    /// Returns the name of the first function that is missing.
    ///
    /// # Safety
    /// `library` is the CUDA driver.
    pub(crate) unsafe fn new(library: &'static Library) -> Result<Self, &'static str> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Self {
                shared: Shared::load(library, 1)?,
                own: Own::load(library, 0)?,
            })
        }
    }

    fn device(&self, ordinal: c_int) -> crate::Result<c_int> {
        let mut device = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, self.own.device, &mut device, ordinal) }.map(|()| device)
    }
}

impl Vendor for Cuda {
    type Binding = Handle;
    type Node = Node;

    const WAITS_LOCK_EVENTS: bool = false;
    const MAPPED: c_uint = sys::HOST_MAPPED;
    const BINDS_LAZILY: bool = true;

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn explain(&self, status: Status) -> String {
        let mut description = null();
        // SAFETY: the driver stores a static string, or null.
        unsafe {
            (self.own.error_string.function)(status, &mut description);
            message(description)
        }
    }

    fn describe(&self, ordinal: c_int) -> crate::Result<(DeviceInfo, Limits)> {
        let device = self.device(ordinal)?;
        let mut name = [0u8; 256];
        let mut memory = 0;
        // SAFETY: the pointers are to locals, and the length is that of `name`.
        unsafe {
            call!(
                self,
                self.own.name,
                name.as_mut_ptr().cast(),
                name.len() as c_int,
                device
            )?;
            call!(self, self.own.memory, &mut memory, device)?;
        }
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: the pointer is to a local.
            unsafe { call!(self, self.own.attribute, &mut value, which, device) }
                .map(|()| value as u32)
        };
        let axes = |[x, y, z]: [c_int; 3]| {
            Ok::<_, crate::Error>([attribute(x)?, attribute(y)?, attribute(z)?])
        };
        let limits = Limits {
            workgroup: axes(WORKGROUP)?,
            workgroup_items: attribute(WORKGROUP_ITEMS)?,
            groups: axes(GROUPS)?,
            // As on AMD, so that a 32-bit global index is safe on both.
            axis_items: u32::MAX.into(),
            shared_bytes: attribute(SHARED_BYTES)?,
        };
        let target = format!("sm_{}{}", attribute(MAJOR)?, attribute(MINOR)?);
        Ok((
            DeviceInfo {
                name: text(&name),
                target,
                backend: "cuda",
                memory,
                compute_units: attribute(MULTIPROCESSORS)?,
                shared_bytes: limits.shared_bytes,
                wave_size: attribute(WAVE_SIZE)?,
            },
            limits,
        ))
    }

    /// The primary context, which other CUDA code shares. It stays retained, as the device stays open.
    fn binding(&self, ordinal: c_int) -> crate::Result<Handle> {
        let device = self.device(ordinal)?;
        // SAFETY: `out` points to a local.
        created(|out| unsafe { call!(self, self.own.retain_context, out, device) })
    }

    #[inline]
    fn bind(&self, context: Handle) -> crate::Result<()> {
        // SAFETY: the context is retained for good.
        unsafe { call!(self, self.own.set_context, raw(context)) }
    }

    unsafe fn copy(
        &self,
        stream: Pointer,
        to: Pointer,
        from: Pointer,
        bytes: usize,
    ) -> crate::Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(self, self.own.copy, to, from, bytes, stream) }
    }

    unsafe fn copy_rows(&self, stream: Pointer, rows: Rows) -> crate::Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(self, self.own.copy_rows, &CopyNode::new(rows), stream) }
    }

    unsafe fn occupancy(
        &self,
        function: Pointer,
        workgroup_items: u32,
        shared_bytes: u32,
        multiprocessors: u32,
    ) -> crate::Result<u32> {
        let mut each = 0;
        // SAFETY: the caller's promise, and the pointer is to a local.
        unsafe {
            call!(
                self,
                self.own.occupancy,
                &mut each,
                function,
                workgroup_items as c_int,
                shared_bytes as usize
            )?
        };
        Ok(each as u32 * multiprocessors)
    }

    /// One pointer per argument. The driver lays PTX parameters out itself, refuses a buffer with tail
    /// padding, and places over-aligned structs differently from one GPU to the next.
    #[inline]
    fn pass<R>(arguments: &Launch<'_>, launch: impl FnOnce(*mut Pointer, *mut Pointer) -> R) -> R {
        let mut list = [MaybeUninit::<Pointer>::uninit(); MAX_PARAMETERS];
        for (slot, &offset) in list.iter_mut().zip(arguments.offsets) {
            slot.write(
                arguments
                    .packed
                    .as_ptr()
                    .wrapping_add(offset)
                    .cast_mut()
                    .cast(),
            );
        }
        launch(list.as_mut_ptr().cast(), null_mut())
    }

    unsafe fn add_transfer(
        &self,
        context: Handle,
        place: &Place<'_>,
        transfer: Transfer,
    ) -> crate::Result<()> {
        let Place {
            result,
            graph,
            after,
        } = *place;
        // SAFETY: the caller's promise.
        unsafe {
            let add_copy = |rows| {
                call!(
                    self,
                    self.own.add_copy,
                    result,
                    graph,
                    after.as_ptr(),
                    after.len(),
                    &CopyNode::new(rows),
                    raw(context)
                )
            };
            match transfer {
                // One row needs no pitch.
                Transfer::Copy { to, from, bytes } => add_copy(Rows {
                    to,
                    to_pitch: 0,
                    from,
                    from_pitch: 0,
                    row_bytes: bytes,
                    count: 1,
                }),
                Transfer::Rows(rows) => add_copy(rows),
                Transfer::Fill {
                    to,
                    value,
                    width,
                    count,
                } => {
                    let fill = FillNode {
                        to,
                        pitch: 0,
                        value,
                        width: width as u32,
                        count,
                        rows: 1,
                    };
                    call!(
                        self,
                        self.own.add_fill,
                        result,
                        graph,
                        after.as_ptr(),
                        after.len(),
                        &fill,
                        raw(context)
                    )
                }
            }
        }
    }

    fn node(launch: &Launch<'_>, list: *mut Pointer, extra: *mut Pointer) -> Node {
        Node {
            function: raw(launch.function),
            groups: launch.geometry.groups,
            workgroup: launch.geometry.workgroup,
            shared_bytes: launch.geometry.shared_bytes,
            list,
            extra,
        }
    }
}
