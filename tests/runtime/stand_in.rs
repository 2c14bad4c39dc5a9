//! Builds `native/hip/stand_in.cpp`, and gives it the emulator to run kernels on.

use std::ffi::{CStr, CString, c_char, c_int, c_long};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, slice};

use hrx::Device;
use hrx_emu::{Dispatch, Options, Program, Region};
use hrx_object::CodeObject;
use libloading::Library;

#[repr(C)]
struct Launch {
    image: *const u8,
    symbol: *const c_char,
    groups: [u32; 3],
    workgroup: [u32; 3],
    shared_bytes: u32,
    arguments: *const u8,
    argument_bytes: usize,
    memory: *const [usize; 2],
    ranges: usize,
}

/// # Safety
/// `image` is an ELF file that ends with its section headers, as lld's do.
unsafe fn elf<'a>(image: *const u8) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe {
        let (offset, count) = (
            image.add(40).cast::<usize>().read_unaligned(),
            image.add(60).cast::<u16>().read_unaligned(),
        );
        slice::from_raw_parts(image, offset + 64 * usize::from(count))
    }
}

unsafe extern "C" fn describe(
    image: *const u8,
    symbol: *const c_char,
    attributes: &mut [u32; 2],
) -> bool {
    // SAFETY: the stand-in passes on what the runtime gave it.
    let (object, symbol) = unsafe {
        (
            CodeObject::parse(elf(image)).unwrap(),
            CStr::from_ptr(symbol),
        )
    };
    let kernel = object.kernel(symbol.to_str().unwrap());
    kernel
        .inspect(|kernel| *attributes = [kernel.max_workgroup_size, kernel.workgroup_memory])
        .is_some()
}

unsafe extern "C" fn run(launch: &Launch) -> bool {
    let mut options = Options::default();
    options.budget = u64::MAX;
    // SAFETY: the stand-in passes live pointers, and never gives its memory back.
    unsafe {
        let regions = slice::from_raw_parts(launch.memory, launch.ranges)
            .iter()
            .map(|&[address, bytes]| Region {
                name: "a block",
                address: address as _,
                bytes,
                element_size: 1,
                writable: true,
                argument_offset: None,
            });
        let dispatch = Dispatch {
            groups: launch.groups,
            workgroup: launch.workgroup,
            dynamic_shared_bytes: launch.shared_bytes,
            arguments: if launch.argument_bytes == 0 {
                &[]
            } else {
                slice::from_raw_parts(launch.arguments, launch.argument_bytes)
            },
            regions: &Vec::from_iter(regions),
            options,
        };
        let kernel = Program::load(elf(launch.image))
            .unwrap()
            .kernel(CStr::from_ptr(launch.symbol).to_str().unwrap());
        kernel.unwrap().run(&dispatch).is_ok()
    }
}

#[derive(Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Report {
    pub(crate) calls: c_long,
    pub(crate) misuses: c_long,
    pub(crate) blocks: c_long,
    pub(crate) modules: c_long,
    pub(crate) handles: c_long,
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
            let start = library
                .get::<unsafe extern "C" fn(*const (), *const (), *const c_char)>("stand_in_start")
                .unwrap();
            start(
                describe as _,
                run as _,
                CString::new(target).unwrap().as_ptr(),
            );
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
        // SAFETY: it writes five longs.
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
