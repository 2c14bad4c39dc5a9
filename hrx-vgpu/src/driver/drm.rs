//! The calls that ROCr makes to libdrm for the GPU's render node.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd};

use crate::hardware::Hardware;
use crate::report::refuse;

const OPEN_RENDER: u32 = 8;
const CLOSE: u32 = 9;
const DEVICE_INITIALIZE: u32 = 10;
const DEVICE_DEINITIALIZE: u32 = 11;
const DEVICE_GET_FD: u32 = 12;

const DRIVER_VERSION: [u32; 2] = [3, 64];

/// The arguments of a call that takes one number or handle, and gives one result.
#[repr(C)]
struct Query<Key, Answer> {
    key: Key,
    answer: *mut Answer,
}

/// A device's handle is a descriptor of its own, since ROCr closes the one that it passes.
#[repr(C)]
struct Initialize {
    _descriptor: c_int,
    version: [*mut u32; 2],
    device: *mut usize,
}

/// # Safety
/// `arguments` points to the struct of `command`, whose own pointers are valid.
pub(super) unsafe fn handle(
    hardware: &Hardware,
    command: u32,
    arguments: *mut c_void,
) -> io::Result<()> {
    // SAFETY: the caller's promise. A descriptor to close is one that we opened.
    unsafe {
        match command {
            OPEN_RENDER => {
                let query: &Query<c_int, c_int> = &*arguments.cast();
                *query.answer = hardware.memory.open()?.into_raw_fd();
            }
            CLOSE => drop(OwnedFd::from_raw_fd(*arguments.cast())),
            DEVICE_INITIALIZE => {
                let request: &Initialize = &*arguments.cast();
                [*request.version[0], *request.version[1]] = DRIVER_VERSION;
                *request.device = hardware.memory.open()?.into_raw_fd() as usize;
            }
            DEVICE_DEINITIALIZE => drop(OwnedFd::from_raw_fd(*arguments.cast::<usize>() as c_int)),
            DEVICE_GET_FD => {
                let query: &Query<usize, c_int> = &*arguments.cast();
                *query.answer = query.key as c_int;
            }
            _ => {
                refuse(&format!(
                    "virtual memory management or graphics buffers (libdrm's call {command})"
                ));
                return Err(io::Error::from_raw_os_error(libc::ENOTSUP));
            }
        }
    }
    Ok(())
}
