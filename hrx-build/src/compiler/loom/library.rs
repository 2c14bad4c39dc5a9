//! Loads libloomc, and refuses one whose interface is not that of `sys`, before any struct is passed.

use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::Path;

use super::USE_CLANG;
use super::sys::{Functions, REVISION, Version};
use crate::diagnostic::{Diagnostic, Result};

/// The major and minor number. Upstream has not raised it when the interface changed, and most builds
/// do not export it.
const VERSION: [i32; 2] = [0, 1];

/// Never called. A library without them is from before the structs had their present layout.
const MARKERS: [&str; 2] = [
    "loomc_cxx_preamble_create",
    "loomc_link_index_builder_allocate",
];

/// It came after the supported revision, and so did new fields in the middle of the importer's options.
const LATER: &str = "loomc_cxx_unit_parse";

/// A loaded libloomc. It is never unloaded, since a C++ library may leave destructors behind.
pub(super) struct Library(pub(super) Functions);

impl Library {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let refuse = |cause: String| Diagnostic::error(format!("{} {cause}", path.display()));
        // SAFETY: the user named this library as the compiler, and its hash was checked.
        let library = unsafe { libloading::Library::new(path) };
        let library = ManuallyDrop::new(library.map_err(|error| refuse(unloadable(&error)))?);
        // SAFETY: the symbol is only looked up.
        let has = |name: &str| unsafe { library.get::<*const ()>(name) }.is_ok();
        // SAFETY: every library that has this function gives it this type.
        let version = unsafe { library.get::<Version>("loomc_version") }
            .ok()
            .map(|version| {
                let [mut major, mut minor, mut patch] = [0; 3];
                // SAFETY: it writes the three numbers.
                unsafe { version(&mut major, &mut minor, &mut patch) };
                [major, minor, patch]
            });

        let missing = Vec::from_iter(
            Functions::SYMBOLS
                .iter()
                .chain(&MARKERS)
                .copied()
                .filter(|name| !has(name)),
        );
        let rebuild = |lack, how| {
            refuse(format!(
                "was built without {lack}; build it with {how}, or {USE_CLANG}"
            ))
        };
        if !has("loomc_context_create") {
            return Err(refuse(
                "is not libloomc: it has no `loomc_context_create`".into(),
            ));
        } else if !has("loomc_module_import_cxx") {
            return Err(rebuild("the C++ importer", "-DLOOM_IMPORT_CXX=ON"));
        } else if !has("loomc_target_environment_create_amdgpu") {
            return Err(rebuild("the AMDGPU target", "that target"));
        } else if version.is_some_and(|version| version[..2] != VERSION)
            || !missing.is_empty()
            || has(LATER)
        {
            let number = version.map_or("no version number".into(), |[a, b, c]| {
                format!("version {a}.{b}.{c}")
            });
            let lacks = if missing.is_empty() {
                String::new()
            } else {
                format!(", without {}", missing.join(", "))
            };
            let later = if has(LATER) {
                format!(", with the later {LATER}")
            } else {
                String::new()
            };
            return Err(refuse(format!(
                "has an interface that hrx does not know\n  found:     {number}{lacks}{later}\n  \
                 supported: version {}.{}, as of revision {REVISION} of ROCm/hrx-system\n\
                 use such a library, or {USE_CLANG}",
                VERSION[0], VERSION[1]
            )));
        }
        // SAFETY: the checks above, and the library stays loaded.
        unsafe { Functions::load(&library) }
            .map(Self)
            .map_err(|error| refuse(unloadable(&error)))
    }
}

fn unloadable(error: &libloading::Error) -> String {
    let cause = error
        .source()
        .map_or(error.to_string(), ToString::to_string);
    let quoted = cause
        .split(['`', '\''])
        .find_map(|part| part.strip_prefix("GLIBC_"));
    match quoted.zip(glibc_version()) {
        Some((needed, found)) => format!(
            "needs glibc {needed}, and this system has {found}; \
             build on a newer system, build libloomc on this one, or {USE_CLANG}"
        ),
        None => format!("cannot be loaded: {cause}"),
    }
}

fn glibc_version() -> Option<String> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: glibc returns a static C string.
    return Some(
        unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }
            .to_string_lossy()
            .into(),
    );
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    None
}
