//! AMD's side of the GPU driver: HIP 6 and 7.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem::offset_of;
use std::ptr::null_mut;

use libloading::Library;

use super::graph::Place;
use super::sys::{self, Shared, Status};
use super::{Vendor, call, raw};
use crate::DeviceInfo;
use crate::driver::table::{Call, Declarations, Pointer, functions, message, signatures, text};
use crate::driver::{Launch, Limits, Rows, STACK_BYTES, Transfer};

const COPY_DEFAULT: c_int = 4;
const HOST_COHERENT: c_uint = 0x4000_0000;
const BUFFER_POINTER: usize = 1;
const BUFFER_SIZE: usize = 2;
const END: usize = 3;
const LIMIT_STACK: c_int = 0;

functions!(Own {
    set_device: ["hipSetDevice"] (c_int) -> Status;
    properties: ["hipGetDevicePropertiesR0600"] (*mut Properties, c_int) -> Status;
    copy: ["hipMemcpyAsync"] (Pointer, *const c_void, usize, c_int, Pointer) -> Status;
    copy_rows: ["hipMemcpy2DAsync"] (Pointer, usize, *const c_void, usize, usize, usize, c_int, Pointer) -> Status;
    add_rows: ["hipGraphAddMemcpyNode"] (*mut Pointer, Pointer, *const Pointer, usize, *const RowsNode) -> Status;
    add_copy: ["hipGraphAddMemcpyNode1D"] (*mut Pointer, Pointer, *const Pointer, usize, Pointer, *const c_void, usize, c_int) -> Status;
    add_fill: ["hipGraphAddMemsetNode"] (*mut Pointer, Pointer, *const Pointer, usize, *const FillNode) -> Status;
    get_limit: ["hipDeviceGetLimit"] (*mut usize, c_int) -> Status;
    set_limit: ["hipDeviceSetLimit"] (c_int, usize) -> Status;
    occupancy: ["hipModuleOccupancyMaxPotentialBlockSize"] (*mut c_int, *mut c_int, Pointer, usize, c_int) -> Status;
    error_string: ["hipGetErrorString"] (Status) -> *const c_char;
});

/// The fields of `hipDeviceProp_tR0600` that we read.
#[repr(C)]
pub(crate) struct Properties {
    name: [u8; 256],
    _identity: [u8; 32],
    memory: usize,
    shared_bytes: usize,
    _registers: u32,
    wave_size: u32,
    _pitch: usize,
    workgroup_items: u32,
    workgroup: [u32; 3],
    groups: [u32; 3],
    _alignments: [u8; 40],
    multiprocessors: u32,
    _features: [u8; 768],
    target: [u8; 256],
    _rest: [u8; 56],
}

/// `hipKernelNodeParams`.
#[repr(C)]
pub(crate) struct Node {
    workgroup: [u32; 3],
    extra: *mut Pointer,
    function: Pointer,
    groups: [u32; 3],
    list: *mut Pointer,
    shared_bytes: u32,
}

/// `hipMemsetParams`.
#[repr(C)]
pub(crate) struct FillNode {
    to: usize,
    width: u32,
    rows: usize,
    pitch: usize,
    value: u32,
    count: usize,
}

/// `hipMemcpy3DParms`.
#[repr(C)]
pub(crate) struct RowsNode {
    from: RowsSide,
    to: RowsSide,
    extent: [usize; 3],
    kind: c_int,
}

/// An array, a `hipPos` and a `hipPitchedPtr`.
#[repr(C)]
struct RowsSide {
    _array_and_position: [usize; 4],
    address: usize,
    pitch: usize,
    size: [usize; 2],
}

impl RowsNode {
    fn new(rows: Rows) -> Self {
        let side = |address, pitch| RowsSide {
            _array_and_position: [0; 4],
            address,
            pitch,
            size: [rows.row_bytes, rows.count],
        };
        Self {
            from: side(rows.from, rows.from_pitch),
            to: side(rows.to, rows.to_pitch),
            extent: [rows.row_bytes, rows.count, 1],
            kind: COPY_DEFAULT,
        }
    }
}

pub(crate) struct Hip {
    shared: Shared,
    own: Own,
}

impl Hip {
    /// Returns the name of the first function that is missing.
    ///
    /// # Safety
    /// `library` is HIP.
    pub(crate) unsafe fn new(library: &'static Library) -> Result<Self, &'static str> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Self {
                shared: Shared::load(library, 0)?,
                own: Own::load(library, 0)?,
            })
        }
    }
}

impl Vendor for Hip {
    type Binding = c_int;
    type Node = Node;

