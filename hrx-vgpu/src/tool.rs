//! Hooks in ROCr's table of API functions, which it hands to each library in `HSA_TOOLS_LIB`.
//!
//! But for two refusals, every hook calls the real function, so a program still meets ROCr itself.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::hardware::{Hardware, Origin};
use crate::queue;
use crate::report::refuse;

type Status = u32;
/// A handle, a pointer or an integer. The calling convention passes them all alike.
type Word = u64;

const SUCCESS: Status = 0;
const INFO_BREAK: Status = 1;
const ERROR: Status = 0x1000;

/// The start of `HsaApiTable`. Each of its tables is a version and then functions, and only ever grows.
#[repr(C)]
struct Tables {
    _version: [u32; 4],
    core: *mut usize,
    amd: *mut usize,
}

/// The words of a table's version.
const FIRST_FUNCTION: usize = 2;

/// Defines `install`, which puts each hook in its place in a table. A body calls ROCr's function as `real`.
macro_rules! hooks {
    ($($table:ident[$index:literal] fn $name:ident($($argument:ident),*) $(-> $result:ty)?, |$real:ident| $body:expr;)*) => {
        /// # Safety
        /// `tables` are ROCr's, and no other thread uses them yet.
        unsafe fn install(tables: &Tables) {$({
            static REAL: AtomicUsize = AtomicUsize::new(0);
            unsafe extern "C" fn $name($($argument: Word),*) $(-> $result)? {
                // SAFETY: `install` stored ROCr's function of this signature, and our caller keeps to its rules.
                unsafe {
                    let $real: unsafe extern "C" fn($($argument: Word),*) $(-> $result)? =
                        std::mem::transmute(REAL.load(Relaxed));
                    $body
                }
            }
            // SAFETY: the caller's promise.
            let real = unsafe { tables.$table.add(FIRST_FUNCTION + $index).replace($name as *const () as usize) };
            REAL.store(real, Relaxed);
        })*}
    };
}

hooks! {
    core[41] fn signal_store_relaxed(signal, value), |real| { real(signal, value); after_store(signal) };
    core[42] fn signal_store_screlease(signal, value), |real| { real(signal, value); after_store(signal) };

    core[120] fn load_agent_code_object(executable, agent, reader, options, result) -> Status, |real| {
        // The program need not ask for the object's handle.
        let mut own = 0;
        let object = if result == 0 { &raw mut own } else { result as *mut Word };
        let status = real(executable, agent, reader, options, object as Word);
        if status == SUCCESS {
            add_code_object(executable, *object);
        }
        status
    };
    core[84] fn executable_destroy(executable) -> Status, |real| {
        if let Some(hardware) = Hardware::get() {
            hardware.code.remove_executable(executable);
        }
        real(executable)
    };

    // HIP before 6.4 refuses an agent with several, and the others are generic forms of the first.
    core[108] fn agent_iterate_isas(agent, callback, data) -> Status, |real| {
        let mut first = FirstIsa { callback, data, status: SUCCESS };
        match real(agent, pass_first_isa as *const () as Word, &raw mut first as Word) {
            INFO_BREAK => first.status,
            other => other,
        }
    };

    amd[13] fn memory_pool_allocate(pool, bytes, flags, result) -> Status, |real| {
        let status = real(pool, bytes, flags, result);
        if status == SUCCESS && let Some(hardware) = Hardware::get().filter(|it| it.options.check) {
            hardware.memory.narrow(*(result as *const u64), bytes);
        }
        status
    };

    // These would fail before they reach the driver, and not say why.
    amd[30] fn ipc_memory_create(_memory, _bytes, _result) -> Status, |_real| lack("memory that is shared with other processes");
    amd[57] fn vmem_handle_create(_pool, _bytes, _kind, _flags, _result) -> Status, |_real| lack("virtual memory management");

    // Within these, ROCr rings doorbells by itself.
    core[86] fn executable_freeze(executable, options) -> Status, |real| { queue::alert(); real(executable, options) };
    core[35] fn memory_copy(to, from, bytes) -> Status, |real| { queue::alert(); real(to, from, bytes) };
    amd[24] fn memory_fill(to, value, count) -> Status, |real| { queue::alert(); real(to, value, count) };
    amd[15] fn async_copy(a, b, c, d, e, f, g, h) -> Status, |real| { queue::alert(); real(a, b, c, d, e, f, g, h) };
    amd[16] fn async_copy_on_engine(a, b, c, d, e, f, g, h, i, j) -> Status, |real| {
        queue::alert();
        real(a, b, c, d, e, f, g, h, i, j)
    };
}

