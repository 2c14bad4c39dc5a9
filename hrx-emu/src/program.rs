//! Loading a code object, and finding its kernels.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use hrx_object::elf::Elf;
use hrx_object::{CodeObject, KernelMetadata};

use crate::code::Lowered;
use crate::descriptor::Descriptor;
use crate::dispatch::Dispatch;
use crate::fault::{Fault, LoadError};
use crate::image::{DATA, Image};
use crate::launch;

const PROCESSORS: [&str; 9] = [
    "gfx1100",
    "gfx1101",
    "gfx1102",
    "gfx1103",
    "gfx1150",
    "gfx1151",
    "gfx1152",
    "gfx1153",
    "gfx11-generic",
];

/// Whether code for this processor, such as `gfx1100`, can be run.
pub fn can_run(processor: &str) -> bool {
    PROCESSORS.contains(&processor)
}

/// A loaded code object. It owns the `__device__` and `__constant__` variables that its kernels share.
pub struct Program {
    image: Arc<Image>,
    kernels: BTreeMap<String, Arc<Entry>>,
}

pub(crate) struct Entry {
    pub(crate) metadata: KernelMetadata,
    pub(crate) descriptor: Descriptor,
    code: Lowered,
}

/// A kernel that is ready to run. It keeps its program's memory alive, and is cheap to clone.
#[derive(Clone)]
pub struct Kernel {
    image: Arc<Image>,
    entry: Arc<Entry>,
}

/// The object's kernels, if it is for a processor that can be emulated.
pub(crate) fn entries(object: &CodeObject<'_>) -> Result<Vec<Entry>, LoadError> {
    let processor = object.target().processor();
    if !can_run(processor) {
        return Err(LoadError::new(format!(
            "the emulator cannot run code for {processor}: build for gfx1151, or another of {}",
            PROCESSORS.join(", ")
        )));
    }
    let symbols = object.elf().dynamic_symbols()?;
    let addresses: BTreeMap<_, _> = symbols
        .iter()
        .map(|symbol| (symbol.name, symbol.value))
        .collect();
    let entry = |metadata: &KernelMetadata| {
        let name = metadata.symbol.as_str();
        let address = addresses.get(name).ok_or_else(|| {
            LoadError::new(format!(
                "the code object does not export `{name}`: link it with `ld.lld -shared`"
            ))
        })?;
        let descriptor = Descriptor::read(object.elf(), name, *address)?;
        Ok(Entry {
            metadata: metadata.clone(),
            descriptor,
            code: Lowered::default(),
        })
    };
    object.kernels().iter().map(entry).collect()
}

impl Program {
    /// Loads a linked code object for gfx1151 or another RDNA 3 processor.
    ///
    /// # Errors
    /// If it is malformed, for another processor, or uses a symbol that it does not define.
    pub fn load(object: &[u8]) -> Result<Self, LoadError> {
        let object = CodeObject::parse(object)?;
        let named = |entry: Entry| (entry.metadata.name.clone(), Arc::new(entry));
        let kernels = entries(&object)?.into_iter().map(named).collect();
        Ok(Self {
            image: Arc::new(Image::load(object.elf())?),
            kernels,
        })
    }

    /// The host address and the size of an exported `__device__` or `__constant__` variable.
    ///
    /// The memory lives as long as the program or one of its kernels. The host may read and write it while
    /// none of them runs, even where kernels may only read it.
    pub fn variable(&self, symbol: &str) -> Option<(*mut u8, usize)> {
        let symbols = Elf::parse(&self.image.object)
            .ok()?
            .dynamic_symbols()
            .ok()?;
        let found = symbols
            .iter()
            .find(|it| it.name == symbol && it.kind == DATA && it.section != 0)?;
        let address = self.image.host_address(found.value, found.size)?;
        Some((address, found.size as usize))
    }

    /// Has reports and profiles give lines of `file` for the source that the compiler saw as `staged`, and that
    /// starts on `first_line` there.
    pub fn map_inline_source(&self, staged: &str, file: &str, first_line: u32) {
        self.image.map_inline_source(staged, file, first_line);
    }

    /// Finds a kernel by the name in its metadata, which for C++ linkage is the mangled one.
    ///
    /// # Errors
    /// If there is none of that name, or it asks for a rounding mode other than to nearest.
    pub fn kernel(&self, name: &str) -> Result<Kernel, LoadError> {
        let entry = self.kernels.get(name).ok_or_else(|| {
            let names: Vec<_> = self.kernels.keys().map(String::as_str).collect();
            LoadError::new(format!(
                "the code object has no kernel `{name}`; it has: {}",
                names.join(", ")
            ))
        })?;
        entry.descriptor.check_rounding(name)?;
        Ok(Kernel {
            image: self.image.clone(),
            entry: entry.clone(),
        })
    }
}

impl Kernel {
    /// Runs the kernel to its end. Its code is decoded the first time.
    ///
    /// # Errors
    /// If the dispatch does not suit the kernel, or the kernel faults. What it wrote before then stays.
    ///
    /// # Safety
    /// For the whole call, each region must be initialised memory that is valid for reads and, if it is
    /// `writable`, for writes, and nothing else may use it in a way that conflicts with those.
    pub unsafe fn run(&self, dispatch: &Dispatch<'_>) -> Result<(), Fault> {
        let Entry {
            metadata,
            descriptor,
            code,
        } = &*self.entry;
        let code = code.get(&self.image, descriptor, dispatch.options.is_observed());
        // SAFETY: the caller's promise.
        unsafe { launch::run(metadata, descriptor, code, dispatch) }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("kernels", &self.kernels.keys())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("name", &self.entry.metadata.name)
            .finish_non_exhaustive()
    }
}
