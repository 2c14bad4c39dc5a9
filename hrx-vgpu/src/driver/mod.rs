//! What ROCr expects of Linux's amdkfd and amdgpu drivers. Its model interface, version 1.1, sends us the
//! `ioctl`s of the first and libdrm's calls to the second.

mod abi;
mod drm;
mod ioctl;

use std::ffi::{c_int, c_uint, c_ulong, c_void};
use std::io;
use std::os::fd::IntoRawFd;

use crate::hardware::Hardware;

/// `struct hsakmt_model_functions`.
#[repr(C)]
struct ModelFunctions {
    version: [u32; 2],
    create_memfd: extern "C" fn() -> c_int,
    handle_ioctl: unsafe extern "C" fn(c_ulong, *mut c_void) -> c_int,
    handle_drm_call: unsafe extern "C" fn(c_uint, *mut c_void) -> c_int,
}

#[unsafe(no_mangle)]
extern "C" fn get_hsakmt_model_functions() -> &'static ModelFunctions {
    &ModelFunctions {
        version: [1, 1],
        create_memfd,
        handle_ioctl,
        handle_drm_call,
    }
}

extern "C" fn create_memfd() -> c_int {
    as_system_call(|hardware| Ok(hardware.memory.open()?.into_raw_fd()))
}

unsafe extern "C" fn handle_ioctl(request: c_ulong, arguments: *mut c_void) -> c_int {
    as_system_call(|hardware| {
        // SAFETY: ROCr passes the arguments that belong to the request.
        unsafe { ioctl::handle(hardware, request as u8, arguments) }.map(|()| 0)
    })
}

unsafe extern "C" fn handle_drm_call(command: c_uint, arguments: *mut c_void) -> c_int {
    // SAFETY: ROCr passes the arguments that belong to the command.
    as_system_call(|hardware| unsafe { drm::handle(hardware, command, arguments) }.map(|()| 0))
}

/// Turns an error into -1 and `errno`.
fn as_system_call(call: impl FnOnce(&'static Hardware) -> io::Result<c_int>) -> c_int {
    let hardware = Hardware::get().ok_or(io::Error::from_raw_os_error(libc::ENODEV));
    hardware.and_then(call).unwrap_or_else(|error| {
        // SAFETY: it is this thread's own `errno`.
        unsafe { *libc::__errno_location() = error.raw_os_error().unwrap_or(libc::EINVAL) };
        -1
    })
}
