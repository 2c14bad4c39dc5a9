//! Finding the GPUs of this machine, and saying why one that is present cannot be used.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;

use super::Platform;
use super::gpu::hip::Hip;
use super::hsa::Rocr;
use crate::{Error, Result};

/// One of AMD's two runtimes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AmdRuntime {
    Hip,
    Hsa,
}

/// `None` if the library is not installed.
type Found = Result<Option<&'static dyn Platform>>;

impl AmdRuntime {
    fn variable(self) -> &'static str {
        match self {
            Self::Hip => "HRX_HIP_LIBRARY",
            Self::Hsa => "HRX_HSA_LIBRARY",
        }
    }

    fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Hip if cfg!(windows) => &["amdhip64_7.dll", "amdhip64_6.dll"],
            Self::Hip => &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"],
            Self::Hsa => &["libhsa-runtime64.so.1"],
        }
    }

    fn named_file(self) -> Option<PathBuf> {
        env::var_os(self.variable())
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    }

    /// Its GPUs, or why it cannot be loaded.
    pub(crate) fn platform(self) -> Result<&'static dyn Platform> {
        self.find()?.ok_or_else(|| {
            Error::no_device(format!(
                "{} was not found; install it, or name it in {}",
                self.file_names()[0],
                self.variable()
            ))
        })
    }

    fn find(self) -> Found {
        static FOUND: [OnceLock<Found>; 2] = [const { OnceLock::new() }; 2];
        let find = || match self.named_file() {
            Some(path) => {
                // SAFETY: whoever sets the variable vouches for the library, as with `LD_LIBRARY_PATH`.
                unsafe { self.load_at(&path) }.map(Some).map_err(|cause| {
                    Error::no_device(format!("{} cannot be used: {cause}", self.variable()))
                        .because(cause)
                })
            }
            None => self.search(),
        };
        FOUND[self as usize].get_or_init(find).clone()
    }

    fn search(self) -> Found {
        let mut folders = Vec::new();
        if self == Self::Hsa
            && let Ok(program) = env::current_exe()
        {
            folders.extend(["", "lib"].map(|folder| program.with_file_name(folder)));
        }
        let mut first_failure = None;
        for folder in folders.into_iter().chain(rocm_folders()) {
            for path in self.file_names().iter().map(|name| folder.join(name)) {
                // SAFETY: a library of this name is that runtime.
                let platform = match unsafe { load(&path) } {
                    // SAFETY: as above.
                    Ok(library) => unsafe { self.bind(library, &path) },
                    // Absence is expected. Anything else tells why an installed one is of no use.
                    Err(_) if !path.is_file() => continue,
                    Err(error) => Err(error),
                };
                match platform {
                    Ok(platform) => return Ok(Some(platform)),
                    Err(error) => _ = first_failure.get_or_insert(error),
                }
            }
        }
        first_failure.map_or(Ok(None), Err)
    }

    /// # Safety
    /// `path` is this runtime's library.
    pub(crate) unsafe fn load_at(self, path: &Path) -> Result<&'static dyn Platform> {
        // SAFETY: the caller's promise.
        unsafe { self.bind(load(path)?, path) }
    }

    unsafe fn bind(self, library: &'static Library, path: &Path) -> Result<&'static dyn Platform> {
        let too_old = |function| {
            Error::no_device(format!(
                "{} has no {function}; hrx needs that of ROCm 6 or later",
                path.display()
            ))
        };
        // SAFETY: the promise of `load_at`.
        unsafe {
            Ok(match self {
                Self::Hip => Box::leak(Box::new(Hip::new(library).map_err(too_old)?)),
                Self::Hsa => Box::leak(Box::new(Rocr::new(library).map_err(too_old)?)),
            })
        }
    }
}

/// The usable GPUs, and what is wrong with the others.
#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) gpus: Vec<(&'static dyn Platform, usize)>,
    pub(crate) problems: Vec<String>,
}

pub(crate) fn inventory() -> &'static Inventory {
    static INVENTORY: OnceLock<Inventory> = OnceLock::new();
    INVENTORY.get_or_init(|| {
        let mut inventory = Inventory::default();
        inventory.add_amd();
        #[cfg(feature = "cuda")]
        if let Some(cause) = inventory.add(find_cuda())
            && (has_gpu(Path::new("/sys"), "0x10de") || Path::new("/dev/nvidiactl").exists())
        {
            inventory
                .problems
                .push(format!("an NVIDIA GPU is present, but {cause}"));
        }
        inventory
    })
}

impl Inventory {
    fn add_amd(&mut self) {
        let runtime = match AmdRuntime::Hip.find() {
            Ok(None) => AmdRuntime::Hsa,
            _ => AmdRuntime::Hip,
        };
        let found = runtime.find();
        let is_misnamed = found.is_err() && runtime.named_file().is_some();
        let neither = || {
            Error::no_device(
                "neither HIP nor ROCr (libhsa-runtime64.so.1) was found; \
                install either, or set ROCM_PATH",
            )
        };
        let Some(cause) = self.add(found.and_then(|platform| platform.ok_or_else(neither))) else {
            return;
        };
        if is_misnamed {
            self.problems.push(cause);
        } else if has_gpu(Path::new("/sys"), "0x1002") || Path::new("/dev/kfd").exists() {
            let access = kfd_advice(Path::new("/dev/kfd"));
            self.problems
                .push(format!("an AMD GPU is present, but {cause}{access}"));
        }
    }

