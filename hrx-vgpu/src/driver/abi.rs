//! The layouts of `linux/kfd_ioctl.h`, version 1.17, as far as we read or write them.

pub(super) const VERSION: [u32; 2] = [1, 17];

pub(super) const GET_VERSION: u8 = 0x01;
pub(super) const CREATE_QUEUE: u8 = 0x02;
pub(super) const DESTROY_QUEUE: u8 = 0x03;
pub(super) const SET_MEMORY_POLICY: u8 = 0x04;
pub(super) const GET_CLOCK_COUNTERS: u8 = 0x05;
pub(super) const UPDATE_QUEUE: u8 = 0x07;
pub(super) const CREATE_EVENT: u8 = 0x08;
pub(super) const DESTROY_EVENT: u8 = 0x09;
pub(super) const SET_EVENT: u8 = 0x0a;
pub(super) const RESET_EVENT: u8 = 0x0b;
pub(super) const WAIT_EVENTS: u8 = 0x0c;
pub(super) const SET_SCRATCH_BACKING_VA: u8 = 0x11;
pub(super) const SET_TRAP_HANDLER: u8 = 0x13;
pub(super) const GET_PROCESS_APERTURES_NEW: u8 = 0x14;
pub(super) const ACQUIRE_VM: u8 = 0x15;
pub(super) const ALLOC_MEMORY_OF_GPU: u8 = 0x16;
pub(super) const FREE_MEMORY_OF_GPU: u8 = 0x17;
pub(super) const MAP_MEMORY_TO_GPU: u8 = 0x18;
pub(super) const UNMAP_MEMORY_FROM_GPU: u8 = 0x19;
pub(super) const SET_CU_MASK: u8 = 0x1a;
pub(super) const SVM: u8 = 0x20;
pub(super) const SET_XNACK_MODE: u8 = 0x21;
pub(super) const AVAILABLE_MEMORY: u8 = 0x23;

/// What a request that we do not serve is for.
pub(super) fn purpose(request: u8) -> &'static str {
    match request {
        0x12 => "images",
        0x1b | 0x25 | 0x26 => "debugging of waves",
        0x1c | 0x1d | 0x24 | 0x80 | 0x81 => "memory that is shared with other processes",
        0x1e => "cooperative launches",
        0x1f => "system management events",
        SVM => "shared virtual memory",
        0x22 => "checkpoints",
        0x84 | 0x85 => "performance sampling",
        _ => "an unknown request",
    }
}

pub(super) const SVM_GET_ATTRIBUTES: u32 = 1;
pub(super) const QUEUE_TYPE_AQL: u32 = 2;
pub(super) const MEMORY_IS_USER_POINTER: u32 = 1 << 2;
pub(super) const MEMORY_IS_WRITABLE: u32 = 1 << 31;
pub(super) const WAIT_FOR_EVER: u32 = u32::MAX;

#[repr(C)]
pub(super) struct CreateQueue {
    pub(super) ring: u64,
    _write_index: u64,
    pub(super) read_index: u64,
    pub(super) doorbell_offset: u64,
    pub(super) ring_bytes: u32,
    _gpu_id: u32,
    pub(super) kind: u32,
    _share_and_priority: [u32; 2],
    pub(super) id: u32,
}

#[repr(C)]
pub(super) struct ClockCounters {
    pub(super) gpu: u64,
    pub(super) cpu: u64,
    pub(super) system: u64,
    pub(super) system_frequency: u64,
}

#[repr(C)]
pub(super) struct GetApertures {
    pub(super) apertures: *mut Apertures,
    pub(super) count: u32,
}

/// The first and the last address of each.
#[repr(C)]
pub(super) struct Apertures {
    pub(super) shared: [u64; 2],
    pub(super) private: [u64; 2],
    pub(super) global: [u64; 2],
    pub(super) gpu_id: u32,
}

#[repr(C)]
pub(super) struct CreateEvent {
    pub(super) page_offset: u64,
    pub(super) trigger_data: u32,
    pub(super) kind: u32,
    pub(super) auto_reset: u32,
    _node: u32,
    pub(super) id: u32,
    pub(super) slot: u32,
}

#[repr(C)]
pub(super) struct WaitEvents {
    pub(super) events: *mut EventData,
    pub(super) count: u32,
    pub(super) for_all: u32,
    pub(super) milliseconds: u32,
    pub(super) timed_out: u32,
}

#[repr(C)]
pub(super) struct EventData {
    /// A signal event's age. For a memory fault, the flag "not present" lies here.
    pub(super) age_or_cause: u64,
    _other_causes: u64,
    pub(super) fault_address: u64,
    pub(super) fault_gpu_id: u32,
    _error_type: u32,
    _extension: u64,
    pub(super) id: u32,
}

#[repr(C)]
pub(super) struct AllocateMemory {
    pub(super) address: u64,
    pub(super) bytes: u64,
    pub(super) handle: u64,
    /// The host's address of a user pointer comes in here.
    pub(super) file_offset: u64,
    _gpu_id: u32,
    pub(super) flags: u32,
}

#[repr(C)]
pub(super) struct MapMemory {
    pub(super) handle: u64,
    _gpu_ids: u64,
    pub(super) gpus: u32,
    pub(super) gpus_done: u32,
}

#[repr(C)]
pub(super) struct Svm {
    _range: [u64; 2],
    pub(super) operation: u32,
}
