//! The one thing that the runtime tells the virtual GPU of `cargo hrx emulate`.

use std::ffi::{CString, c_char};
use std::sync::LazyLock;
use std::{env, ptr};

use libloading::Library;

use crate::driver::Origin;

type SetOrigin = unsafe extern "C" fn(*const c_char, *const c_char, u32);

/// Calls `load`. If it loads an object on the virtual GPU, faults in that name the lines of `origin`.
pub(super) fn with_origin<T>(origin: Option<&Origin>, load: impl FnOnce() -> T) -> T {
    static SET_ORIGIN: LazyLock<Option<SetOrigin>> = LazyLock::new(|| {
        // SAFETY: ROCr has loaded this library for good, and only ours has this function.
        unsafe {
            let library = Box::leak(Box::new(Library::new(env::var_os("HSA_MODEL_LIB")?).ok()?));
            library
                .get("hrx_vgpu_set_origin")
                .ok()
                .map(|symbol| *symbol)
        }
    });
    let (Some(set_origin), Some(origin)) = (*SET_ORIGIN, origin) else {
        return load();
    };
    let [staged, file] =
        [origin.staged, origin.file].map(|name| CString::new(name).unwrap_or_default());
    // SAFETY: it takes two C strings, or null.
    unsafe {
        set_origin(staged.as_ptr(), file.as_ptr(), origin.line);
        let loaded = load();
        set_origin(ptr::null(), ptr::null(), 0);
        loaded
    }
}