/// ROCr's `hsa_system_get_major_extension_table`.
static GET_EXTENSION: AtomicUsize = AtomicUsize::new(0);

#[unsafe(no_mangle)]
unsafe extern "C" fn OnLoad(tables: &Tables) -> bool {
    // SAFETY: ROCr calls this with its tables, while it starts.
    unsafe {
        GET_EXTENSION.store(*tables.core.add(FIRST_FUNCTION + 98), Relaxed);
        install(tables);
    }
    true
}

fn lack(feature: &str) -> Status {
    refuse(feature);
    ERROR
}

/// # Safety
/// `signal` is a handle, which is the address of an `amd_signal_t`.
unsafe fn after_store(signal: Word) {
    const DOORBELL: i64 = -1;
    const QUEUE_FIELD: usize = 6;
    // A store can let another thread destroy an ordinary signal, but ROCr keeps its memory for the next.
    let fields = signal as *const i64;
    // SAFETY: the caller's promise.
    unsafe {
        if fields.read_volatile() == DOORBELL {
            queue::wake(*fields.add(QUEUE_FIELD) as u64);
        }
    }
}

struct FirstIsa {
    callback: Word,
    data: Word,
    status: Status,
}

unsafe extern "C" fn pass_first_isa(isa: Word, first: &mut FirstIsa) -> Status {
    // SAFETY: it is the callback that the program gave, with its data.
    unsafe {
        let callback: unsafe extern "C" fn(Word, Word) -> Status =
            std::mem::transmute(first.callback);
        first.status = callback(isa, first.data);
    }
    INFO_BREAK
}

/// `hsa_ven_amd_loader_1_01_pfn_t`.
#[repr(C)]
#[derive(Default)]
struct Loader {
    _others: [usize; 4],
    get_object_info: Option<unsafe extern "C" fn(Word, u32, &mut u64) -> Status>,
}

/// # Safety
/// `object` has just been loaded into `executable`, and its reader is still live.
unsafe fn add_code_object(executable: Word, object: Word) {
    const LOADER_EXTENSION: u16 = 0x201;
    const FILE_ADDRESS: u32 = 5;
    const FILE_BYTES: u32 = 6;
    const LOAD_DELTA: u32 = 8;
    const LOAD_ADDRESS: u32 = 9;
    const LOAD_BYTES: u32 = 10;

    let mut loader = Loader::default();
    // SAFETY: `OnLoad` stored this function, which fills as much of the table as it is told to.
    unsafe {
        let get: unsafe extern "C" fn(u16, u16, usize, &mut Loader) -> Status =
            std::mem::transmute(GET_EXTENSION.load(Relaxed));
        get(LOADER_EXTENSION, 1, size_of::<Loader>(), &mut loader);
    }
    let (Some(get_object_info), Some(hardware)) = (loader.get_object_info, Hardware::get()) else {
        return;
    };
    let info = |attribute| {
        let mut value = 0;
        // SAFETY: the object is live, and each of these attributes has eight bytes.
        unsafe { get_object_info(object, attribute, &mut value) };
        value
    };
    // SAFETY: a reader holds its object in memory, even one that comes from a file.
    let file = unsafe {
        std::slice::from_raw_parts(info(FILE_ADDRESS) as *const u8, info(FILE_BYTES) as usize)
    };
    let start = info(LOAD_ADDRESS);
    hardware.code.add_object(
        executable,
        file,
        info(LOAD_DELTA),
        start..start + info(LOAD_BYTES),
        ORIGIN.with_borrow(Clone::clone),
    );
}

thread_local! {
    static ORIGIN: RefCell<Option<Arc<Origin>>> = const { RefCell::new(None) };
}

/// hrx's runtime calls this around the loading of an object, so that a fault can name the line of a Rust
/// file. A null `file` ends that.
#[unsafe(no_mangle)]
unsafe extern "C" fn hrx_vgpu_set_origin(staged: *const c_char, file: *const c_char, line: u32) {
    let text = |name| {
        // SAFETY: unless `file` is null, both are C strings.
        unsafe { CStr::from_ptr(name) }
            .to_string_lossy()
            .into_owned()
    };
    let origin = || Origin {
        staged: text(staged),
        file: text(file),
        line,
    };
    ORIGIN.set((!file.is_null()).then(|| Arc::new(origin())));
}