    const WAITS_LOCK_EVENTS: bool = true;
    const MAPPED: c_uint = sys::HOST_MAPPED | HOST_COHERENT;
    const BINDS_LAZILY: bool = false;

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn explain(&self, status: Status) -> String {
        // SAFETY: HIP returns a static string for any status.
        unsafe { message((self.own.error_string.function)(status)) }
    }

    fn describe(&self, ordinal: c_int) -> crate::Result<(DeviceInfo, Limits)> {
        // SAFETY: the struct is integers only, and as large as HIP's.
        let found = unsafe {
            let mut found: Properties = std::mem::zeroed();
            call!(self, self.own.properties, &mut found, ordinal)?;
            found
        };
        let limits = Limits {
            workgroup: found.workgroup,
            workgroup_items: found.workgroup_items,
            groups: found.groups,
            // A dispatch packet counts work-items in 32 bits.
            axis_items: u32::MAX.into(),
            shared_bytes: found.shared_bytes as u32,
        };
        let info = DeviceInfo {
            name: text(&found.name),
            target: text(&found.target),
            backend: "hip",
            memory: found.memory,
            // On RDNA, whose waves have 32 lanes, HIP counts pairs.
            compute_units: found.multiprocessors * if found.wave_size == 32 { 2 } else { 1 },
            shared_bytes: limits.shared_bytes,
            wave_size: found.wave_size,
        };
        Ok((info, limits))
    }

    fn binding(&self, ordinal: c_int) -> crate::Result<c_int> {
        self.bind(ordinal)?;
        let mut stack_bytes = 0;
        // SAFETY: the only pointer is to a local.
        unsafe {
            call!(self, self.own.get_limit, &mut stack_bytes, LIMIT_STACK)?;
            call!(
                self,
                self.own.set_limit,
                LIMIT_STACK,
                stack_bytes.max(STACK_BYTES as usize)
            )?;
        }
        Ok(ordinal)
    }

    #[inline]
    fn bind(&self, ordinal: c_int) -> crate::Result<()> {
        // SAFETY: it takes no pointer.
        unsafe { call!(self, self.own.set_device, ordinal) }
    }

