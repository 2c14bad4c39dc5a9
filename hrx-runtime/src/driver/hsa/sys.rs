//! The raw calls of ROCr, AMD's HSA runtime.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::driver::table::{Call, Pointer, functions};

pub(super) type Status = c_int;

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub(super) const $name: c_int = $value;)*
        /// For the test that holds them against the headers.
        pub(super) const CONSTANTS: &[(&str, usize)] = &[$((stringify!($name), $value),)*];
    };
}

constants! {
    HSA_STATUS_ERROR = 0x1000,
    HSA_STATUS_ERROR_INVALID_ALLOCATION = 0x1003,
    HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008,
    HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3,
    HSA_AGENT_INFO_NAME = 0,
    HSA_AGENT_INFO_WAVEFRONT_SIZE = 6,
    HSA_AGENT_INFO_DEVICE = 17,
    HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT = 0xa002,
    HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xa009,
    HSA_AMD_AGENT_INFO_MEMORY_AVAIL = 0xa015,
    HSA_DEVICE_TYPE_CPU = 0,
    HSA_DEVICE_TYPE_GPU = 1,
    HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1,
    HSA_AMD_MEMORY_POOL_INFO_SIZE = 2,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT = 1,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4,
    HSA_QUEUE_TYPE_MULTI = 0,
    HSA_SIGNAL_CONDITION_LT = 2,
    HSA_WAIT_STATE_BLOCKED = 0,
    HSA_PROFILE_BASE = 0,
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT = 0,
    HSA_SYMBOL_KIND_VARIABLE = 0,
    HSA_EXECUTABLE_SYMBOL_INFO_TYPE = 0,
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE = 9,
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS = 21,
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT = 22,
    HSA_AMD_GPU_MEMORY_FAULT_EVENT = 0,
    HSA_AMD_GPU_HW_EXCEPTION_EVENT = 1,
}

/// The start of `hsa_queue_t`.
#[repr(C)]
pub(super) struct RawQueue {
    _kind_and_features: [u32; 2],
    pub(super) ring: usize,
    pub(super) doorbell: u64,
    pub(super) slots: u32,
}

/// The start of `hsa_amd_event_t`.
#[repr(C)]
pub(super) struct SystemEvent {
    pub(super) kind: c_int,
    pub(super) agent: u64,
    /// For a memory fault.
    pub(super) address: u64,
}

pub(super) type Visit = unsafe extern "C" fn(u64, Pointer) -> Status;
pub(super) type OnQueueError = unsafe extern "C" fn(Status, Pointer, Pointer);
pub(super) type OnSystemEvent = unsafe extern "C" fn(*const SystemEvent, Pointer) -> Status;

// HSA's handles are structs of one `u64`, which are passed as that.
functions!(Api {
    init: ["hsa_init"] () -> Status;
    status_string: ["hsa_status_string"] (Status, *mut *const c_char) -> Status;
    system_info: ["hsa_system_get_info"] (c_int, Pointer) -> Status;
    on_system_event: ["hsa_amd_register_system_event_handler"] (OnSystemEvent, Pointer) -> Status;
    each_agent: ["hsa_iterate_agents"] (Visit, Pointer) -> Status;
    agent_info: ["hsa_agent_get_info"] (u64, c_int, Pointer) -> Status;
    each_pool: ["hsa_amd_agent_iterate_memory_pools"] (u64, Visit, Pointer) -> Status;
    pool_info: ["hsa_amd_memory_pool_get_info"] (u64, c_int, Pointer) -> Status;
    allocate: ["hsa_amd_memory_pool_allocate"] (u64, usize, c_uint, *mut Pointer) -> Status;
    allow_access: ["hsa_amd_agents_allow_access"] (c_uint, *const u64, *const c_uint, *const c_void) -> Status;
    free: ["hsa_amd_memory_pool_free"] (Pointer) -> Status;
    lock: ["hsa_amd_memory_lock_to_pool"] (Pointer, usize, *mut u64, c_int, u64, c_uint, *mut Pointer) -> Status;
    unlock: ["hsa_amd_memory_unlock"] (Pointer) -> Status;
    signal_create: ["hsa_signal_create"] (i64, c_uint, *const u64, *mut u64) -> Status;
    signal_destroy: ["hsa_signal_destroy"] (u64) -> Status;
    signal_load: ["hsa_signal_load_scacquire"] (u64) -> i64;
    signal_reset: ["hsa_signal_silent_store_relaxed"] (u64, i64) -> ();
    signal_store: ["hsa_signal_store_screlease"] (u64, i64) -> ();
    signal_wait: ["hsa_signal_wait_scacquire"] (u64, c_int, i64, u64, c_int) -> i64;
    signal_times: ["hsa_amd_profiling_get_dispatch_time"] (u64, u64, Pointer) -> Status;
    queue_create: ["hsa_queue_create"] (u64, c_uint, c_int, OnQueueError, Pointer, c_uint, c_uint, *mut Pointer) -> Status;
    queue_profile: ["hsa_amd_profiling_set_profiler_enabled"] (Pointer, c_int) -> Status;
    queue_inactivate: ["hsa_queue_inactivate"] (Pointer) -> Status;
    queue_read_index: ["hsa_queue_load_read_index_scacquire"] (Pointer) -> u64;
    queue_set_write_index: ["hsa_queue_store_write_index_screlease"] (Pointer, u64) -> ();
    reader_create: ["hsa_code_object_reader_create_from_memory"] (*const c_void, usize, *mut u64) -> Status;
    reader_destroy: ["hsa_code_object_reader_destroy"] (u64) -> Status;
    executable_create: ["hsa_executable_create_alt"] (c_int, c_int, *const c_char, *mut u64) -> Status;
    executable_load: ["hsa_executable_load_agent_code_object"] (u64, u64, u64, *const c_char, *mut u64) -> Status;
    executable_freeze: ["hsa_executable_freeze"] (u64, *const c_char) -> Status;
    executable_destroy: ["hsa_executable_destroy"] (u64) -> Status;
    symbol_by_name: ["hsa_executable_get_symbol_by_name"] (u64, *const c_char, *const u64, *mut u64) -> Status;
    symbol_info: ["hsa_executable_symbol_get_info"] (u64, c_int, Pointer) -> Status;
});

/// Calls a function of the table, and turns its status into a `Result`.
macro_rules! call {
    ($api:expr, $function:ident $(, $argument:expr)*) => {
        $api.check($api.$function.name, ($api.$function.function)($($argument),*))
    };
}
pub(super) use call;

impl Api {
    pub(super) fn check(&self, call: &'static str, code: Status) -> crate::Result<()> {
        match code {
            0 => Ok(()),
            _ => Err(crate::Error::Driver {
                call,
                code,
                description: self.explain(code),
            }),
        }
    }

    pub(super) fn explain(&self, status: Status) -> String {
        let mut description = std::ptr::null();
        // SAFETY: ROCr stores a static string, or nothing.
        unsafe {
            (self.status_string.function)(status, &mut description);
            crate::driver::table::message(description)
        }
    }
}