    /// Adds a vendor's GPUs, or returns why there are none.
    fn add(&mut self, platform: Result<&'static dyn Platform>) -> Option<String> {
        match platform.and_then(|platform| Ok((platform, platform.count()?))) {
            Ok((_, 0)) => Some("its driver finds no device".into()),
            Ok((platform, count)) => {
                self.gpus
                    .extend((0..count).map(|ordinal| (platform, ordinal)));
                None
            }
            Err(error) => Some(error.to_string()),
        }
    }
}

/// Drivers start threads, so a library is never unloaded.
///
/// # Safety
/// The library's initialisers run.
unsafe fn load(path: &Path) -> Result<&'static Library> {
    // SAFETY: the caller's promise.
    let library = unsafe { Library::new(path) }.map_err(|error| {
        let cause = std::error::Error::source(&error)
            .map_or_else(|| error.to_string(), ToString::to_string);
        Error::no_device(format!("cannot load {}: {cause}", path.display())).because(error)
    })?;
    Ok(Box::leak(Box::new(library)))
}

/// Where ROCm's libraries may be, in order. The empty path stands for the loader's own search.
pub fn rocm_folders() -> Vec<PathBuf> {
    folders_by(&|name| env::var_os(name))
}

fn folders_by(variable: &dyn Fn(&str) -> Option<std::ffi::OsString>) -> Vec<PathBuf> {
    let path = |name| {
        variable(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let mut folders = Vec::new();
    for root in ["ROCM_PATH", "HIP_PATH"].into_iter().filter_map(path) {
        folders.extend(["lib", "lib64", "bin"].map(|folder| root.join(folder)));
    }
    folders.extend([PathBuf::new(), "/opt/rocm/lib".into()]);
    folders.extend(path("CONDA_PREFIX").map(|prefix| prefix.join("lib")));
    let user = path("HOME").map(|home| home.join(".local"));
    for prefix in [
        path("VIRTUAL_ENV"),
        path("CONDA_PREFIX"),
        user,
        Some("/usr/local".into()),
    ]
    .into_iter()
    .flatten()
    {
        let versions = fs::read_dir(prefix.join("lib"))
            .into_iter()
            .flatten()
            .flatten();
        for python in
            versions.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"python3"))
        {
            let sites = ["site-packages", "dist-packages"].map(|site| python.path().join(site));
            for wheel in ["_rocm_sdk_core/lib", "hrx_solutions/_native/lib"] {
                folders.extend(sites.iter().map(|site| site.join(wheel)));
            }
        }
    }
    folders
}

#[cfg(feature = "cuda")]
fn find_cuda() -> Result<&'static dyn Platform> {
    let name = if cfg!(windows) {
        "nvcuda.dll"
    } else {
        "libcuda.so.1"
    };
    // SAFETY: a library of this name is the CUDA driver.
    let cuda =
        unsafe { super::gpu::cuda::Cuda::new(load(Path::new(name))?) }.map_err(|function| {
            Error::no_device(format!("{name} has no {function}; update the driver"))
        })?;
    Ok(Box::leak(Box::new(cuda)))
}

/// Whether the PCI bus has a display controller or an accelerator of this vendor.
fn has_gpu(sysfs: &Path, vendor: &str) -> bool {
    fs::read_dir(sysfs.join("bus/pci/devices"))
        .into_iter()
        .flatten()
        .flatten()
        .any(|device| {
            let read = |file| fs::read(device.path().join(file)).unwrap_or_default();
            read("vendor").starts_with(vendor.as_bytes())
                && matches!(read("class").get(..4), Some(b"0x03" | b"0x12"))
        })
}

fn kfd_advice(kfd: &Path) -> &'static str {
    match OpenOptions::new()
        .read(true)
        .write(true)
        .open(kfd)
        .map_err(|error| error.kind())
    {
        Ok(_) => "",
        Err(ErrorKind::NotFound) => {
            "; /dev/kfd is missing: load the amdgpu module or, in a container, pass --device /dev/kfd --device /dev/dri"
        }
        Err(_) => {
            "; /dev/kfd is not accessible: run `sudo usermod -aG render,video $USER` and log in again"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: PathBuf, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn only_a_gpu_of_the_vendor_counts() {
        let sysfs = tempfile::tempdir().unwrap();
        let device = sysfs.path().join("bus/pci/devices/0000:c5:00.0");
        write(device.join("vendor"), "0x1002\n");
        write(device.join("class"), "0x040300\n");
        assert!(
            !has_gpu(sysfs.path(), "0x1002"),
            "an audio device is no GPU"
        );
        write(device.join("class"), "0x038000\n");
        assert!(has_gpu(sysfs.path(), "0x1002"));
        assert!(!has_gpu(sysfs.path(), "0x10de"));
    }

    #[test]
    fn rocm_path_comes_first_and_wheels_are_found() {
        let venv = tempfile::tempdir().unwrap();
        let wheel = venv
            .path()
            .join("lib/python3.12/site-packages/_rocm_sdk_core/lib");
        fs::create_dir_all(&wheel).unwrap();
        let folders = folders_by(&|name| match name {
            "ROCM_PATH" => Some("/rocm".into()),
            "VIRTUAL_ENV" => Some(venv.path().into()),
            _ => None,
        });
        assert_eq!(folders[0], Path::new("/rocm/lib"));
        assert!(folders.contains(&wheel));
    }

    #[test]
    fn says_what_to_do_about_kfd() {
        let folder = tempfile::tempdir().unwrap();
        let kfd = folder.path().join("kfd");
        assert!(kfd_advice(&kfd).contains("--device /dev/kfd"));
        assert!(kfd_advice(folder.path()).contains("usermod -aG render"));
        write(kfd.clone(), "");
        assert_eq!(kfd_advice(&kfd), "");
    }
}
