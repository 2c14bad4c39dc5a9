//! What the virtual GPU says on stderr.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fmt::Display;
use std::io::{Write, stderr};
use std::ptr::null_mut;
use std::sync::Mutex;

use crate::lock;

pub(crate) fn say(message: impl Display) {
    // One write, so that threads do not mix their lines. `eprintln!` would panic on a closed pipe.
    let _ = stderr().write_all(format!("hrx: {message}\n").as_bytes());
}

/// Names, once, something that a real GPU has and this one lacks.
pub(crate) fn refuse(what: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&SAID).insert(what.to_owned()) {
        say(format_args!("the virtual GPU does not model {what}"));
    }
}

/// The C++ name that `symbol` stands for, or else the symbol.
pub(crate) fn demangle(symbol: &str) -> String {
    type Demangle =
        unsafe extern "C" fn(*const c_char, *mut c_char, *mut usize, *mut c_int) -> *mut c_char;
    let mangled = CString::new(symbol).unwrap_or_default();
    // SAFETY: this is the function's signature in the C++ library, which ROCr has loaded. It returns null or a
    // string to free.
    unsafe {
        let function = libc::dlsym(libc::RTLD_DEFAULT, c"__cxa_demangle".as_ptr());
        let function = std::mem::transmute::<*mut c_void, Option<Demangle>>(function);
        let name = match function {
            Some(function) if symbol.starts_with("_Z") => {
                function(mangled.as_ptr(), null_mut(), null_mut(), null_mut())
            }
            _ => null_mut(),
        };
        if name.is_null() {
            return symbol.into();
        }
        let text = CStr::from_ptr(name).to_string_lossy().into_owned();
        libc::free(name.cast());
        text
    }
}
