//! The raw calls that HIP and CUDA share, under each vendor's name.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::driver::table::{Call, Pointer, functions};

pub(crate) type Status = c_int;

pub(crate) const OUT_OF_MEMORY: Status = 2;
pub(crate) const NO_DEVICE: Status = 100;
pub(crate) const NO_BINARY: Status = 209;
pub(crate) const NOT_FOUND: Status = 500;
pub(crate) const NOT_READY: Status = 600;
pub(crate) const STREAM_NON_BLOCKING: c_uint = 1;
pub(crate) const EVENT_DISABLE_TIMING: c_uint = 2;
pub(crate) const HOST_MAPPED: c_uint = 2;
pub(crate) const REGISTER_MAPPED: c_uint = 2;
pub(crate) const REGISTER_READ_ONLY: c_uint = 8;
pub(crate) const FUNCTION_MAX_THREADS: c_int = 0;
pub(crate) const FUNCTION_SHARED_BYTES: c_int = 1;
pub(crate) const FUNCTION_SCRATCH_BYTES: c_int = 3;
pub(crate) const FUNCTION_REGISTERS: c_int = 4;

/// Statuses after which a device runs nothing more: an uncorrectable memory error, an illegal address,
/// a timeout, a destroyed context, an assertion, the kinds of exception in a kernel, and the
/// "unknown" error that HIP 7 keeps returning once a queue has failed.
pub(crate) fn is_fatal(status: Status) -> bool {
    matches!(status, 214 | 700 | 702 | 709 | 710 | 714..=719 | 999)
}

functions!(Shared {
    init: ["hipInit", "cuInit"] (c_uint) -> Status;
    device_count: ["hipGetDeviceCount", "cuDeviceGetCount"] (*mut c_int) -> Status;
    memory_info: ["hipMemGetInfo", "cuMemGetInfo_v2"] (*mut usize, *mut usize) -> Status;
    synchronize: ["hipDeviceSynchronize", "cuCtxSynchronize"] () -> Status;
    allocate: ["hipMalloc", "cuMemAlloc_v2"] (*mut Pointer, usize) -> Status;
    free: ["hipFree", "cuMemFree_v2"] (Pointer) -> Status;
    host_allocate: ["hipHostMalloc", "cuMemHostAlloc"] (*mut Pointer, usize, c_uint) -> Status;
    host_address: ["hipHostGetDevicePointer", "cuMemHostGetDevicePointer_v2"] (*mut Pointer, Pointer, c_uint) -> Status;
    host_free: ["hipHostFree", "cuMemFreeHost"] (Pointer) -> Status;
    host_register: ["hipHostRegister", "cuMemHostRegister_v2"] (Pointer, usize, c_uint) -> Status;
    host_unregister: ["hipHostUnregister", "cuMemHostUnregister"] (Pointer) -> Status;
    fill8: ["hipMemsetD8Async", "cuMemsetD8Async"] (Pointer, u8, usize, Pointer) -> Status;
    fill16: ["hipMemsetD16Async", "cuMemsetD16Async"] (Pointer, u16, usize, Pointer) -> Status;
    fill32: ["hipMemsetD32Async", "cuMemsetD32Async"] (Pointer, c_int, usize, Pointer) -> Status;
    stream_create: ["hipStreamCreateWithFlags", "cuStreamCreate"] (*mut Pointer, c_uint) -> Status;
    stream_destroy: ["hipStreamDestroy", "cuStreamDestroy_v2"] (Pointer) -> Status;
    stream_synchronize: ["hipStreamSynchronize", "cuStreamSynchronize"] (Pointer) -> Status;
    stream_wait: ["hipStreamWaitEvent", "cuStreamWaitEvent"] (Pointer, Pointer, c_uint) -> Status;
    event_create: ["hipEventCreateWithFlags", "cuEventCreate"] (*mut Pointer, c_uint) -> Status;
    event_destroy: ["hipEventDestroy", "cuEventDestroy_v2"] (Pointer) -> Status;
    event_record: ["hipEventRecord", "cuEventRecord"] (Pointer, Pointer) -> Status;
    event_query: ["hipEventQuery", "cuEventQuery"] (Pointer) -> Status;
    event_synchronize: ["hipEventSynchronize", "cuEventSynchronize"] (Pointer) -> Status;
    event_elapsed: ["hipEventElapsedTime", "cuEventElapsedTime"] (*mut f32, Pointer, Pointer) -> Status;
    module_load: ["hipModuleLoadData", "cuModuleLoadData"] (*mut Pointer, *const c_void) -> Status;
    module_unload: ["hipModuleUnload", "cuModuleUnload"] (Pointer) -> Status;
    module_function: ["hipModuleGetFunction", "cuModuleGetFunction"] (*mut Pointer, Pointer, *const c_char) -> Status;
    module_variable: ["hipModuleGetGlobal", "cuModuleGetGlobal_v2"] (*mut Pointer, *mut usize, Pointer, *const c_char) -> Status;
    function_attribute: ["hipFuncGetAttribute", "cuFuncGetAttribute"] (*mut c_int, c_int, Pointer) -> Status;
    launch: ["hipModuleLaunchKernel", "cuLaunchKernel"]
        (Pointer, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Pointer, *mut Pointer, *mut Pointer) -> Status;
    graph_create: ["hipGraphCreate", "cuGraphCreate"] (*mut Pointer, c_uint) -> Status;
    graph_add_kernel: ["hipGraphAddKernelNode", "cuGraphAddKernelNode"]
        (*mut Pointer, Pointer, *const Pointer, usize, *const c_void) -> Status;
    graph_instantiate: ["hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags"] (*mut Pointer, Pointer, u64) -> Status;
    graph_destroy: ["hipGraphDestroy", "cuGraphDestroy"] (Pointer) -> Status;
    graph_launch: ["hipGraphLaunch", "cuGraphLaunch"] (Pointer, Pointer) -> Status;
    executable_set_kernel: ["hipGraphExecKernelNodeSetParams", "cuGraphExecKernelNodeSetParams"]
        (Pointer, Pointer, *const c_void) -> Status;
    executable_destroy: ["hipGraphExecDestroy", "cuGraphExecDestroy"] (Pointer) -> Status;
});
