//! The system's dynamic loader.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr::NonNull;

/// A loaded library. It is never unloaded.
pub(super) struct SharedLibrary(NonNull<c_void>);

impl SharedLibrary {
    /// `Err` completes a sentence that starts with the path.
    ///
    /// # Safety
    /// Loading runs the library's constructors.
    pub(super) unsafe fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: the caller's promise.
        unsafe { system::open(path) }.map(Self)
    }

    pub(super) fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        let name = CString::new(name).ok()?;
        // SAFETY: the library is loaded, and the name is a C string.
        NonNull::new(unsafe { system::symbol(self.0.as_ptr(), name.as_ptr()) })
    }
}

#[cfg(unix)]
mod system {
    use std::ffi::{CStr, c_int};
    use std::os::unix::ffi::OsStrExt;

    use super::{CString, NonNull, Path, c_char, c_void};

    const RTLD_LAZY: c_int = 1;

    unsafe extern "C" {
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
        fn dlerror() -> *const c_char;
        #[link_name = "dlsym"]
        pub(super) fn symbol(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }

    pub(super) unsafe fn open(path: &Path) -> Result<NonNull<c_void>, String> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: the caller's promise, and the path is a C string.
        if let Some(library) = NonNull::new(unsafe { dlopen(path.as_ptr(), RTLD_LAZY) }) {
            return Ok(library);
        }
        // SAFETY: after a failure it returns a C string.
        let cause = unsafe { CStr::from_ptr(dlerror()) }.to_string_lossy();
        Err(newer_glibc(&cause).unwrap_or_else(|| format!("cannot be loaded: {cause}")))
    }

    #[cfg(target_env = "gnu")]
    fn newer_glibc(cause: &str) -> Option<String> {
        unsafe extern "C" {
            safe fn gnu_get_libc_version() -> *const c_char;
        }
        let mut quoted = cause.split(['`', '\'']);
        let needed = quoted.find_map(|part| part.strip_prefix("GLIBC_"))?;
        // SAFETY: glibc returns a static C string.
        let found = unsafe { CStr::from_ptr(gnu_get_libc_version()) }.to_string_lossy();
        Some(format!(
            "needs glibc {needed}, and this system has {found}; \
             build on a newer system, or build libloomc on this one"
        ))
    }

    #[cfg(not(target_env = "gnu"))]
    fn newer_glibc(_: &str) -> Option<String> {
        None
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::ffi::OsStrExt;
    use std::{io, ptr};

    use super::{NonNull, Path, c_char, c_void};

    /// Finds the library's companions in its own folder.
    const LOAD_WITH_ALTERED_SEARCH_PATH: u32 = 8;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn LoadLibraryExW(path: *const u16, file: *mut c_void, flags: u32) -> *mut c_void;
        #[link_name = "GetProcAddress"]
        pub(super) fn symbol(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }

    pub(super) unsafe fn open(path: &Path) -> Result<NonNull<c_void>, String> {
        let path: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
        let flags = LOAD_WITH_ALTERED_SEARCH_PATH;
        // SAFETY: the caller's promise, and the path ends in a zero.
        NonNull::new(unsafe { LoadLibraryExW(path.as_ptr(), ptr::null_mut(), flags) })
            .ok_or_else(|| format!("cannot be loaded: {}", io::Error::last_os_error()))
    }
}
