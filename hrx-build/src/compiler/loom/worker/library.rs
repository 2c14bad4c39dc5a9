//! Tells which revision of libloomc a library is, and refuses an unknown one before any struct is passed.
//!
//! Most builds export no version, and upstream has changed structs without raising it. So a revision is
//! known by its symbols. All that depends on the revision is decided here.

use std::ffi::c_int;
use std::mem;
use std::path::Path;

use super::loader::SharedLibrary;
use super::sys::{Functions, ImportFunctions};

/// The major and minor number of every known revision.
const VERSION: [i32; 2] = [0, 1];

const REVISIONS: &str = "61c152ac4b, 051c583 and 909655be";

/// Never called. An importer without it is from before its options had a known layout.
const PREAMBLES: &str = "loomc_cxx_preamble_create";

/// Never called. They came together with `undefines` in the importer's options.
const UNITS: [&str; 3] = [
    "loomc_cxx_unit_parse",
    "loomc_cxx_unit_release",
    "loomc_module_import_cxx_unit",
];

/// A loaded libloomc of a known revision.
pub(super) struct Library<'a> {
    pub(super) functions: Functions,
    path: &'a Path,
    loaded: SharedLibrary,
    version: Option<[i32; 3]>,
}

/// The C++ importer, which is an optional part.
pub(super) struct Importer {
    pub(super) functions: ImportFunctions,
    /// Whether its options have `undefines` before `roots`, as they do from `909655be`.
    pub(super) has_undefines: bool,
}

impl<'a> Library<'a> {
    pub(super) fn open(path: &'a Path) -> Result<Self, String> {
        let name = path.display();
        // SAFETY: the user named this library as the compiler, and its hash was checked.
        let loaded =
            unsafe { SharedLibrary::open(path) }.map_err(|cause| format!("{name} {cause}"))?;
        if loaded.symbol("loomc_context_create").is_none() {
            return Err(format!(
                "{name} is not libloomc: it has no `loomc_context_create`"
            ));
        }
        if loaded
            .symbol("loomc_target_environment_create_amdgpu")
            .is_none()
        {
            return Err(format!(
                "{name} was built without the AMDGPU target; build it with that target"
            ));
        }
        let version = version(&loaded);
        let is_known = version.is_none_or(|version| version[..2] == VERSION);
        // SAFETY: the functions are called only if the version is known too.
        match unsafe { Functions::load(&loaded) } {
            Some(functions) if is_known => Ok(Self {
                functions,
                path,
                loaded,
                version,
            }),
            _ => Err(unknown(
                path,
                version,
                &missing(&loaded, Functions::SYMBOLS),
            )),
        }
    }

    pub(super) fn importer(&self) -> Result<Importer, String> {
        if self.loaded.symbol("loomc_module_import_cxx").is_none() {
            return Err(format!(
                "{} was built without the C++ importer; build it with -DLOOM_IMPORT_CXX=ON",
                self.path.display()
            ));
        }
        let has_undefines = missing(&self.loaded, &UNITS).len() < UNITS.len();
        let mut expected = [ImportFunctions::SYMBOLS, &[PREAMBLES]].concat();
        if has_undefines {
            expected.extend(UNITS);
        }
        let missing = missing(&self.loaded, &expected);
        // SAFETY: the functions are called only if the library has all of a known revision's symbols.
        match unsafe { ImportFunctions::load(&self.loaded) } {
            Some(functions) if missing.is_empty() => Ok(Importer {
                functions,
                has_undefines,
            }),
            _ => Err(unknown(self.path, self.version, &missing)),
        }
    }
}

fn missing<'a>(library: &SharedLibrary, symbols: &[&'a str]) -> Vec<&'a str> {
    let symbols = symbols.iter().copied();
    symbols
        .filter(|name| library.symbol(name).is_none())
        .collect()
}

fn version(library: &SharedLibrary) -> Option<[i32; 3]> {
    type Version = unsafe extern "C" fn(&mut c_int, &mut c_int, &mut c_int);
    let address = library.symbol("loomc_version")?;
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: every library that has this function gives it this type. It writes the three numbers.
    unsafe {
        let version: Version = mem::transmute(address);
        version(&mut major, &mut minor, &mut patch);
    }
    Some([major, minor, patch])
}

fn unknown(path: &Path, version: Option<[i32; 3]>, missing: &[&str]) -> String {
    let mut found = match version {
        Some([major, minor, patch]) => format!("version {major}.{minor}.{patch}"),
        None => "no version number".to_owned(),
    };
    if !missing.is_empty() {
        found += &format!(", without {}", missing.join(", "));
    }
    let [major, minor] = VERSION;
    format!(
        "{} has an interface that hrx does not know\n  found:     {found}\n  \
         supported: version {major}.{minor}, as of revisions {REVISIONS} of ROCm/hrx-system\n\
         use such a library",
        path.display()
    )
}