    unsafe fn copy(
        &self,
        stream: Pointer,
        to: Pointer,
        from: Pointer,
        bytes: usize,
    ) -> crate::Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(self, self.own.copy, to, from, bytes, COPY_DEFAULT, stream) }
    }

    unsafe fn copy_rows(&self, stream: Pointer, rows: Rows) -> crate::Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                self,
                self.own.copy_rows,
                rows.to as Pointer,
                rows.to_pitch,
                rows.from as Pointer,
                rows.from_pitch,
                rows.row_bytes,
                rows.count,
                COPY_DEFAULT,
                stream
            )
        }
    }

    /// HIP's count for one multiprocessor is for a compute unit in some releases, and for a pair in others. This call
    /// counts the whole device, with a smaller workgroup if it finds that ours does not fit.
    unsafe fn occupancy(
        &self,
        function: Pointer,
        workgroup_items: u32,
        shared_bytes: u32,
        _: u32,
    ) -> crate::Result<u32> {
        let mut workgroups = 0;
        let mut size = 0;
        // SAFETY: the caller's promise, and the pointers are to locals.
        unsafe {
            call!(
                self,
                self.own.occupancy,
                &mut workgroups,
                &mut size,
                function,
                shared_bytes as usize,
                workgroup_items as c_int
            )?
        };
        let fits = size as u32 >= workgroup_items;
        Ok(if fits { workgroups as u32 } else { 0 })
    }

    #[inline]
    fn pass<R>(arguments: &Launch<'_>, launch: impl FnOnce(*mut Pointer, *mut Pointer) -> R) -> R {
        let mut size = arguments.packed.len();
        let packed = arguments.packed.as_ptr().cast_mut().cast();
        let mut extra: [Pointer; 5] = [
            BUFFER_POINTER as _,
            packed,
            BUFFER_SIZE as _,
            (&raw mut size).cast(),
            END as _,
        ];
        launch(null_mut(), extra.as_mut_ptr())
    }

    unsafe fn add_transfer(
        &self,
        _: c_int,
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
            match transfer {
                Transfer::Copy { to, from, bytes } => {
                    let to = to as Pointer;
                    let from = from as Pointer;
                    call!(
                        self,
                        self.own.add_copy,
                        result,
                        graph,
                        after.as_ptr(),
                        after.len(),
                        to,
                        from,
                        bytes,
                        COPY_DEFAULT
                    )
                }
                Transfer::Rows(rows) => call!(
                    self,
                    self.own.add_rows,
                    result,
                    graph,
                    after.as_ptr(),
                    after.len(),
                    &RowsNode::new(rows)
                ),
                Transfer::Fill {
                    to,
                    value,
                    width,
                    count,
                } => {
                    let fill = FillNode {
                        to,
                        width: width as u32,
                        rows: 1,
                        pitch: width * count,
                        value,
                        count,
                    };
                    call!(
                        self,
                        self.own.add_fill,
                        result,
                        graph,
                        after.as_ptr(),
                        after.len(),
                        &fill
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

/// All that this module assumes of HIP, for the test that holds it against the headers.
pub fn declarations() -> Declarations {
    let mut constants = vec![
        ("hipErrorOutOfMemory", sys::OUT_OF_MEMORY as usize),
        ("hipErrorNoDevice", sys::NO_DEVICE as usize),
        ("hipErrorNoBinaryForGpu", sys::NO_BINARY as usize),
        ("hipErrorNotFound", sys::NOT_FOUND as usize),
        (
            "HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES",
            sys::FUNCTION_SCRATCH_BYTES as usize,
        ),
        (
            "HIP_FUNC_ATTRIBUTE_NUM_REGS",
            sys::FUNCTION_REGISTERS as usize,
        ),
        ("hipErrorNotReady", sys::NOT_READY as usize),
        ("hipStreamNonBlocking", sys::STREAM_NON_BLOCKING as usize),
        ("hipEventDisableTiming", sys::EVENT_DISABLE_TIMING as usize),
        ("hipHostMallocMapped", sys::HOST_MAPPED as usize),
        ("hipHostRegisterMapped", sys::REGISTER_MAPPED as usize),
        ("hipHostRegisterReadOnly", sys::REGISTER_READ_ONLY as usize),
        ("hipHostMallocCoherent", HOST_COHERENT as usize),
        (
            "HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
            sys::FUNCTION_MAX_THREADS as usize,
        ),
        (
            "HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES",
            sys::FUNCTION_SHARED_BYTES as usize,
        ),
        ("hipMemcpyDefault", COPY_DEFAULT as usize),
        ("hipLimitStackSize", LIMIT_STACK as usize),
        ("HIP_LAUNCH_PARAM_BUFFER_POINTER", BUFFER_POINTER),
        ("HIP_LAUNCH_PARAM_BUFFER_SIZE", BUFFER_SIZE),
        ("HIP_LAUNCH_PARAM_END", END),
    ];
    macro_rules! layout {
        ($ours:ty = $theirs:literal: $($($field:ident).+ = $name:literal),*) => {
            constants.push((concat!("sizeof(", $theirs, ")"), size_of::<$ours>()));
            $(constants.push((concat!("offsetof(", $theirs, ", ", $name, ")"), offset_of!($ours, $($field).+)));)*
        };
    }
    layout!(Properties = "hipDeviceProp_tR0600":
        name = "name", memory = "totalGlobalMem", shared_bytes = "sharedMemPerBlock", target = "gcnArchName",
        workgroup_items = "maxThreadsPerBlock", workgroup = "maxThreadsDim", groups = "maxGridSize",
        wave_size = "warpSize", multiprocessors = "multiProcessorCount");
    layout!(Node = "hipKernelNodeParams":
        workgroup = "blockDim", extra = "extra", function = "func", groups = "gridDim", list = "kernelParams",
        shared_bytes = "sharedMemBytes");
    layout!(FillNode = "hipMemsetParams":
        to = "dst", width = "elementSize", rows = "height", pitch = "pitch", value = "value", count = "width");
    layout!(RowsNode = "hipMemcpy3DParms":
        from.address = "srcPtr.ptr", from.pitch = "srcPtr.pitch", from.size = "srcPtr.xsize", to.address = "dstPtr.ptr",
        extent = "extent", kind = "kind");
    let fatal = [
        "hipErrorECCNotCorrectable",
        "hipErrorIllegalAddress",
        "hipErrorLaunchTimeOut",
        "hipErrorContextIsDestroyed",
        "hipErrorAssert",
        "hipErrorLaunchFailure",
        "hipErrorUnknown",
    ];
    // Only CUDA has the statuses from 714 to 718.
    let statuses = (0..714)
        .chain(719..1000)
        .filter(|&status| sys::is_fatal(status));
    constants.extend(
        fatal
            .into_iter()
            .zip(statuses.map(|status| status as usize)),
    );
    (
        signatures(&[Shared::SIGNATURES, Own::SIGNATURES]),
        constants,
    )
}
