//! Builds and loads `native/hip/stand_in.cpp`, in which any call can be made to fail.

use std::ffi::{CString, c_char, c_int, c_long};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hrx::Device;
use libloading::Library;

#[derive(Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Report {
    pub(crate) calls: c_long,
    misuses: c_long,
    unreleased: c_long,
}

/// One copy of the library, with a state of its own.
pub(crate) struct StandIn {
    pub(crate) library: &'static Library,
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl StandIn {
    pub(crate) fn new(target: &str) -> Self {
        static BUILT: LazyLock<Vec<u8>> = LazyLock::new(|| {
            hrx_test_support::shared_library(
                &Path::new(env!("CARGO_MANIFEST_DIR")).join("native/hip/stand_in.cpp"),
            )
        });
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("libhip-stand-in.so");
        fs::write(&path, &*BUILT).unwrap();
        // SAFETY: it is our own library, and these are its signatures.
        unsafe {
            let library = Box::leak(Box::new(Library::new(&path).unwrap()));
            let set_target = library
                .get::<unsafe extern "C" fn(*const c_char)>("stand_in_target")
                .unwrap();
            set_target(CString::new(target).unwrap().as_ptr());
            Self {
                library,
                path,
                _folder: folder,
            }
        }
    }

    pub(crate) fn open(&self) -> hrx::Result<Device> {
        // SAFETY: the library implements HIP.
        unsafe { hrx::__private::open_hip_library(&self.path, 0) }
    }

    /// Makes the call of this number from now fail, and revives a lost device.
    pub(crate) fn fail(&self, call: c_long, status: c_int) {
        // SAFETY: this is its signature.
        unsafe {
            self.library
                .get::<unsafe extern "C" fn(c_long, c_int)>("stand_in_fail")
                .unwrap()(call, status)
        }
    }

    pub(crate) fn report(&self) -> Report {
        let mut report = Report::default();
        // SAFETY: it writes three longs.
        unsafe {
            self.library
                .get::<unsafe extern "C" fn(&mut Report)>("stand_in_report")
                .unwrap()(&mut report)
        };
        report
    }

    #[track_caller]
    pub(crate) fn assert_clean(&self, when: &str) {
        assert_eq!(
            Report {
                calls: 0,
                ..self.report()
            },
            Report::default(),
            "a leak or a misuse {when}"
        );
    }
}
